import math
import random

import numpy as np
import pandas as pd
import pytest

from knowgen import RIS, RRS, SIS, SRS, Checkerboard, KnowgenError, Multiplexer, from_rules
from knowgen.domains.monks import Monks
from knowgen.domains.rule_domain import RuleDomain
from knowgen.rules.building import from_tests
from knowgen.rules.phrases import declaration
from knowgen.rules.schema import Attribute, Schema
from knowgen.rules.voting import vote
from knowgen.sampling.corruption import corrupt
from knowgen.scoring.training_coverage import coverage_metrics
from tests.rules.small_spaces import SCHEMAS, grid, random_domain, schema_of, slow_matches


@pytest.mark.parametrize("kind", ["nominal", "mixed", "two reals"])
def test_ris_and_sis_are_uniform_over_a_concept_with_overlaps_and_gaps(kind):
    schema, rng = SCHEMAS[kind], random.Random(1)
    for _ in range(4):
        domain, truth = random_domain(schema, rng)
        assert np.array_equal(domain.classify(grid(schema)), truth)
        cells = np.floor(grid(schema)[truth >= 0])
        a_cell = int(np.prod([12 / a.bounds[1] for a in schema if a.is_real]))
        assert domain.n_inputs == (len(cells) if schema.is_discrete else None)
        for sampler, n_each, slack in ((SIS(), 2 * a_cell, 0), (RIS(), 600, 0.2)):
            data = sampler.sample(domain, n_each * len(cells), np.random.default_rng(0))
            found, counts = np.unique(np.floor(data.X), axis=0, return_counts=True)
            assert np.array_equal(found, cells)
            assert counts == pytest.approx(n_each, rel=slack)
            assert np.array_equal(domain.concept.niche_of(data.X), data.niche)


def test_a_row_with_missing_cells_has_a_class_only_if_they_do_not_matter():
    nan = np.nan
    assert Monks(1).classify([[nan, 0, 0, 0, 0, 0], [nan, 0, 0, 0, 1, 0]]).tolist() == [1, -1]
    assert Multiplexer(3).classify([[0, 0, nan], [nan, 1, 1], [nan, 0, 1]]).tolist() == [0, 1, -1]


@pytest.mark.parametrize("domain", [Monks(2), Multiplexer(6)], ids=repr)
def test_only_complete_rows_count_as_inputs_seen(domain):
    rng = np.random.default_rng(0)
    data = corrupt(domain.sample(300, rng), domain, rng, missing_rate=0.2)
    metrics = coverage_metrics(domain, data)
    assert metrics["inputs_covered"] == len(
        {tuple(row) for row in data.X if not np.isnan(row).any()}
    )
    assert metrics["niches_covered"] >= len(set(data.niche))


@pytest.mark.parametrize(
    ("plain", "niche"),
    [
        (Multiplexer(3), "if a = 0 and b = 0 then 0"),
        (Checkerboard(3, 2), "if a < 0.5 and b < 0.5 and c < 0.5 then 0"),
    ],
    ids=repr,
)
def test_names_reach_the_niches_and_leave_the_fingerprint_alone(plain, niche):
    schema = plain.schema.with_names("abc")
    named = RuleDomain("it", schema, plain.rules.conditions, plain.niche_classes, ["0", "1"])
    assert named.niche_names[0] == named.describe().splitlines()[3] == niche
    assert named.fingerprint == plain.fingerprint


def test_a_real_attribute_needs_bounds_and_a_rule_needs_inputs():
    for size, message in (
        (Attribute.real("size"), "finite bounds"),
        (Attribute.real("size", 0, 1), "no input"),
    ):
        schema = Schema((size, Attribute.bit("wet")))
        conditions, _ = from_tests(schema, [{0: (0, 1)}, {0: (1, 2)}])
        with pytest.raises(KnowgenError, match=message):
            RuleDomain("it", schema, conditions, [0, 1], "ab")


def test_a_frame_is_classified_by_its_values_and_a_matrix_by_their_indices():
    domain = Monks(1)
    values = pd.DataFrame({"a5": [1, 2], **dict.fromkeys(["a1", "a3", "a4", "a6"], 1), "a2": 2})
    assert domain.classify(values).tolist() == [1, 0]
    no_indices = [[0, 0, 0, 0, 4, 0], [0, 0, 2, 0, 0, 0], [-1, 0, 0, 0, 0, 0], [0.5, 0, 0, 0, 0, 0]]
    assert domain.classify(no_indices).tolist() == [-1] * 4


@pytest.mark.parametrize("sampler", [SRS(), RRS()], ids=repr)
def test_rule_selection_stays_inside_each_niche_however_thin(sampler):
    schema, thin = SCHEMAS["mixed"], (2, np.nextafter(2, 3))
    tests = [{1: (0, 2)}, {1: (thin[1], 4)}, {0: [0, 2], 1: thin}, {0: [1], 1: thin}]
    domain = RuleDomain("it", schema, from_tests(schema, tests)[0], [0, 1, 2, 0], "abc")
    data = sampler.sample(domain, 4000, np.random.default_rng(0))
    assert np.array_equal(domain.concept.niche_of(data.X), data.niche)
    assert np.bincount(data.niche) == pytest.approx([1000] * 4, rel=0.1)


def test_names_from_a_header_name_the_niches():
    domain = from_rules(rules=["fever,cough,class", "1,#,flu", "0,#,well"])
    assert domain.niche_names == ("if fever = 1 then flu", "if fever = 0 then well")


def test_a_list_over_22_nominal_attributes_keeps_its_meaning_and_gets_an_accurate_cover():
    schema, rng = schema_of(*[3, 9, 2, 6, 12, 4] * 3, 7, 7, 7, 7), random.Random(0)
    tests = [{f: [0, 2][: 1 + f % 2] for f in rng.sample(range(22), 3)} for _ in range(6)]
    lines = [*map(declaration, schema)]
    for rank, text in enumerate(from_tests(schema, tests)[0].to_text(schema)):
        lines.append(f"{'else ' * bool(rank)}if {text} then {rank % 3}")
    domain = from_rules(rules=[*lines, "else 3"])
    assert domain.n_inputs == math.prod(schema.n_values.tolist())
    data = SRS().sample(domain, 2000, np.random.default_rng(0))
    matches = slow_matches(schema, tests, data.X)
    assert np.array_equal(data.y, np.where(matches.any(axis=0), matches.argmax(axis=0) % 3, 3))
    assert np.array_equal(vote(domain.optimal.best_action, data.X, 4), data.y)
