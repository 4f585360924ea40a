"""The three learners as their users meet them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hydra.utils import instantiate
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from knowgen import KnowgenError, PackedBits, PerceptronClassifier, UCSClassifier, XCSClassifier
from tests.learners.rigs import everything, held, multiplexer, problem

ROOT = Path(__file__).parents[2]
LEARNERS = {"xcs": XCSClassifier, "ucs": UCSClassifier, "perceptron": PerceptronClassifier}
every_learner = pytest.mark.parametrize("learner", LEARNERS.values())
rule_learners = pytest.mark.parametrize("learner", [XCSClassifier, UCSClassifier])


@parametrize_with_checks(
    [XCSClassifier(n_trials=2000), UCSClassifier(n_trials=2000), PerceptronClassifier()]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", LEARNERS)
def test_config_docs_and_checks_know_every_parameter(name):
    config = yaml.safe_load((ROOT / f"conf/learner/{name}.yaml").read_text("utf-8"))["learner"]
    assert config.pop("_target_") == f"knowgen.{LEARNERS[name].__name__}"
    assert config | {"random_state": None} == LEARNERS[name]().get_params()
    assert config.keys() <= LEARNERS[name]._parameter_constraints.keys()
    assert [
        key for key in config if key not in LEARNERS[name].__doc__ + XCSClassifier.__doc__
    ] == []
    docs = (ROOT / "docs/learners.md").read_text("utf-8")
    assert [key for key in config if f"`{key}`" not in docs] == []


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (XCSClassifier(population_size=0), "'population_size' .* a whole number from 1 to"),
        (XCSClassifier(population_size=10**400), "'population_size' .* a whole number"),
        (XCSClassifier(n_trials=2.5), "'n_trials' .* a whole number"),
        (XCSClassifier(n_trials=True), "'n_trials' .* a whole number"),
        (XCSClassifier(p_dont_care=33), r"'p_dont_care' .* \[0.0, 1.0]. Got 33"),
        (XCSClassifier(beta=float("nan")), r"'beta' .* \(0.0, 1.0]"),
        (XCSClassifier(theta_ga=None), "'theta_ga' .* a float"),
        (XCSClassifier(selection="rank"), "selection must be tournament, roulette, or a function"),
        (XCSClassifier(ga_subsumption="no"), "'ga_subsumption' .* 'bool'"),
        (UCSClassifier(accuracy_0=1), r"'accuracy_0' .* \(0.0, 1.0\)"),
        (UCSClassifier(random_state=-1), "'random_state' .* or None"),
        (PerceptronClassifier(learning_rate="fast"), "'learning_rate' .* a float"),
    ],
)
def test_a_bad_parameter_is_named(model, message):
    with pytest.raises(KnowgenError, match=message):
        model.fit(*problem("narrow"))


@rule_learners
def test_bad_data_is_named(learner):
    X, y = problem("narrow")
    with pytest.raises(KnowgenError, match="at least the number of classes, 3, not 2"):
        learner(population_size=2).fit(X, y)
    with pytest.raises(KnowgenError, match="label 2, which is not among the classes"):
        learner().fit(X, y, classes=[0, 1])
    with pytest.raises(KnowgenError, match="300 rows and y has 5 labels"):
        learner().fit(PackedBits.from_array(X), y[:5])
    with pytest.raises(KnowgenError, match="Scale them down"):
        learner().fit(X * 1e308, y)

    model = learner(n_trials=10).fit(X, y)
    with pytest.raises(KnowgenError, match="conditions=interval"):
        model.predict(X / 2)
    with pytest.raises(ValueError, match="has 4 features"):
        model.predict(PackedBits.from_array(X[:, :4]))
    with pytest.raises(KnowgenError, match="classes must stay"):
        model.partial_fit(X, y, classes=range(4))
    with pytest.raises(KnowgenError, match="population_size cannot change"):
        model.set_params(population_size=900).partial_fit(X, y)
    with pytest.raises(KnowgenError, match="only 0 and 1"):
        model.set_params(conditions="ternary").fit(X * 2, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


@every_learner
def test_packed_bits_frames_and_any_labels_give_the_same_model(learner):
    X, y = problem("wide")
    names = np.array(["ant", "bee", "cat"])
    options = {} if learner is PerceptronClassifier else {"n_trials": 1e3}
    model = learner(random_state=0, **options)
    expected = model.fit(X, y).predict_proba(X)
    frame = pd.DataFrame(X.astype(bool)).add_prefix("x")
    for inputs in (PackedBits.from_array(X), frame, np.asfortranarray(X, np.float32), X.tolist()):
        model.fit(inputs, pd.Series(names[y]))
        assert model.predict_proba(inputs) == pytest.approx(expected)
        assert model.predict(inputs).tolist() == names[expected.argmax(axis=1)].tolist()


@rule_learners
def test_packed_bits_stay_packed(learner, monkeypatch):
    X, y = problem("wide")
    monkeypatch.delattr(PackedBits, "__array__")
    packed = PackedBits.from_array(X)
    assert learner(n_trials=300, compaction=True).fit(packed, y).predict(packed).shape == (300,)


@every_learner
@pytest.mark.parametrize("classes", [None, [4, 7], [4, 7, 9]])
def test_a_training_set_may_lack_classes(learner, classes):
    X, _ = problem("narrow")
    model = learner(random_state=0).fit(X, [7] * len(X), classes=classes)
    assert model.classes_.tolist() == (classes or [7])
    assert set(model.predict(X)) == {7}
    assert model.predict_proba(X).shape == (len(X), len(model.classes_))


@every_learner
def test_seeds(learner):
    X, y = problem("real", 20)
    options = {} if learner is PerceptronClassifier else {"n_trials": 100}

    def outcome(seed):
        return learner(random_state=seed, **options).fit(X, y).predict_proba(X + 1).tolist()

    before = pickled_global_generator()
    for make in (int, np.random.RandomState, np.random.default_rng, np.random.SeedSequence):
        assert outcome(make(0)) == outcome(make(0)) != outcome(make(1))
    assert outcome(None) != outcome(None)
    assert pickled_global_generator() == before


def pickled_global_generator():
    return str(np.random.get_state())  # noqa: NPY002


@rule_learners
def test_unmatched_inputs_get_the_most_frequent_class(learner):
    model = learner(p_dont_care=0, n_trials=3).fit([[0, 0], [0, 1], [0, 1]], list("abb"))
    assert model.predict([[1, 1]]).tolist() == [model.get_rules().fallback] == ["b"]
    assert model.predict_proba([[1, 1]]).tolist() == [[1 / 3, 2 / 3]]


def test_a_tie_goes_to_the_first_class():
    model = UCSClassifier(p_dont_care=0).partial_fit([[0], [1], [1], [1]], list("bbaa"))
    model._base.pop.rules["fitness"] = 0.0
    assert model.predict([[0], [1]]).tolist() == ["b", "a"]
    assert model.predict_proba([[0], [1]]).tolist() == [[0, 1], [0.5, 0.5]]


@rule_learners
def test_training_can_end_early_and_compaction_still_follows(learner):
    X, y = multiplexer(6, 1000)
    stopped = learner(compaction=True, random_state=0)
    training = stopped.start_fit(X, y)
    assert [training.advance(step) for step in (0, 10, 9000)] == [0, 10, 9000]
    training.finish()
    assert (training.n_steps, stopped.n_trials_) == (50_000, 9000)
    short = learner(n_trials=9000, compaction=True, random_state=0).fit(X, y)
    assert everything(stopped) == everything(short)


@rule_learners
def test_get_rules_is_a_copy(learner):
    X, y = problem("narrow")
    model = learner(n_trials=300).fit(X, y)
    rules = model.get_rules()
    before = rules.conditions.to_strings(), rules.fitness.tolist()
    model.partial_fit(X, y)
    assert (rules.conditions.to_strings(), rules.fitness.tolist()) == before


@rule_learners
def test_the_form_of_conditions_follows_the_data_unless_told(learner):
    model = learner(n_trials=2000, random_state=0)
    assert model.fit(*problem("narrow")).conditions_ == "ternary"
    assert model.fit(*problem("mixed")).conditions_ == "interval"
    model.set_params(conditions="interval").fit(*problem("narrow"))
    symbols = {symbol for condition, _ in held(model) for symbol in condition.split()}
    assert symbols == {"#", "[-inf,0.5]", "[0.5,inf]"}


@rule_learners
def test_intervals_take_their_scale_from_the_data(learner):
    X, y = problem("real")
    model, scale = learner(n_trials=2000, random_state=0), 2.0 ** np.array([-40, 3, 60])
    expected = model.fit(X, y).predict_proba(X)
    assert np.array_equal(model.fit(X * scale, y).predict_proba(X * scale), expected)


@rule_learners
def test_intervals_learn_from_a_stream_that_starts_with_one_row(learner):
    X, y = problem("real", 6000)
    model = learner(random_state=0)
    for rows in np.split(np.arange(5000), [1, 2, 5, 20, 100, 1000]):
        model.partial_fit(X[rows], y[rows], classes=[0, 1, 2])
    assert model.score(X[5000:], y[5000:]) > 0.8


def test_a_population_too_small_for_the_classes_gets_a_notice(caplog):
    X, y = np.eye(20, dtype=int), np.arange(20)
    XCSClassifier(population_size=40, n_trials=1).fit(X, y)
    assert not caplog.text
    XCSClassifier(population_size=39, n_trials=1).fit(X, y)
    assert "a rule for each of the 20 classes" in caplog.text


@pytest.mark.parametrize("learner", [XCSClassifier, UCSClassifier])
def test_a_users_own_hydra_code_can_pass_a_learner_on(learner):
    bagging = instantiate({"_target_": "sklearn.ensemble.BaggingClassifier"}, estimator=learner())
    assert isinstance(bagging.estimator, learner)
