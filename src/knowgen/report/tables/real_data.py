"""The tables of runs on a file's rows: which rules come back, and which no row can test."""

import re

import pandas as pd

from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.rule_stability import MIN_OVERLAP
from knowgen.report.tables.display_table import DisplayTable, formatted, out_of
from knowgen.report.tables.labels import by_group, under_headings

_MOST_RECURRING, _MOST_SINGLE = 8, 3
_LONG_THRESHOLD = re.compile(r"(?:(?<=[<>] )|(?<=[<>]= ))-?\d+\.\d{7,}(?= )")


def stability_tables(comparison: GroupedRuns) -> list[DisplayTable]:
    data = comparison.rule_stability()
    return [_counts(comparison, data), _rules(comparison, data)] if len(data) else []


def _counts(comparison: GroupedRuns, rules: pd.DataFrame) -> DisplayTable:
    is_single, is_usual = rules["n_seeds"] == 1, 2 * rules["n_seeds"] > rules["n_data_seeds"]
    kinds = {"n_in_most": is_usual, "n_in_some": ~is_usual & ~is_single, "n_in_one": is_single}
    counts = pd.DataFrame(kinds).groupby(level=0).sum()
    data = rules[[*comparison.keys, "n_data_seeds"]].groupby(level=0).first().join(counts)
    header = ["data seeds", "rules in most seeds", "in several", "in one only"]
    cells = data[["n_data_seeds", *kinds]].map("{:,}".format).set_axis(header, axis=1)
    notes = [
        "Distinct learned rules, by how many data seeds have them. Two rules are the same if they "
        f"have one class and share {MIN_OVERLAP:.0%} of the file's rows that either covers, "
        "whatever their text."
    ]
    if not rules["is_whole"].all():
        notes.append("Of a large model or file, only the main rules and a sample of rows are used.")
    return by_group(comparison, data, cells, notes)


def _rules(comparison: GroupedRuns, data: pd.DataFrame) -> DisplayTable:
    is_single = data["n_seeds"] == 1
    parts = data[~is_single].groupby(level=0).head(_MOST_RECURRING)
    shown = pd.concat([parts, data[is_single].groupby(level=0).head(_MOST_SINGLE)])
    shown = shown.sort_index(kind="stable")
    cells = {
        "rule": shown["rule"].str.replace(_LONG_THRESHOLD, _rounded, regex=True),
        "seeds": out_of(shown["n_seeds"], shown["n_data_seeds"]),
        "wordings": shown["n_wordings"].astype(str),
        "rows covered": shown["share"].apply(formatted, spec=".1%"),
        "test rows": shown["test_rows"].apply(formatted, spec=",.1f"),
        "test precision": shown["test_precision"].apply(formatted, spec=".3f"),
    }
    notes = [
        "The rules that come back most often, each in one of its wordings, and then the largest "
        "that appear once. Test rows are a mean over the seeds that have the rule, and precision "
        "is over all those rows. A rule of a list covers only the rows that reach it."
    ]
    if len(shown) < len(data):
        notes.append(f"The CSV has all {len(data):,} rules.")
    return under_headings(comparison, data, cells, notes)


def _rounded(number: re.Match[str]) -> str:
    return f"{float(number[0]):.6g}"


def untestable_table(comparison: GroupedRuns) -> DisplayTable:
    """A row for each concept's rule that has an untestable part."""
    data = comparison.untestable_rules()[["inputs", "rule", "untestable"]].drop_duplicates()
    notes = [
        "What no row of the file can test: a rule that covers none, or a condition that no row of "
        "another class breaks alone. It is neither recovered nor missed, and %[R] leaves it out."
    ]
    return DisplayTable(["file", "rule", "untestable"], data.to_numpy().tolist(), 3, data, notes)
