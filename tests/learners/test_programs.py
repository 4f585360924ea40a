"""Other programs as learners: small scripts, and the real Weka."""

import pickle
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import knowgen
from knowgen import RIS, CommandClassifier, KnowgenError, Monks, WekaClassifier
from knowgen.rules.voting import vote
from knowgen.run import Settings, run
from tests import stores

PAGE = (Path(__file__).parents[2] / "docs/other-programs.md").read_text()
needs_weka = pytest.mark.skipif(not shutil.which("weka"), reason="needs Debian's weka")


@pytest.fixture(autouse=True)
def leaves_no_files(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("with space")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    assert not list(folder.glob("knowgen-program-*"))


def scripted(fit="open(model, 'w')", predict="", **params):
    def words(code, file):
        start = "import sys; model, table, seed = sys.argv[1:]"
        return [sys.executable, "-c", f"{start}\n{code}", "{model}", file, "{seed}"]

    return CommandClassifier(words(fit, "{train}"), words(predict, "{inputs}"), **params)


def test_the_example_of_the_manual_is_scored_stored_and_identified_by_its_file(cli, monkeypatch):
    script = Path("one_rule.py")
    script.write_text(re.search(r'"one_rule.py"\n(.*?)```', PAGE, re.S)[1])
    line = re.search(r"knowgen (run domain=monks learner=command.*?)\n```", PAGE, re.S)[1]
    line = line.replace("\\\n", "").replace("[python,", f"[{Path(sys.executable).name},")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    line += " log_figures=false log_model=true resume=true"
    cli(line)
    cli(line)
    [stored] = stores.runs()
    # a5 = 1 settles a quarter of the inputs, and two thirds of the rest are negative.
    assert stored.data.metrics["exact_accuracy"] == 0.75
    assert stored.data.metrics["n_rules"] == 4
    predictor = knowgen.load_run(stored.info.run_id).predictor
    assert predictor.predict([[1, 2, 1, 1, 1, 1], [1, 2, 1, 1, 2, 1]]).tolist() == ["1", "0"]
    script.write_text(script.read_text().replace("value, 0", "value, 1"))
    cli(line)
    assert len(stores.runs()) == 2


@pytest.mark.parametrize(
    ("format", "rows"), [("csv", "x0,x1,class\nv1,0.1,1\n,,0\n"), ("arff", "v1,0.1,1\n?,?,0\n")]
)
def test_the_files_hold_plain_names(format, rows):
    X = pd.DataFrame({"a, b": pd.Categorical(["'", None], ["?", "'"]), "class": [0.1, np.nan]})
    learner = scripted("open(model, 'w'); print(open(table).read(), end='')", format=format)
    assert learner.fit(X, ["yes", "no"]).output_.split("@data\n")[-1] == rows


@pytest.mark.parametrize(("domain", "most"), [(Monks(), 1), (knowgen.Multiplexer(20), 5)])
def test_a_run_makes_few_calls_and_its_model_predicts_later(domain, most, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    learner = scripted(
        "import os; os.mkdir(model); open(model + '/label', 'w').write('1\\n')",
        "open('calls', 'a').write('.'); n = len(open(table).readlines()) - 1\n"
        "print(open(model + '/label').read() * n)",
    )
    result = run(domain, RIS(), learner)
    assert len(Path("calls").read_text()) <= most
    assert pickle.loads(pickle.dumps(result)).predict(result.test.X).all()


def test_the_seed_follows_the_run():
    learner = scripted("open(model, 'w'); print(seed)")
    seeds = [learner.set_params(random_state=at).fit([[0]], [0]).output_ for at in (0, 0, 1)]
    assert seeds[0] == seeds[1] != seeds[2]


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (scripted("sys.exit('no ' + 'licence')"), "(?s)exited with 1.*no licence"),
        (scripted("pass"), "wrote no model. It printed nothing"),
        (scripted(predict="print(1)"), "printed 1 answers for 2 rows"),
        (scripted(predict="print('0.7\\n1.0')"), "answered '0.7', and the classes are 0, 1"),
        (scripted(format="tsv"), "learner.format"),
        (CommandClassifier(), r"learner.fit=\[python"),
        (CommandClassifier("python fit.py"), "a list of words"),
        (CommandClassifier(["python", {"train": None}]), "Put quotes"),
        (CommandClassifier(["no such program", "{train}", "{model}"]), "neither a program"),
    ],
)
def test_a_failure_names_its_cause(learner, message):
    with pytest.raises(KnowgenError, match=message):
        learner.fit([[0], [1]], [0, 1]).predict([[0], [1]])


