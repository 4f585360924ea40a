"""The tables of a benchmark's report."""

import math

import pandas as pd

from knowgen.metrics import ESTIMATE, NOTHING, interval, show
from knowgen.records.benchmark import FAILED
from knowgen.report.analysis.param_values import counted
from knowgen.report.analysis.rows_needed import SIZE
from knowgen.report.benchmark.board import ACCURACY, CPU, SCORE, Board
from knowgen.report.tables.labels import ESTIMATE_NOTE
from knowgen.report.tables.text_table import TextTable

#: The test accuracy from which a model would pass for right.
ACCURATE = 0.99


def ranking(board: Board) -> TextTable:
    n_solved = board.solved["learner"].value_counts()
    n_scored = board.cells.loc[board.cells["gap"] == "", "learner"].value_counts()
    data = board.ranking.assign(
        concepts_solved=lambda frame: [n_solved.get(name, 0) for name in frame["learner"]],
        concepts_scored=lambda frame: frame["learner"].map(n_scored),
    )
    rows = [
        [
            f"{row['rank']}. {board.label(row['learner'])}",
            _with_interval(row["score"], row["ci_low"], row["ci_high"]),
            _with_interval(row["lead"], row["lead_low"], row["lead_high"]),
            span(row["rank_low"], row["rank_high"]),
            f"{row['concepts_solved']} of {row['concepts_scored']}",
        ]
        for row in data.to_dict("records")
    ]
    header = ["learner", "score", "lead over the next", "likely ranks", "concepts solved"]
    notes = [
        f"The score is the mean %[R] over {counted(len(board.common), 'concept')} and all sizes.",
        f"Brackets are 95% intervals over {counted(board.n_seeds, 'data seed')}; those of the "
        "leads are paired, and not corrected for their number.",
        "The likely ranks are the middle 95% of a bootstrap over both concepts and seeds.",
        "A concept is solved if half of the seeds reach 100% [R].",
    ]
    return TextTable(header, rows, 1, data, notes)


def accuracy(board: Board) -> TextTable:
    runs = board.runs.assign(is_accurate=board.runs[ACCURACY] >= ACCURATE)
    runs["falls_short"] = runs["is_accurate"] & (runs[SCORE] < 100)
    data = runs.groupby("learner").agg(
        n=(SCORE, "size"),
        mean_test_accuracy=(ACCURACY, "mean"),
        mean_pct_recovered=(SCORE, "mean"),
        n_accurate=("is_accurate", "sum"),
        n_accurate_below_100=("falls_short", "sum"),
    )
    data = _in_order(board, data)
    rows = [
        [board.label(name), f"{n:,}", show(ACCURACY, mean), show(SCORE, score), str(a), str(b)]
        for name, n, mean, score, a, b in data.itertuples(index=False)
    ]
    header = [
        "learner",
        "runs",
        "test accuracy",
        "%[R]",
        "accurate runs",
        "of those, below 100% [R]",
    ]
    notes = [
        f"Means over all of a learner's runs. Accurate is a test accuracy of {ACCURATE} or more."
    ]
    return TextTable(header, rows, 1, data, notes)


def model_size(board: Board) -> TextTable:
    data = board.at_most_rows.dropna(subset="n_rules")
    sizes = data.set_index(["concept", "learner"])["n_rules"].to_dict()
    learners = [name for name in board.learners if name in set(data["learner"])]
    rows = [
        [
            concept,
            f"{board.results.n_rules[concept]:,}",
            *(
                board.results.entries[concept, name].gap
                or show("n_rules", sizes.get((concept, name), math.nan))
                for name in learners
            ),
        ]
        for concept in board.concepts
    ]
    header = ["concept", "[B]", *map(board.label, learners)]
    notes = ["The number of distinct rules in the model on the most rows: the median over seeds."]
    return TextTable(
        header, rows, 1, data[["concept", "concept_rules", "learner", "n_rules"]], notes
    )


def cpu_time(board: Board) -> TextTable:
    medians = board.runs.pivot_table(CPU, "learner", SIZE, "median")
    data = medians.rename(columns="median_at_{}_rows".format)
    data = _in_order(board, data.assign(total=board.runs.groupby("learner")[CPU].sum()))
    rows = [
        [board.label(name), *(show(CPU, time) for time in seconds), f"{total:,.1f}"]
        for name, *seconds, total in data.itertuples(index=False)
    ]
    header = ["learner", *(f"{size:,} rows" for size in medians.columns), "all runs"]
    notes = ["CPU seconds to train: the median over concepts and seeds, and the sum over all runs."]
    return TextTable(header, rows, 1, data, notes)


def concepts(board: Board) -> TextTable:
    data = pd.DataFrame(map(vars, board.results.suite.concepts))
    data["n_rules"] = data["name"].map(board.results.n_rules)
    rows = [list(map(str, row)) for row in data.itertuples(index=False)]
    notes = [f"The concepts. Every run also has {board.results.suite.shared}."]
    if board.results.departures:
        notes.append(f"These were then overridden by {' '.join(board.results.departures)}.")
    return TextTable(["concept", "difficulty", "settings", "rules in [B]"], rows, 3, data, notes)


def cells(board: Board) -> TextTable:
    rows = []
    for cell in board.cells.to_dict("records"):
        if cell["gap"]:
            failures = f" in {counted(cell['n_failed'], 'run')}" * (cell["gap"] == FAILED)
            numbers = [cell["gap"] + failures, NOTHING, NOTHING, NOTHING]
        else:
            is_solved = not math.isnan(cell["median_rows"])
            numbers = [
                show(SIZE, cell["median_rows"]) if is_solved else "not reached",
                span(cell["fewest_rows"], cell["most_rows"]),
                f"{cell['n_solved']:.0f} of {cell['n_data_seeds']:.0f}",
                ESTIMATE * (not cell["recovered_exact"]) + show(SCORE, cell["best_pct_recovered"]),
            ]
        rows.append([cell["concept"], board.label(cell["learner"]), *numbers])
    header = [
        "concept",
        "learner",
        "rows needed",
        "range",
        "seeds that reach 100%",
        "best mean %[R]",
    ]
    notes = ["The numbers behind Figure 1. The range is over the seeds that reach 100% [R]."]
    notes += [ESTIMATE_NOTE] * bool((board.cells["recovered_exact"] == 0).any())
    return TextTable(header, rows, 2, board.cells, notes, has_headings=True)


def span(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys(show(SIZE, end) for end in (low, high)))


def _with_interval(value: float, low: float, high: float) -> str:
    return f"{show(SCORE, value)}\n{interval(SCORE, low, high)}".strip()


def _in_order(board: Board, by_learner: pd.DataFrame) -> pd.DataFrame:
    return by_learner.loc[[name for name in board.learners if name in board.scored]].reset_index()
