"""The tables of a benchmark's report."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from knowgen.metrics import ESTIMATE, NOTHING, interval, show
from knowgen.records.benchmark import CONTROLS, REFERENCE
from knowgen.report.analysis.benchmark import SuiteScores
from knowgen.report.analysis.benchmark_runs import ACCURACY, CPU, SCORE
from knowgen.report.analysis.param_values import counted, listed
from knowgen.report.tables.display_table import DisplayTable
from knowgen.report.tables.labels import ESTIMATE_NOTE
from knowgen.report.tables.results import ratio_text, rows_text, with_interval

_Row = Mapping[Any, Any]
_REMARKS = dict.fromkeys(CONTROLS, "(control)") | {REFERENCE: "(ours; suits short rules)"}
_COSTS = ["accuracy", "CPU s"]
PUBLISHED_NOTE = "* marks published runs, which were trained and timed on another machine."


def ranking(suite: SuiteScores) -> DisplayTable:
    solved = suite.cells[
        (suite.cells["bound"] != "over") & suite.cells["family"].isin(suite.common)
    ]
    estimated = set(suite.cells["learner"][suite.cells["recovered_exact"] == 0])
    data = suite.ranking.copy()
    data["families_solved"] = [sum(solved["learner"] == name) for name in data["learner"]]
    data["published"] = [int(suite.is_published(name)) for name in data["learner"]]
    rows = [
        [
            f"{row['rank']}. {_name(suite, row['learner'])}",
            ESTIMATE * (row["learner"] in estimated) + _score(row),
            span(row["rank_low"], row["rank_high"]),
            f"{row['families_solved']}/{len(suite.common)}",
            show(ACCURACY, row[ACCURACY]),
            show(CPU, row[CPU]),
        ]
        for row in data.to_dict("records")
    ]
    notes = [
        f"%[R] and the accuracy on unseen inputs are means over every rung of "
        f"{counted(len(suite.results.seeds), 'concept')} in each family.",
        "Brackets and ranks are 95% intervals over the concepts, with the families as given.",
        "A family is solved if half of its concepts reach 100% [R]. The CPU seconds are the median "
        "of training the chosen candidate on the second rung.",
        *_marks(suite),
    ]
    if left_out := [f"“{f.name}”" for f in suite.families if f.name not in suite.common]:
        notes.append(f"This leaves out {listed(left_out)}, to which some learner does not apply.")
    header = ["learner", "mean %[R]", "ranks", "solved", *_COSTS]
    return DisplayTable(header, rows, 1, data, notes)


def replication(suite: SuiteScores) -> DisplayTable:
    data = suite.replication
    rows = [
        [
            _name(suite, row["learner"]),
            *(f"{show(SCORE, row[f'score_{n}'])} ({row[f'rank_{n}']})" for n in (1, 2)),
            _beaten(suite, row["beats"]),
        ]
        for row in data.to_dict("records")
    ]
    header = ["learner", "first draw", "second draw", "beats on both draws"]
    notes = [
        "Mean %[R] on each draw, with the rank in brackets.",
        "A learner beats another if a paired t-test over the concepts says so at the 5% "
        "level, with Bonferroni's correction for its rivals.",
        *[PUBLISHED_NOTE] * suite.marks_published,
    ]
    return DisplayTable(header, rows, 1, data.assign(beats=data["beats"].map(" ".join)), notes)


def family(suite: SuiteScores, name: str) -> DisplayTable:
    data = suite.cells[suite.cells["family"] == name].sort_values(
        "score", ascending=False, kind="stable"
    )
    rows = [
        [
            _name(suite, row["learner"], " †" * bool(row["n_unfinished"])),
            with_interval(*rows_text(row)),
            *([f"{_rows_on(row, 1)} / {_rows_on(row, 2)}"] if suite.draws else []),
            with_interval(*ratio_text(row)),
            ESTIMATE * (not row["recovered_exact"]) + _score(row),
            show(ACCURACY, row[ACCURACY]),
            show(CPU, row[CPU]),
        ]
        for row in data.to_dict("records")
    ]
    by_draw = ["on each draw"] * bool(suite.draws)
    header = ["learner", "rows needed", *by_draw, "ratio to the fewest", "mean %[R]", *_COSTS]
    notes = ["Brackets are 95% intervals over the concepts. The accuracy is on unseen inputs."]
    notes += _marks(suite)
    notes += ["† marks a learner with a run that did not finish."] * bool(
        data["n_unfinished"].any()
    )
    return DisplayTable(header, rows, 1, data, notes)


def misses(suite: SuiteScores, name: str) -> DisplayTable:
    cells = suite.cells[(suite.cells["family"] == name) & (suite.cells["missed_rule"] != "")]
    data = cells.sort_values("score", ascending=False, kind="stable").filter(
        regex="family|learner|miss|supported"
    )
    rows = [
        [
            _name(suite, row["learner"]),
            _in_words(row["missed_rule"]),
            f"seed {row['missed_seed']:.0f}, {row['missed_n_train']:,.0f} rows",
            row["miss"],
            NOTHING if pd.isna(row["supported"]) else "yes" if row["supported"] else "no",
            f"{row['n_missed_supported']:,.0f} of {row['n_missed']:,.0f}",
        ]
        for row in data.to_dict("records")
    ]
    header = [
        "learner",
        "a typical missed rule",
        "run",
        "status",
        "supported",
        "supported, of all missed",
    ]
    notes = [
        "These come from each concept's last run below 100% [R]. The typical rule is the one with "
        "most inputs that the median of those runs missed. The last column counts over all of them."
    ]
    return DisplayTable(header, rows, 2, data, notes)


def settings(suite: SuiteScores) -> list[DisplayTable]:
    """The overrides of each family, and those of each learner."""
    families = [
        [f.name, f"{f.overrides} n_train={','.join(map(str, f.rows))}"] for f in suite.families
    ]
    lines = suite.results.suite.learners
    learners = [[name, lines[name] or "its defaults"] for name in suite.learners]
    return [
        DisplayTable(header, rows, 2, pd.DataFrame(rows, columns=header), [note])
        for header, rows, note in (
            (["family", "settings"], families, "The families."),
            (
                ["learner", "settings"],
                learners,
                "The learners. The width is the number of attributes.",
            ),
        )
    ]


def span(low: int, high: int) -> str:
    """A range of ranks, such as `2 to 5`."""
    return f"{low}" if low == high else f"{low} to {high}"


def _name(suite: SuiteScores, learner: str, mark: str = "") -> str:
    return f"{suite.label(learner)}{mark}\n{_REMARKS.get(learner, '')}".strip()


def _marks(suite: SuiteScores) -> list[str]:
    has_estimates = (suite.cells["recovered_exact"] == 0).any()
    return [ESTIMATE_NOTE] * bool(has_estimates) + [PUBLISHED_NOTE] * suite.marks_published


def _rows_on(row: _Row, draw: int) -> str:
    bound = row[f"bound_{draw}"]
    return NOTHING if bound == "over" else f"{'≤' * bool(bound)}{row[f'rows_{draw}']:,.0f}"


def _score(row: _Row) -> str:
    ends = interval(SCORE, row["score_low"], row["score_high"])
    return f"{show(SCORE, row['score'])}\n{ends}".strip()


def _beaten(suite: SuiteScores, beaten: list[str]) -> str:
    """Such as `tree, knn and below`, where the last name begins an unbroken run to the bottom."""
    names, n_last = list(map(suite.label, beaten)), 0
    while n_last < len(beaten) and beaten[-1 - n_last] == suite.learners[-1 - n_last]:
        n_last += 1
    if n_last > 1:
        return f"{', '.join(names[: 1 - n_last])} and below"
    return ", ".join(names) or NOTHING


def _in_words(rule: str) -> str:
    """A rule over many bits is easier to read by the few that it tests.

    >>> _in_words("#1##0:1")
    'if x1 = 1 and x4 = 0 then 1'
    """
    if not (match := re.fullmatch("([01#]+):(.*)", rule)):
        return rule
    tests = [f"x{index} = {bit}" for index, bit in enumerate(match[1]) if bit != "#"]
    return f"if {' and '.join(tests) or 'true'} then {match[2]}"