@needs_weka
@pytest.mark.parametrize("name", ["rules.JRip", "rules.PART", "weka.classifiers.trees.J48"])
def test_wekas_rules_give_its_predictions_whatever_the_names_and_units(name):
    rng = np.random.default_rng(0)
    odd = pd.Categorical(rng.choice(["a) and (b", "?", "é: 'x' (1.0)\n"], 300))
    X = pd.DataFrame({"=> class": odd, "% <= {": rng.integers(50, size=300) * 2.0**-30})
    y = np.where(odd == "?", "n,o", np.where(X["% <= {"] > 2e-8, "@yes", "AND"))
    model = pickle.loads(pickle.dumps(WekaClassifier(name, random_state=0).fit(X, y)))
    assert model.predict(X).tolist() == y.tolist()
    found = model.get_rules()
    matches = found.conditions.matches(found.schema.encode(X))
    said = [found.action[row.argmax()] if row.any() else found.fallback for row in matches.T]
    assert np.mean(said == y) > 0.95  # a printed threshold may pass the row that lies on it
    assert "=> class" in found.schema.names


@needs_weka
def test_a_run_of_j48_is_that_of_weka_by_hand(tmp_path):
    result = run(Monks(), RIS(), WekaClassifier("trees.J48", ["-M", 1]), Settings(n_train=124))
    rows = result.domain.schema.frame(result.train.X).assign(y=result.train.y)
    values = [(each.name, each.values) for each in result.domain.schema] + [("y", "01")]
    header = "".join(f"@attribute {name} {{{','.join(each)}}}\n" for name, each in values)
    file = tmp_path / "monks.arff"
    file.write_text(f"@relation monks\n{header}@data\n{rows.to_csv(header=False, index=False)}")
    java = ["java", "-cp", "/usr/share/java/weka.jar", "weka.classifiers.trees.J48"]
    printed = subprocess.check_output([*java, "-M", "1", "-no-cv", "-t", file], text=True)
    n_right = int(re.search(r"Correctly Classified Instances +(\d+)", printed)[1])
    assert result.metrics["train_accuracy"] == pytest.approx(n_right / 124)
    assert len(result.rules) == int(re.search(r"Leaves\s+:\s+(\d+)", printed)[1])
    assert vote(result.rules, result.test.X, 2).tolist() == result.predict(result.test.X).tolist()


@needs_weka
def test_any_of_wekas_classifiers_is_seeded():
    rng = np.random.default_rng(0)
    X, y = rng.random((60, 4)), rng.integers(2, size=60)
    forests = (WekaClassifier("trees.RandomTree", random_state=seed) for seed in (0, 0, 1))
    first, again, other = (forest.fit(X, y).output_ for forest in forests)
    assert first == again != other
    assert not hasattr(WekaClassifier("trees.RandomTree"), "get_rules")


@needs_weka
@pytest.mark.parametrize(
    ("classifier", "seed_option", "other_option"),
    [("meta.RandomSubSpace", "-S", "-P"), ("functions.LeastMedSq", "-G", "-S")],
)
def test_only_the_option_for_the_seed_is_taken(classifier, seed_option, other_option):
    WekaClassifier(classifier, [other_option, 2]).check_params()
    with pytest.raises(KnowgenError, match=f"cannot hold {seed_option}"):
        WekaClassifier(classifier, [seed_option, 2]).check_params()


@needs_weka
def test_adtree_keeps_its_exhaustive_search():
    rng = np.random.default_rng(0)
    X, y = rng.random((60, 4)), rng.integers(2, size=60)
    trees = (WekaClassifier("trees.ADTree", random_state=seed).fit(X, y) for seed in (0, 1))
    assert len({tree.output_.partition("Time taken")[0] for tree in trees}) == 1


@needs_weka
@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"options": ["-Z"]}, "Illegal options: -Z"),
        ({"options": ["-S", 1]}, "cannot hold -S"),
        ({"classifier": "rules.Jrip"}, "found no classifier"),
        ({"jar": "absent.jar"}, "apt install weka"),
    ],
)
def test_wekas_failures_name_their_cause(params, message):
    with pytest.raises(KnowgenError, match=message):
        WekaClassifier(**params).fit([[0], [1]], [0, 1])


@needs_weka
def test_weka_goes_on_after_its_jvm_is_killed():
    model = WekaClassifier("trees.J48", ["-M", 1]).fit([[0], [1]] * 2, [0, 1] * 2)
    for java in (each for each in psutil.Process().children() if each.name() == "java"):
        java.kill()
        psutil.wait_procs([java], timeout=0.5)
    assert model.predict([[1], [0]]).tolist() == [1, 0]


def test_without_java_it_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(KnowgenError, match=r"needs Java.*apt install"):
        WekaClassifier().check_params()
