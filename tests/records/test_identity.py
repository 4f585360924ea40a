"""Everything that decides a result is in its identity or its source fingerprint, and no more."""

import shutil
import sys
from pathlib import Path

import pytest
from sklearn.dummy import DummyClassifier

import knowgen as k
from knowgen.records import corrections, identity, source
from knowgen.tracking.location import Location
from knowgen.tracking.store import Store
from tests import stores

BRIEF = "n_train=20 resume=true log_figures=false"
TABLED = f"run learner=tests.own_parts.Tabled domain=position {BRIEF}"


@pytest.mark.parametrize("key", ["learner.table_path", "learner.table"])
def test_input_files_count_by_their_content(cli, key):
    def accuracies():
        rows = stores.rows(cli("compare --format csv --metric exact_accuracy").out)
        return sorted(float(row["mean"]) for row in rows)

    Path("a.txt").write_text("5")
    Path("b.txt").write_text("4")
    cli(f"{TABLED} -m {key}=a.txt,b.txt")
    assert accuracies() == [1 / 4, 1 / 2]
    Path("a.txt").write_text("3")
    assert "1 of 2 runs have finished" in cli(f"{TABLED} -m {key}=a.txt,b.txt").err
    assert accuracies() == [1 / 8, 1 / 4, 1 / 2]
    Path("a.txt").unlink()
    assert "metrics are as in" in cli(f"repeat {stores.runs()[0].info.run_id}").err
    assert len(accuracies()) == 3


def test_runs_stored_without_hashes_are_told_apart_by_their_copies(cli):
    for answer in "54":
        Path("a.txt").write_text(answer)
        cli(f"{TABLED} learner.table_path=a.txt")
    for run in stores.runs():
        stores.client().delete_tag(run.info.run_id, "knowgen.input.learner.table_path")
    assert len(stores.rows(cli("compare --format csv --metric exact_accuracy").out)) == 2


@pytest.mark.parametrize(
    ("key", "one", "other", "is_same"),
    [
        ("learner.C", "1", "1.0", True),
        ("grid.C", "[1, 10]", "[1.0, 10.0]", True),
        ("learner.max_features", "1", "1.0", False),
        ("learner.tree__max_features", "1", "1.0", False),
        ("learner.C", "1.05", "15", False),
        ("learner.name", "v1.0", "v1", False),
        ("imbalance_class", "1", "1.0", False),
    ],
)
def test_two_spellings_are_one_setting_only_if_they_mean_the_same(key, one, other, is_same):
    assert (identity.fingerprint({key: one}) == identity.fingerprint({key: other})) == is_same


OWN_CODE = {
    "own_factory.py": "from own_model import Model\ndef make():\n    return Model()\n",
    "own_model.py": "from own_base import Base\nclass Model(Base):\n    pass\n",
    "own_base.py": (
        "from sklearn.dummy import DummyClassifier\n"
        "class Base(DummyClassifier):\n"
        "    def fit(self, X, y):\n"
        "        from own_tools import helper\n"
        "        return super().fit(X, y)\n"
    ),
    "own_tools/__init__.py": "",
    "own_tools/helper.py": "from .deep import LIMIT\n",
    "own_tools/deep.py": "LIMIT = 1\n",
    "own_plots.py": "COLOUR = 'red'\n",
}


def test_resume_reruns_after_an_edit_to_any_code_that_the_learner_rests_on(cli, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("own_tools").mkdir()
    for name, code in OWN_CODE.items():
        Path(name).write_text(code)
    line = f"run learner=own_factory.make {BRIEF}"
    cli(line)
    for name, code in OWN_CODE.items():
        Path(name).write_text(f"{code}EDITED = True\n")
        assert ("Resuming" in cli(line).err) == (name == "own_plots.py"), name


@pytest.mark.parametrize(
    ("folder", "decides"), [("report", False), ("cli", False), ("scoring", True), ("rules", True)]
)
def test_only_the_part_of_knowgen_that_decides_results_counts(
    tmp_path, monkeypatch, folder, decides
):
    before = source.source_fingerprint()
    copy = shutil.copytree(source.PACKAGE, tmp_path / "k", ignore=lambda *_: ["__pycache__"])
    (copy / folder / "__init__.py").write_text("COLOUR = 'blue'")
    monkeypatch.setattr(source, "PACKAGE", copy)
    assert (source.source_fingerprint() != before) == decides
    assert source.own_code_fingerprint(k.Multiplexer(), k.RIS(), DummyClassifier()) is None


@pytest.mark.parametrize("learner", ["quiet_library.Model", "importing_model.Model"])
def test_resume_reruns_after_an_upgrade_of_a_library_without_a_version_attribute(
    cli, monkeypatch, learner
):
    (about := Path("site-packages/quiet-1.dist-info")).mkdir(parents=True)
    (about / "top_level.txt").write_text("quiet_library")
    model = "import sklearn.dummy\nclass Model(sklearn.dummy.DummyClassifier): pass\n"
    Path("site-packages/quiet_library.py").write_text(model)
    Path("importing_model.py").write_text(f"import quiet_library\n{model}")
    monkeypatch.syspath_prepend(about.parent.resolve())
    monkeypatch.delitem(sys.modules, "quiet_library", raising=False)
    resumed = []
    for version in ("1.0", "1.0", "1.1"):
        (about / "METADATA").write_text(f"Name: quiet\nVersion: {version}\n")
        resumed.append("Resuming" in cli(f"run learner={learner} {BRIEF}").err)
    assert resumed == [False, True, False]


def test_versions_of_a_users_learner_differ_by_its_code_and_not_its_comments(cli):
    model = "import sklearn.dummy\nclass Model(sklearn.dummy.DummyClassifier): DEPTH = "
    for seed, ending in enumerate(["1", "1  # for now", "2"]):
        Path("edited_model.py").write_text(model + ending)
        cli(f"run learner=edited_model.Model seed={seed} {BRIEF}")
    third, second, first = map(corrections.versions, Store(Location.of()).runs())
    assert first == second != third
