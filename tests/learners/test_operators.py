"""Each operator against the slow XCS: exactly where it is certain, by distribution where not.

The operators run as plain Python here. test_invariants.py shows that compiling changes nothing.
"""

import random
from collections import Counter
from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy import stats

from knowgen.learners.kernels import genetic, matching, population, selection, ucs, votes, xcs
from knowgen.learners.kernels.random_numbers import random_word
from knowgen.learners.ucs import UCSClassifier
from knowgen.learners.xcs import XCSClassifier
from knowgen.rules.ruleset import MAX_PAYOFF
from tests.learners.rigs import Rig, as_slow_rules, multiplexer, words
from tests.learners.slow_xcs import Rule, SlowXCS

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")

N_DRAWS = 3000
N_SLOW_RUNS = 12
UNLIKELY = 1e-3


def random_rules(n_rules, n_bits, n_actions=2, p_dont_care=0.5, seed=0):
    rng, rules = random.Random(seed), {}
    while len(rules) < n_rules:
        weights = [2 * p_dont_care, 1 - p_dont_care, 1 - p_dont_care]
        key = "".join(rng.choices("#01", weights, k=n_bits)), rng.randrange(n_actions)
        rules[key] = Rule(
            *key,
            prediction=rng.uniform(0, 1000),
            error=rng.choice([0, 5, 12, 300]),
            fitness=rng.uniform(0.1, 1) ** 2,
            set_size=rng.uniform(5, 30),
            experience=rng.choice([0, 2, 4, 20, 21, 90]),
            timestamp=rng.randrange(100),
            numerosity=rng.randint(1, 4),
        )
    return list(rules.values())


def assert_same_rules(fast, slow):
    fast, slow = sorted(map(astuple, fast)), sorted(map(astuple, slow))
    assert [row[:2] for row in fast] == [row[:2] for row in slow]
    np.testing.assert_allclose([row[2:] for row in fast], [row[2:] for row in slow], rtol=1e-12)


def assert_same_distribution(draw_fast, draw_slow):
    fast, slow = (Counter(draw() for _ in range(N_DRAWS)) for draw in (draw_fast, draw_slow))
    table = np.array([(fast[outcome], slow[outcome]) for outcome in fast | slow])
    is_rare = table.sum(axis=1) < 10
    pooled = np.vstack([table[~is_rare], table[is_rare].sum(axis=0)])
    assert len(pooled) > 2
    assert stats.chi2_contingency(pooled[pooled.any(axis=1)]).pvalue > UNLIKELY


def test_the_generator_gives_splitmix64s_published_sequence():
    state = np.array([1234567], np.uint64)
    drawn = [int(random_word(state)) for _ in range(3)]
    assert drawn == [6457827717110365317, 3203168211198807973, 9817491932198370423]


def test_the_kernels_pay_what_the_rest_of_the_package_expects():
    assert xcs.MAX_PAYOFF == MAX_PAYOFF


@pytest.mark.parametrize("n_bits", [5, 13, 64, 65, 135])
def test_matching_and_the_prediction_array(n_bits):
    model, rng = XCSClassifier(), random.Random(1)
    rules = random_rules(140, n_bits, n_actions=3, p_dont_care=1 - 3 / n_bits)
    rig, slow = Rig(model, rules, 3), SlowXCS(model, rules, 3)
    for _ in range(10):
        x = "".join(rng.choices("01", k=n_bits))
        matching.match(rig.pop, rig.genes, rig.work, words(x))
        for action in range(3):
            found = rig.work.slots[: matching.gather(rig.pop, rig.work, action)]
            expected = [i for i, r in enumerate(rules) if r.action == action and r.matches(x)]
            assert found.tolist() == expected
        matching.sort_matches(rig.pop, rig.work)
        payoffs = [matching.score(rig.pop, rig.work, action, True) for action in range(3)]
        assert payoffs == pytest.approx(slow.prediction_array(x), rel=1e-12)
        exploit = rig.params._replace(p_explore=0.0)
        assert xcs.choose_action(rig.pop, rig.work, exploit) == np.argmax(payoffs)


def test_covering_adds_each_missing_action_and_no_other():
    model, present = XCSClassifier(p_dont_care=0), Rule("1##", 1)
    rig, x = Rig(model, [present, Rule("0##", 2)], n_actions=4), words("101")
    rig.pop.totals["time"] = 7
    matching.match(rig.pop, rig.genes, rig.work, x)
    xcs.cover_missing_actions(rig.pop, rig.genes, rig.work, x, rig.params)
    added = [Rule("101", action, timestamp=7) for action in (0, 2, 3)]
    assert_same_rules(rig.rules(), [present, Rule("0##", 2), *added])


@pytest.mark.parametrize("n_actions", [3, 40])
def test_covering_leaves_no_action_without_a_rule_in_a_full_population(n_actions):
    model = XCSClassifier(population_size=n_actions + 1)
    rig = Rig(model, random_rules(n_actions, 4, n_actions), n_actions)
    population.delete_excess(rig.pop, rig.genes, rig.params)
    for x in (f"{value:04b}" for value in range(16)):
        matching.match(rig.pop, rig.genes, rig.work, words(x))
        xcs.cover_missing_actions(rig.pop, rig.genes, rig.work, words(x), rig.params)
        assert {rule.action for rule in rig.rules() if rule.matches(x)} == set(range(n_actions))


