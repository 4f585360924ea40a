"""A wrapper for each library whose models need more than scikit-learn's conventions.

To support another library, add a subclass of `Wrapper` here, and list its models' import paths.
"""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from knowgen.errors import KnowgenError
from knowgen.learners.adapter.columns import MIN_SPARSE_COLUMNS
from knowgen.learners.adapter.trees import tree_rules
from knowgen.learners.adapter.wrapper import Wrapper
from knowgen.learners.training import Training
from knowgen.rules.conditions import Boxes
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema

logger = logging.getLogger(__name__)

#: Rules are dense even where rows are sparse, and reading them takes about 50 bytes a cell.
MAX_WIDE_TREE_CELLS = 50_000_000

#: A column, and the lowest and highest number that it may hold.
_Test: TypeAlias = tuple[int, float, float]
_Rule: TypeAlias = tuple[Sequence[_Test], Any]


def wrap(model: Any, seed: int = 0) -> Wrapper:
    """The wrapper that suits a classifier or a Pipeline. Of several, the last defined wins."""
    suitable = (kind for kind in reversed(Wrapper.kinds) if kind.suits(model))
    return next(suitable, Wrapper)(model, seed)


class XCSFamily(Wrapper):
    """XCS and UCS."""

    paths = ("knowgen.learners.xcs.XCSClassifier", "knowgen.learners.ucs.UCSClassifier")
    reads_rules = True
    has_epochs = False

    def start_single_pass(self, X: Any, y: NDArray[Any], classes: NDArray[Any]) -> Training:
        """A trial for each row, whatever `n_trials` is."""
        model = self.model
        if model.compaction or isinstance(model.feature_weights, str):
            raise KnowgenError(
                "learner.compaction=true and learner.feature_weights=auto read all the rows at "
                "once, so they cannot be used where rows arrive one at a time."
            )
        training = model.start_fit(X, y, classes)
        model.class_count_[:] = 0  # The default class must not come from rows yet to arrive.

        def train(step: int, target: int) -> int:
            model.class_count_ += np.bincount(y[step:target], minlength=len(classes))
            return int(training.train(step, target))

        return Training(len(y), train)


class River(Wrapper):
    """river's classifiers. Its trees and forests get nominal values, and the rest numbers."""

    paths = ("knowgen.learners.river_classifier.RiverClassifier",)
    has_epochs = False

    @property
    def name(self) -> str:
        return type(self.classifier.estimator).__name__

    @property
    def needs_declared_values(self) -> bool:
        return hasattr(self.classifier.estimator, "nominal_attributes")

    def start(self, X: Any, y: NDArray[Any], classes: NDArray[Any]) -> Training:
        return self.start_single_pass(X, y, classes)

    def start_single_pass(self, X: Any, y: NDArray[Any], classes: NDArray[Any]) -> Training:
        def train(step: int, target: int) -> int:
            self.model.partial_fit(X[step:target], y[step:target], classes)
            return target

        return Training(len(y), train)


class OtherProgram(Wrapper):
    """Weka, or a user's commands."""

    paths = ("knowgen.learners.programs.base.ProgramClassifier",)
    has_costly_calls = True

    @property
    def name(self) -> str:
        return str(getattr(self.model, "classifier", super().name)).rpartition(".")[2]

    @property
    def needs_declared_values(self) -> bool:
        return len(self.steps) == 1


class ScaleSensitive(Wrapper):
    """Models that measure distances or descend a gradient."""

    paths = (
        "knowgen.learners.perceptron.PerceptronClassifier",
        "sklearn.linear_model.LogisticRegression",
        "sklearn.neighbors.KNeighborsClassifier",
        "sklearn.neural_network.MLPClassifier",
    )

    @property
    def needs_scaling(self) -> bool:
        return type(self.model) in self.classes()  # A Pipeline or a subclass does its own.


class DecisionTree(Wrapper):
    """scikit-learn's decision tree."""

    paths = ("sklearn.tree.DecisionTreeClassifier",)
    reads_rules = True

    def read_rules(self, columns: Schema) -> Rules | None:
        n_leaves = self.classifier.get_n_leaves()
        if len(columns) >= MIN_SPARSE_COLUMNS and n_leaves * len(columns) > MAX_WIDE_TREE_CELLS:
            logger.warning(
                f"The tree's {n_leaves:,} leaves over {len(columns):,} columns are too many to "
                "list as rules, so it is scored by its predictions alone. To get its rules, set "
                "learner.max_leaf_nodes."
            )
            return None
        return tree_rules(self.classifier)


