"""The sections that a benchmark adds to a report."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from knowgen.errors import KnowgenError
from knowgen.metrics import show
from knowgen.records.benchmark import NOT_INSTALLED, Results
from knowgen.report.analysis.benchmark import SCORE, SuiteScores
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.param_values import counted, listed
from knowgen.report.analysis.rows_needed import SIZE
from knowgen.report.figures.benchmark import overview
from knowgen.report.page.contents import Item, contents
from knowgen.report.page.sections import Section
from knowgen.report.page.writing import write_report
from knowgen.report.tables import benchmark as tables
from knowgen.report.tables import markup
from knowgen.report.tables.real_data import stability_tables

_TERMINAL_WIDTH = 100


def write_benchmark(
    results: Results, comparison: GroupedRuns, out_dir: Path, *, title: str, description: str
) -> tuple[Path, str]:
    """Write a report of these sections. Return its page, and its ranking for a terminal."""
    suite = SuiteScores(results)
    files = [
        Section("text", f"Data: {name}", make=partial(_data_file, suite, comparison, name))
        for name in suite.data_files
    ]
    if not (suite.scored or files):
        raise KnowgenError("There is no report, since every learner failed on every concept.")
    comparison.notify(*_notices(suite))
    sections = [
        Section("findings", "Rows needed", make=lambda: [overview(suite), *_findings(suite)]),
        Section("text", "Ranking", make=lambda: _ranking(suite)),
        Section("text", "Accuracy, size and time", make=lambda: [tables.costs(suite)]),
        *(
            Section("text", f"Concept: {name}", make=partial(_concept, suite, comparison, name))
            for name in suite.concepts
            if name in set(suite.runs["concept"])
        ),
        *files,
        Section("text", "The suite", make=lambda: _suite(suite)),
    ]
    sections = sections if suite.scored else files
    page = write_report(
        comparison, out_dir, title=title, description=description, sections=sections
    )
    lines = [markup.paragraph(text, _TERMINAL_WIDTH) for text in _places(suite)]
    if suite.common:
        lines.insert(0, markup.terminal(tables.ranking(suite), _TERMINAL_WIDTH))
    return page, "\n\n".join(lines)


def _notices(suite: SuiteScores) -> Iterator[str]:
    results = suite.results
    if results.departures:
        yield (
            f"These are not the results of version {results.suite.version} of the suite as it "
            f"stands: it was run with {' '.join(results.departures)}."
        )
    names = [*suite.concepts, *suite.data_files]
    for learner in suite.learners:
        entries = {concept: results.entries[concept, learner] for concept in names}
        if all(entry.absence == NOT_INSTALLED for entry in entries.values()):
            yield f"{learner} is not installed, so it has no results."
        if failed := [f"“{concept}”" for concept, entry in entries.items() if entry.n_failed]:
            n_runs = counted(sum(entry.n_failed for entry in entries.values()), "run")
            yield (
                f"{learner} failed in {n_runs}, so it has no result on {listed(failed)}. "
                "The errors are in the MLflow UI."
            )


def _findings(suite: SuiteScores) -> Iterator[str]:
    yield from _places(suite)
    counts = suite.solved["learner"].value_counts()
    if counts.empty:
        yield "No learner reached 100% [R] on any concept, on half of the seeds."
        return
    best = [suite.label(name) for name in suite.learners if counts.get(name) == counts.max()]
    text = (
        f"The most concepts that any learner solved is {counts.max()} of {len(suite.concepts)}, "
        f"by {listed(best)}."
    )
    if unsolved := [f"“{c}”" for c in suite.concepts if c not in set(suite.solved["concept"])]:
        text += f" No learner solved {listed(unsolved)}."
    yield text


def _places(suite: SuiteScores) -> Iterator[str]:
    """Where each added learner stands."""
    ranked = {row["learner"]: row for row in suite.ranking.to_dict("records")}
    for learner, settings in suite.results.added.items():
        name = f"★ {learner}" + (f" ({settings})" if settings else "")
        if row := ranked.get(learner):
            yield (
                f"{name} takes place {row['rank']} of {len(ranked)}, with a score of "
                f"{show(SCORE, row['score'])}. Its likely ranks are "
                f"{tables.span(row['rank_low'], row['rank_high'])}."
            )
        else:
            yield f"{name} has no place, since it lacks the results to compare."


def _ranking(suite: SuiteScores) -> list[Item]:
    if not suite.common:
        return ["There is no ranking, since no concept has a result from every learner."]
    text = (
        "A learner's score is its mean %[R] over every concept, size and seed, so it rewards both "
        "recovering a concept and doing so from few rows."
    )
    if left_out := [f"“{concept}”" for concept in suite.concepts if concept not in suite.common]:
        text += f" It leaves out {listed(left_out)}, on which some learner has no result."
    return [text, tables.ranking(suite)]


def _concept(suite: SuiteScores, comparison: GroupedRuns, name: str) -> list[Item]:
    """%[R] against rows on one concept, for the learners that have a result there."""
    entries = (suite.results.entries[name, learner] for learner in suite.scored)
    runs = [run for entry in entries if not entry.gap for run in entry.runs]
    section = Section("against", setting=SIZE, metrics=[SCORE], panels=[])
    return contents(GroupedRuns(runs, comparison.archive), section)


def _data_file(suite: SuiteScores, comparison: GroupedRuns, name: str) -> list[Item]:
    """Accuracy on a file with no known concept, and the rules that come back on its most rows."""
    entries = (suite.results.entries[name, learner] for learner in suite.learners)
    runs = [run for entry in entries if not entry.gap for run in entry.runs]
    if not runs:
        return ["No learner has a result on this file."]
    most = max(int(run.params[SIZE]) for run in runs)
    largest = [run for run in runs if int(run.params[SIZE]) == most]
    return [
        "This file has no known concept, so it has no %[R], and takes no part in a ranking. Any "
        f"rules below were learned from {most:,} rows.",
        *contents(GroupedRuns(runs, comparison.archive), Section("table")),
        *stability_tables(GroupedRuns(largest, comparison.archive)),
    ]


def _suite(suite: SuiteScores) -> list[Item]:
    text = (
        f"This is version {suite.definition.version} of the suite. For one concept, size and "
        "data seed, every learner is given the same training rows and the same clean test rows."
    )
    return [text, tables.concepts(suite), tables.cells(suite)]
