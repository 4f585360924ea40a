"""A model's scores at each checkpoint of its training, and at the end."""

from __future__ import annotations

import logging
from contextlib import nullcontext
from functools import cached_property
from typing import TypeAlias

import numpy as np

from knowgen.domains.concept import Concept
from knowgen.domains.dataset import Dataset
from knowgen.errors import KnowgenError, shortened
from knowgen.formats.csv_writer import rules_csv, table_csv
from knowgen.learners.adapter import Adapter
from knowgen.metrics import TIMES
from knowgen.rules.ruleset import Rules
from knowgen.scoring.accuracy import DistinctInputs, accuracy, share
from knowgen.scoring.learned_rule_status import RuleScores, rule_history, rule_scores
from knowgen.scoring.optimal_rules import OptimalRules, Presence, count_distinct, optimal_rules
from knowgen.scoring.prediction_scores import PredictionScorer, PredictionScores
from knowgen.scoring.recovery_regions import RegionSample, rule_regions
from knowgen.settings import Settings, Stream

logger = logging.getLogger(__name__)

#: %[R] is a curve if it takes no more predictions than this over all the checkpoints.
MAX_CURVE_PREDICTIONS = 500_000

#: The metrics at each step.
Points: TypeAlias = dict[int, dict[str, float]]