def test_covering_conditions():
    model = XCSClassifier()
    rig, slow, x = Rig(model, [Rule("####", 0)]), SlowXCS(model), words("0110")

    def fast():
        rig.genes.cover(0, x, rig.params, rig.pop.guide, rig.pop.rng)
        return rig.read(0)

    assert_same_distribution(fast, lambda: slow.cover("0110", 0).condition)


@pytest.mark.parametrize(
    "options", [{}, {"nu": 10, "beta": 0.05}, {"nu": 2.5, "average_when_young": False}]
)
def test_update(options):
    model, rules = XCSClassifier(**options), random_rules(20, 6)
    rig, slow = Rig(model, rules), SlowXCS(model, rules)
    for payoff in [1000.0, 0.0] + [1000.0] * 30:
        xcs.update(rig.pop, rig.custom, rig.niche[:15], payoff, rig.params)
        slow.update(slow.rules[:15], payoff)
        assert_same_rules(rig.rules(), slow.rules)


def test_the_ga_waits_for_the_mean_age_of_the_microclassifiers():
    model, rules = XCSClassifier(), random_rules(9, 6)
    rig, slow = Rig(model, rules), SlowXCS(model, rules)
    for time in range(150):
        rig.pop.totals["time"] = slow.time = time
        assert genetic.is_due(rig.pop, rig.niche, rig.params) == slow.is_due(slow.rules)


@pytest.mark.parametrize(
    ("kind", "share"), [("roulette", 0.4), ("tournament", 0.4), ("tournament", 0.05)]
)
def test_selection_counts_microclassifiers_and_treats_equals_alike(kind, share):
    model = XCSClassifier(selection=kind, tournament_size=share)
    fitness_and_copies = [(0.5, 2), (0.3, 1), (0.25, 1), (0.8, 8), (0.05, 1), (1.0, 4)]
    rules = [
        Rule(f"{i:03b}", 0, fitness=fitness, numerosity=copies)
        for i, (fitness, copies) in enumerate(fitness_and_copies)
    ]
    rig, slow = Rig(model, rules), SlowXCS(model, rules)
    assert_same_distribution(
        lambda: selection.select_parents(rig.pop, rig.work, rig.niche, rig.params),
        lambda: tuple(slow.rules.index(slow.select(slow.rules)) for _ in range(2)),
    )


@pytest.mark.parametrize("kind", ["uniform", "two_point"])
@pytest.mark.parametrize("filler", ["", "#" * 61], ids=["one word", "two words"])
def test_crossover(kind, filler):
    model, parents = XCSClassifier(crossover=kind), ("0" + filler + "1#0#", "#" + filler + "01#0")
    rig, slow = Rig(model, [Rule(parent, 0) for parent in parents]), SlowXCS(model)
    original = rig.genes.table[:2].copy()

    def fast():
        rig.genes.table[:2] = original
        genetic.cross_conditions(rig.genes, 0, 1, kind == "uniform", rig.pop.rng)
        return rig.read(0), rig.read(1)

    assert_same_distribution(fast, lambda: slow.cross(*parents))


@pytest.mark.parametrize("kind", ["niche", "free"])
def test_mutation(kind):
    model = XCSClassifier(mutation=kind, p_mutation=0.2)
    rig, slow, x = Rig(model, [Rule("0#1", 1)], 3), SlowXCS(model, n_actions=3), words("011")
    original = rig.genes.table[0].copy()

    def fast():
        rig.genes.table[0], rig.pop.rules[0].action = original, 1
        genetic.mutate(rig.pop, rig.genes, 0, x, rig.params)
        return rig.read(0), rig.pop.rules[0].action

    assert_same_distribution(fast, lambda: slow.mutate("0#1", 1, "011"))


def test_offspring_start_from_the_mean_of_their_parents():
    parents = [
        Rule("0#", 0, 800, 20, 0.6, 7, 30, 5, numerosity=3),
        Rule("#1", 0, 200, 60, 0.2, 9, 40, 5),
    ]
    rig = Rig(XCSClassifier(), parents)
    children = [genetic.clone(rig.pop, rig.genes, slot, rig.params) for slot in (0, 1)]
    genetic.average_estimates(rig.pop, *children)
    actual = [replace(rule, condition="") for rule in rig.rules()[2:]]
    assert_same_rules(actual, [Rule("", 0, 500, 40, 0.04, size, 0, 5) for size in (7, 9)])


