"""A benchmark's runs as one table, in the form in which they are published."""

from collections.abc import Iterable

import pandas as pd

from knowgen.metrics import RECOVERED
from knowgen.records.benchmark import PUBLISHED_RUNS, BenchmarkResults
from knowgen.records.stored_run import RunArchive
from knowgen.report.analysis.rule_outcomes import DEFAULT, STATUSES, rule_name
from knowgen.report.analysis.stored_files import read_table

SCORE, ACCURACY, CPU = RECOVERED.name, "unseen_accuracy", "fit_cpu_seconds"
CLIMB = ["family", "learner", "seed"]
#: The decimals that are kept of each metric, so that a run reads the same once it is published.
_METRICS = {SCORE: 3, "recovered_exact": 0, ACCURACY: 4, CPU: 3}
_TYPES = {
    **{"family": "string", "learner": "string", "seed": "int", "n_train": "int", "error": "string"},
    **{SCORE: "float", "recovered_exact": "Int64", ACCURACY: "float", CPU: "float"},
    **{"missed_rule": "string", "miss": "string", "supported": "Int64"},
    **{"n_missed": "Int64", "n_missed_supported": "Int64", "settings": "string"},
}


def runs_table(results: BenchmarkResults, archive: RunArchive | None) -> pd.DataFrame:
    """A row per run. Only the last run of a climb that fell short of 100% names a missed rule."""
    attempts = [each for each in results.attempts if each.family not in results.data_files]
    last_short = {each[:3]: each for each in attempts if each.metrics.get(SCORE, 100) < 100}
    rows = []
    for each in attempts:
        row = each._asdict() | {name: each.metrics.get(name) for name in _METRICS}
        row |= {"error": each.error, "settings": results.settings[each.family, each.learner]}
        if last_short.get(each[:3]) is each and each.run and archive:
            row |= _miss(read_table(archive, each.run, "recovery.csv"))
        rows.append(row)
    runs = pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES).round(_METRICS)
    if results.published:
        theirs = pd.read_csv(PUBLISHED_RUNS, dtype=_TYPES)
        is_wanted = theirs.set_index(["family", "learner"]).index.isin(list(results.published))
        theirs = theirs[is_wanted & theirs["seed"].isin(results.seeds)]
        runs = pd.concat([theirs.assign(published=1), runs.assign(published=0)])
    return runs.reset_index(drop=True)


def _miss(rules: Iterable[dict[str, str]]) -> dict[str, object]:
    """The missed rule with most inputs, and how many of all the missed rules had support.

    The default class, which has no support and is missed along with any rule, comes last.
    """
    missed = [rule for rule in rules if rule["status"] in STATUSES[1:]]
    if not missed:
        return {}
    first = max(missed, key=lambda rule: (rule["condition"] != DEFAULT, float(rule["share"])))
    supports = [int(rule["supported"]) for rule in missed if rule["supported"]]
    return {
        "missed_rule": rule_name(first),
        "miss": first["status"],
        "supported": int(first["supported"]) if first["supported"] else None,
        "n_missed": len(supports),
        "n_missed_supported": sum(supports),
    }
