"""A run that is ready to be made, how far it has come, and how it ended."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from knowgen.records.inputs import InputFile
from knowgen.records.stored_run import StoredRun
from knowgen.tracking.location import Location

if TYPE_CHECKING:  # workers start before the slow imports do
    from knowgen.domains.base import Domain
    from knowgen.settings import Settings


@dataclass(frozen=True)
class Job:
    """A run that has been checked, with all that is needed to make and store it."""

    #: Its place in the sweep.
    number: int
    #: For the terminal and the figures.
    title: str
    #: For MLflow, which cuts names short: the same, with what tells it from the others first.
    name: str
    domain: "Domain"
    sampler: Any
    learner: Any
    settings: "Settings"
    location: Location
    experiment: str
    #: The resolved config, without credentials.
    config: dict[str, Any]
    params: dict[str, str]
    tags: dict[str, str]
    #: The files that the config names, by the name of the artifact that keeps each.
    input_files: dict[str, InputFile]


class Progress(NamedTuple):
    """The share of a job that is done, sent as soon as its run is open and then as it trains."""

    number: int
    run_id: str
    share: float


class Deadline(NamedTuple):
    """When, by `time.monotonic`, a worker's job is out of time."""

    at: float


@dataclass(frozen=True)
class Outcome:
    """How a job ended."""

    number: int
    #: The run, if it finished.
    run: StoredRun | None = None
    error: str | None = None
    #: The id of the run, if it was stored as failed.
    failed_run_id: str | None = None
    #: If so, the other jobs of the sweep would fail too.
    is_store_lost: bool = False
    #: The first few rules that the model did not recover, and why, as text for the terminal.
    missed_rules: str = ""


Listener: TypeAlias = Callable[[Progress], object]
#: Runs jobs, and gives their outcomes as they end.
Executor: TypeAlias = Callable[[Sequence[Job], Listener], Iterator[Outcome]]
