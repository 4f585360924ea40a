"""The tables of the concept's rules, classes and features, with what was missed first."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import pandas as pd

from knowgen.metrics import RECOVERED, label, show
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.rule_outcomes import STATUSES
from knowgen.report.tables.display_table import DisplayTable, formatted, out_of
from knowgen.report.tables.labels import ESTIMATE_NOTE, by_group, under_headings

_MOST_MISSED = 3
_MOST_FEATURES = 12
_MOST_RULES = 64


def missed_rules_table(comparison: GroupedRuns) -> DisplayTable:
    data = comparison.rule_recovery()
    missed = data[data["share_recovered"] < 1]
    # With one group there is room for more than its worst few.
    most = _MOST_MISSED if len(comparison.groups) > 1 else _MOST_RULES
    shown = missed.groupby(level=0).head(most)
    shares = [*STATUSES, "supported"] if missed["share_supported"].notna().any() else STATUSES
    cells = {
        "rule": shown["rule"],
        "rows matched": shown["train_share"].apply(formatted, spec=".1%"),
        **{name: shown[f"share_{name}"].apply(formatted, spec=".0%") for name in shares},
        "a wrong answer": [_example(row) for row in shown.to_dict("records")],
    }
    notes = [
        "The rules that were missed, the most often missed first, with the share of the "
        "training rows that each matched and the share of the runs with each outcome. The wrong "
        "answer is from the first run in which the rule was overgeneral, or else broken."
    ]
    if any(group.has_several_concepts for group in comparison.groups):
        notes.append("Rules of different concepts are taken together by their size and share.")
    if len(shown) < len(missed):
        notes.append(f"A group's worst {most} are shown, and the CSV has every rule.")
    return under_headings(comparison, data, cells, notes)


def support_table(comparison: GroupedRuns) -> DisplayTable:
    """The rows of `Comparison.missed_rules`, for the groups that missed any."""
    data = comparison.missed_rules()
    missed = data[data["n_missed"] + data["n_defaults_missed"] > 0]
    cells = {
        "rules missed": out_of(missed["n_missed"], missed["n_rules"]),
        "unsupported": missed["n_unsupported"].apply(formatted, spec=","),
        "supported": missed["n_supported"].apply(formatted, spec=","),
    }
    if data["n_defaults"].any():
        cells["default missed"] = out_of(missed["n_defaults_missed"], missed["n_defaults"])
    note = (
        "Summed over the runs. The training rows lacked the evidence for an unsupported rule, and "
        "held it for a supported one."
    )
    if len(missed) < len(data) == len(comparison.groups):
        note += " The other groups missed none."
    return by_group(comparison, data, cells, [note])


def class_table(comparison: GroupedRuns) -> DisplayTable:
    data = comparison.class_recovery()
    marks = [comparison.groups[position].mark(RECOVERED.name) for position in data.index]
    cells = {"class": data["action"]}
    for metric in ("n_rules", RECOVERED.name, "pct_best_action"):
        cells[label(metric)] = data[metric].map(partial(show, metric))
    notes = ["Mean %[R] and %[B] among the rules of each class."]
    if any(marks):
        cells[RECOVERED.title] = cells[RECOVERED.title].radd(marks)
        notes.append(ESTIMATE_NOTE)
    return by_group(comparison, data, cells, notes, n_labels=1)


def discovery_table(comparison: GroupedRuns) -> DisplayTable:
    data = comparison.rule_discovery()
    ranked = data.assign(rule=with_payoffs(data))
    ranked = ranked.sort_values("share_held_at_end", kind="stable").sort_index(kind="stable")
    shown = ranked.groupby(level=0).head(_MOST_RULES)
    cells = {
        "rule": shown["rule"],
        "rows matched": shown["train_share"].apply(formatted, spec=".1%"),
        "median trial found": [show("n_trials", trial) for trial in shown["median_first_found"]],
        "found": shown["share_found"].apply(formatted, spec=".0%"),
        "lost again": shown["share_lost_again"].apply(formatted, spec=".0%"),
        "held at end": shown["share_held_at_end"].apply(formatted, spec=".0%"),
    }
    notes = [
        "Each optimal rule, the least often held first. The last three columns are shares of the "
        f"runs.{payoff_note(data)}"
    ]
    if len(shown) < len(data):
        notes.append(f"A group's first {_MOST_RULES} are shown, and the CSV has every rule.")
    return under_headings(comparison, data, cells, notes)


def influence_table(comparison: GroupedRuns) -> DisplayTable:
    data = comparison.influence()
    gaps = (data["in_model"] - data["in_concept"]).abs().to_numpy()
    ranked = data.iloc[(-gaps).argsort(kind="stable")].sort_index(kind="stable")
    shown = ranked.groupby(level=0).head(_MOST_FEATURES)
    cells = {
        "feature": shown["feature"],
        "used by the concept": ["yes" if is_used else "no" for is_used in shown["relevant"]],
        "influence on the concept": shown["in_concept"].apply(formatted, spec=".3f"),
        "on the model": shown["in_model"].apply(formatted, spec=".3f"),
    }
    notes = [
        "Influence: the chance that drawing a feature anew changes the concept's class, and the "
        "model's answer. Means over the runs, with the largest gaps first."
    ]
    if any(group.mark("irrelevant_influence") for group in comparison.groups):
        notes.append("Where a concept has too many inputs to list, these are estimates.")
    if len(shown) < len(data):
        notes.append(f"A group's first {_MOST_FEATURES} are shown, and the CSV has every feature.")
    return under_headings(comparison, data, cells, notes)


def with_payoffs(rules: pd.DataFrame) -> list[str]:
    """The rules' names, with their payoffs where those differ, as they do for XCS."""
    payoffs = " → " + rules["prediction"].str.removesuffix(".0") if payoff_note(rules) else ""
    return list(rules["rule"] + payoffs)


def payoff_note(rules: pd.DataFrame) -> str:
    note = " After the arrow is the rule's payoff: 0 if it says that its class is wrong."
    return note if rules["prediction"].nunique() > 1 else ""


def _example(row: dict[Hashable, Any]) -> str:
    """A wrong answer, with its rule if the row stands for many, and the condition ignored."""
    if not row["example"]:
        return ""
    answer = row["example_prediction"] or "no answer"
    text = f"{row['example']} gets {answer}, not {row['example_class']}"
    if row["ignored"] and row["share_overgeneral"]:
        text += f", ignoring {row['ignored']}"
    return text if row["example_rule"] == row["rule"] else f"“{row['example_rule']}”: {text}"