class TrainingScorer:
    """Scores a learner against one concept: at each `checkpoint`, and then by `finish`.

    `train` is None where the rows arrive over time. %[R] is then a curve, whatever that costs.
    """

    def __init__(
        self,
        concept: Concept | None,
        learner: Adapter,
        train: Dataset | None,
        test: Dataset,
        settings: Settings,
    ) -> None:
        self._concept, self._learner, self._settings = concept, learner, settings
        self._test, self._n_checkpoints, self._is_stream = test, 0, train is None
        self._has_rules = learner.wrapper.offers_rules
        self._samples = {"test_accuracy": test}
        if learner.wrapper.has_epochs and train is not None:
            self._samples["train_accuracy"] = train
        self._region_answers = b""
        #: Whether each rule was recovered at the latest checkpoint that has a %[R].
        self.is_recovered = np.zeros(0, dtype=bool)
        self._history: list[tuple[int, Presence]] = []
        self._times: dict[str, float] = {}
        self._has_missed_a_point = False
        #: A step that is scored again keeps the later values.
        self.points: Points = {}
        #: The model's rules, once `finish` has been called.
        self.rules: Rules | None = None

    def expect(self, n_checkpoints: int) -> None:
        """Be told how many checkpoints the next batch has."""
        self._n_checkpoints += n_checkpoints

    def checkpoint(self, step: int, model: Adapter) -> dict[str, float]:
        """Add a point to each curve, and return it."""
        self._learner = model
        point = self.points[step] = {}
        if (rules := self._learner.rules()) is not None:
            self._score_rules(step, rules)
        try:
            self._score_predictions(step, rules)
        except Exception as error:
            should_predict = self._learner.wrapper.predicts_when_partly_trained
            if should_predict or isinstance(error, KnowgenError):
                raise
            if not self._has_missed_a_point:
                logger.warning(
                    f"{self._learner.name} could not predict when partly trained, so its "
                    f"curves lack such checkpoints. The first gave {type(error).__name__}: "
                    f"{shortened(str(error), 200)}"
                )
            self._has_missed_a_point = True
        return point

    def finish(self, step: int, model: Adapter, presented: Dataset) -> PredictionScores:
        """The final scores, which are also made the last point of each curve."""
        self._learner = learner = model
        self.rules = rules = learner.rules()
        scorer = self._prediction_scorer(rules)
        with learner.watched(*scorer.workload(self._test, presented)):
            found = scorer.scores(self._test, presented)
            found.metrics["train_accuracy"] = accuracy(learner.predict, presented.X, presented.y)
        point = self.points[step] = {}
        if rules is not None:
            written = rule_scores(self._concept, self._optimal, rules)
            found.metrics = written.metrics | found.metrics
            self._finish_rules(step, written)
            found.tables |= self._rule_tables(rules, written, found, presented)
        point |= {name: found.metrics[name] for name in self._samples}
        if self.region_sample is not None:
            self._record(step, {"pct_recovered": found.metrics["pct_recovered"]})
            n_points = sum("pct_recovered" in each for each in self.points.values())
            found.metrics["recovered_checkpoints"] = float(n_points)
        point |= learner.curve_metrics()
        found.metrics = point | found.metrics | (self._times if self._n_checkpoints else {})
        return found

    def _score_rules(self, step: int, rules: Rules) -> None:
        if self._optimal is None:
            self.points[step]["n_rules"] = float(count_distinct(rules))
            return
        presence, _ = self._optimal.look_for(rules)
        self._history.append((step, presence))
        if self._optimal.only_cover is None:  # which cover counts is known only at the end
            self.points[step]["n_rules"] = float(presence.n_rules)
        else:
            self._record(step, self._optimal.only_cover.metrics(presence))

    def _prediction_scorer(self, rules: Rules | None) -> PredictionScorer:
        learner = self._learner
        return PredictionScorer(
            self._concept,
            learner.predict,
            len(learner.class_names),
            self._settings,
            rules,
            rules_are_exact=learner.wrapper.rules_are_exact,
        )

    def _score_predictions(self, step: int, rules: Rules | None) -> None:
        # Later checkpoints show their progress, so only the first could seem to hang.
        remedy = "Each checkpoint asks for as many, so lower n_checkpoints or n_test."
        watch = self._learner.watched(len(self._inputs), remedy)
        # A model that has yet to meet a class may take log(0).
        with watch if len(self.points) == 1 else nullcontext(), np.errstate(all="ignore"):
            answers = self._inputs.predict(self._learner.predict)
        point = self.points[step]
        for (name, data), given in zip(self._samples.items(), answers, strict=False):
            point[name] = share(given == data.y)
        if self.region_sample is not None:
            is_exact = rules is not None and self._learner.wrapper.rules_are_exact
            if is_exact and not self.region_sample.regions.is_enumerated:
                self.is_recovered = self._prediction_scorer(rules).is_recovered()
            # Once a learner has settled, its answers stay the same from one checkpoint to the next.
            elif (key := answers[-1].tobytes()) != self._region_answers:
                self._region_answers, least = key, self._settings.min_agreement
                self.is_recovered = self.region_sample.is_recovered(answers[-1], least)
            judged = self.is_recovered[self.region_sample.regions.is_testable]
            self._record(step, {"pct_recovered": 100 * int(judged.sum()) / len(judged)})
        point |= self._learner.curve_metrics()

    @cached_property
    def _optimal(self) -> OptimalRules | None:
        return optimal_rules(self._concept, self._settings.min_overlap)

    @cached_property
    def region_sample(self) -> RegionSample | None:
        """The inputs on which %[R] is followed, if there are checkpoints and that is cheap."""
        if not self._n_checkpoints:
            return None
        regions = rule_regions(self._concept, self._has_rules, self._settings.max_predictions)
        if regions is None:
            return None
        if not self._is_stream and regions.n_rows * self._n_checkpoints > MAX_CURVE_PREDICTIONS:
            return None
        return regions.first_sample(self._settings.rng(Stream.RECOVERY))

    @cached_property
    def _inputs(self) -> DistinctInputs:
        for_recovery = [] if self.region_sample is None else [self.region_sample.X]
        return DistinctInputs(*(data.X for data in self._samples.values()), *for_recovery)

    def _finish_rules(self, step: int, written: RuleScores) -> None:
        self.points[step]["n_rules"] = written.metrics["n_rules"]
        if written.presence is None or written.cover is None or self._optimal is None:
            return
        self._history.append((step, written.presence))
        is_scored = self._optimal.only_cover is not None
        for at, presence in self._history[-1:] if is_scored else self._history:
            self._record(at, written.cover.metrics(presence))

    def _rule_tables(
        self, rules: Rules, written: RuleScores, found: PredictionScores, presented: Dataset
    ) -> dict[str, str]:
        learner = self._learner
        if not (reproduces := bool(found.metrics["rules_reproduce_model"])):
            where = " on rows with missing cells" * bool(np.isnan(self._test.X).any())
            logger.warning(
                f"The rules of {learner.name} do not give all of its predictions{where}, so "
                "rules.csv describes the model and cannot stand in for it."
            )
        statuses = None if written.statuses is None else written.statuses.tolist()
        names, schema = learner.class_names, learner.columns.schema
        text = rules_csv(rules, names, statuses, schema=schema, reproduces=reproduces)
        tables = {"rules.csv": text}
        if self._concept is not None and self._optimal is not None and written.cover is not None:
            history = rule_history(self._optimal, self._history, presented.X, self._concept)
            tables["rule_history.csv"] = table_csv(history)
        return tables

    def _record(self, step: int, metrics: dict[str, float]) -> None:
        self.points[step] |= metrics
        for time, metric in TIMES.items():
            if metrics.get(metric) == 100:
                self._times.setdefault(time, float(step))


def curves(points: Points) -> dict[str, list[tuple[int, float]]]:
    found: dict[str, list[tuple[int, float]]] = {}
    for step, point in points.items():
        for name, value in point.items():
            found.setdefault(name, []).append((step, value))
    return found


def curves_csv(points: Points) -> str:
    columns = {name: [point.get(name) for point in points.values()] for name in curves(points)}
    return table_csv({"step": list(points), **columns})
