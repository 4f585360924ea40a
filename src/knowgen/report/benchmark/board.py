"""A benchmark's results as tidy tables. An entry with a gap has no number in any of them."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from knowgen.records.benchmark import Results
from knowgen.report.analysis import grouping
from knowgen.report.analysis.rows_needed import SIZE, rows_needed
from knowgen.report.analysis.selection import data_seed
from knowgen.report.benchmark.ranking import rank

SCORE, ACCURACY, CPU = "pct_recovered", "test_accuracy", "fit_cpu_seconds"
_METRICS = (SCORE, ACCURACY, CPU, "n_rules")


class Board:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.concepts = [concept.name for concept in results.suite.concepts]
        rows = [
            (*pair, int(run.params[SIZE]), data_seed(run), *map(run.metrics.get, _METRICS))
            for pair, entry in results.entries.items()
            if not entry.gap
            for run in entry.runs
        ]
        #: A row per run.
        self.runs = pd.DataFrame(
            rows, columns=["concept", "learner", SIZE, "data_seed", *_METRICS]
        ).astype(dict.fromkeys(_METRICS, float))
        self.sizes: list[int] = sorted(set(self.runs[SIZE]))
        self.n_seeds: int = self.runs["data_seed"].nunique()
        #: The learners that have a result on some concept.
        self.scored = [name for name in results.suite.learners if name in set(self.runs["learner"])]
        #: The concepts on which all of those have one, which alone can compare them.
        self.common = [
            concept
            for concept in self.concepts
            if self.scored and not any(results.entries[concept, name].gap for name in self.scored)
        ]

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """As `rank` gives it, of %[R] over every size of the common concepts; empty if none is."""
        if not self.common:
            return pd.DataFrame(columns=["learner"])
        means = self.runs.pivot_table(SCORE, ["learner", "concept"], "data_seed")
        scores = [means.loc[name].loc[self.common].to_numpy() for name in self.scored]
        return rank(self.scored, np.array(scores))

    @cached_property
    def learners(self) -> list[str]:
        """All of them, the best first."""
        return list(dict.fromkeys([*self.ranking["learner"], *self.results.suite.learners]))

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row per concept and learner: its `gap`, or else the columns of `rows_needed`."""
        return pd.DataFrame([self._cell(c, name) for c in self.concepts for name in self.learners])

    @cached_property
    def solved(self) -> pd.DataFrame:
        """The `cells` in which half of the data seeds reached 100% [R]."""
        return self.cells[self.cells["median_rows"].notna()]

    @cached_property
    def at_most_rows(self) -> pd.DataFrame:
        """A row per concept and learner: the median of each metric at the largest size."""
        is_largest = self.runs[SIZE] == self.runs.groupby("concept")[SIZE].transform("max")
        by_entry = self.runs[is_largest].groupby(["concept", "learner"], as_index=False)
        medians = by_entry[list(_METRICS)].median()
        return medians.assign(concept_rules=medians["concept"].map(self.results.n_rules))

    def label(self, learner: str) -> str:
        """An import path goes by its class, unless another learner would go by the same."""
        short = _short(learner)
        n_alike = sum(_short(name) == short for name in self.results.suite.learners)
        return (short if n_alike == 1 else learner) + " ★" * (learner in self.results.added)

    def _cell(self, concept: str, learner: str) -> dict[Any, Any]:
        entry = self.results.entries[concept, learner]
        cell: dict[Any, Any] = {"concept": concept, "learner": learner, "gap": entry.gap}
        cell |= {"n_finished": len(entry.runs), "n_failed": entry.n_failed}
        if entry.gap:
            return cell
        needed = rows_needed(grouping.gather(entry.runs, ()), [SIZE])
        cell |= needed.drop(columns="group").iloc[0].to_dict()
        # The suite reports the first of its sizes at which half of the seeds got there.
        enough = (size for size in self.sizes if size >= cell["median_rows"])
        return cell | {"median_rows": next(enough, np.nan)}


def _short(learner: str) -> str:
    name = learner.rpartition(".")[2]
    return name.removesuffix("Classifier") or name
