"""Stored runs, grouped by everything but their seeds."""

import logging
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Self

import pandas as pd

from knowgen import metrics as metric_names
from knowgen.errors import KnowgenError, did_you_mean
from knowgen.records import identity
from knowgen.records.corrections import OWN_CODE, VERSION
from knowgen.records.stored_run import SOURCE_TAG, RunArchive, StoredRun
from knowgen.report.analysis import confounds, curves, grouping, selection, summaries, versions
from knowgen.report.analysis import rule_outcomes as outcomes
from knowgen.report.analysis.drift import rule_changes
from knowgen.report.analysis.paired_tests import paired_tests
from knowgen.report.analysis.param_values import counted, meaning
from knowgen.report.analysis.rows_needed import SIZE, rows_needed, share_recovered
from knowgen.report.analysis.rule_stability import rule_stability
from knowgen.report.analysis.stored_files import StoredFiles

logger = logging.getLogger(__name__)

_EVERY_RUN: Mapping[str, Sequence[str]] = MappingProxyType({})


class GroupedRuns:
    """The data and the DataFrames of a `Comparison`, from which tables and figures are made."""

    def __init__(
        self,
        runs: Sequence[StoredRun],
        archive: RunArchive,
        *,
        select: Mapping[str, Sequence[str]] = _EVERY_RUN,
        metrics: Sequence[str] = (),
        pool: Sequence[str] = (),
    ) -> None:
        if not runs:
            raise KnowgenError("There are no runs to compare yet. Make some with `knowgen run`.")
        self.archive = archive
        #: What was left out or kept apart. Each is logged as well.
        self.notices: list[str] = []
        self._files = StoredFiles(archive, self.notify)

        selected = selection.select_runs(runs, select)
        finished = [run for run in selected if run.status == "FINISHED"]
        unfinished = selection.describe_unfinished(selected)
        if not finished:
            raise KnowgenError(f"There is nothing to compare but {unfinished}.")
        selection.check_keys(pool, finished)
        self._arrange(finished, metrics, pool)

        self.notify(*selection.describe_unmatched(runs, selected, select))
        if unfinished:
            self.notify(f"Left out {unfinished}.")
        if n_reruns := len(finished) - len(self.runs):
            self.notify(f"Left out {counted(n_reruns, 'run')} that a newer run repeats.")
        self._note_versions()

    def summary(self, metrics: Sequence[str] = ()) -> pd.DataFrame:
        """A row per group and metric: mean, std (ddof 1), n, and a 95% interval.

        For a time to 100%, `mean` is the expected trials, which counts the runs that never got
        there, and `success_rate` is the share that did.
        """
        wanted = self._checked(metrics) or self.metrics
        frame = summaries.summary(self.groups, wanted)
        return self._labelled(frame, after=self.unshown_keys)

    def curves(self, metrics: Sequence[str] = ()) -> pd.DataFrame:
        """A row per group, metric and step. A run that has ended keeps its last value."""
        wanted = self._checked(metrics) or self.headline_metrics
        return self._labelled(curves.learning_curves(self.groups, wanted, self._files))

    def tests(
        self, metrics: Sequence[str] = (), *, between: str | None = None, baseline: object = None
    ) -> pd.DataFrame:
        """Sign-flip tests of A − B, paired by data seed or concept, with Holm's correction.

        Beyond four groups, only those that differ in one setting are paired. `between` names
        that setting, and `baseline` the value of it that B must have. The last columns hold A's
        and B's value of each of `unshown_keys`.
        """
        if between is not None and between not in self.keys:
            valid = did_you_mean(between, self.keys) if self.keys else "There is only one group."
            raise KnowgenError(f"The groups are not told apart by {between}. {valid}")
        pairs = grouping.pairs(self.groups, self.keys, between)
        if baseline is not None:
            if between is None:
                raise KnowgenError("A baseline is a value of one setting: name it with `between`.")
            pairs = [
                (a, b)
                for pair in pairs
                for a, b in (pair, pair[::-1])
                if meaning(b.settings.get(between, "")) == meaning(str(baseline))
            ]
        wanted = self._checked(metrics) or self.headline_metrics
        return paired_tests(pairs, self.keys, wanted, self.unshown_keys, self.pool)

    def time_to_100(self, metric: str = "trials_to_optimal") -> pd.DataFrame:
        """A row per group: the success rate, and the expected and median trials over all runs."""
        return self._labelled(summaries.time_to_100(self.groups, _a_time(metric)))

    def share_solved(self, metric: str = "trials_to_optimal") -> pd.DataFrame:
        """The share of each group's runs that had reached 100%, against trials."""
        return self._labelled(summaries.share_solved(self.groups, _a_time(metric)))

    def rows_needed(self) -> pd.DataFrame:
        """A row per setting but `n_train`: the rows at which half of the runs reach 100% [R].

        `bound` is `at most` or `over` if that lies outside the sizes that were run. An interval
        that is open ends in 0 or infinity.
        """
        frame = rows_needed(self.groups, self.keys)
        return self._labelled(frame).drop(columns=SIZE, errors="ignore")

    def share_recovered(self) -> pd.DataFrame:
        """A row per group: the share of its concepts or data seeds at 100% [R], and an interval."""
        return self._labelled(share_recovered(self.groups))

    def missed_rules(self) -> pd.DataFrame:
        """A row per group: how many missed rules the training rows did and did not support."""
        return self._labelled(outcomes.missed_rules(self.groups, self._files))

    def rule_statuses(self) -> pd.DataFrame:
        """A row per run and rule: whether the model's answers follow it, and if not, why."""
        return self._labelled(outcomes.rule_statuses(self.groups, self._files))

    def rule_recovery(self) -> pd.DataFrame:
        """A row per group and rule: `rule_statuses` across the seeds, the worst first."""
        return self._labelled(outcomes.rule_recovery(self.groups, self._files))

    def untestable_rules(self) -> pd.DataFrame:
        """A row per group and planted rule that no row of the file can test, whole or in part."""
        return self._labelled(outcomes.untestable_rules(self.groups, self._files))

    def rule_stability(self) -> pd.DataFrame:
        """A row per group and distinct rule learned from a file: how many data seeds have it."""
        return self._labelled(rule_stability(self.groups, self._files))

    def class_recovery(self) -> pd.DataFrame:
        """A row per group and class: %[R] and %[B] among that class's rules."""
        return self._labelled(outcomes.class_recovery(self.groups, self._files))

    def rule_histories(self) -> pd.DataFrame:
        """A row per run and rule of [O]: when it was found, if it was lost, what it matched."""
        return self._labelled(outcomes.rule_histories(self.groups, self._files))

    def rule_discovery(self) -> pd.DataFrame:
        """A row per group and rule of [O]: `rule_histories` across the seeds."""
        return self._labelled(outcomes.rule_discovery(self.groups, self._files))

    def rule_changes(self) -> pd.DataFrame:
        """A row per group, change of concept and rule: if and when the models followed."""
        return self._labelled(rule_changes(self.groups, self._files))

    def influence(self) -> pd.DataFrame:
        """A row per group and feature: its influence on the concept and on the model."""
        return self._labelled(outcomes.influence(self.groups, self._files))

    def tuned_choices(self) -> pd.DataFrame:
        """How often tuning chose each value."""
        return self._labelled(summaries.tuned_choices(self.groups))

    def validation_curves(self) -> pd.DataFrame:
        """Each candidate's cross-validated accuracy, across a tuned group's runs."""
        return self._labelled(curves.validation_curves(self.groups, self._files))

    def correlations(self, metrics: Sequence[str], against: str) -> pd.DataFrame:
        """Spearman's ρ of each metric with another: over all runs, and within the groups."""
        self._checked([against])
        return summaries.correlations(self.groups, self._checked(metrics), against)

    def narrowed(
        self,
        select: Mapping[str, Sequence[str]] = _EVERY_RUN,
        pool: Sequence[str] = (),
        added: Sequence[str] = (),
    ) -> Self:
        """A part of this comparison, which shares its fetched files and its notices.

        The `added` learners join any selection of several learners, on the same tasks.
        """
        part = object.__new__(type(self))
        part.archive, part.notices, part._files = self.archive, self.notices, self._files
        runs = selection.select_with_added(self.runs, select, added)
        asked = [
            m for m in self.asked_metrics if any(m in summaries.run_values(r.metrics) for r in runs)
        ]
        part._arrange(runs, asked, [*self.pool, *pool])
        return part

    def name(self, group: grouping.Group) -> str:
        """The label that tells a group from the others."""
        return group.label(self.naming_keys)

    def by_experiment(self) -> dict[str, Self]:
        """A comparison for each MLflow experiment; this one, unnamed, if there are not several."""
        if selection.EXPERIMENT not in self.keys:
            return {"": self}
        names = dict.fromkeys(group.settings[selection.EXPERIMENT] for group in self.groups)
        parts = {name: self.narrowed({selection.EXPERIMENT: [name]}) for name in names}
        return {
            n: part for n, part in parts.items() if part.asked_metrics or not self.asked_metrics
        }

    def label(self, metric: str) -> str:
        """A metric's name for a reader, with its class's name if all the runs agree on that."""
        names = set(map(selection.class_names, self.runs)) if "_class_" in metric else set()
        return metric_names.label(metric, names.pop() if len(names) == 1 else ())

    def notify(self, *messages: str) -> None:
        """Add each to `notices`, once."""
        for message in messages:
            if message not in self.notices:
                self.notices.append(message)
                logger.warning(message)

    def _arrange(self, runs: list[StoredRun], metrics: Sequence[str], pool: Sequence[str]) -> None:
        self.pool = [key for key in dict.fromkeys(pool) if key not in identity.ALL_SEED_KEYS]
        groups = grouping.gather(runs, self.pool)
        confounds.check_pools(groups, self.pool)
        self.keys = grouping.label_keys(groups)
        #: Settings that differ too, but only in step with `keys`.
        self.unshown_keys = grouping.unshown_keys(groups, self.keys)
        #: The keys of a group's name: `keys`, and those of the others that an ablation varied.
        self.naming_keys = grouping.naming_keys([[group] for group in groups], self.keys)
        self.groups = grouping.in_order(groups, self.keys)
        #: "concept" or "data seed": what intervals and tests are over.
        self.unit = grouping.unit_name(groups)
        self.runs = [run for group in self.groups for run in group.runs]
        logged = set[str]().union(*(summaries.run_values(run.metrics) for run in self.runs))
        self.available_metrics = metric_names.in_order(logged)
        self.asked_metrics = self._checked(metrics)
        self.metrics = self.asked_metrics or self.available_metrics
        #: The metrics that were asked for, or else the few that say most.
        self.headline_metrics = self.asked_metrics or metric_names.headline(logged)

    def _checked(self, metrics: Sequence[str]) -> list[str]:
        names = [metrics] if isinstance(metrics, str) else metrics
        for name in names:
            if name not in self.available_metrics:
                valid = did_you_mean(name, self.available_metrics)
                raise KnowgenError(f"None of these runs has the metric {name}. {valid}")
        return [
            name for name in metric_names.with_companions(names) if name in self.available_metrics
        ]

    def _labelled(self, frame: pd.DataFrame, after: Sequence[str] = ()) -> pd.DataFrame:
        """The frame with each group's settings in place of its position, which is the index."""
        positions = frame["group"].to_numpy(dtype=int)
        names = [*self.keys, *after]
        rows = [[group.settings.get(key, "") for key in names] for group in self.groups]
        settings = pd.DataFrame(rows, columns=names, dtype=str).take(positions)
        body = frame.drop(columns="group").set_axis(settings.index)
        return pd.concat([settings[self.keys], body, settings[list(after)]], axis=1)

    def _note_versions(self) -> None:
        if reasons := "; ".join(versions.reasons(self.runs)):
            apart = " They are not averaged or paired with later runs."
            self.notify(
                f"Some runs were stored before version 0.3, and keep the values that they had. "
                f"What has changed: {reasons}.{apart if VERSION in self.keys else ''}"
            )
        if OWN_CODE in self.keys:
            self.notify("Your own code changed between runs, so each version has its own groups.")
        # Pooled learners differ in their source anyway, so it is replicates that are compared.
        groups = grouping.gather(self.runs, ()) if self.pool else self.groups
        if n_mixed := sum(len({run.tags.get(SOURCE_TAG) for run in g.runs}) > 1 for g in groups):
            self.notify(
                f"The runs of {counted(n_mixed, 'group')} were made with different versions of "
                "knowgen or its libraries."
            )


def _a_time(metric: str) -> str:
    if not metric_names.is_time(metric):
        raise KnowgenError(
            f"{metric} is not a time to 100%. {did_you_mean(metric, metric_names.TIMES)}"
        )
    return metric
