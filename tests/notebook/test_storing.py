from pathlib import Path

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import knowgen as k
from knowgen.records.stored_run import CONFIG_TAG
from knowgen.run import Settings, run
from tests import stores
from tests.own_parts import Tabled

CONCEPT = """attribute colour: red, green
attribute size: 0..10
if colour = red and size < 4 then ripe
else raw
"""
SAME_RUNS = {
    "learner.n_trials=300 n_checkpoints=5 seed=3": lambda: (
        k.Multiplexer(),
        k.RIS(),
        k.XCSClassifier(n_trials=300),
        Settings(n_checkpoints=5, seed=3),
    ),
    "domain=hidden_parity sampler=srs learner=tree learner.max_features=1 shuffle=true": lambda: (
        k.Parity(3, n_irrelevant=5),
        k.SRS(),
        DecisionTreeClassifier(max_features=1),
        Settings(shuffle=True),
    ),
    "domain=gaussians learner=sklearn.svm.SVC learner.C=10 n_train=50": lambda: (
        k.Gaussians(),
        k.RIS(),
        SVC(C=10.0),
        Settings(n_train=50),
    ),
    "learner=mlp learner.max_iter=2 learner.hidden_layer_sizes=[3,2] learner.beta_1=0.8": lambda: (
        k.Multiplexer(6),
        k.RIS(),
        MLPClassifier((3, 2), max_iter=2, beta_1=0.8),
        Settings(),
    ),
    "domain=rules domain.path=fruit.txt learner=tree tune=true grid.max_depth=[1,2]": lambda: (
        k.from_rules(Path("fruit.txt")),
        k.RIS(),
        DecisionTreeClassifier(),
        Settings(tune=True, grid={"max_depth": [1, 2]}),
    ),
    "domain=random_rules domain.seed=null learner=tree seed=3": lambda: (
        k.RandomRules(seed=None),
        k.RIS(),
        DecisionTreeClassifier(),
        Settings(seed=3),
    ),
    "domain=data domain.path=rows.csv learner=tree": lambda: (
        k.from_data("rows.csv"),
        k.RIS(),
        DecisionTreeClassifier(),
        Settings(),
    ),
}


@pytest.mark.parametrize("line", SAME_RUNS)
def test_a_tracked_run_is_the_command_lines_run(cli, line):
    Path("fruit.txt").write_text(CONCEPT)
    Path("rows.csv").write_text("a,class\n" + "".join(f"{i % 7},{i % 2}\n" for i in range(40)))
    cli(f"run {line}")
    run_id = k.track(run(*SAME_RUNS[line]()))

    typed, tracked = stores.runs()
    assert (tracked.info.run_id, tracked.info.status) == (run_id, "FINISHED")
    assert tracked.data.tags[CONFIG_TAG] == typed.data.tags[CONFIG_TAG]
    assert stores.scores(tracked) == stores.scores(typed)
    assert stores.artifacts(tracked).keys() >= stores.artifacts(typed).keys()
    assert "metrics are as in run" in cli(f"repeat {run_id}").err


def test_a_concept_from_a_tree_groups_with_its_own_concept_file(cli):
    concept = k.from_tree(
        DecisionTreeClassifier().fit([[0, 0], [0, 1], [1, 0], [1, 1]], list("aaab"))
    )
    Path("tree.txt").write_text(concept.describe())
    cli("run domain=rules domain.path=tree.txt learner=tree")
    run_id = k.track(run(concept, k.RIS(), DecisionTreeClassifier()))
    assert len({each.data.tags[CONFIG_TAG] for each in stores.runs()}) == 1
    assert "metrics are as in run" in cli(f"repeat {run_id}").err


def test_objects_that_differ_where_no_config_could_show_it_are_not_grouped(home):
    class Skewed:
        def __init__(self, weights):
            self._weights = np.array(weights) / sum(weights)

        def sample(self, domain, n_rows, rng):
            niches = rng.choice(len(self._weights), n_rows, p=self._weights)
            return k.Dataset(domain.draw(niches, rng), domain.niche_classes[niches], niches)

    domain, settings = k.Position(bits=2), Settings(n_train=20, n_test=20)
    for weights, C in [([1, 1, 1], 1), ([1, 1, 9], 1), ([1, 1, 1], 2)]:
        k.track(run(domain, Skewed(weights), make_pipeline(StandardScaler(), SVC(C=C)), settings))
    assert len({each.data.tags[CONFIG_TAG] for each in stores.runs()}) == 3


ROWS = "x0,x1,class\n" + "0,0,a\n0,1,a\n1,0,b\n1,1,b\n" * 5
TREE = DecisionTreeClassifier()
EDITS = {
    "data": (ROWS, ROWS + "1,1,b\n", lambda: (k.from_data("f.txt"), k.RIS(), TREE)),
    "concept": ("0#:a\n1#:b", "#0:a\n#1:b", lambda: (k.from_rules("f.txt"), k.RIS(), TREE)),
    "sampler": (
        ROWS,
        ROWS + "1,1,b\n",
        lambda: (k.from_rules(rules=["0#:a", "1#:b"]), k.FromFile("f.txt"), TREE),
    ),
    "learner": ("0", "1", lambda: (k.Multiplexer(), k.RIS(), Tabled("f.txt"))),
}


@pytest.mark.parametrize("owner", EDITS)
def test_a_result_is_not_stored_with_a_file_that_was_edited_since(home, owner):
    before, after, parts = EDITS[owner]
    Path("f.txt").write_text(before)
    result = run(*parts())
    k.track(result)
    Path("f.txt").write_text(after)
    with pytest.raises(k.KnowgenError, match=r"f\.txt has changed"):
        k.track(result)
    assert len(stores.runs()) == 1


def test_only_a_result_is_tracked(home):
    with pytest.raises(k.KnowgenError, match="takes a Result"):
        k.track(k.XCSClassifier())