class Ripper(Wrapper):
    """wittgenstein's RIPPER and IREP, which answer whether a row is of their positive class."""

    paths = ("wittgenstein.RIPPER", "wittgenstein.IREP")
    reads_rules = True
    two_classes_only = True
    has_probabilities = False  # Theirs take time that grows with the square of the rows.
    has_confidence = True

    def fit(self, X: Any, y: NDArray[Any], classes: NDArray[Any]) -> None:
        """Learn rules for the rarer class, as RIPPER is defined. An absent class gets none."""
        n_first, n_second = np.bincount(y, minlength=2)
        for step in self.steps[:-1]:
            X = step.fit_transform(X, y)
        self.classifier.fit(X, y, pos_class=0 if n_first < n_second else 1)

    def predict(self, X: Any) -> Any:
        return self.classifier.predict(self.transform(X))  # A Pipeline would ask for its tags.

    def confidence(self, X: Any, columns: Schema) -> NDArray[np.float64]:
        """The margin of its `predict_proba`: the mean class frequencies of the matching rules."""
        ruleset = self.classifier.ruleset_
        margins = np.diff(ruleset.smoothed_uncovered_class_freqs_).repeat(len(X))
        if ruleset.rules:
            matches = self.read_rules(columns).conditions.matches(self.transform(X))
            of_rules = np.diff([rule.smoothed_class_freqs_ for rule in ruleset.rules])[:, 0]
            np.divide(of_rules @ matches, matches.sum(axis=0), margins, where=matches.any(axis=0))
        return np.asarray(np.abs(margins))

    @property
    def positive_label(self) -> Any:
        return self.classifier.pos_class

    def read_rules(self, columns: Schema) -> Rules:
        """Unordered rules for the positive class."""
        bins = getattr(self.classifier.bin_transformer_, "bins_", None) or {}

        def test(feature: int | str, value: Any) -> _Test:
            column = _position(feature, columns)
            if feature in bins:
                return column, *_bin_ends(value)
            is_nominal = columns[column].kind == "nominal"
            cell = columns[column].index(str(value)) if is_nominal else float(value)
            return column, cell, cell

        learned = self.classifier.ruleset_.rules
        rules = [([test(c.feature, c.val) for c in rule.conds], True) for rule in learned]
        return _boxes(rules, len(columns), fallback=False)


class Imodels(Wrapper):
    """The models of imodels, whose `get_rules` is a table of their own."""

    paths = ("imodels",)
    _TWO_CLASSES_ONLY = (
        "BayesianRuleListClassifier",
        "FastRiskScoreClassifier",
        "GreedyRuleListClassifier",
        "RuleFitClassifier",
        "SkopeRulesClassifier",
        "SlipperClassifier",
        "FastFrugalTreeClassifier",
        "TreeGAMClassifier",
    )

    @property
    def two_classes_only(self) -> bool:
        """Their tags do not say so."""
        names = (kind.__name__ for kind in type(self.classifier).__mro__)
        return any(name in self._TWO_CLASSES_ONLY for name in names) or super().two_classes_only

    def fit(self, X: Any, y: NDArray[Any], classes: NDArray[Any]) -> None:
        """Some have no `random_state`, and break ties by numpy's global generator."""
        usual = np.random.get_state()  # noqa: NPY002
        np.random.seed(self.seed)  # noqa: NPY002
        try:
            super().fit(X, y, classes)
        finally:
            np.random.set_state(usual)  # noqa: NPY002

    def get_rules(self) -> Rules | list[str] | None:
        get_rules = getattr(self.classifier, "get_rules", None)
        is_the_table = getattr(get_rules, "__module__", "").startswith("imodels.")
        return None if is_the_table else super().get_rules()


