"""What became of a benchmark's runs, as plain data."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from knowgen.records.defaults import CONF
from knowgen.records.stored_run import StoredRun
from knowgen.records.study import Suite

#: A row for each run of the study `benchmark`.
PUBLISHED_RUNS = CONF / "study/benchmark.csv"
CONTROLS = ("constant", "lookup")
REFERENCE = "shortest_rules"
TIMED_OUT, FAILED = "timed out", "failed"


class Attempt(NamedTuple):
    """One learner on one concept, from one number of rows."""

    family: str
    learner: str
    seed: int
    n_train: int
    #: None if it failed before it could be stored.
    run: StoredRun | None

    @property
    def metrics(self) -> Mapping[str, float]:
        """Empty unless the run finished."""
        return self.run.metrics if self.run and self.run.status == "FINISHED" else {}

    @property
    def error(self) -> str | None:
        """Why it did not finish."""
        if self.metrics:
            return None
        return TIMED_OUT if self.run and self.run.has_timed_out else FAILED


@dataclass(frozen=True)
class BenchmarkResults:
    #: The part of the suite that was asked for, with the user's learners.
    suite: Suite
    seeds: Sequence[int]
    attempts: Sequence[Attempt]
    #: For each pair of a family and a learner, a hash of all that decides its runs.
    settings: Mapping[tuple[str, str], str]
    #: The pairs whose runs are taken from `PUBLISHED_RUNS`.
    published: Collection[tuple[str, str]] = ()
    #: The user's learners.
    added: Collection[str] = ()
    #: The typed overrides that make these runs differ from the suite's.
    departures: Sequence[str] = ()
    #: The learners that were left out for lack of their library or program, each with the cause.
    not_installed: Mapping[str, str] = field(default_factory=dict)
    #: The families that are a file of data with no known concept, and so have no %[R].
    data_files: Collection[str] = ()
    #: The families in which every seed has the same concept.
    single_concepts: Collection[str] = ()
