"""Every kind of condition, held against trying each input."""

import random

import numpy as np
import pytest

from knowgen import Boxes, KnowgenError, Majority, Parity, Rules, Ternary
from knowgen.rules.building import convert, from_tests
from knowgen.rules.conditions import ternary_groups
from knowgen.rules.phrases import declaration, input_phrases
from knowgen.rules.schema import Attribute, Schema
from knowgen.rules.voting import vote
from tests.rules.small_spaces import SCHEMAS, conditions_of, grid, random_tests, slow_matches

FRUIT = Schema(
    (
        Attribute.nominal("colour", ["red", "green", "blue", "light, grey"]),
        Attribute.real("stalk length", 0, 10),
        Attribute.bit("wet"),
    )
)


@pytest.fixture(params=SCHEMAS)
def case(request):
    schema = SCHEMAS[request.param]
    tests = random_tests(schema, 25, random.Random(0))
    return schema, tests, conditions_of(schema, tests), slow_matches(schema, tests, grid(schema))


def test_matching_meeting_intersecting_and_measuring(case):
    schema, _, conditions, truth = case
    assert np.array_equal(conditions.matches(grid(schema)), truth)
    assert np.exp2(conditions.log_sizes()) == pytest.approx(truth.sum(axis=1))
    meets = (truth[:, None] & truth).any(axis=2)
    assert np.array_equal(conditions.meets(conditions), meets)
    first, second = np.nonzero(meets)
    shared = conditions[first].intersect(conditions[second])
    assert np.array_equal(shared.matches(grid(schema)), truth[first] & truth[second])


def test_a_missing_cell_matches_any_condition(case):
    schema, tests, conditions, _ = case
    X = grid(schema)
    X[:, 1] = np.nan
    expected = slow_matches(schema, [{f: t[f] for f in t if f != 1} for t in tests], X)
    found = np.zeros_like(expected[:3])
    for rules, rows, matches in conditions[:3].match_blocks(X):
        found[np.ix_(rules, rows)] = matches
    assert np.array_equal(conditions.matches(X), expected)
    assert np.array_equal(found, expected[:3])


def test_draws_are_uniform_within_a_condition(case):
    schema, _, conditions, truth = case
    row = truth.sum(axis=1).argmax()
    X = np.asarray(conditions.draw(np.full(20_000, row), np.random.default_rng(0)))
    cells, counts = np.unique(np.floor(X), axis=0, return_counts=True)
    assert np.array_equal(cells, np.floor(grid(schema)[truth[row]]))
    assert counts == pytest.approx(20_000 / len(cells), rel=0.15)


def test_pairs_that_meet_are_found_once_however_the_lists_are_parted(monkeypatch):
    monkeypatch.setattr(ternary_groups, "_PAIRS_AT_ONCE", 20)
    first, second = Majority(7).rules.conditions, Parity(7).rules.conditions
    for other in (first, second):
        found = [pair for batch in first.meeting_pairs(other) for pair in zip(*batch, strict=True)]
        assert sorted(found) == list(map(tuple, np.argwhere(first.meets(other))))


def test_conditions_and_inputs_in_words():
    tests = [{0: [0, 1], 1: (2, 4)}, {0: [0, 1, 2], 2: [1]}, {1: (np.nextafter(4, 5), 10)}, {}]
    assert conditions_of(FRUIT, tests).to_strings() == [
        'colour in {red, green} and "stalk length" >= 2 and "stalk length" < 4',
        'colour != "light, grey" and wet = 1',
        '"stalk length" > 4',
        "true",
    ]
    learned, _ = from_tests(FRUIT, [{1: (-np.inf, 10)}])
    assert learned.to_strings() == ['"stalk length" <= 10']
    assert declaration(FRUIT[0]) == 'attribute colour: red, green, blue, "light, grey"'
    assert input_phrases(FRUIT, [[1, 2.5, np.nan]]) == ['colour=green "stalk length"=2.5 wet=?']
    assert input_phrases(Schema.of_bits(3), [[0, 1, 1]]) == ["011"]


def test_conversion_between_kinds():
    boxes = Boxes(np.array([[0.5, 1, -1], [0.2, 0, 0]]), np.array([[2, 3, 0.5], [0.8, 1, 1]]))
    converted, kept = convert(boxes, FRUIT)
    assert kept.tolist() == [0]
    assert converted.to_text(FRUIT) == [
        'colour in {green, blue} and "stalk length" >= 1 and "stalk length" <= 3 and wet = 0'
    ]
    assert convert(boxes, Schema.of_bits(3))[0].to_strings() == ["110"]
    with pytest.raises(KnowgenError, match="x0 as a bit attribute, but it is real"):
        convert(Ternary.from_strings(["1#"]), Schema.of_reals(2))


def test_values_are_converted_by_name_and_an_unseen_one_is_allowed_only_where_all_are():
    seen, whole = Schema((Attribute.nominal("colour", ["blue", "red"]),)), Schema((FRUIT[0],))
    conditions, _ = from_tests(seen, [{0: [1]}, {}])
    assert convert(conditions, whole)[0].to_strings() == ["colour = red", "true"]


def test_in_an_ordered_list_the_first_match_decides():
    conditions = Ternary.from_strings(["11", "1#", "1#"])
    X = np.array([[1, 1], [1, 0], [0, 0]])
    listed = Rules(conditions, np.array([1, 0, 0]), fallback=2, ordered=True)
    assert vote(listed, X, 3).tolist() == [1, 0, 2]
    assert vote(Rules(conditions, listed.action), X, 3).tolist() == [0, 0, -1]
