import random
import re
from itertools import product

import numpy as np
import pytest
import yaml

from knowgen.domains import files
from knowgen.domains.families import Majority, Multiplexer, Position
from knowgen.domains.files import from_rules
from knowgen.errors import KnowgenError
from knowgen.rules import algebra
from knowgen.rules.conditions import Boxes
from knowgen.scoring.training_coverage import inputs_and_niches
from tests.rules.brute_force import matches


def strings(X):
    return ["".join(map(str, row)) for row in np.asarray(X).tolist()]


def test_the_fingerprint_follows_the_concept_and_not_the_file(tmp_path):
    rules = Position(5).niche_names
    messy = "Position\r\n\r\n" + "\r\n".join(rules).replace("#", "X").replace(":", ";")
    (tmp_path / "any name").write_text(messy, encoding="utf-16", newline="")
    assert from_rules(tmp_path / "any name").fingerprint == Position(5).fingerprint
    assert from_rules(rules=rules[::-1]).fingerprint != Position(5).fingerprint


def test_overlapping_rules_and_their_remainder_list_each_input_once():
    rng = random.Random(0)
    inputs = ["".join(bits) for bits in product("01", repeat=7)]
    for _ in range(30):
        conditions = ["".join(rng.sample("01###1###", 7)) for _ in range(rng.randint(1, 8))]
        rules = [f"{condition}:in" for condition in conditions]
        domain = from_rules(rules=rules, default_class="out")
        data = domain.enumerate(128)
        assert sorted(strings(data.X)) == inputs
        assert domain.n_inputs == 128
        for bits, niche in zip(strings(data.X), data.niche, strict=True):
            first = next((i for i, c in enumerate(conditions) if matches(c, bits)), None)
            assert niche == first or (first is None and niche == len(conditions))
        counts = np.bincount(data.niche, minlength=len(domain.niche_names))
        assert domain.niche_weights == pytest.approx(counts / 128)


def test_uncovered_inputs_are_outside_the_domain():
    domain = from_rules(rules=["00#:a", "0#0:a", "11#:b"])
    assert domain.n_inputs == 5
    X = np.array([[0, 0, 0], [0, 0, 0], [0, 1, 1], [1, 0, 0]])
    assert domain.classify(X).tolist() == [0, 0, -1, -1]
    n_covered, is_seen = inputs_and_niches(domain.concept, domain.as_inputs(X))
    assert (n_covered, is_seen.tolist()) == (1, [True, True, False])


@pytest.mark.parametrize("domain", [Majority(11), Position(70), Multiplexer(135)])
def test_coverage_agrees_with_trying_every_pair(domain):
    data = domain.sample(1000, np.random.default_rng(0))
    for X in (data.X, data.X[np.arange(40_000) % 30], domain.enumerate(3000).X):
        n_covered, is_seen = inputs_and_niches(domain.concept, X)
        assert n_covered == len(set(map(tuple, X.words.tolist())))
        assert (is_seen == domain.rules.conditions.matches(X).any(axis=1)).all()


def test_interval_rules_are_judged_on_the_bits_that_they_hold():
    boxes = Boxes(
        np.array([[0.5, -1], [-1, -1], [0.2, -1]]), np.array([[2, 2], [2, 0.5], [0.8, 2]])
    )
    right, wrong = from_rules(rules=["0#:a", "1#:b"]).concept.payoffs(boxes, [1, 1, 1])
    assert (right.tolist(), wrong.tolist()) == ([True, True, False], [False, True, False])


def test_classes_are_in_natural_order_and_of_one_case(caplog):
    labels = ["10", "b10", "9", "B2", "-1", "a", "b2", "A"]
    domain = from_rules(rules=[f"{x:03b}:{label}" for x, label in enumerate(labels)])
    assert domain.class_names == ("-1", "9", "10", "a", "B2", "b10")
    assert "reading the class 'b2' as 'B2'" in caplog.text


def test_a_default_class_with_nothing_to_cover_gets_a_notice(caplog):
    assert from_rules(rules=["0:a", "1:b"], default_class="c").class_names == ("a", "b")
    assert "no effect" in caplog.text


