"""A benchmark's results as tidy tables. An entry with a gap has no number in any of them."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from knowgen.metrics import RECOVERED
from knowgen.records.benchmark import Results
from knowgen.report.analysis import grouping
from knowgen.report.analysis.ranking import rank
from knowgen.report.analysis.rows_needed import SIZE, rows_needed
from knowgen.report.analysis.selection import data_seed

SCORE, ACCURACY, CPU = RECOVERED.name, "test_accuracy", "fit_cpu_seconds"
_METRICS = (SCORE, ACCURACY, CPU, "n_rules")


class SuiteScores:
    """The scores of every learner of a suite on every one of its concepts."""

    def __init__(self, results: Results) -> None:
        known = [concept for concept in results.suite.concepts if concept.name in results.n_rules]
        self.results, self.definition = results, replace(results.suite, concepts=known)
        self.concepts = [concept.name for concept in known]
        #: The suite's files of data with no known concept, which have no %[R] and so no rank.
        self.data_files = [each.name for each in results.suite.concepts if each not in known]
        rows = [
            (*pair, int(run.params[SIZE]), data_seed(run), *map(run.metrics.get, _METRICS))
            for pair, entry in results.entries.items()
            if not entry.gap and pair[0] in self.concepts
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
        """The learners by mean %[R] on the common concepts; empty if there are none."""
        if not self.common:
            return pd.DataFrame(columns=["learner"])
        means = self.runs.pivot_table(SCORE, ["learner", "concept"], "data_seed")
        scores = [means.loc[name].loc[self.common].to_numpy() for name in self.scored]
        return rank(self.scored, np.array(scores))

    @cached_property
    def learners(self) -> list[str]:
        """The names of all the learners, the best first."""
        return list(dict.fromkeys([*self.ranking["learner"], *self.definition.learners]))

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row per concept and learner: its `gap`, or else the columns of `rows_needed`."""
        cells = [self._cell(concept, name) for concept in self.concepts for name in self.learners]
        return pd.DataFrame(cells).astype({"n_solved": float})  # a gap has none

    @cached_property
    def solved(self) -> pd.DataFrame:
        """The `cells` in which half of the data seeds reached 100% [R]."""
        return self.cells[self.cells["median_rows"].notna()]

    def label(self, learner: str) -> str:
        """A learner's short name, with a star if the user added it."""
        short = _short(learner)
        n_alike = sum(_short(name) == short for name in self.definition.learners)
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
        sizes = sorted({int(run.params[SIZE]) for run in entry.runs})
        enough = (size for size in sizes if size >= cell["median_rows"])
        return cell | {"median_rows": next(enough, np.nan)}


def _short(learner: str) -> str:
    name = learner.rpartition(".")[2]
    return name.removesuffix("Classifier") or name
