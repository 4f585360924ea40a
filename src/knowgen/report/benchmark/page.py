"""A benchmark's page: its sections, and the sentences that are worked out from its results."""

from collections.abc import Iterator
from pathlib import Path

from knowgen.errors import KnowgenError
from knowgen.metrics import show
from knowgen.records.benchmark import NOT_INSTALLED, Results
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.param_values import counted, listed
from knowgen.report.benchmark import figures, tables
from knowgen.report.benchmark.board import ACCURACY, SCORE, Board
from knowgen.report.benchmark.overview import overview
from knowgen.report.page.contents import Item
from knowgen.report.page.sections import Section
from knowgen.report.page.writing import write_report
from knowgen.report.tables import markup

_TERMINAL_WIDTH = 100


def write_benchmark(
    results: Results, comparison: GroupedRuns, out_dir: Path, *, title: str, description: str
) -> tuple[Path, str]:
    """Write the report as `write_report` does. Return its page, and its ranking for a terminal."""
    board = Board(results)
    if not board.scored:
        raise KnowgenError("There is no report, since every learner failed on every concept.")
    comparison.notify(*_notices(board))
    sections = [
        Section("findings", "Rows needed", make=lambda: [overview(board), *_findings(board)]),
        Section("text", "Ranking", make=lambda: _ranking(board)),
        Section("text", "%[R] against rows", make=lambda: figures.against_rows(board)),
        Section("text", "Accuracy against %[R]", make=lambda: _accuracy(board)),
        Section("text", "Model size", make=lambda: _model_size(board)),
        Section("text", "CPU time", make=lambda: _cpu_time(board)),
        Section("text", "The suite", make=lambda: _suite(board)),
    ]
    page = write_report(
        comparison, out_dir, title=title, description=description, sections=sections
    )
    lines = [markup.paragraph(text, _TERMINAL_WIDTH) for text in _places(board)]
    if board.common:
        lines.insert(0, markup.terminal(tables.ranking(board), _TERMINAL_WIDTH))
    return page, "\n\n".join(lines)


def _notices(board: Board) -> Iterator[str]:
    results = board.results
    if results.departures:
        yield (
            f"These are not the results of version {results.suite.version} of the suite as it "
            f"stands: it was run with {' '.join(results.departures)}."
        )
    for learner in board.learners:
        entries = {concept: results.entries[concept, learner] for concept in board.concepts}
        if all(entry.absence == NOT_INSTALLED for entry in entries.values()):
            yield f"{learner} is not installed, so it has no results."
        if failed := [f"“{concept}”" for concept, entry in entries.items() if entry.n_failed]:
            n_runs = counted(sum(entry.n_failed for entry in entries.values()), "run")
            yield (
                f"{learner} failed in {n_runs}, so it has no result on {listed(failed)}. "
                "The errors are in the MLflow UI."
            )


def _findings(board: Board) -> Iterator[str]:
    yield from _places(board)
    counts = board.solved["learner"].value_counts()
    if counts.empty:
        yield "No learner reached 100% [R] on any concept, on half of the seeds."
        return
    best = [board.label(name) for name in board.learners if counts.get(name) == counts.max()]
    text = (
        f"The most concepts that any learner solved is {counts.max()} of {len(board.concepts)}, "
        f"by {listed(best)}."
    )
    if unsolved := [f"“{c}”" for c in board.concepts if c not in set(board.solved["concept"])]:
        text += f" No learner solved {listed(unsolved)}."
    yield text


def _places(board: Board) -> Iterator[str]:
    """Where each added learner stands."""
    ranked = {row["learner"]: row for row in board.ranking.to_dict("records")}
    for learner, settings in board.results.added.items():
        name = f"★ {learner}" + (f" ({settings})" if settings else "")
        if row := ranked.get(learner):
            yield (
                f"{name} takes place {row['rank']} of {len(ranked)}, with a score of "
                f"{show(SCORE, row['score'])}. Its likely ranks are "
                f"{tables.span(row['rank_low'], row['rank_high'])}."
            )
        else:
            yield f"{name} has no place, since it lacks the results to compare."


def _ranking(board: Board) -> list[Item]:
    if not board.common:
        return ["There is no ranking, since no concept has a result from every learner."]
    text = (
        "A learner's score is its mean %[R] over every concept, size and seed, so it rewards both "
        "recovering a concept and doing so from few rows."
    )
    if left_out := [f"“{concept}”" for concept in board.concepts if concept not in board.common]:
        text += f" It leaves out {listed(left_out)}, on which some learner has no result."
    return [text, figures.ranking(board), tables.ranking(board)]


def _accuracy(board: Board) -> list[Item]:
    accurate = board.runs.loc[board.runs[ACCURACY] >= tables.ACCURATE, SCORE]
    text = f"{counted(len(accurate), 'run')} reached a test accuracy of {tables.ACCURATE} or more."
    if n_short := int((accurate < 100).sum()):
        text += (
            f" Of those, {n_short:,} had not recovered the whole concept, and the lowest %[R] "
            f"among them is {show(SCORE, accurate.min())}."
        )
    elif len(accurate):
        text += " All of those recovered the whole concept."
    return [text, *figures.against_accuracy(board), tables.accuracy(board)]


def _model_size(board: Board) -> list[Item]:
    sized = set(board.at_most_rows.dropna(subset="n_rules")["learner"])
    text = "A model's size is its number of rules, where a tree's leaves count as rules."
    if others := [board.label(name) for name in board.scored if name not in sized]:
        text += f" There is no size for {listed(others)}, whose models are not read as rules."
    return [text, figures.model_size(board), tables.model_size(board)] if sized else [text]


def _cpu_time(board: Board) -> list[Item]:
    text = (
        "This is the time that the processor spent on training, without scoring or storing. It "
        "depends on the machine, and on the language that a learner is written in."
    )
    return [text, figures.cpu_time(board), tables.cpu_time(board)]


def _suite(board: Board) -> list[Item]:
    text = (
        f"This is version {board.results.suite.version} of the suite. For one concept, size and "
        "data seed, every learner is given the same training rows and the same clean test rows."
    )
    return [text, tables.concepts(board), tables.cells(board)]
