"""The real packages of the extra `learners`."""

import pickle

import numpy as np
import pytest
from sklearn.feature_selection import VarianceThreshold
from sklearn.pipeline import make_pipeline

from knowgen import (
    RIS,
    Gaussians,
    KnowgenError,
    Monks,
    Multiplexer,
    PackedBits,
    Position,
    from_rules,
)
from knowgen.formats.populations import read_population
from knowgen.learners.adapter import Adapter
from knowgen.rules.schema import Schema
from knowgen.rules.voting import vote
from knowgen.run import Settings, check, run
from knowgen.scoring import score_model

imodels, pystreed, wittgenstein = map(pytest.importorskip, ["imodels", "pystreed", "wittgenstein"])

RIPPER, LIST, TREE = (
    wittgenstein.RIPPER,
    imodels.GreedyRuleListClassifier,
    pystreed.STreeDClassifier,
)
MIXED = [
    "attribute size: 0..10",
    "attribute colour: red, green, blue",
    "attribute soft: 0, 1",
    "if colour != blue and size < 4 then ripe",
    "if soft = 1 and size >= 7 then ripe",
    "else raw",
]
SMALL = Settings(n_train=150, n_test=300)


@pytest.mark.parametrize("kind", [RIPPER, LIST, TREE])
@pytest.mark.parametrize(
    "domain", [Multiplexer(6), Gaussians(), Monks(3), from_rules(rules=MIXED)], ids=str
)
def test_the_stored_rules_give_the_models_predictions(kind, domain, tmp_path):
    result = run(domain, RIS(), kind(), SMALL)
    (path := tmp_path / "rules.csv").write_text(result.tables["rules.csv"])
    rules = read_population(path, domain.schema, domain.class_names)
    for X in (result.test.X, result.train.X):  # thresholds often lie on training rows
        np.testing.assert_array_equal(vote(rules, X, 2), result.predict(X))
    assert len(rules) > 1
    predictor = pickle.loads(pickle.dumps(result.predictor))
    names = np.array(domain.class_names)[result.predict(result.test.X)]
    assert predictor.predict(domain.schema.frame(result.test.X)).tolist() == names.tolist()


def test_rippers_three_rules_and_a_default_are_the_whole_concept():
    domain = from_rules(rules=["111#####:1", "##111###:1", "#####111:1"], default_class=0)
    metrics = run(domain, RIS(), make_pipeline(VarianceThreshold(), RIPPER())).metrics
    assert (metrics["pct_recovered"], metrics["pct_rules_optimal"]) == (100, 100)
    assert (metrics["pct_best_action_class_0"], metrics["pct_best_action_class_1"]) == (0, 100)


def test_a_greedy_list_is_counted_on_135_bits():
    domain = from_rules(rules=["1##:1", "#1#:1", "##1:1"], default_class=0, n_irrelevant=132)
    metrics = run(domain, RIS(), LIST(), SMALL).metrics
    assert metrics["exact_accuracy"] == metrics["recovered_exact"] == 1
    assert metrics["pct_recovered"] == 100


def test_a_greedy_list_breaks_its_ties_by_the_runs_seed():
    settings = Settings(n_train=8, n_test=10)
    assert (
        len({run(Multiplexer(11), RIS(), LIST(), settings).tables["rules.csv"] for _ in range(4)})
        == 1
    )


@pytest.mark.parametrize("learner", [RIPPER(), LIST(), make_pipeline(VarianceThreshold(), LIST())])
def test_a_learner_of_two_classes_refuses_more_before_training(learner):
    with pytest.raises(KnowgenError, match="learns two classes only, and position-5 has 6"):
        check(Position(5), RIS(), learner)


def test_a_model_that_is_a_sum_is_scored_by_its_answers(caplog):
    metrics = run(Multiplexer(3), RIS(), imodels.FIGSClassifier(), SMALL).metrics
    assert (metrics["pct_recovered"], "n_rules" in metrics) == (100, False)
    assert "scored by its predictions alone" in caplog.text


def test_a_ripper_trained_elsewhere_on_names_and_categories_is_read():
    domain = Monks(1)
    rows, model = domain.enumerate(432), RIPPER(random_state=0)
    model.fit(domain.schema.frame(rows.X).astype(str), rows.y.astype(str), pos_class="1")
    metrics = score_model(domain, model, SMALL).metrics
    assert metrics["pct_recovered"] == metrics["pct_best_action_class_1"] == 100


@pytest.mark.parametrize("name", ["ripper", "rule_list", "optimal_tree", "gradient_boosting"])
def test_each_is_a_name_on_the_command_line_with_a_grid_that_works(name):
    from knowgen.cli.config import overrides, planning
    from knowgen.cli.config.composing import Composer

    typed = overrides.parse([f"learner={name}", "tune=true"])
    assert planning.plan(Composer().sweep(typed, multirun=False))


def trained(learner, schema, X, y):
    adapter = Adapter.untrained(learner, schema, ["a", "b"], np.random.SeedSequence(0))
    adapter.fit(X, y)
    return adapter


@pytest.mark.parametrize("only", [0, 1])
def test_ripper_trained_on_one_class_predicts_it(only):
    X = PackedBits.from_array(np.eye(4, dtype=int))
    adapter = trained(RIPPER(), Schema.of_bits(4), X, np.full(4, only))
    assert adapter.predict(X).tolist() == vote(adapter.rules(), X, 2).tolist() == [only] * 4


def test_an_optimal_trees_rules_hold_between_the_0_and_1_of_a_real_column():
    X = np.array([[0, 0.1], [1, 0.2], [0, 0.3], [1, 0.4]] * 5)
    adapter = trained(TREE(), Schema.of_reals(2), X, X[:, 0].astype(int))
    rows = np.array([[x, 0.25] for x in (-3, -1, -0.5, 0, 0.4, 0.6, 0.99, 1, 1.5, 2, 7)])
    assert vote(adapter.rules(), rows, 2).tolist() == adapter.predict(rows).tolist()


def test_a_tree_that_is_not_proved_optimal_is_refused():
    bits = np.random.default_rng(0).integers(2, size=(2000, 101))
    X, y = PackedBits.from_array(bits[:, 1:]), bits[:, 0]
    with pytest.raises(KnowgenError, match=r"stopped short .* learner\.time_limit=0\.1 seconds"):
        trained(TREE(max_depth=8, time_limit=0.1), Schema.of_bits(100), X, y)
