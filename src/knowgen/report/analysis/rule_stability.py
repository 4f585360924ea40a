"""Which learned rules come back across data seeds, going by the rows that they cover."""

import base64
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knowgen.records.stored_run import StoredRun
from knowgen.report.analysis import splits
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.selection import is_set
from knowgen.report.analysis.stored_files import StoredFiles

#: Two rules of one class match if they share this much of the rows that either covers.
MIN_OVERLAP = 0.8

_STORED = ["rule", "action", "share", "test_rows", "test_right", "is_whole", "rows"]
_COLUMNS = ["group", "rule", "action", "n_seeds", "n_data_seeds", "share", "test_rows"]
_COLUMNS += ["test_precision", "n_wordings", "is_whole"]


def rule_stability(groups: Sequence[Group], files: StoredFiles) -> pd.DataFrame:
    """A row per group and distinct rule, those that most data seeds have first."""
    rows = []
    for position, group in enumerate(groups):
        # Several concepts' rules are over different rows, and a test file leaves one training set.
        if group.has_several_concepts or splits.is_fixed(group.runs):
            continue
        runs = filter(_is_on_a_file, group.runs)
        tables = [(run, files.table(run, "rule_rows.csv", _STORED)) for run in runs]
        seeds = {group.unit(run) for run, table in tables if table or not run.metrics["n_rules"]}
        rules = [row | {"seed": group.unit(run)} for run, table in tables for row in table]
        if rules and len(seeds) > 1:
            about = {"group": position, "n_data_seeds": len(seeds)}
            about["is_whole"] = min(int(rule["is_whole"]) for rule in rules)
            rows += [about | rule for rule in _distinct(pd.DataFrame(rules))]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _is_on_a_file(run: StoredRun) -> bool:
    is_data = run.params.get("domain._target_") == "knowgen.from_data"
    return "n_rules" in run.metrics and (is_data or is_set(run, "domain.inputs"))


def _distinct(rules: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each rule that is unlike those before it, with the closest match from each data seed."""
    rules = rules.astype({"share": float, "test_rows": int, "test_right": int})
    overlaps, seeds = _overlaps(rules), rules["seed"].to_numpy()
    matches = overlaps >= MIN_OVERLAP
    n_seeds = np.array([len(set(seeds[row])) for row in matches])
    is_listed = np.zeros(len(rules), dtype=bool)
    for at in np.lexsort([-rules["share"].to_numpy(), -n_seeds]):
        # Matching is not transitive, so a near miss of a listed rule would count its seeds again.
        if is_listed[at] or is_listed[matches[at]].mean() >= 0.5:
            continue
        is_listed |= matches[at]
        alike = np.flatnonzero(matches[at])
        closest = rules.iloc[alike[np.argsort(-overlaps[at, alike], kind="stable")]]
        closest = closest.drop_duplicates("seed")
        n_rows = closest["test_rows"].sum()
        yield {
            **rules.iloc[at][["rule", "action", "share"]].to_dict(),
            "n_seeds": n_seeds[at],
            "test_rows": n_rows / len(closest),
            "test_precision": closest["test_right"].sum() / n_rows if n_rows else np.nan,
            "n_wordings": closest["rule"].nunique(),
        }


def _overlaps(rules: pd.DataFrame) -> NDArray[np.float32]:
    """The Jaccard index of each pair's rows, or 0 if their classes differ."""
    packed = [np.frombuffer(zlib.decompress(base64.b64decode(t)), np.uint8) for t in rules["rows"]]
    covers = np.unpackbits(np.array(packed), axis=1).astype(np.float32)
    shared, sizes, classes = covers @ covers.T, covers.sum(axis=1), pd.factorize(rules["action"])[0]
    return np.asarray(shared / (sizes[:, None] + sizes - shared) * (classes[:, None] == classes))
