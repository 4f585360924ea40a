import os
import pickle
import random
import re
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from sklearn.base import clone

from benchmarks import plain_operators
from knowgen import KnowgenError, UCSClassifier, XCSClassifier
from knowgen.records import source
from tests.learners.rigs import everything, held, multiplexer, optimal_rules, problem

PAGE = Path(__file__).parents[2] / "docs/operators.md"
X, y = multiplexer(6, 1000)
LEVEL = 0.5


def blocks(language):
    return re.findall(rf"```{language}[^\n]*\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)


@pytest.fixture
def example(tmp_path, monkeypatch):
    (tmp_path / "my_operators.py").write_text(blocks("python")[0], "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    sys.modules.pop("my_operators", None)


def test_the_pages_example_learns_the_multiplexer(example):
    names = {}
    exec(blocks("python")[1], names)
    assert optimal_rules(6) <= held(names["xcs"])
    again = pickle.loads(pickle.dumps(names["xcs"]))
    assert everything(again.partial_fit(X, y)) == everything(names["xcs"].partial_fit(X, y))


@pytest.mark.slow
def test_the_pages_command_runs_again_only_after_an_edit(example):
    def run():
        line = [sys.executable, "-m", *blocks("sh")[0].split(), "resume=true"]
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        subprocess.run(line, cwd=example, env=environment, check=True, capture_output=True)
        return sorted(path.read_text() for path in example.rglob("rules.csv"))

    first = run()
    assert run() == first
    file = example / "my_operators.py"
    file.write_text(file.read_text().replace("range(3)", "range(5)"))
    edited = run()
    assert (len(first), len(edited)) == (6, 9)  # the tournament's runs do not use the file
    assert len(set(edited) - set(first)) == 3


@pytest.mark.parametrize("by_name", [True, False])
def test_an_operators_file_is_in_the_source_fingerprint(example, by_name):
    import my_operators

    model = XCSClassifier(selection="my_operators.select" if by_name else my_operators.select)
    before = source.source_fingerprint(model)
    (example / "my_operators.py").write_text(blocks("python")[0] + "\nEDITED = True\n", "utf-8")
    source.forget()
    assert source.source_fingerprint(model) != before


@pytest.mark.parametrize("kind", ["wide", "real"])
def test_built_in_operators_as_plain_functions_give_the_same_model(kind):
    model = XCSClassifier(selection="roulette", crossover="two_point", n_trials=3000)
    own = clone(model.set_params(random_state=0, p_dont_care=0.9))
    own.set_params(selection=plain_operators.roulette, crossover=plain_operators.two_point)
    assert everything(own.fit(*problem(kind))) == everything(model.fit(*problem(kind)))


def squared(error, params):
    return (1 - error) ** 2.0


def stepped(error, params):
    return 1.0 if error < params.epsilon_0 else params.alpha


@pytest.mark.parametrize(
    ("model", "accuracy"),
    [
        (UCSClassifier(nu=2), squared),
        (UCSClassifier(nu=1e-300, fitness_sharing=True), stepped),
        (XCSClassifier(nu=1e-300), stepped),
    ],
)
def test_an_accuracy_function_takes_the_place_of_the_power(model, accuracy):
    expected = model.set_params(n_trials=2000, random_state=0).fit(X, y).predict_proba(X)
    model.set_params(nu=7, accuracy=accuracy)
    assert model.fit(X, y).predict_proba(X) == pytest.approx(expected)


def copy_the_input(condition, x, params, rng):
    if len(condition) == len(x):
        condition[:] = x
    else:
        condition[0::2] = condition[1::2] = x


@pytest.mark.parametrize("kind", ["wide with gaps", "real"])
def test_mutation_sees_the_input_and_its_changes_are_kept(kind, monkeypatch):
    inputs, labels = problem(kind, 8)
    model = XCSClassifier(mutation=copy_the_input, p_dont_care=1, theta_ga=0, n_trials=16)
    compiled = everything(model.set_params(random_state=0).fit(inputs, labels))
    rules = model.get_rules()
    matched = rules.conditions.matches(inputs)
    assert set(matched.sum(axis=1)) == {1, 8}
    assert matched[matched.sum(axis=1) == 1].any(axis=0).sum() > 4
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    monkeypatch.setattr("knowgen.learners.operators._addresses", {})
    assert everything(model.fit(inputs, labels)) == compiled


def level():
    return LEVEL


def constant(error, params):
    return level()


def test_a_changed_global_or_helper_is_never_stale(monkeypatch):
    def fitness():
        return UCSClassifier(accuracy=constant, n_trials=1).fit(X, y).get_rules().fitness.item()

    assert fitness() == 0.5
    monkeypatch.setitem(globals(), "LEVEL", 0.25)
    assert fitness() == 0.25
    monkeypatch.setitem(globals(), "level", lambda: 0.125)
    assert fitness() == 0.125


def uses_a_file(error, params):
    return float(Path("accuracy.txt").read_text())


def misspells(niche, params, rng):
    return int(niche[0].fitnes)


def returns_nothing(niche, params, rng):
    pass


def returns_a_copy(condition, x, params, rng):
    return condition.copy()


def writes_a_two(condition, x, params, rng):
    condition[0] = 2


def writes_past_the_end(first, second, params, rng):
    first[len(first)] = 0


@pytest.mark.parametrize(
    ("kind", "operator", "message"),
    [
        ("accuracy", uses_a_file, r"uses_a_file cannot be compiled. At line \d+ of test_.*Path"),
        ("selection", misspells, "fitnes"),
        ("selection", returns_nothing, "does not return what"),
        ("selection", lambda niche, params, rng: len(niche), "must return a position in the niche"),
        ("selection", lambda niche: 0, r"must take the arguments \(niche, params, rng\)"),
        ("selection", "nowhere.select", "cannot be imported.*No module named 'nowhere'"),
        ("selection", "math.pi", "must be a plain function"),
        ("accuracy", lambda error, params: np.random.random(), "seed does not decide"),  # noqa: NPY002
        ("accuracy", lambda error, params: random.random(), "seed does not decide"),
        ("accuracy", lambda error, params: np.nan, "must return a number from 0 to 1"),
        ("mutation", returns_a_copy, "in place"),
        ("mutation", writes_a_two, "may hold only 0, 1 and -1"),
        ("crossover", writes_past_the_end, "stopped in crossover=writes_past_the_end: IndexError"),
    ],
)
def test_a_faulty_operator_gets_a_short_message(kind, operator, message):
    model = XCSClassifier(n_trials=500, **{kind: operator})
    with pytest.raises(KnowgenError, match=message) as raised:
        model.fit(X, y)
    assert len(str(raised.value)) < 400
    assert not ("stopped" in str(raised.value) and model.__sklearn_is_fitted__())


def test_nominal_columns_take_selection_but_not_crossover():
    model = UCSClassifier(selection=plain_operators.tournament, n_trials=3000, random_state=0)
    assert model.fit(*problem("nominal")).score(*problem("nominal")) > 0.9
    with pytest.raises(KnowgenError, match="this data has nominal columns"):
        model.set_params(crossover=plain_operators.uniform).fit(*problem("nominal"))
