"""A stored run as plain data: what tracking reads and what reports are made from."""

from dataclasses import dataclass
from typing import Protocol

FORMAT_VERSION = 1

FORMAT_TAG = "knowgen.format"
VERSION_TAG = "knowgen.version"
COMMIT_TAG = "knowgen.git_commit"
SOURCE_TAG = "knowgen.source_fingerprint"
#: Only on a run that used code of the user's, or a library that the user chose.
OWN_CODE_TAG = "knowgen.own_code_fingerprint"
CONFIG_TAG = "knowgen.config_fingerprint"
CONCEPT_TAG = "knowgen.concept_fingerprint"
DATA_TAG = "knowgen.data_fingerprint"
#: The class names as a JSON list, unless that is longer than a tag may be.
CLASSES_TAG = "knowgen.class_names"
LIBRARIES_TAG = "knowgen.libraries"
#: Followed by the key that names an input file. The tag's value is the hash of that file.
INPUT_TAG_PREFIX = "knowgen.input."
ERROR_TAG = "knowgen.error"
#: How the error of a run that passed its `time_limit` begins.
TIME_OUT_ERROR = "It timed out"
#: On a run that is in the local store because its server went away: that server.
MEANT_FOR_TAG = "knowgen.meant_for"


@dataclass(frozen=True)
class StoredRun:
    run_id: str
    name: str
    experiment: str
    experiment_id: str
    status: str
    start_time: int
    params: dict[str, str]
    tags: dict[str, str]
    #: The last value of each metric.
    metrics: dict[str, float]

    @property
    def has_timed_out(self) -> bool:
        return self.tags.get(ERROR_TAG, "").startswith(TIME_OUT_ERROR)


class RunArchive(Protocol):
    """The parts of a run that are fetched only when a report needs them."""

    def read_artifact(self, run: StoredRun, name: str) -> bytes | None:
        """The file's content, or None if the run has no such file."""

    def read_curve(self, run: StoredRun, metric: str) -> list[tuple[int, float]]:
        """A metric's points in order of step. Much slower than reading `curves.csv`."""

    def link(self, run: StoredRun) -> str:
        """The address of the run's page in the MLflow UI."""
