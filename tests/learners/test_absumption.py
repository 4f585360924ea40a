from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from knowgen import UCSClassifier, XCSClassifier
from knowgen.learners.kernels import absumption, votes
from tests.learners.rigs import Rig, held, matches, problem, words
from tests.learners.slow_xcs import Rule

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")


def census(rig):
    return {rule.condition: rule.numerosity for rule in rig.rules()}


def test_one_copy_of_an_overgeneral_rule_shuts_its_mistake_out():
    rig = Rig(XCSClassifier(), [Rule("1#0", 1, error=50, experience=21, numerosity=3)])
    absumption.absume(rig.pop, rig.genes, 0, words("110"), rig.params)
    assert census(rig) == {"1#0": 2, "100": 1}


@pytest.mark.parametrize(("error", "experience"), [(9, 500), (500, 20)])
def test_accurate_and_young_rules_are_left_alone(error, experience):
    rig = Rig(XCSClassifier(), [Rule("1#0", 1, error=error, experience=experience)])
    absumption.absume(rig.pop, rig.genes, 0, words("110"), rig.params)
    assert census(rig) == {"1#0": 1}


def test_every_proven_rule_absorbs_and_not_only_the_most_general():
    rules = [
        Rule("1###", 1, experience=50),
        Rule("#11#", 1, experience=50),
        Rule("11##", 1, experience=4, numerosity=2),
        Rule("#111", 1, experience=8),
        Rule("1#1#", 1, experience=5),
        Rule("###1", 1, experience=3),
        Rule("#1#1", 1, experience=2),
    ]
    rig = Rig(XCSClassifier(), rules)
    n_left = absumption.absorb(rig.pop, rig.genes, rig.niche, rig.params)
    assert rig.niche[:n_left].tolist() == [0, 1, 4, 5, 6]
    assert census(rig) == {"1###": 3, "#11#": 2, "1#1#": 1, "###1": 1, "#1#1": 1}


def test_deletion_spares_the_last_copy_of_an_accurate_rule():
    common = {"set_size": 10, "experience": 99, "fitness": 1}
    rules = [
        Rule("00", 0, **common),
        Rule("01", 0, numerosity=3, **common),
        Rule("10", 0, error=50, **common),
        Rule("11", 0, **common | {"experience": 9}),
    ]
    rig = Rig(XCSClassifier(absumption=True), rules)
    cast = [votes.vote(rig.pop.rules[slot], 0.5, rig.params) for slot in range(4)]
    assert cast == pytest.approx([0.001, 20.001, 10, 1])


@pytest.mark.parametrize("kind", ["narrow", "real", "mixed with gaps", "nominal with gaps"])
def test_shutting_out_narrows_a_rule_past_the_input(kind):
    X, y = problem(kind)
    model = UCSClassifier(p_dont_care=1, n_trials=1, random_state=0).fit(X, y)
    base, inputs = model._base, model._take_inputs(X)
    general, n_narrowed = model._base.genes.taking(base.slots), 0
    for row, allele in product(range(10), range(general.n_alleles)):
        base.genes = general.taking(base.slots)
        is_narrowed = base.genes.exclude_input(0, allele, inputs[row], base.params, base.pop.rng)
        assert matches(model.get_rules(), pd.DataFrame(X))[0, row] != is_narrowed
        n_narrowed += is_narrowed
    assert n_narrowed > 20


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "model", [UCSClassifier(accuracy_0=0.9999, theta_del=0), XCSClassifier(epsilon_0=0.01)]
)
def test_every_rule_of_majority_7_is_found_and_no_other_is_kept(model, seed):
    X = np.random.default_rng(seed).integers(0, 2, (5000, 7))
    wanted = {
        ("".join(str(value) if bit in chosen else "#" for bit in range(7)), value)
        for value in (0, 1)
        for chosen in combinations(range(7), 4)
    }
    model.set_params(population_size=2000, n_trials=100_000, theta_sub=400, compaction=True)
    model.set_params(absumption=True, random_state=seed).fit(X, X.sum(axis=1) // 4)
    is_complete_map = isinstance(model, XCSClassifier)
    wrong = {(condition, 1 - value) for condition, value in wanted if is_complete_map}
    assert held(model) == wanted | wrong
