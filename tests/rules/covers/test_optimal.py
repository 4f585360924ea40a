import pickle
import random
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from knowgen.domains.continuous import Checkerboard, RealMultiplexer
from knowgen.domains.families import Carry, Decoder, Majority, Multiplexer, Parity, Position
from knowgen.domains.files import from_rules
from knowgen.domains.random_rules import RandomRules
from knowgen.formats.csv_writer import optimal_csv
from knowgen.rules.conditions import Boxes, Ternary
from knowgen.rules.covers import optimal as optimal_module
from knowgen.rules.covers import setcover
from knowgen.rules.ruleset import Rules
from knowgen.scoring.optimal_rules import optimal_rules
from tests.rules.brute_force import all_optimal, box_conditions, ternary_conditions

CYCLIC = [f"{value:03b}:{int(value not in (0, 7))}" for value in range(8)]


def triples(rules):
    strings = rules.conditions.to_strings()
    return set(zip(strings, rules.action.tolist(), rules.prediction.tolist(), strict=True))


def part(rules, action, payoff):
    return frozenset(c for c, a, p in triples(rules) if (a, p) == (action, payoff))


def random_concept(conditions, rng):
    """Overlapping rules of two to four classes that may leave cells uncovered."""
    names, lines, classes = list(conditions), [], {}
    n_classes = rng.randint(2, 4)
    for _ in range(rng.choice([6, 20, 150])):
        name, label = rng.choice(names), rng.randrange(n_classes)
        if all(classes.get(cell, label) == label for cell in conditions[name]):
            classes |= dict.fromkeys(conditions[name], label)
            lines.append(f"{name}:{label}")
    if len(set(classes.values())) < 2:
        return random_concept(conditions, rng)
    index = sorted(set(classes.values())).index
    return lines, {cell: index(label) for cell, label in classes.items()}


def check_against_brute_force(optimal, expected, rng):
    assert optimal.size == len(optimal.rules) == sum(len(c[0]) for c in expected.values())
    assert optimal.unique == all(len(covers) == 1 for covers in expected.values())
    is_held = np.array([rng.random() < 0.5 for _ in optimal.candidates.action])
    learned, closest = optimal.candidates[is_held], optimal.candidates[optimal.closest(is_held)]
    for key, covers in expected.items():
        assert part(optimal.rules, *key) in covers
        assert part(optimal.candidates[optimal.is_essential], *key) <= frozenset.intersection(
            *covers
        )
        assert part(optimal.candidates, *key) >= frozenset.union(*covers)
        held = part(learned, *key)
        assert part(closest, *key) in covers
        assert len(part(closest, *key) & held) == max(len(cover & held) for cover in covers)


@pytest.mark.parametrize("n_bits", [2, 3, 4, 5])
def test_random_rule_sets_agree_with_brute_force(n_bits):
    rng, conditions = random.Random(n_bits), ternary_conditions(n_bits)
    for _ in range(40):
        lines, classes = random_concept(conditions, rng)
        optimal = from_rules(rules=lines, partial=True).optimal
        check_against_brute_force(optimal, all_optimal(conditions, classes), rng)


def test_random_truth_tables_agree_with_brute_force():
    rng, conditions = random.Random(0), ternary_conditions(5)
    for _ in range(25):
        classes = {f"{x:05b}": int(rng.random() < 0.7) for x in range(32) if rng.random() < 0.95}
        optimal = from_rules(
            rules=[f"{x}:{label}" for x, label in classes.items()], partial=True
        ).optimal
        check_against_brute_force(optimal, all_optimal(conditions, classes), rng)


@pytest.mark.parametrize("shape", [(6,), (4, 5), (3, 2, 3)])
def test_random_boxes_agree_with_brute_force(shape):
    rng, conditions = random.Random(len(shape)), box_conditions(shape)
    bounds = "bounds: " + " ".join(f"[0,{size}]" for size in shape)
    for _ in range(40):
        lines, classes = random_concept(conditions, rng)
        optimal = from_rules(rules=[bounds, *lines]).optimal
        check_against_brute_force(optimal, all_optimal(conditions, classes), rng)


