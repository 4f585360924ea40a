"""What the seeds vary when runs train on a file, and so what intervals and tests can say."""

from collections.abc import Iterable, Sequence

from knowgen.metrics import look_up
from knowgen.records.stored_run import StoredRun
from knowgen.report.analysis.param_values import meaning


def overlap(runs: Iterable[StoredRun]) -> float:
    """Test rows over training rows where seeds split one file anew; 0 for independent data."""
    shares = [run.metrics["test_share"] for run in runs if _is_resplit(run)]
    return max(shares) / (1 - max(shares)) if shares else 0.0


def has_unmeasured_error(runs: Iterable[StoredRun], metric: str) -> bool:
    """Whether the metric rests on a fixed test file, whose sampling error no seed varies."""
    row = look_up(metric)
    return (row is None or row.uses_test_rows) and any(map(_has_test_file, runs))


def notes(runs: Sequence[StoredRun]) -> list[str]:
    """Sentences for a caption, on what the seeds of these runs vary."""
    found = []
    if overlap(runs):
        found.append(
            "Where each seed holds out a share of one file, the splits overlap, so intervals and "
            "tests use Nadeau and Bengio's corrected resampled t."
        )
    if any(map(_has_test_file, runs)):
        found.append(
            "With a fixed test file the seeds vary the learner alone, so scores on the test rows "
            "have no interval and no test."
        )
    if any(_is_set(run, "sampler.path") for run in runs):
        found.append(
            "With sampler=file every seed trains on one file, so the spread says nothing of other "
            "training sets."
        )
    return found


def _is_resplit(run: StoredRun) -> bool:
    return "test_share" in run.metrics and not _has_test_file(run)


def _has_test_file(run: StoredRun) -> bool:
    return _is_set(run, "domain.test_path")


def _is_set(run: StoredRun, key: str) -> bool:
    return meaning(run.params.get(key, "None")) is not None
