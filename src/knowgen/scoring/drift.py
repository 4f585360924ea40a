"""A model's scores while the concept changes: which rules it relearned, and which it kept."""

from __future__ import annotations

from itertools import compress
from typing import Any

import numpy as np

from knowgen.domains.dataset import Dataset
from knowgen.domains.drift import Drift
from knowgen.formats.csv_writer import table_csv
from knowgen.learners.adapter import Adapter
from knowgen.metrics import ROWS_TO_RECOVER, TIMES
from knowgen.rules.ruleset import Rules
from knowgen.scoring.accuracy import DistinctInputs
from knowgen.scoring.checkpoint_scores import Points, TrainingScorer
from knowgen.scoring.prediction_scores import PredictionScores
from knowgen.scoring.recovery_regions import RegionSample, RuleRegions
from knowgen.settings import Settings

# These would speak of the last phase as if the model had met no earlier rows.
_LEFT_OUT = (*TIMES, "recovered_checkpoints", "unseen_accuracy")
_COLUMNS = ("phase", "rule", "change", "held_before", "rows_to_follow", "followed_at_end")


class DriftScorer:
    """Like `TrainingScorer`, with each step scored against the concept of its own phase."""

    def __init__(
        self,
        drift: Drift,
        learner: Adapter,
        train: Dataset,
        tests: list[Dataset],
        settings: Settings,
    ) -> None:
        self._train, self._n_train, self._settings = train, len(train) // len(tests), settings
        self._scorers = [
            TrainingScorer(phase.concept, learner, None, test, settings)
            for phase, test in zip(drift.phases, tests, strict=True)
        ]
        #: The change that began each later phase, unless %[R] judges no rules on one side of it.
        self._changes: dict[int, _Change] = {}
        self._phase, self._recovered = -1, set[str]()

    @property
    def points(self) -> Points:
        return {step: point for scorer in self._scorers for step, point in scorer.points.items()}

    @property
    def rules(self) -> Rules | None:
        return self._scorers[-1].rules

    def expect(self, n_checkpoints: int) -> None:
        """Begin the next phase."""
        self._phase = phase = self._phase + 1
        self._scorers[phase].expect(n_checkpoints)
        if phase:
            old, new = (scorer.region_sample for scorer in self._scorers[phase - 1 : phase + 1])
            if old is not None and new is not None:
                self._changes[phase] = _Change(old, new.regions, self._recovered)

    def checkpoint(self, step: int, model: Adapter) -> dict[str, float]:
        scorer = self._scorers[self._phase]
        if step % self._n_train == 0:
            self._end_phase(step, model, self._train[step - self._n_train : step])
            return scorer.points[step]
        point = scorer.checkpoint(step, model)
        if scorer.region_sample is not None and "pct_recovered" in point:
            self._recovered = set(compress(scorer.region_sample.regions.names, scorer.is_recovered))
            self._follow_change(step, model)
        return point

    def finish(self, step: int, model: Adapter, presented: Dataset) -> PredictionScores:
        found = self._end_phase(step, model, presented)
        found.metrics = {k: v for k, v in found.metrics.items() if k not in _LEFT_OUT}
        found.metrics |= self.points[step] | {"n_phases": float(len(self._scorers))}
        for phase in self._changes:
            points = self._scorers[phase].points
            if steps := [at for at, point in points.items() if point.get("pct_recovered") == 100]:
                n_rows = steps[0] - phase * self._n_train
                found.metrics[f"{ROWS_TO_RECOVER}{phase}"] = float(n_rows)
        rows = [(at, *row) for at, change in self._changes.items() for row in change.rows()]
        if rows:
            columns = map(list, zip(*rows, strict=True))
            found.tables["drift.csv"] = table_csv(dict(zip(_COLUMNS, columns, strict=True)))
        return found

    def _end_phase(self, step: int, model: Adapter, presented: Dataset) -> PredictionScores:
        found = self._scorers[self._phase].finish(step, model, presented)
        self._recovered = set(found.recovered)
        self._follow_change(step, model)
        return found

    def _follow_change(self, step: int, model: Adapter) -> None:
        if (change := self._changes.get(self._phase)) is not None:
            n_rows = step - self._phase * self._n_train
            stale = change.record(n_rows, model, self._recovered)
            point = self._scorers[self._phase].points[step]
            point["pct_stale"] = 100 * len(stale) / max(1, len(change.false_rules))


class _Change:
    """The rules on both sides of one change, and when the model followed each.

    An old rule is false if the new concept gives some of its inputs another class. It is stale
    while the model still gives its class to more than half of those inputs.
    """

    def __init__(self, old: RegionSample, new: RuleRegions, held_before: set[str]) -> None:
        self._old, self._new, self._held_before = old.regions.names, new.names, held_before
        is_inside = old.region < len(old.regions.rules)  # a default class is not such a rule
        X, rule = old.X[old.row[is_inside]], old.region[is_inside]
        classes, truth = old.regions.actions[rule], new.concept.classify(X)
        is_false = (truth != classes) & (truth >= 0)
        self._inputs = DistinctInputs(X[is_false])
        self._rule, self._classes = rule[is_false], classes[is_false]
        self.false_rules = {self._old[rule] for rule in np.unique(self._rule)}
        self._first_followed: dict[str, int] = {}
        self._followed: set[str] = set()

    def record(self, n_rows: int, model: Adapter, recovered: set[str]) -> set[str]:
        """Note what the model follows so many rows after the change. Returns the stale rules."""
        [answers] = self._inputs.predict(model.predict)
        is_stale = 2 * np.bincount(self._rule, answers == self._classes) > np.bincount(self._rule)
        stale = {self._old[rule] for rule in np.flatnonzero(is_stale)}
        self._followed = recovered | (self.false_rules - stale - set(self._new))
        self._first_followed = dict.fromkeys(self._followed, n_rows) | self._first_followed
        return stale

    def rows(self) -> list[tuple[Any, ...]]:
        """The rows of drift.csv, without the phase. A rule that went is followed by dropping it."""
        rows = []
        for rule in dict.fromkeys([*self._old, *self._new]):
            change = "came" if rule not in self._old else "stayed" if rule in self._new else "went"
            held = int(rule in self._held_before) if rule in self._old else None
            has_to_follow = change != "went" or rule in self.false_rules
            at_end = int(rule in self._followed) if has_to_follow else None
            rows.append((rule, change, held, self._first_followed.get(rule), at_end))
        return rows