@pytest.mark.parametrize(
    ("family", "sizes"),
    [
        (Multiplexer, {6: 16, 11: 32, 20: 64, 37: 128, 70: 256, 135: 512}),
        (Position, {5: 26, 6: 34}),
        (Decoder, {3: 32, 4: 80}),
        (Parity, {5: 64}),
        (Carry, {6: 36, 8: 76, 10: 156}),
        (Majority, {5: 40, 6: 70, 7: 140, 8: 252, 9: 504}),
    ],
)
def test_sizes_are_the_published_ones(family, sizes):
    assert {bits: family(bits).optimal.size for bits in sizes} == sizes


@pytest.mark.parametrize(
    "domain",
    [
        *(Multiplexer(bits) for bits in (3, 6, 11, 37, 70)),
        *(
            family(bits)
            for family in (Position, Decoder, Parity, Majority)
            for bits in (1, 2, 5, 6)
        ),
        *(Carry(bits) for bits in (2, 4, 10)),
        Position(20),
        Position(3, n_irrelevant=70),
        Parity(3, n_irrelevant=5),
        RealMultiplexer(6, threshold=0.3, n_irrelevant=1),
        Checkerboard(2, 4),
        Checkerboard(3, 3),
    ],
    ids=lambda domain: domain.name,
)
def test_closed_forms_equal_the_general_method(domain):
    general = from_rules(rules=domain.describe().splitlines()).optimal
    assert general.unique
    assert triples(general.rules) == triples(domain.optimal.rules)
    assert general.size == domain.optimal.size


def test_position_5_rule_by_rule():
    rules = Position(5).optimal.rules
    assert part(rules, 2, 1000) == {"0001#"}
    assert part(rules, 2, 0) == {"1####", "#1###", "##1##", "###0#"}
    assert part(rules, 5, 0) == {"0####"}


def test_nine_input_symmetric_function_has_no_essential_prime_of_class_one():
    table = [f"{x:09b}:{int(3 <= x.bit_count() <= 6)}" for x in range(512)]
    optimal = from_rules(rules=table).optimal
    assert (optimal.size, optimal.unique) == (2 * (84 + 72), False)
    assert len(part(optimal.candidates, 1, 1000)) == 1680
    assert not part(optimal.candidates[optimal.is_essential], 1, 1000)


def closest_cover(domain, learned):
    targets = optimal_rules(domain.concept, min_overlap=0.8)
    presence, _ = targets.look_for(learned)
    return targets.rules[domain.optimal.closest(presence.present)]


def test_each_action_may_hold_another_minimum_cover():
    one, other = ["01#", "#01", "1#0"], ["10#", "#10", "0#1"]
    learned = Rules(Ternary.from_strings(one + other), np.repeat([1, 0], 3))
    closest = closest_cover(from_rules(rules=CYCLIC), learned)
    assert part(closest, 1, 1000) == set(one)
    assert part(closest, 0, 0) == set(other)


def test_a_box_that_nearly_fits_picks_its_cover():
    lines = ["[0,0.5] [0,0.5]:a", "[0.5,1] [0.5,1]:b"]
    domain = from_rules(rules=lines, partial=True)
    for lower, upper, expected in [
        ([-np.inf, -np.inf], [0.48, np.inf], "[0.0,0.5] [0.0,1.0]"),
        ([-np.inf, -np.inf], [np.inf, 0.52], "[0.0,1.0] [0.0,0.5]"),
    ]:
        learned = Rules(Boxes(np.array([lower]), np.array([upper])), np.array([0]))
        assert part(closest_cover(domain, learned), 0, 1000) == {expected}


@pytest.fixture
def fresh_search():
    optimal_module._search.cache_clear()
    yield
    optimal_module._search.cache_clear()