class GreedyRuleList(Imodels):
    """imodels' ordered list of single conditions."""

    paths = ("imodels.GreedyRuleListClassifier",)
    reads_rules = True

    def fit(self, X: Any, y: NDArray[Any], classes: NDArray[Any]) -> None:
        """Its rules pick out the second class, so try each there, and keep the better list."""
        swapped = Imodels(clone(self.model), self.seed)
        if isinstance(weights := self.classifier.class_weight, dict):
            swapped.classifier.class_weight = {1 - at: weight for at, weight in weights.items()}
        super().fit(X, y, classes)
        swapped.fit(X, 1 - y, classes)
        swapped.classifier.classes_ = 1 - swapped.classifier.classes_
        swapped.classifier.class_weight = weights
        if np.sum(swapped.predict(X) == y) > np.sum(self.predict(X) == y):
            vars(self.model).update(vars(swapped.model))

    def read_rules(self, columns: Schema) -> Rules:
        """Each entry of the list holds the share of the second of `classes_`."""

        def test(entry: dict[str, Any]) -> _Test:
            column, cutoff = int(entry["index_col"]), float(entry["cutoff"])
            if entry["flip"]:
                return column, -math.inf, math.nextafter(cutoff, -math.inf)
            return column, cutoff, math.inf

        classes, (*entries, last) = self.classifier.classes_, self.classifier.rules_
        rules = [([test(entry)], classes[int(entry["val_right"] > 0.5)]) for entry in entries]
        return replace(_boxes(rules, len(columns), classes[int(last["val"] > 0.5)]), ordered=True)


class OptimalTree(Wrapper):
    """pystreed's most accurate tree of a given depth."""

    paths = ("pystreed.STreeDClassifier",)
    reads_rules = True
    has_probabilities = False  # Its own fail on a training set that lacks a class.
    can_be_pickled = False

    def fit(self, X: Any, y: NDArray[Any], classes: NDArray[Any]) -> None:
        super().fit(X, y, classes)
        tree = self.classifier
        if not (tree.is_fitted() and tree.fit_result.is_optimal()):
            raise KnowgenError(
                f"{type(tree).__name__} stopped short of the optimal tree, with learner.time_limit="
                f"{tree.time_limit:g} seconds. Raise that, or lower learner.max_depth or n_train."
            )

    def read_rules(self, columns: Schema) -> Rules | None:
        """A rule for each leaf; None where the model has merged or picked columns of its own."""
        binarizer = self.classifier.binarizer_
        if binarizer.categorical_columns or binarizer.binary_feature_limiter is not None:
            return None
        # For each of the model's binary features, the intervals that go left, and right.
        sides = [
            _zero_or_not(_position(each, columns), columns) for each in binarizer.binary_columns
        ]
        for rank, feature in enumerate(binarizer.continuous_columns):
            column = _position(feature, columns)
            for at in map(float, binarizer.continuous_binarizer.thresholds_[rank]):
                above = column, math.nextafter(at, math.inf), math.inf
                sides.append(([above], [(column, -math.inf, at)]))

        def leaves(node: Any, path: Sequence[_Test]) -> Iterator[_Rule]:
            if node.is_leaf_node():
                yield path, node.label
                return
            children = node.left_child, node.right_child
            for child, tests in zip(children, sides[node.feature], strict=True):
                for test in tests:
                    yield from leaves(child, [*path, test])

        return _boxes(list(leaves(self.classifier.get_tree(), [])), len(columns), fallback=None)


def _position(feature: int | str, columns: Schema) -> int:
    return columns.index(feature) if isinstance(feature, str) else int(feature)


def _zero_or_not(column: int, columns: Schema) -> tuple[list[_Test], list[_Test]]:
    """pystreed cuts to a whole number any column that held only 0 and 1 in training."""
    below_1, above_minus_1 = math.nextafter(1, 0), math.nextafter(-1, 0)
    if columns[column].bounds[0] > -1:
        return [(column, -math.inf, below_1)], [(column, 1, math.inf)]
    return [(column, above_minus_1, below_1)], [(column, 1, math.inf), (column, -math.inf, -1)]


def _bin_ends(name: str) -> tuple[float, float]:
    """wittgenstein calls its bins `<0.2`, `0.2 - 0.7` and `>0.7`. Each holds its upper end."""
    whole = name.replace("<", "-inf - ") if name[0] != ">" else f"{name[1:]} - inf"
    low, high = map(float, whole.split(" - "))
    return (low if low == -math.inf else math.nextafter(low, math.inf)), high


def _boxes(rules: Sequence[_Rule], n_columns: int, fallback: Any) -> Rules:
    # A table of rules needs a row, so a default that stands alone becomes a rule.
    rules = rules or [([], fallback)]
    upper = np.full((len(rules), n_columns), np.inf)
    lower = -upper
    for row, (tests, _) in enumerate(rules):
        for column, low, high in tests:
            lower[row, column] = max(lower[row, column], low)
            upper[row, column] = min(upper[row, column], high)
    actions = np.array([action for _, action in rules])
    return Rules(Boxes(lower, upper), actions, fallback=fallback)
