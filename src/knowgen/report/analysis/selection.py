"""Which stored runs a comparison is about."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath

from knowgen.errors import KnowgenError, did_you_mean
from knowgen.records.identity import is_file_key
from knowgen.records.stored_run import CLASSES_TAG, CONCEPT_TAG, StoredRun
from knowgen.report.analysis.param_values import counted, meaning

EXPERIMENT = "tracking.experiment"
CONCEPT = "concept"
FILE = "domain.path"
CONCEPT_SEED = "domain.seed"
#: The keys that choose a component, which then brings keys of its own.
COMPONENTS = ("domain", "learner", "sampler")

_STATUS_WORDS = {"FAILED": "failed", "KILLED": "killed", "RUNNING": "still running or cut off"}


def value_of(run: StoredRun, key: str) -> str | None:
    if key == EXPERIMENT:
        return run.experiment
    return run.tags.get(CONCEPT_TAG) if key == CONCEPT else run.params.get(key)


def is_set(run: StoredRun, key: str) -> bool:
    return meaning(run.params.get(key, "None")) is not None


def data_seed(run: StoredRun) -> str:
    return run.params.get("data_seed", "")


def concept_seed(run: StoredRun) -> str:
    """The seed that drew the run's concept: `domain.seed`, or else its data seed."""
    return run.params[CONCEPT_SEED] if is_set(run, CONCEPT_SEED) else data_seed(run)


def class_names(run: StoredRun) -> tuple[str, ...]:
    """The names of the run's classes; empty if it did not store them."""
    return tuple(json.loads(run.tags.get(CLASSES_TAG, "[]")))


def check_keys(keys: Iterable[str], runs: Sequence[StoredRun]) -> None:
    for key in keys:
        if all(value_of(run, key) is None for run in runs):
            # A learner's many parameters would bury the few keys that the user is after.
            family = key.rpartition(".")[0]
            known = {EXPERIMENT, CONCEPT}.union(*(run.params for run in runs))
            related = [k for k in known if k.rpartition(".")[0] == family] or known
            raise KnowgenError(f"No run has the key {key}. {did_you_mean(key, related)}")


def select_runs(runs: Sequence[StoredRun], select: Mapping[str, Sequence[str]]) -> list[StoredRun]:
    """The runs that have one of the wanted values for every key."""
    check_keys(select, runs)
    kept, words = list(runs), []
    for key, values in select.items():
        wanted = _as_words(values)
        words.append(f"{key}={','.join(wanted)}")
        stored = stored_values(kept, key)
        matching = {value for value in stored if any(_matches(key, value, w) for w in wanted)}
        if not matching:
            advice = (
                did_you_mean(",".join(wanted), stored) if stored else f"Those runs have no {key}."
            )
            raise KnowgenError(f"No run matches {' '.join(words)}. {advice}")
        kept = [run for run in kept if value_of(run, key) in matching]
    return kept


def select_with_added(
    runs: Sequence[StoredRun], select: Mapping[str, Sequence[str]], added: Sequence[str]
) -> list[StoredRun]:
    """The selected runs, and the `added` learners' on the same tasks, unless one is named alone."""
    kept = select_runs(runs, select)
    if not added or len(select.get("learner", ())) == 1:
        return kept
    task = {key: values for key, values in select.items() if not is_about_learner(key)}
    guests = [run for run in select_runs(runs, task) if value_of(run, "learner") in added]
    return list({run.run_id: run for run in (*kept, *guests)}.values())


def is_about_learner(key: str) -> bool:
    """Whether the key says how a task is learned, rather than what the task is."""
    return key.partition(".")[0] in ("learner", "tune", "grid")


def describe_unmatched(
    runs: Sequence[StoredRun], selected: Sequence[StoredRun], select: Mapping[str, Sequence[str]]
) -> list[str]:
    """A notice for each wanted value that none of the selected runs has."""
    notices = []
    for key, values in select.items():
        found, stored = stored_values(selected, key), stored_values(runs, key)
        for wanted in _as_words(values):
            if any(_matches(key, value, wanted) for value in found):
                continue
            if any(_matches(key, value, wanted) for value in stored):
                notices.append(f"No run matches {key}={wanted} and the rest of the selection.")
            else:
                notices.append(f"No run matches {key}={wanted}. {did_you_mean(wanted, stored)}")
    return notices


def describe_unfinished(runs: Iterable[StoredRun]) -> str:
    """Such as `3 unfinished runs (2 failed, 1 timed out)`, or nothing if all finished."""
    counts = Counter(_ending(run) for run in runs if run.status != "FINISHED")
    parts = [f"{n} {ending}" for ending, n in counts.items()]
    return f"{counted(counts.total(), 'unfinished run')} ({', '.join(parts)})" if counts else ""


def _ending(run: StoredRun) -> str:
    if run.has_timed_out:
        return f"timed out with learner={run.params.get('learner')}"
    return _STATUS_WORDS.get(run.status, run.status.lower())


def _as_words(values: Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else [str(value) for value in values]


def stored_values(runs: Iterable[StoredRun], key: str) -> set[str]:
    return {value for run in runs if (value := value_of(run, key)) is not None}


def _matches(key: str, stored: str, wanted: str) -> bool:
    if key == CONCEPT:
        return stored.startswith(wanted)
    if key == EXPERIMENT:
        return stored == wanted
    if is_file_key(key) and (tail := PurePath(wanted).parts):
        same_file = Path(stored) == Path(wanted).resolve()
        return same_file or PurePath(stored).parts[-len(tail) :] == tail
    return meaning(stored) == meaning(wanted)
