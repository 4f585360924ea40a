"""Renaming the classes, which reorders their indices, changes nothing but ties."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest
import yaml

from knowgen import PackedBits
from knowgen.learners.adapter import Adapter
from knowgen.rules.schema import Schema

CONFIGS = sorted((Path(__file__).parents[3] / "conf/learner").glob("*.yaml"))


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_swapping_the_two_classes_swaps_the_predictions(path):
    params = yaml.safe_load(path.read_text("utf-8"))["learner"]
    target = params.pop("_target_")
    if not find_spec(target.partition(".")[0]):
        pytest.skip("needs the extra `learners`")
    if path.stem == "command" or ("Weka" in target and not shutil.which("weka")):
        pytest.skip("needs another program")
    # One class is rare, and the concept so easy that no learner's luck decides its answers.
    bits = np.random.default_rng(0).integers(2, size=(500, 5))
    X, y = PackedBits.from_array(bits), bits[:, 0] | bits[:, 1]

    def answers(labels):
        learner, seeds = resolve_name(target)(**params), np.random.SeedSequence(0)
        adapter = Adapter.untrained(learner, Schema.of_bits(5), ["a", "b"], seeds)
        adapter.fit(X, labels)
        return adapter.predict(X), adapter.rules()

    (first, rules), (second, other_rules) = answers(y), answers(1 - y)
    np.testing.assert_array_equal(first, 1 - second)
    if path.stem == "ripper":
        assert rules.conditions.to_strings() == other_rules.conditions.to_strings() == ["00###"]