@pytest.mark.parametrize("rule", ["10001:1", "00011", "##01:1"])
def test_a_rule_that_yaml_has_mangled_is_refused(rule):
    with pytest.raises(KnowgenError, match=r"Rule 2 .* in quotes"):
        from_rules(**yaml.safe_load(f"rules:\n- '0####:0'\n- {rule}"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "needs either"),
        ({"path": "a", "rules": ["0:a"]}, "not both"),
        ({"rules": ["0:a", "1:b"], "output": 1}, "is not one"),
        ({"rules": ["0" * 5000 + ":a"]}, "5,000 features"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(KnowgenError, match=message):
        from_rules(**settings)


def test_limits_on_rules_and_on_their_entanglement(monkeypatch):
    rules = [("##" * pair + "11").ljust(40, "#") + ":a" for pair in range(20)]
    monkeypatch.setattr(algebra, "MAX_SPLITTING_STEPS", 10_000)
    with pytest.raises(KnowgenError, match="too many parts"):
        from_rules(rules=[*rules, "0" * 40 + ":b"])
    monkeypatch.setattr(files, "MAX_CONCEPT_LINES", 19)
    with pytest.raises(KnowgenError, match="limit of 19 lines"):
        from_rules(rules=rules)


def test_gaps_get_a_notice_unless_they_have_a_class(caplog):
    from_rules(rules=["11#:a", "000:b"], default_class="b")
    assert not caplog.records
    from_rules(rules=["11#:a", "000:b"])
    assert "covers 3 of the 8 inputs" in caplog.text


def test_a_sample_of_data_is_no_concept_unless_it_is_said_to_be():
    table = ["a,b,c,class", "0,0,1,yes", "1,1,0,no", "1,0,1,no"]
    with pytest.raises(KnowgenError, match=r"3 of the 8 inputs.*domain=data.*domain.partial=true"):
        from_rules(rules=table)
    assert from_rules(rules=table, partial=True).n_inputs == 3
    assert from_rules(rules=table, default_class="no").n_inputs == 8


@pytest.mark.parametrize(
    "lines",
    [
        ["11#:a", "else 1##:b", "else c"],
        ["bounds: [0,1] [0,1]", "[0,0.5] #:a", "else b"],
        ["attribute c: r, g, b", "attribute s: 0..9", "if c = r then a", "else if s < 4 then b"],
    ],
)
def test_a_list_and_a_default_class_read_back_as_written(lines):
    domain = from_rules(rules=lines)
    copy = from_rules(rules=domain.describe().splitlines())
    assert len(domain.niche_names) == sum(not line.startswith(("bou", "att")) for line in lines)
    assert (copy.niche_names, copy.fingerprint) == (domain.niche_names, domain.fingerprint)


def test_a_rule_that_no_input_reaches_is_left_out(caplog):
    domain = from_rules(rules=["1#:a", "#1:b", "11:c", "00:b"], ordered=True)
    assert (domain.niche_names, domain.class_names) == (
        ("1#:a", "else #1:b", "else 00:b"),
        ("a", "b"),
    )
    assert "line 3: the rule is left out" in caplog.text


def test_missing_cells_hide_the_class_only_where_it_depends_on_them():
    domain = from_rules(rules=["11#:a", "else ##1:b", "else c"])
    rows = [[1, 1, np.nan], [0, np.nan, 1], [0, np.nan, 0], [1, np.nan, 1], [0, 0, np.nan]]
    assert domain.classify(np.array(rows)).tolist() == [0, 1, 2, -1, -1]


def test_a_default_stays_where_rules_of_its_class_cover_the_rest():
    domain = from_rules(rules=["11#:a", "0##:z", "#0#:z", "else z"])
    assert domain.niche_names == ("11#:a", "else z")


@pytest.mark.parametrize("ending", [["###:z"], ["###:z", "001:a", "else y"]])
def test_a_list_that_ends_in_a_rule_without_conditions_has_that_default(ending):
    start = ["11#:a", "1##:b"]
    domain = from_rules(rules=[*start, *ending], ordered=True)
    assert domain.describe() == from_rules(rules=[*start, "else z"], ordered=True).describe()


def test_the_gaps_of_a_list_that_cannot_be_counted_are_estimated(caplog):
    # 20 rules on 4 bits of their own each leave (15/16)^20 = 27.5% of the inputs.
    rules = [f"{'####' * i}1111{'####' * (19 - i)}:{'ab'[i % 2]}" for i in range(20)]
    assert from_rules(rules=rules, ordered=True).concept.pieces is None
    assert re.search(r"covers about 7[123][.\d]*% of the inputs", caplog.text)
