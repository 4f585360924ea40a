"""The tables of the concept's rules, classes and features, with what was missed first."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from knowgen.metrics import NOTHING, RECOVERED, label, show
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.rule_outcomes import STATUSES
from knowgen.report.tables.display_table import DisplayTable
from knowgen.report.tables.labels import ESTIMATE_NOTE, by_group, under_headings

_MOST_MISSED = 3
_MOST_FEATURES = 12
_MOST_RULES = 64


def missed_rules_table(comparison: GroupedRuns) -> DisplayTable:
    data = comparison.rule_recovery()
    missed = data[data["share_recovered"] < 1]
    # With one group there is room for more than its worst few.
    most = _MOST_MISSED if len(comparison.groups) > 1 else _MOST_RULES
    shares = [*STATUSES, "supported"] if missed["share_supported"].notna().any() else STATUSES
    rows = [
        (
            position,
            [
                row["rule"],
                f"{row['train_share']:.1%}",
                *(_percent(row[f"share_{name}"]) for name in shares),
                _example(row),
            ],
        )
        for position, row in _first_of_each(missed, most)
    ]
    header = ["rule", "rows matched", *shares, "a wrong answer"]
    notes = [
        "The rules that were missed, the most often missed first, with the share of the "
        "training rows that each matched and the share of the runs with each outcome. The wrong "
        "answer is from the first run in which the rule was overgeneral, or else broken."
    ]
    if any(group.has_several_concepts for group in comparison.groups):
        notes.append("Rules of different concepts are taken together by their size and share.")
    if len(rows) < len(missed):
        notes.append(f"A group's worst {most} are shown, and the CSV has every rule.")
    return under_headings(comparison, data, header, rows, notes)


def support_table(comparison: GroupedRuns) -> DisplayTable:
    """The rows of `Comparison.missed_rules`, for the groups that missed any."""
    data = comparison.missed_rules()
    missed = data[data["n_missed"] + data["n_defaults_missed"] > 0]
    has_default = data["n_defaults"].any()
    rows = [
        [
            f"{row['n_missed']:,} of {row['n_rules']:,}",
            *(f"{row[name]:,}" for name in ("n_unsupported", "n_supported")),
            *([f"{row['n_defaults_missed']:,} of {row['n_defaults']:,}"] if has_default else []),
        ]
        for row in missed.to_dict("records")
    ]
    header = ["rules missed", "unsupported", "supported"]
    header += ["default missed"] if has_default else []
    note = (
        "Summed over the runs. The training rows lacked the evidence for an unsupported rule, and "
        "held it for a supported one."
    )
    note += " The other groups missed none." * (len(missed) < len(data) == len(comparison.groups))
    return by_group(comparison, data, header, rows, [note], positions=list(missed.index))


def class_table(comparison: GroupedRuns) -> DisplayTable:
    data = comparison.class_recovery()
    groups = [comparison.groups[position] for position in data.index]
    rows = [
        [
            row["action"],
            show("n_rules", row["n_rules"]),
            group.mark(RECOVERED.name) + show(RECOVERED.name, row[RECOVERED.name]),
            show("pct_best_action", row["pct_best_action"]),
        ]
        for group, row in zip(groups, data.to_dict("records"), strict=True)
    ]
    notes = ["Mean %[R] and %[B] among the rules of each class."]
    notes += [ESTIMATE_NOTE] if any(group.mark(RECOVERED.name) for group in groups) else []
    header = ["class", "rules", RECOVERED.title, label("pct_best_action")]
    return by_group(comparison, data, header, rows, notes, n_labels=1)


def discovery_table(comparison: GroupedRuns) -> DisplayTable:
    data = comparison.rule_discovery()
    ranked = data.assign(rule=with_payoffs(data))
    ranked = ranked.sort_values("share_held_at_end", kind="stable").sort_index(kind="stable")
    rows = [
        (
            position,
            [
                row["rule"],
                f"{row['train_share']:.1%}",
                show("n_trials", row["median_first_found"]),
                *(f"{row[f'share_{name}']:.0%}" for name in ("found", "lost_again", "held_at_end")),
            ],
        )
        for position, row in _first_of_each(ranked, _MOST_RULES)
    ]
    header = ["rule", "rows matched", "median trial found", "found", "lost again", "held at end"]
    notes = [
        "Each optimal rule, the least often held first. The last three columns are shares of the "
        f"runs.{payoff_note(data)}"
    ]
    if len(rows) < len(data):
        notes.append(f"A group's first {_MOST_RULES} are shown, and the CSV has every rule.")
    return under_headings(comparison, data, header, rows, notes)


def influence_table(comparison: GroupedRuns) -> DisplayTable:
    data = comparison.influence()
    gaps = (data["in_model"] - data["in_concept"]).abs().to_numpy()
    ranked = data.iloc[(-gaps).argsort(kind="stable")].sort_index(kind="stable")
    rows = [
        (
            position,
            [
                row["feature"],
                "yes" if row["relevant"] else "no",
                *(f"{row[name]:.3f}" for name in ("in_concept", "in_model")),
            ],
        )
        for position, row in _first_of_each(ranked, _MOST_FEATURES)
    ]
    header = ["feature", "used by the concept", "influence on the concept", "on the model"]
    notes = [
        "Influence: the chance that drawing a feature anew changes the concept's class, and the "
        "model's answer. Means over the runs, with the largest gaps first."
    ]
    if any(group.mark("irrelevant_influence") for group in comparison.groups):
        notes.append("Where a concept has too many inputs to list, these are estimates.")
    if len(rows) < len(data):
        notes.append(f"A group's first {_MOST_FEATURES} are shown, and the CSV has every feature.")
    return under_headings(comparison, data, header, rows, notes)


def with_payoffs(rules: pd.DataFrame) -> list[str]:
    """The rules' names, with their payoffs where those differ, as they do for XCS."""
    payoffs = " → " + rules["prediction"].str.removesuffix(".0") if payoff_note(rules) else ""
    return list(rules["rule"] + payoffs)


def payoff_note(rules: pd.DataFrame) -> str:
    note = " After the arrow is the rule's payoff: 0 if it says that its class is wrong."
    return note if rules["prediction"].nunique() > 1 else ""


def _first_of_each(data: pd.DataFrame, most: int) -> list[tuple[int, dict[Hashable, Any]]]:
    kept = data.groupby(level=0).head(most)
    return list(zip(kept.index, kept.to_dict("records"), strict=True))


def _percent(share: float) -> str:
    return NOTHING if pd.isna(share) else f"{share:.0%}"


def _example(row: dict[Hashable, Any]) -> str:
    """A wrong answer, with its rule if the row stands for many, and the condition ignored."""
    if not row["example"]:
        return ""
    answer = row["example_prediction"] or "no answer"
    text = f"{row['example']} gets {answer}, not {row['example_class']}"
    if row["ignored"] and row["share_overgeneral"]:
        text += f", ignoring {row['ignored']}"
    return text if row["example_rule"] == row["rule"] else f"“{row['example_rule']}”: {text}"
