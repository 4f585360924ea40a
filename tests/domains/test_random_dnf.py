import numpy as np
import pytest
from scipy.stats import chisquare
from sklearn.dummy import DummyClassifier

from knowgen import (
    RIS,
    SIS,
    SRS,
    KnowgenError,
    RandomDNF,
    RandomList,
    RandomRules,
    RandomTree,
    Shuffled,
    from_rules,
)
from knowgen.domains.judged_rules import judged_rules
from knowgen.domains.rule_concept import RuleConcept
from knowgen.run import Settings, run
from knowgen.scoring import score_model, score_rules


def test_no_rule_is_redundant_even_where_bits_are_few():
    for seed in range(20):
        domain = RandomDNF(bits=6, n_rules=6, n_conditions=[2, 4], seed=seed)
        matches = domain.rules.conditions.matches(domain.enumerate(64).X)
        assert (matches & (matches.sum(axis=0) == 1)).any(axis=1).tolist() == [True] * 6
        assert not matches.any(axis=0).all()
        assert set(domain.rules.conditions.log_sizes()) <= {2, 3, 4}


@pytest.mark.parametrize(
    "settings", [{"bits": 3}, {"n_conditions": [5, 2]}, {"n_conditions": 1, "bits": 3}]
)
def test_impossible_rules_are_refused(settings):
    with pytest.raises(KnowgenError, match=r"domain\.n_conditions"):
        RandomDNF(**settings)


@pytest.mark.parametrize("family", [RandomDNF, RandomRules, RandomList, RandomTree, Shuffled])
def test_without_a_seed_each_data_seed_draws_its_own_concept(family):
    settings = Settings(n_train=10, n_test=10, data_seed=3, learner_seed=5)
    domain = run(family(seed=None), RIS(), DummyClassifier(), settings).domain
    assert domain.fingerprint == family(seed=3).fingerprint != family(seed=0).fingerprint
    assert domain.recipe == (family, {"seed": None})
    assert score_model(family(seed=None), domain.classify, settings).metrics["test_accuracy"] == 1


def test_a_wide_concept_is_scored_without_its_optimal_population():
    domain = RandomDNF(bits=200, n_rules=20, n_conditions=6)
    ones = domain.rules.conditions[1:]
    score = score_model(domain, lambda X: ones.matches(X).any(axis=0) * 1, Settings(n_test=10))
    assert [rule.rule for rule in score.unrecovered] == [domain.niche_names[0]]
    assert score.metrics["pct_recovered"] == 100 * 20 / 21
    assert "optimal" not in vars(domain.concept)
    with pytest.raises(KnowgenError, match="SIS lists"):
        SIS().sample(domain, 10, None)


@pytest.mark.parametrize(
    ("written", "judged"),
    [
        (["11#", "10#"], ["1##"]),  # minimised
        (["00#", "#10", "1#1", "0#0"], ["00#", "#10", "1#1"]),
    ],
)
def test_the_rules_beside_a_default_are_minimised_or_else_pruned(written, judged):
    domain = from_rules(rules=[f"{rule}:1" for rule in written], default_class=0)
    assert judged_rules(domain.concept).rules.conditions.to_strings() == judged
    assert score_rules(domain, domain.niche_names).metrics["pct_recovered"] == 100


def test_a_niche_too_rare_for_rejection_is_still_drawn_uniformly(monkeypatch):
    monkeypatch.setattr(RuleConcept, "pieces", None)
    rules = [("##" * pair + "11").ljust(80, "#") + ":a" for pair in range(40)]
    domain = from_rules(rules=rules, default_class="b")  # one input in 100,000 is of class b
    data = SRS().sample(domain, 41 * 300, np.random.default_rng(0))
    assert (domain.classify(data.X) == data.y).all()
    pairs = np.asarray(data.X[data.y == 1]).reshape(-1, 2) @ [1, 2]
    assert chisquare(np.bincount(pairs)).pvalue > 0.01
