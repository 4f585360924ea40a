"""What a benchmark's runs come to: for each family and learner, over all, and on each draw."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from knowgen.records.benchmark import CONTROLS, FAILED, BenchmarkResults
from knowgen.report.analysis import ranking, rows_needed, statistics
from knowgen.report.analysis.benchmark_runs import ACCURACY, CLIMB, CPU, SCORE
from knowgen.report.analysis.statistics import Floats


class SuiteScores:
    """The scores of a suite's learners, from its `runs_table`."""

    def __init__(self, results: BenchmarkResults, runs: pd.DataFrame) -> None:
        self.results, self.runs = results, runs
        pairs = set(zip(runs["family"], runs["learner"], strict=True))
        self.families = [f for f in results.suite.families if f.name in set(runs["family"])]
        self._scored = [name for name in results.suite.learners if name in set(runs["learner"])]
        #: The families that every learner applies to, which alone can rank them.
        self.common = [
            f.name for f in self.families if all((f.name, name) in pairs for name in self._scored)
        ]
        #: Published runs need a mark only beside new ones.
        self.marks_published = bool(results.published and results.attempts)
        half = len(results.seeds) // 2
        #: The seeds of the two draws of concepts. There are none of a single seed.
        self.draws = [results.seeds[:half], results.seeds[half:]] if half else []

    @cached_property
    def filled(self) -> pd.DataFrame:
        """A row per climb and rung. Where a climb has ended, it keeps its latest scores.

        A run that failed has 0% [R], and so has a climb that timed out on its first rung.
        """
        rungs = [(family.name, size) for family in self.families for size in family.rows]
        ladders = pd.DataFrame(rungs, columns=["family", "n_train"]).astype({"family": "string"})
        every = self.runs[CLIMB].drop_duplicates().merge(ladders)
        filled = every.merge(self.runs[[*CLIMB, "n_train", "error", SCORE, ACCURACY]], how="left")
        filled.loc[filled["error"] == FAILED, SCORE] = 0.0
        filled[[SCORE, ACCURACY]] = filled.groupby(CLIMB)[[SCORE, ACCURACY]].ffill()
        return filled.fillna({SCORE: 0.0})

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The learners by mean %[R], the best first, with their accuracy and time."""
        if not self.common:
            return pd.DataFrame({"learner": self._scored})
        ranked = ranking.rank(self._scored, self._by_seed(self._scored, self.results.seeds))
        rungs = self.filled[self.filled["family"].isin(self.common)]
        accuracy = rungs.groupby(["learner", "family"])[ACCURACY].mean().groupby("learner").mean()
        timed = self._timed_runs[self._timed_runs["family"].isin(self.common)]
        ranked = ranked.join(accuracy, on="learner")
        return ranked.join(timed.groupby("learner")[CPU].median(), on="learner")

    @cached_property
    def learners(self) -> list[str]:
        """The best first."""
        return list(self.ranking["learner"])

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row per family and learner that applies to it."""
        cells = []
        for family in self.families:
            rungs = dict(list(self.filled[self.filled["family"] == family.name].groupby("learner")))
            rivals = [self._cell(family.name, n, rungs[n]) for n in self.learners if n in rungs]
            cells += rows_needed.with_ratios(rivals)
        return pd.DataFrame(cells)

    @cached_property
    def replication(self) -> pd.DataFrame:
        """A row per learner: its score and rank on each draw, and whom it `beats` on both."""
        frame, wins = pd.DataFrame({"learner": self.learners}), []
        for number, seeds in enumerate(self.draws, start=1):
            scores = self._by_seed(self.learners, seeds)
            frame[f"score_{number}"] = scores.mean(axis=1)
            frame[f"rank_{number}"] = ranking.places(scores)
            wins.append(ranking.clearly_beats(scores))
        frame["beats"] = [list(frame["learner"][row]) for row in np.logical_and(*wins)]
        return frame

    def rank_correlations(self) -> tuple[float, float]:
        """Between the draws, less the controls: of the ranking, and of those within families."""
        whole, cells = (f[~f["learner"].isin(CONTROLS)] for f in (self.replication, self.cells))
        return (
            statistics.rank_correlation(whole["score_1"], whole["score_2"]),
            statistics.rank_correlation(cells["score_1"], cells["score_2"], cells["family"]),
        )

    def fewest_on_both_draws(self) -> dict[str, str]:
        """By family, any learner that alone needs the fewest rows on each of the draws."""
        leaders = []
        for column in ("rows_1", "rows_2"):
            is_fewest = self.cells[column] == self.cells.groupby("family")[column].transform("min")
            alone = self.cells[is_fewest].drop_duplicates("family", keep=False)
            leaders.append(dict(zip(alone["family"], alone["learner"], strict=True)))
        return {
            family: name for family, name in leaders[0].items() if leaders[1].get(family) == name
        }

    def is_published(self, learner: str) -> bool:
        return any(name == learner for _, name in self.results.published)

    def label(self, learner: str) -> str:
        """A learner's short name, with ★ if the user added it, or * if its runs are published."""
        short = _short(learner)
        n_alike = sum(_short(name) == short for name in self._scored)
        mark = " ★" * (learner in self.results.added)
        mark += "*" * (self.marks_published and self.is_published(learner))
        return (short if n_alike == 1 else learner) + mark

    @cached_property
    def _timed_runs(self) -> pd.DataFrame:
        """Those on the second rung, which is the highest that every learner is sure to run."""
        sizes = {family.name: family.rows[:2][-1] for family in self.families}
        return self.runs[self.runs["n_train"] == self.runs["family"].map(sizes)]

    def _by_seed(self, learners: Sequence[str], seeds: Sequence[int]) -> Floats:
        """Mean %[R] by learner and seed. A seed names one concept of each family."""
        means = self.filled[self.filled["family"].isin(self.common)].groupby(CLIMB)[SCORE].mean()
        table = means.groupby(["learner", "seed"]).mean().unstack()
        return table.loc[list(learners), list(seeds)].to_numpy(float)

    def _cell(self, family: str, learner: str, rungs: pd.DataFrame) -> dict[str, Any]:
        scores = rungs.pivot(index="seed", columns="n_train", values=SCORE)
        runs, timed = (
            frame[(frame["family"] == family) & (frame["learner"] == learner)]
            for frame in (self.runs, self._timed_runs)
        )
        by_concept = scores.mean(axis=1)
        low, high = statistics.t_interval(by_concept.mean(), by_concept.std(), len(by_concept))
        cell = {"family": family, "learner": learner} | rows_needed.need(scores == 100)
        cell |= {
            "score": by_concept.mean(),
            "score_low": float(low.clip(0, 100)),
            "score_high": float(high.clip(0, 100)),
            "score_at_top": scores.iloc[:, -1].mean(),
            "recovered_exact": int((runs["recovered_exact"] != 0).all()),
            ACCURACY: rungs[ACCURACY].mean(),
            CPU: timed[CPU].median(),
            "n_unfinished": int(runs["error"].notna().sum()),
        }
        for number, seeds in enumerate(self.draws, start=1):
            need = rows_needed.need(scores.loc[list(seeds)] == 100)
            cell[f"rows_{number}"], cell[f"bound_{number}"] = need["median_rows"], need["bound"]
            cell[f"score_{number}"] = by_concept.loc[list(seeds)].mean()
        return cell | _typical_miss(runs[runs["missed_rule"].notna()])


def _typical_miss(runs: pd.DataFrame) -> dict[str, Any]:
    """The missed rule of the median run by %[R], and the support of all their missed rules."""
    if runs.empty:
        return {"missed_rule": ""}
    median = runs.sort_values(SCORE, kind="stable").iloc[len(runs) // 2]
    return {
        **median[["missed_rule", "miss", "supported"]],
        "missed_seed": median["seed"],
        "missed_n_train": median["n_train"],
        **runs[["n_missed", "n_missed_supported"]].sum(),
    }


def _short(learner: str) -> str:
    name = learner.rpartition(".")[2]
    return name.removesuffix("Classifier") or name
