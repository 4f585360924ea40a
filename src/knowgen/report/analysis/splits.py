"""What the seeds vary when runs train on a file, and so what intervals and tests can say."""

from collections.abc import Iterable, Sequence

from knowgen.records.stored_run import StoredRun
from knowgen.report.analysis.selection import is_set


def overlap(runs: Iterable[StoredRun]) -> float:
    """Test rows over training rows where seeds split one file anew; 0 for independent data."""
    shares = [run.metrics["test_share"] for run in runs if _is_resplit(run)]
    return max(shares) / (1 - max(shares)) if shares else 0.0


def is_fixed(runs: Iterable[StoredRun]) -> bool:
    """Whether any run has a test file. Its rows are one sample, however many seeds meet them."""
    return any(is_set(run, "domain.test_path") for run in runs)


def notes(runs: Sequence[StoredRun]) -> list[str]:
    """Sentences for a caption, on what the seeds of these runs vary."""
    found = []
    if overlap(runs):
        found.append(
            "Where each seed holds out a share of one file, the splits overlap, so intervals and "
            "tests use Nadeau and Bengio's corrected resampled t."
        )
    if is_fixed(runs):
        found.append(
            "With a fixed test file the seeds vary the learner alone, so there is no interval "
            "and no test."
        )
    if any(is_set(run, "sampler.path") for run in runs):
        found.append(
            "With sampler=file every seed trains on one file, so the spread says nothing of other "
            "training sets."
        )
    return found


def _is_resplit(run: StoredRun) -> bool:
    return "test_share" in run.metrics and not is_fixed([run])
