"""Runs that different code made, which are kept in groups of their own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from knowgen.records.corrections import OWN_CODE, corrections, versions
from knowgen.records.stored_run import VERSION_TAG, StoredRun
from knowgen.report.analysis.selection import COMPONENTS

#: The values of the key `VERSION`, which groups have where corrected runs meet later ones.
EARLIER, CURRENT = "before 0.3", "current"

_IMPORT_PATH = re.compile(r"[^\W\d]\w*([.:]\w+)+")


def is_earlier(run: StoredRun) -> bool:
    """Whether a release before 0.3 stored the run."""
    return run.tags.get(VERSION_TAG, "").startswith("0.1.")


def reasons(runs: Iterable[StoredRun]) -> list[str]:
    """Why some of the runs would get other numbers today."""
    return list(dict.fromkeys(reason for run in runs for reason in corrections(run)))


def edited_code(runs: Sequence[StoredRun]) -> dict[str, str]:
    """By run id, the hash of the user's code, for runs that name the same code in two versions."""
    by_names: dict[frozenset[str], dict[str, str]] = defaultdict(dict)
    for run in runs:
        if code := versions(run).get(OWN_CODE):
            names = (
                value
                for key, value in run.params.items()
                if key in COMPONENTS or _IMPORT_PATH.fullmatch(value)
            )
            by_names[frozenset(names)][run.run_id] = code
    edited = [codes for codes in by_names.values() if len(set(codes.values())) > 1]
    return {run_id: code for codes in edited for run_id, code in codes.items()}