@pytest.mark.parametrize("ga_subsumption", [True, False])
def test_offspring_are_subsumed_merged_or_added(ga_subsumption):
    model, rules = XCSClassifier(ga_subsumption=ga_subsumption), random_rules(25, 3)
    rig, slow, rng = Rig(model, rules), SlowXCS(model, rules), random.Random(0)
    for _ in range(300):
        child = Rule("".join(rng.choices("01#", k=3)), rng.randrange(2))
        parents = rng.randrange(25), rng.randrange(25)
        genetic.place(rig.pop, rig.genes, rig.build(child), parents, rig.params)
        slow.place(child, [slow.rules[parent] for parent in parents])
    assert_same_rules(rig.rules(), slow.rules)


def test_action_set_subsumption():
    rules = [
        Rule("0###", 0, error=400, experience=50),
        Rule("011#", 0, experience=50, numerosity=2),
        Rule("01##", 0, experience=21),
        Rule("#1##", 0, experience=20),
        Rule("0110", 0, error=90, numerosity=3),
        Rule("#110", 0, experience=50),
    ]
    rig, slow = Rig(XCSClassifier(), rules), SlowXCS(XCSClassifier(), rules)
    n_left = genetic.subsume_in_set(rig.pop, rig.genes, rig.niche, rig.params)
    slow.subsume_in_set(slow.rules)
    assert rig.niche[:n_left].tolist() == [0, 2, 3, 5]
    assert_same_rules(rig.rules(), slow.rules)


def test_deletion_follows_the_exact_votes_while_the_bounds_are_stale():
    model = XCSClassifier(population_size=100, n_trials=1500, random_state=0)
    base = model.fit(*multiplexer(6, 500))._base
    expected = np.array(SlowXCS(model, as_slow_rules(base)).deletion_votes())
    bounds = np.array([votes.bound(base.pop.vote_bounds, slot) for slot in base.slots])
    assert np.ptp(bounds / expected) > 0.3

    drawn = Counter(population.choose_for_deletion(base.pop, base.params) for _ in range(20_000))
    counts = [drawn[slot] for slot in base.slots]
    assert stats.chisquare(counts, 20_000 * expected / expected.sum()).pvalue > UNLIKELY


@pytest.mark.parametrize("factor", [0.01, 30])
def test_deletion_follows_a_jump_in_the_mean_fitness(factor):
    model = XCSClassifier()
    rig = Rig(model, random_rules(15, 6, seed=2))
    ucs.set_fitness(rig.pop, 0, 10.0, rig.params)
    population.choose_for_deletion(rig.pop, rig.params)
    ucs.set_fitness(rig.pop, 0, 10.0 * factor, rig.params)
    slow = SlowXCS(model, rig.rules())
    weights = slow.deletion_votes()
    assert_same_distribution(
        lambda: population.choose_for_deletion(rig.pop, rig.params),
        lambda: slow.rng.choices(range(15), weights)[0],
    )


@pytest.mark.parametrize("sharing", [False, True])
def test_ucs_updates_by_hand(sharing):
    rules = [
        Rule("0#", 0, error=0.25, fitness=0.5, set_size=2, experience=4, numerosity=2),
        Rule("#1", 0, error=0.0, fitness=0.4, set_size=5, experience=1),
        Rule("##", 1, error=0.0, fitness=0.3, set_size=4, experience=3),
    ]
    rig = Rig(UCSClassifier(fitness_sharing=sharing), rules)
    ucs.update_wrong(rig.pop, rig.custom, rig.niche[2:], rig.params)
    ucs.update_correct(rig.pop, rig.custom, rig.niche[:2], rig.params)

    weight = 2 * 0.1 * (0.8 / 0.99) ** 10
    shared = [0.4 + 0.2 * weight / (weight + 1), 0.32 + 0.2 / (weight + 1), 0.24]
    fitness = shared if sharing else [2 * 0.8**10, 1, 0.75**10]
    expected = [
        replace(rules[0], error=0.2, fitness=fitness[0], set_size=2.25, experience=5),
        replace(rules[1], fitness=fitness[1], set_size=4, experience=2),
        replace(rules[2], error=0.25, fitness=fitness[2], experience=4),
    ]
    assert_same_rules(rig.rules(), expected)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {
            "selection": "roulette",
            "crossover": "two_point",
            "mutation": "free",
            "action_set_subsumption": True,
            "p_explore": 0.5,
        },
    ],
    ids=["default", "classical"],
)
def test_whole_runs_end_alike(options):
    model = XCSClassifier(population_size=80, n_trials=600, **options)

    def summary(rules):
        copies = [rule.numerosity for rule in rules]
        traits = [(r.condition.count("#"), r.error, r.set_size, r.experience) for r in rules]
        return len(rules), sum(r.fitness for r in rules), *np.average(traits, 0, copies)

    fast, slow = [], []
    for seed in range(5 * N_SLOW_RUNS):
        model.set_params(random_state=seed).fit(*multiplexer(6, 600, seed))
        fast.append(summary(as_slow_rules(model._base)))
    for seed in range(N_SLOW_RUNS):
        learner = SlowXCS(model, seed=seed)
        for x, label in zip(*multiplexer(6, 600, 10**6 + seed), strict=True):
            learner.trial("".join(map(str, x)), label)
        slow.append(summary(learner.rules))
    assert stats.ttest_ind(fast, slow).pvalue.min() > UNLIKELY
