"""The tables of a benchmark's report."""

import math

import pandas as pd

from knowgen.metrics import ESTIMATE, NOTHING, RECOVERED, interval, label, show
from knowgen.records.benchmark import FAILED
from knowgen.report.analysis.benchmark import ACCURACY, CPU, SCORE, SuiteScores
from knowgen.report.analysis.param_values import counted
from knowgen.report.analysis.rows_needed import BEST, SIZE
from knowgen.report.tables.display_table import DisplayTable
from knowgen.report.tables.labels import ESTIMATE_NOTE

#: The test accuracy from which a model would pass for right.
ACCURATE = 0.99


def ranking(suite: SuiteScores) -> DisplayTable:
    n_solved = suite.solved["learner"].value_counts()
    n_scored = suite.cells.loc[suite.cells["gap"] == "", "learner"].value_counts()
    data = suite.ranking.assign(
        concepts_solved=lambda frame: [n_solved.get(name, 0) for name in frame["learner"]],
        concepts_scored=lambda frame: frame["learner"].map(n_scored),
    )
    rows = [
        [
            f"{row['rank']}. {suite.label(row['learner'])}",
            _with_interval(row["score"], row["ci_low"], row["ci_high"]),
            _with_interval(row["lead"], row["lead_low"], row["lead_high"]),
            span(row["rank_low"], row["rank_high"]),
            f"{row['concepts_solved']} of {row['concepts_scored']}",
        ]
        for row in data.to_dict("records")
    ]
    header = ["learner", "score", "lead over the next", "likely ranks", "concepts solved"]
    notes = [
        f"The score is the mean %[R] over {counted(len(suite.common), 'concept')} and all sizes.",
        f"Brackets are 95% intervals over {counted(suite.n_seeds, 'data seed')}; those of the "
        "leads are paired, and not corrected for their number.",
        "The likely ranks are a 95% interval that allows for the choice of concepts as well.",
        "A concept is solved if half of the seeds reach 100% [R].",
    ]
    return DisplayTable(header, rows, 1, data, notes)


def costs(suite: SuiteScores) -> DisplayTable:
    """Each learner's accuracy, the size of its models and its time to train."""
    runs = suite.runs.assign(is_accurate=suite.runs[ACCURACY] >= ACCURATE)
    runs["falls_short"] = runs["is_accurate"] & (runs[SCORE] < 100)
    on_most_rows = runs[SIZE] == runs.groupby("concept")[SIZE].transform("max")
    runs["size"] = runs["n_rules"] / runs["concept"].map(suite.results.n_rules)
    runs[["size", CPU]] = runs[["size", CPU]].where(on_most_rows, axis=0)
    data = runs.groupby("learner").agg(
        mean_test_accuracy=(ACCURACY, "mean"),
        n_accurate=("is_accurate", "sum"),
        n_accurate_below_100=("falls_short", "sum"),
        median_size_ratio=("size", "median"),
        median_cpu_seconds=(CPU, "median"),
    )
    data = data.loc[[name for name in suite.learners if name in suite.scored]].reset_index()
    rows = [
        [
            suite.label(name),
            show(ACCURACY, accuracy),
            f"{n_short:,} of {n_accurate:,}",
            show("n_rules", size),
            show(CPU, seconds),
        ]
        for name, accuracy, n_accurate, n_short, size, seconds in data.itertuples(index=False)
    ]
    header = ["learner", label(ACCURACY), "accurate runs below 100% [R]", "size", label(CPU)]
    notes = [
        f"Accuracy is the mean over all runs, and an accurate run has {ACCURATE} or more.",
        "Size is the model's rules as a multiple of the concept's, where a tree's leaves count as "
        "rules. Size and time are medians on the most rows.",
    ]
    return DisplayTable(header, rows, 1, data, notes)


def concepts(suite: SuiteScores) -> DisplayTable:
    data = pd.DataFrame(map(vars, suite.definition.concepts))
    data["n_rules"] = data["name"].map(suite.results.n_rules)
    rows = [list(map(str, row)) for row in data.itertuples(index=False)]
    notes = [f"The concepts. Every run also has {suite.definition.shared}."]
    if suite.results.departures:
        notes.append(f"These were then overridden by {' '.join(suite.results.departures)}.")
    return DisplayTable(["concept", "difficulty", "settings", "rules"], rows, 3, data, notes)


def cells(suite: SuiteScores) -> DisplayTable:
    rows = []
    for cell in suite.cells.to_dict("records"):
        if cell["gap"]:
            failures = f" in {counted(cell['n_failed'], 'run')}" * (cell["gap"] == FAILED)
            numbers = [cell["gap"] + failures, NOTHING, NOTHING, NOTHING]
        else:
            is_solved = not math.isnan(cell["median_rows"])
            numbers = [
                f"{cell['median_rows']:,.0f}" if is_solved else "not reached",
                span(cell["fewest_rows"], cell["most_rows"]),
                f"{cell['n_solved']:.0f} of {cell['n_data_seeds']:.0f}",
                ESTIMATE * (not cell[RECOVERED.exact_if]) + show(SCORE, cell[BEST]),
            ]
        rows.append([cell["concept"], suite.label(cell["learner"]), *numbers])
    header = [
        "concept",
        "learner",
        "rows needed",
        "range",
        "seeds ever at 100%",
        "best mean %[R]",
    ]
    notes = [
        "The numbers behind Figure 1. A seed counts if it reaches 100% [R] at any size, and the "
        "range is of the first such sizes. The best mean is over all seeds at one size, so it can "
        "be below 100 even if every seed gets there."
    ]
    notes += [ESTIMATE_NOTE] * bool((suite.cells[RECOVERED.exact_if] == 0).any())
    return DisplayTable(header, rows, 2, suite.cells, notes, has_headings=True)


def span(low: float, high: float) -> str:
    """A range of whole numbers, such as `2 to 5`."""
    ends = dict.fromkeys(f"{end:,.0f}" for end in (low, high))
    return NOTHING if math.isnan(low) else " to ".join(ends)


def _with_interval(value: float, low: float, high: float) -> str:
    return f"{show(SCORE, value)}\n{interval(SCORE, low, high)}".strip()
