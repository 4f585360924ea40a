"""What became of each of the concept's rules and features. `group` is a position in the groups."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import pandas as pd

from knowgen.metrics import RECOVERED
from knowgen.records.stored_run import StoredRun
from knowgen.report.analysis import statistics
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.param_values import counted
from knowgen.report.analysis.selection import class_names, is_set
from knowgen.report.analysis.stored_files import StoredFiles

STATUSES = ("recovered", "overgeneral", "broken")
UNTESTABLE = "untestable"
#: The condition of the default rule.
DEFAULT = "else"

_HISTORY_NAME = ["condition", "action", "prediction"]
_HISTORY_NUMBERS = ["first_found", "lost_again", "held_at_end", "train_share"]
_RECOVERY_NUMBERS = ["train_share", "agreement"]
_EXAMPLE = ["ignored", "example", "example_class", "example_prediction"]
# Runs that were stored before version 0.3 lack these.
_SUPPORT_NUMBERS = ["n_conditions", "share", "supported"]
_PERCENT_EDGES = (0, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100)


def has_history(run: StoredRun) -> bool:
    """Whether the run stored a `rule_history.csv`."""
    return "n_trials" in run.metrics and "pct_best_action" in run.metrics


def rule_histories(groups: Sequence[Group], files: StoredFiles) -> pd.DataFrame:
    """A row per run and rule of [O]."""
    columns = _HISTORY_NAME + _HISTORY_NUMBERS
    rows = [
        row | _about(position, run, row) | {"n_trials": run.metrics["n_trials"]}
        for position, run, row in files.rows(groups, "rule_history.csv", columns, has_history)
    ]
    frame = pd.DataFrame(rows, columns=["group", "run_id", *columns, "n_trials", "rule"])
    return _with_numbers(frame, _HISTORY_NUMBERS)


def rule_discovery(groups: Sequence[Group], files: StoredFiles) -> pd.DataFrame:
    """A row per group and rule of [O], from `rule_histories`."""
    histories = rule_histories(groups, files)
    runs = _by_size(groups, histories).assign(
        found=histories["first_found"].notna(),
        spent=histories["first_found"].fillna(histories["n_trials"]),
    )
    by_rule = runs.groupby(["group", *_HISTORY_NAME, "rule"], sort=False)
    frame = by_rule.agg(
        n=("found", "size"),
        train_share=("train_share", "mean"),
        share_found=("found", "mean"),
        share_lost_again=("lost_again", "mean"),
        share_held_at_end=("held_at_end", "mean"),
    )
    frame["median_first_found"] = [
        statistics.median_trials(rule["spent"], rule["found"]) for _, rule in by_rule
    ]
    return frame.reset_index()


def rule_statuses(groups: Sequence[Group], files: StoredFiles) -> pd.DataFrame:
    """A row per run and rule of its concept, less the rules that no row of a file can test."""
    columns = ["condition", "action", *_RECOVERY_NUMBERS, "status", *_EXAMPLE]
    found = files.rows(groups, "recovery.csv", columns, lambda run: RECOVERED.name in run.metrics)
    rows = [{"lacking": ""} | row | _about(position, run, row) for position, run, row in found]
    rows = [row for row in rows if row["status"] != UNTESTABLE]
    names = ["group", "run_id", "rule", *columns, *_SUPPORT_NUMBERS, "lacking"]
    return _with_numbers(pd.DataFrame(rows, columns=names), _RECOVERY_NUMBERS + _SUPPORT_NUMBERS)


def untestable_rules(groups: Sequence[Group], files: StoredFiles) -> pd.DataFrame:
    """A row per group and planted rule that no row can test, whole or in a condition."""
    rows = []
    for position, group in enumerate(groups):
        for run in (run for run in group.runs if is_set(run, "domain.inputs")):
            inputs = PurePath(run.params["domain.inputs"]).name
            for row in files.table(run, "recovery.csv", [UNTESTABLE]):
                if row["status"] == UNTESTABLE:
                    rows.append((position, inputs, rule_name(row), "the whole rule"))
                elif feature := row[UNTESTABLE]:
                    rows.append((position, inputs, rule_name(row), f"the condition on {feature}"))
    return pd.DataFrame(rows, columns=["group", "inputs", "rule", UNTESTABLE]).drop_duplicates()


def rule_recovery(groups: Sequence[Group], files: StoredFiles) -> pd.DataFrame:
    """A row per group and rule, the most often missed first, from `rule_statuses`."""
    statuses = rule_statuses(groups, files)
    shares = {f"share_{status}": statuses["status"] == status for status in STATUSES}
    shares["share_supported"] = statuses["supported"]
    texts = [*_EXAMPLE, "lacking", "example_rule"]
    examples = statuses.assign(example_rule=statuses["rule"])[texts].where(
        statuses["status"] != "recovered"
    )
    runs = _by_size(groups, statuses).assign(**shares, **examples)
    by_rule = runs.groupby(["group", "rule", "action"], sort=False)
    frame = by_rule[[*_RECOVERY_NUMBERS, *shares]].mean()
    frame.insert(0, "n", by_rule.size())
    # An overgeneral rule supplies the example where it can, since that shows what was ignored.
    ranked = runs.sort_values("share_overgeneral", ascending=False, kind="stable")
    frame[texts] = ranked.groupby(["group", "rule", "action"])[texts].first().fillna("")
    return frame.reset_index().sort_values(["group", "share_recovered"], kind="stable")


def missed_rules(groups: Sequence[Group], files: StoredFiles) -> pd.DataFrame:
    """A row per group: its runs' missed rules, by whether the training rows supported them.

    The default rule has no support, and is counted apart. Runs that stored none are left out.
    """
    statuses = rule_statuses(groups, files)
    judged = statuses[statuses["supported"].notna().groupby(statuses["run_id"]).transform("any")]
    missed, supported = judged["status"] != "recovered", judged["supported"]
    counts = {
        "n_rules": supported.notna(),
        "n_missed": missed & supported.notna(),
        "n_unsupported": missed & (supported == 0),
        "n_supported": missed & (supported == 1),
        "n_supported_overgeneral": (judged["status"] == "overgeneral") & (supported == 1),
        "n_supported_broken": (judged["status"] == "broken") & (supported == 1),
        "n_defaults": judged["condition"] == DEFAULT,
        "n_defaults_missed": missed & (judged["condition"] == DEFAULT),
    }
    frame = pd.DataFrame(counts).groupby(judged["group"]).sum()
    frame.insert(0, "n", judged.groupby("group")["run_id"].nunique())
    broken = judged["agreement"].where(counts["n_supported_broken"])
    frame["broken_agreement"] = broken.groupby(judged["group"]).mean()
    lacking = judged["lacking"].where(counts["n_unsupported"]).groupby(judged["group"]).first()
    return frame.assign(lacking=lacking.fillna("")).reset_index()


def class_recovery(groups: Sequence[Group], files: StoredFiles) -> pd.DataFrame:
    """A row per group and class, with its number of rules, and %[R] and %[B] among those rules."""
    statuses = rule_statuses(groups, files)
    runs = {run.run_id: run for group in groups for run in group.runs}
    recovered = 100.0 * (statuses["status"] == "recovered")
    by_run = recovered.groupby([statuses[key] for key in ("group", "action", "run_id")], sort=False)
    frame = pd.DataFrame({"n_rules": by_run.size(), RECOVERED.name: by_run.mean()}).reset_index()
    frame["unit"] = [
        groups[i].unit(runs[run_id])
        for i, run_id in zip(frame["group"], frame["run_id"], strict=True)
    ]
    frame["pct_best_action"] = [
        _held_of_class(runs[run_id], name)
        for run_id, name in zip(frame["run_id"], frame["action"], strict=True)
    ]
    return _mean_of_units(frame, "action", ["n_rules", RECOVERED.name, "pct_best_action"])


def influence(groups: Sequence[Group], files: StoredFiles) -> pd.DataFrame:
    """A row per group and feature: how often drawing it anew changes the class and the answer."""
    numbers = ["relevant", "concept", "model"]
    found = files.rows(groups, "influence.csv", ["feature", *numbers], _asked_for_influence)
    rows = []
    for position, run, row in found:
        group = groups[position]
        if group.has_several_concepts:  # a feature's name then says nothing of its part
            name = "any irrelevant feature" if row["relevant"] == "0" else "any relevant feature"
            row = row | {"feature": name}
        rows.append(row | {"group": position, "unit": group.unit(run)})
    frame = pd.DataFrame(rows, columns=["group", "unit", "feature", *numbers])
    means = _mean_of_units(_with_numbers(frame, numbers), "feature", numbers)
    # `concept` is also the key that tells concepts apart.
    return means.rename(columns={"concept": "in_concept", "model": "in_model"})


def _by_size(groups: Sequence[Group], rules: pd.DataFrame) -> pd.DataFrame:
    """The rules, named by size and share in groups of several concepts, which share no text."""
    is_mixed = rules["group"].map(lambda position: groups[position].has_several_concepts)
    mixed = rules[is_mixed.astype(bool)]
    renamed = rules.copy()
    renamed.loc[mixed.index, "rule"] = list(map(_size_and_share, mixed.to_dict("records")))
    renamed.loc[mixed.index, ["condition", "action"]] = ""
    return renamed


def _size_and_share(rule: dict[Any, Any]) -> str:
    """A name such as `4 conditions, 3–10% of inputs`."""
    if rule["condition"] == DEFAULT:
        return "the default class"
    size = rule.get("n_conditions", math.nan)
    if math.isnan(size) and re.fullmatch("[01#]+", rule["condition"]):
        size = len(rule["condition"].replace("#", ""))
    share, whole = rule.get("share", math.nan), "inputs"
    if math.isnan(share):
        share, whole = rule["train_share"], "rows"
    step = bisect_right(_PERCENT_EDGES, 100 * share, hi=len(_PERCENT_EDGES) - 1)
    span = f"{_PERCENT_EDGES[step - 1]}–{_PERCENT_EDGES[step]}% of {whole}"
    return span if math.isnan(size) else f"{counted(int(size), 'condition')}, {span}"


def _asked_for_influence(run: StoredRun) -> bool:
    return "irrelevant_influence" in run.metrics


def _held_of_class(run: StoredRun, name: str) -> float:
    names = class_names(run)
    index = names.index(name) if name in names else None
    return run.metrics.get(f"pct_best_action_class_{index}", float("nan"))


def rule_name(row: dict[str, str]) -> str:
    return row.get("rule") or f"{row['condition']}:{row['action']}"


def _about(position: int, run: StoredRun, row: dict[str, str]) -> dict[str, object]:
    return {"group": position, "run_id": run.run_id, "rule": rule_name(row)}


def _mean_of_units(frame: pd.DataFrame, item: str, numbers: list[str]) -> pd.DataFrame:
    by_unit = frame.groupby(["group", item, "unit"], sort=False)[numbers].mean()
    return by_unit.groupby(["group", item], sort=False).mean().reset_index()


def _with_numbers(frame: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    return frame.assign(**{c: pd.to_numeric(frame[c], errors="coerce") for c in columns})