@pytest.mark.parametrize(
    ("module", "limit", "words"),
    [(optimal_module, "MAX_STEPS", "5 search steps"), (setcover, "MAX_ENTRIES", "5 entries")],
)
@pytest.mark.usefixtures("fresh_search")
def test_past_the_budget_there_is_a_notice_and_no_answer(module, limit, words, monkeypatch, caplog):
    monkeypatch.setattr(setcover, "_SMALL_TABLE", 0)
    monkeypatch.setattr(module, limit, 5)
    assert from_rules(rules=CYCLIC).optimal is None
    assert words in caplog.text


@pytest.mark.usefixtures("fresh_search")
def test_a_cover_that_is_not_proven_minimal_is_not_reported(monkeypatch, caplog):
    monkeypatch.setattr(setcover, "_solve", lambda rows, *_: (frozenset().union(*rows), False))
    assert from_rules(rules=CYCLIC).optimal is None
    assert "branch-and-bound nodes" in caplog.text


@pytest.mark.usefixtures("fresh_search")
def test_it_is_computed_once_and_survives_pickling(monkeypatch):
    domain = from_rules(rules=CYCLIC)
    expected = triples(domain.optimal.rules)
    monkeypatch.setattr(optimal_module, "_minimise", None)
    assert triples(from_rules(rules=CYCLIC).optimal.rules) == expected
    optimal_module._search.cache_clear()
    assert triples(pickle.loads(pickle.dumps(domain)).optimal.rules) == expected


def test_sixteen_inputs_and_five_hundred_rules():
    domain = RandomRules(bits=16, n_rules=500)
    rules = domain.optimal.rules
    can_be_right, can_be_wrong = domain.concept.payoffs(rules.conditions, rules.action)
    assert (can_be_right == (rules.prediction == 1000)).all()
    assert (can_be_wrong != can_be_right).all()
    inputs = domain.enumerate(2**16).X
    for action in (0, 1):
        assert rules[rules.action == action].conditions.matches(inputs).any(axis=0).all()


def test_the_solver_is_not_imported_for_essential_primes():
    script = (
        "import sys; from knowgen.domains.files import from_rules;"
        "from_rules(rules=['00#:0', '01#:1', '1#0:0', '1#1:1']).optimal.size;"
        "sys.exit('scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_csv_names_the_classes_and_reads_back_as_the_concept():
    domain = from_rules(rules=["0#:=A1", '1#:"b,c"'])
    text = optimal_csv(domain.optimal, domain.class_names)
    assert text.splitlines() == [
        "condition,action,prediction",
        "0#,'=A1,1000",
        "1#,'=A1,0",
        '1#,"b,c",1000',
        '0#,"b,c",0',
    ]
    assert from_rules(rules=text.splitlines()).fingerprint == domain.fingerprint


def test_payoffs_are_exact_over_the_domains_inputs():
    rng, conditions = random.Random(1), ternary_conditions(4)
    for _ in range(10):
        lines, classes = random_concept(conditions, rng)
        names, actions = zip(*product(conditions, range(2)), strict=True)
        right, wrong = from_rules(rules=lines, partial=True).concept.payoffs(
            Ternary.from_strings(names), actions
        )
        met = [{classes[x] for x in conditions[name] if x in classes} for name in names]
        assert right.tolist() == [a in labels for a, labels in zip(actions, met, strict=True)]
        assert wrong.tolist() == [bool(m - {a}) for a, m in zip(actions, met, strict=True)]


def test_a_closed_form_has_a_budget_too(caplog):
    assert Position(bits=4096).optimal is None
    assert "8,398,849 rules of 4,096 features" in caplog.text


def test_of_several_covers_every_process_meets_the_same_one():
    script = (
        f"from knowgen import from_rules; optimal = from_rules(rules={CYCLIC}).optimal;"
        "print(optimal.best_action.conditions.to_strings())"
    )
    optimal = from_rules(rules=CYCLIC).optimal
    optimal.closest(np.arange(len(optimal.candidates)) % 2 == 0)
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.strip() == str(optimal.best_action.conditions.to_strings())
