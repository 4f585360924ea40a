"""What holds of any population, for both learners, every form of condition and random settings."""

import pickle
import random

import numba
import numpy as np
import pytest
from sklearn.base import clone

from knowgen.learners.kernels import votes
from knowgen.learners.kernels.population import NO_SLOT
from knowgen.learners.ucs import UCSClassifier
from knowgen.learners.xcs import XCSClassifier
from tests.learners.rigs import everything, held, matches, problem

pytestmark = [
    pytest.mark.parametrize("learner", [XCSClassifier, UCSClassifier]),
    pytest.mark.parametrize(
        "kind",
        [
            "narrow",
            "wide",
            "real",
            "mixed",
            "wide with gaps",
            "mixed with gaps",
            "nominal with gaps",
        ],
    ),
]

CHOICES = {
    "population_size": [3, 14, 62, 200],
    "p_dont_care": [0, 0.33, 0.9, 1],
    "beta": [0.2, 1],
    "average_when_young": [True, False],
    "nu": [5, 2.5, 500],
    "theta_ga": [0, 25],
    "theta_sub": [0, 20],
    "theta_del": [0, 20],
    "selection": ["tournament", "roulette"],
    "tournament_size": [0.01, 0.4, 1],
    "crossover": ["uniform", "two_point"],
    "mutation": ["niche", "free"],
    "p_mutation": [0, 0.04, 0.3, 1],
    "p_explore": [0, 0.5, 1],
    "ga_subsumption": [True, False],
    "action_set_subsumption": [True, False],
    "fitness_sharing": [True, False],
    "absumption": [True, False],
    "feature_weights": [None, "auto"],
}


def random_model(learner, seed, **fixed):
    rng, names = random.Random(seed), learner().get_params()
    chosen = {name: rng.choice(values) for name, values in CHOICES.items() if name in names}
    return learner(**chosen | {"n_trials": 900, "random_state": seed} | fixed)


def obvious_vote(rules, X, n_classes):
    winners = []
    for matched in matches(rules, X).T:
        scores = {}
        for action in range(n_classes):
            voters = np.flatnonzero(matched & (rules.action == action))
            if len(voters):
                scores[action] = total = np.cumsum(rules.fitness[voters])[-1]
                if rules.prediction is not None and total:
                    payoffs = rules.prediction[voters] * rules.fitness[voters]
                    scores[action] = np.cumsum(payoffs)[-1] / total
        winners.append(max(scores, key=scores.get, default=rules.fallback))
    return winners


def test_the_books_balance(learner, kind):
    for seed in range(25):
        model = random_model(learner, seed).fit(*problem(kind))
        base, rules = model._base, model.get_rules()
        pop, totals = base.pop, base.pop.totals[0]

        assert rules.numerosity.sum() == totals.numerosity <= model.population_size
        assert rules.numerosity.min() >= 1
        assert len(held(model)) == len(rules)
        assert totals.fitness == pytest.approx(rules.fitness.sum())
        assert rules.fitness.min() >= 0
        assert sorted([*base.slots, *pop.free_slots[: totals.n_free]]) == [*range(len(pop.rules))]

        chained = []
        for slot in pop.chain_heads[pop.chain_heads != NO_SLOT]:
            while slot != NO_SLOT:
                chained.append(slot)
                slot = pop.chain_links[slot]
        assert sorted(chained) == base.slots.tolist()

        tree = pop.vote_bounds
        inner, leaves = np.split(tree, 2)
        assert np.array_equal(inner[1:], tree[2::2] + tree[3::2])
        assert np.array_equal(np.flatnonzero(leaves), base.slots)
        for slot in base.slots:
            assert votes.vote(pop.rules[slot], totals.fitness_ceiling, base.params) <= leaves[slot]


def test_predict_is_the_documented_vote_of_get_rules(learner, kind):
    X, y = problem(kind)
    inputs = problem(kind.split()[0] + " with gaps", 400)[0][-40:]
    if kind in ("real", "mixed"):
        inputs = np.vstack([X[:30], inputs, 9 * inputs - 30])
    elif kind in ("narrow", "wide"):
        inputs = np.vstack([X[:30], problem(kind, 400)[0][-30:]])
    for seed in range(6):
        model = random_model(learner, seed).fit(X, y)
        before = pickle.dumps(model)
        assert model.predict(inputs).tolist() == obvious_vote(model.get_rules(), inputs, 3)
        assert model.predict_proba(inputs).sum(axis=1) == pytest.approx(1)
        assert pickle.dumps(model) == before


def test_offspring_match_the_input_under_niche_mutation_only(learner, kind):
    X, y = problem(kind)
    all_match = {}
    for mutation in ("niche", "free"):
        model = learner(mutation=mutation, p_mutation=0.3, theta_ga=0, random_state=0)
        model.partial_fit(X, y)
        all_match[mutation] = True
        for row in range(40):
            old = held(model)
            x = X[row : row + 1]
            rules = model.partial_fit(x, y[[row]]).get_rules()
            keys = zip(rules.conditions.to_strings(), rules.action.tolist(), strict=True)
            is_new = np.array([key not in old for key in keys])
            all_match[mutation] &= matches(rules, x)[is_new].all()
    assert all_match == {"niche": True, "free": False}


def test_chunks_pickles_and_pauses_change_nothing(learner, kind):
    X, y = problem(kind)
    for seed in range(4):
        whole = random_model(learner, seed).fit(X, y)

        watched = clone(whole)
        training = watched.start_fit(X, y)
        for step in (1, 2, 301, 650):
            training.advance(step)
            watched.score(X, y)
        training.complete()
        assert everything(watched) == everything(whole)

        pieces = clone(whole).partial_fit(X, y)
        for rows in np.split(np.arange(600) % 300, [1, 8, 333]):
            pieces = pickle.loads(pickle.dumps(pieces)).partial_fit(X.take(rows, axis=0), y[rows])
        assert everything(pieces) == everything(whole)

        assert everything(pieces.fit(X, y)) == everything(whole)


def test_compiling_changes_nothing(learner, kind, monkeypatch):
    """As plain Python, the kernels also have every index checked."""
    X, y = problem(kind, 20)
    for seed in range(2):
        options = {"population_size": 14, "n_trials": 40, "theta_ga": 1, "p_mutation": 0.05}
        options |= {"absumption": seed == 0, "theta_del": 0, "theta_sub": 1}
        model = random_model(learner, seed, compaction=seed == 1, **options)
        compiled = everything(model.fit(X, y)), model.predict(X).tolist()
        with monkeypatch.context() as patch:
            patch.setattr(numba.config, "DISABLE_JIT", True)
            assert (everything(model.fit(X, y)), model.predict(X).tolist()) == compiled
