"""A benchmark as plain data: what its file asks for, and what became of each part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from knowgen.records.stored_run import StoredRun

NOT_APPLICABLE = "does not apply"
NOT_INSTALLED = "not installed"
FAILED = "failed"


@dataclass(frozen=True)
class SuiteConcept:
    """One of the concepts of a suite."""

    name: str
    #: What it is there to test.
    difficulty: str
    overrides: str


@dataclass(frozen=True)
class Suite:
    version: str
    #: The overrides of every run, which give the sizes and the seeds.
    shared: str
    learners: Sequence[str]
    concepts: Sequence[SuiteConcept]


@dataclass(frozen=True)
class LearnerOnConcept:
    """The runs of one learner on one concept."""

    #: Those that finished, at every size and seed.
    runs: Sequence[StoredRun] = ()
    n_failed: int = 0
    #: `NOT_APPLICABLE` or `NOT_INSTALLED`, if no run was tried.
    absence: str = ""

    @property
    def gap(self) -> str:
        """Why it has no result, or nothing if it has one. The runs that survive would flatter."""
        return self.absence or (FAILED if self.n_failed else "")


@dataclass(frozen=True)
class Results:
    #: The part of the suite that was asked for, with the user's learners.
    suite: Suite
    #: By the names of the concept and of the learner.
    entries: Mapping[tuple[str, str], LearnerOnConcept]
    #: The number of each concept's rules that %[R] judges. A data file has no entry.
    n_rules: Mapping[str, int]
    #: The user's learners, with the overrides that were given to each.
    added: Mapping[str, str] = field(default_factory=dict)
    #: The typed overrides that make these runs differ from the suite's.
    departures: Sequence[str] = ()
