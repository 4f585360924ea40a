"""The scores that need only a model's predictions: its accuracies, %[R] and influence."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs
from knowgen.domains.concept import Concept
from knowgen.domains.dataset import Dataset
from knowgen.domains.planted import PlantedConcept
from knowgen.domains.rule_concept import RuleConcept
from knowgen.rules.regions import Regions
from knowgen.rules.ruleset import Rules
from knowgen.rules.voting import vote
from knowgen.scoring import recovery_error_rates
from knowgen.scoring.accuracy import Classifier, DistinctInputs, is_among, sample_metrics, share
from knowgen.scoring.decision_diagram import Diagram, diagram_of
from knowgen.scoring.enumeration import is_enumerable
from knowgen.scoring.influence import influence
from knowgen.scoring.missed_rule import MissedRule
from knowgen.scoring.recovery import Recovery
from knowgen.scoring.recovery_regions import RegionSample, RuleRegions, rule_regions
from knowgen.settings import Settings, Stream

_SHORT_LIST = 64


@dataclass
class PredictionScores:
    """Metrics by name, the concept's rules by their status, and the text of tables by file name."""

    metrics: dict[str, float] = field(default_factory=dict)
    unrecovered: list[MissedRule] = field(default_factory=list)
    recovered: list[str] = field(default_factory=list)
    tables: dict[str, str] = field(default_factory=dict)
    untestable: list[str] = field(default_factory=list)


class PredictionScorer:
    """Scores one classifier, against a concept if there is one.

    The classifier's `rules` spare it most predictions if they give its very answers: by
    construction, if `rules_are_exact`, or else on every input that an estimate would ask about.
    """

    def __init__(
        self,
        concept: Concept | None,
        classify: Classifier,
        n_classes: int,
        settings: Settings,
        rules: Rules | None = None,
        *,
        rules_are_exact: bool = False,
    ) -> None:
        self._concept, self._classify, self._n_classes = concept, classify, n_classes
        self._settings, self._rules = settings, rules
        # On a file's missing cells a model can part from its rules.
        has_gaps = isinstance(concept, PlantedConcept) and np.isnan(concept.rows.X).any()
        self._rules_are_exact = rules_are_exact and not has_gaps
        self._is_small = concept is not None and is_enumerable(concept, rules is not None)
        self._regions = rule_regions(concept, rules is not None, settings.max_predictions)
        self._rng = settings.rng(Stream.RECOVERY)

    def workload(self, *samples: Dataset) -> tuple[int, str]:
        """A bound on the predictions that will be asked for, and how to lower it."""
        is_estimate = self._regions is not None and not self._regions.is_enumerated
        budgeted = self._settings.max_predictions * (self._settings.influence + is_estimate)
        n_inputs = self._concept.n_inputs or 0 if self._concept and self._is_small else 0
        n_rows = budgeted + sum(map(len, samples)) + n_inputs
        return n_rows, f"Lower n_test{' or max_predictions' * bool(budgeted)} to ask for fewer."

    def scores(self, test: Dataset, train: Dataset | None = None) -> PredictionScores:
        inputs, concept = DistinctInputs(test.X), self._concept
        [answers] = inputs.predict(self._classify)
        found = PredictionScores(sample_metrics(test.y, answers))
        if self._rules is not None:
            reproduces = self._rules_reproduce(inputs, answers)
            found.metrics["rules_reproduce_model"] = float(reproduces)
            self._rules = self._rules if reproduces else None
        widest, correct = test, answers == test.y
        if self._is_small:
            widest, correct = self._space[0], self._space[1] == self._space[0].y
            found.metrics["exact_accuracy"] = share(correct)
        elif (accuracy := self._counted_accuracy()) is not None:
            found.metrics["exact_accuracy"] = accuracy
        if train is not None and (unseen := ~is_among(widest.X, train.X)).any():
            found.metrics["unseen_accuracy"] = share(correct[unseen])
        priors = None if concept is None else concept.class_priors
        priors = np.bincount(test.y) / len(test) if priors is None else priors
        found.metrics["majority_accuracy"] = float(priors.max())
        if concept is None:
            return found

        found.metrics["bayes_accuracy"] = float(concept.bayes_accuracy)
        if self._regions is not None:
            recovery = Recovery(
                self._regions, self._error_rates(self._regions), self._classify, train
            )
            found.metrics |= recovery.metrics()
            found.unrecovered, found.recovered = recovery.missed, recovery.recovered
            found.untestable = recovery.untestable
            found.tables["recovery.csv"] = recovery.table()
        if self._settings.influence:
            budget, rng = self._settings.max_predictions, self._settings.rng(Stream.INFLUENCE)
            metrics, found.tables["influence.csv"] = influence(concept, self._classify, budget, rng)
            found.metrics |= metrics
        return found

    def is_recovered(self) -> NDArray[np.bool_]:
        """Whether each judged rule is recovered, for a classifier whose rules are exact."""
        assert self._regions is not None
        return self._regions.is_recovered(self._error_rates(self._regions).passes)

    def _rules_reproduce(self, test: DistinctInputs, answers: NDArray[np.int64]) -> bool:
        if not np.array_equal(test.predict(self._vote)[0], answers):
            return False
        if self._rules_are_exact or self._regions is None:
            return True
        sample, answers = self._answered_sample
        return np.array_equal(self._vote(sample.X), answers)

    def _vote(self, X: Inputs) -> NDArray[np.int64]:
        assert self._rules is not None
        return vote(self._rules, X, self._n_classes)

    def _predict(self, X: Inputs) -> NDArray[np.int64]:
        # Rule lists and RIPPER predict row by row in Python, and their few rules vote much faster.
        rules = self._rules
        is_short = rules is not None and rules.fitness is None and len(rules) <= _SHORT_LIST
        return self._vote(X) if is_short and self._rules_are_exact else self._classify(X)

    def _error_rates(self, regions: RuleRegions) -> recovery_error_rates.ErrorRates:
        least = self._settings.min_agreement
        if not regions.is_enumerated and isinstance(regions.inputs, Regions):
            diagram = self._diagram
            if diagram is not None and diagram.can_count(regions.inputs.pieces):
                return recovery_error_rates.counted(regions, diagram, least, self._rng)
        return recovery_error_rates.sampled(*self._answered_sample, self._predict, least, self._rng)

    def _counted_accuracy(self) -> float | None:
        concept = self._concept
        if not isinstance(concept, RuleConcept) or (regions := concept.class_regions()) is None:
            return None
        if self._diagram is None or not self._diagram.can_count(regions.pieces):
            return None
        assert concept.class_priors is not None
        agreeing = np.zeros(len(regions.owners), dtype=bool)
        errors = self._diagram.shares(regions.pieces, regions.owners, agreeing)
        weights = regions.weights * concept.class_priors[regions.owners]
        return max(0.0, 1 - float(errors @ weights))

    @cached_property
    def _space(self) -> tuple[Dataset, NDArray[np.int64]]:
        assert self._concept is not None
        space = self._concept.every_input()
        return space, self._predict(space.X)

    @cached_property
    def _answered_sample(self) -> tuple[RegionSample, NDArray[np.int64]]:
        assert self._regions is not None
        sample = self._regions.first_sample(self._rng)
        return sample, self._space[1] if self._regions.is_enumerated else self._predict(sample.X)

    @cached_property
    def _diagram(self) -> Diagram | None:
        assert self._concept is not None
        if self._rules is None or (not self._rules_are_exact and self._regions is None):
            return None
        return diagram_of(self._rules, self._concept.schema)
