"""The sections of a benchmark's report."""

import logging
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from knowgen.metrics import show
from knowgen.records.benchmark import CONTROLS, REFERENCE, BenchmarkResults
from knowgen.records.stored_run import RunArchive
from knowgen.report.analysis.benchmark import SuiteScores
from knowgen.report.analysis.benchmark_runs import SCORE, runs_table
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.param_values import counted, listed
from knowgen.report.figures.benchmark import overview
from knowgen.report.figures.style import house_style
from knowgen.report.page.contents import contents
from knowgen.report.page.html_page import HtmlPage, Item
from knowgen.report.page.sections import Section
from knowgen.report.page.writing import versions
from knowgen.report.tables import benchmark as tables
from knowgen.report.tables import markup
from knowgen.report.tables.real_data import stability_tables

logger = logging.getLogger(__name__)

_TERMINAL_WIDTH = 100


def write_benchmark(
    results: BenchmarkResults,
    archive: RunArchive | None,
    out_dir: Path,
    *,
    title: str,
    description: str,
) -> tuple[Path, str]:
    """Write the report, and return its page and its ranking for a terminal.

    `archive` holds the results' attempts, if there are any.
    """
    suite, page = SuiteScores(results, runs_table(results, archive)), HtmlPage(out_dir)
    context = " ".join([f"version {results.suite.version}", *results.departures])
    with house_style():
        for heading, items in _sections(suite):
            page.add(heading, items, context=context, is_findings=not page.sections)
        for name in results.data_files:
            page.add(f"Data: {name}", _data_file(results, archive, name))
    for notice in (notices := list(_notices(suite))):
        logger.warning(notice)
    n_runs = len(suite.runs) + sum(each.family in results.data_files for each in results.attempts)
    extent = counted(n_runs, "run" if results.attempts else "published run")
    if suite.marks_published:
        extent += f", of which {suite.runs['published'].sum():,} are published ones"
    made_with = versions(each.run for each in results.attempts if each.run)
    path = page.write(title, description, extent, notices, ("runs", suite.runs), versions=made_with)
    lines = []
    if suite.common:
        lines = [markup.terminal(tables.ranking(suite), _TERMINAL_WIDTH)]
        sentences = [*_agreement(suite), *_places(suite)]
        lines += [markup.paragraph(text, _TERMINAL_WIDTH) for text in sentences]
    return path, "\n\n".join(lines)


def _sections(suite: SuiteScores) -> Iterator[tuple[str, list[Item]]]:
    if not suite.families:
        return
    yield "Rows needed", [overview(suite), *_places(suite), *_findings(suite)]
    if suite.common:
        text = (
            "The mean %[R] rewards both recovering a concept and doing so from few rows. It "
            "depends on each family's ladder, so it compares learners within this suite alone."
        )
        yield "Ranking", [text, tables.ranking(suite)]
    if suite.common and suite.draws:
        yield "Does it hold on other concepts?", [*_agreement(suite), tables.replication(suite)]
    for family in suite.families:
        found = tables.family(suite, family.name), tables.misses(suite, family.name)
        yield f"Family: {family.name}", [table for table in found if table.rows]
    shared = " ".join([suite.results.suite.shared, *suite.results.departures])
    method = (
        "Each seed names one concept of each family and its rows, which are the same for every "
        "learner. A learner climbs a concept's ladder until it has reached 100% [R] twice running, "
        "or a run times out. The remaining rungs are given its latest scores. A run that fails has "
        f"0% [R]. Unless a table below says otherwise, every run has: {shared}"
    )
    yield "The suite", [method, *tables.settings(suite)]


def _notices(suite: SuiteScores) -> Iterator[str]:
    results = suite.results
    if results.departures:
        yield (
            f"These are not the results of version {results.suite.version} of the suite as it "
            f"stands: it was run with {' '.join(results.departures)}."
        )
    for learner, cause in results.not_installed.items():
        yield f"{learner} is left out. {cause}"
    for name in results.single_concepts:
        yield f"“{name}” is a single concept, so its seeds differ only in the rows that they draw."
    errors = Counter((each.learner, each.error) for each in results.attempts if each.error)
    for (learner, error), count in errors.items():
        yield f"{learner} {error} in {counted(count, 'run')}."
    solved = suite.runs[suite.runs["learner"].isin(CONTROLS) & (suite.runs[SCORE] == 100)]
    if names := [f"“{name}”" for name in solved["family"].unique()]:
        yield f"A control solves a concept of {listed(names)}, so that is no test of generalising."


def _findings(suite: SuiteScores) -> Iterator[str]:
    for name, count in Counter(
        suite.fewest_on_both_draws().values() if suite.draws else ()
    ).most_common():
        yield (
            f"{suite.label(name)}{', which is ours,' * (name == REFERENCE)} needs the fewest rows "
            f"on both draws in {count} of the {len(suite.families)} families."
        )
    solved = set(suite.cells["family"][suite.cells["bound"] != "over"])
    if unsolved := [f"“{family.name}”" for family in suite.families if family.name not in solved]:
        yield f"No learner solved {listed(unsolved)}."


def _places(suite: SuiteScores) -> Iterator[str]:
    """Where each added learner stands."""
    for row in suite.ranking.to_dict("records") if suite.common else ():
        if (learner := row["learner"]) in suite.results.added:
            line = suite.results.suite.learners[learner]
            yield (
                f"★ {learner}{f' ({line})' if line else ''} has rank {row['rank']} of "
                f"{len(suite.learners)}, with a mean %[R] of {show(SCORE, row['score'])}. Its "
                f"likely rank is {tables.span(row['rank_low'], row['rank_high'])}."
            )


def _agreement(suite: SuiteScores) -> Iterator[str]:
    if not suite.draws or math.isnan(suite.rank_correlations()[0]):
        return
    first, second = (counted(len(seeds), "concept") for seeds in suite.draws)
    whole, within = (show("", rho) for rho in suite.rank_correlations())
    moves = [
        f"{suite.label(row['learner'])} from {row['rank_1']} to {row['rank_2']}"
        for row in suite.replication.to_dict("records")
        if row["rank_1"] != row["rank_2"]
    ]
    yield (
        f"The first draw is {first} of each family, and the second is {second} more. Without the "
        f"controls, Spearman's ρ between the draws is {whole} for the ranking, and {within} for "
        "the rankings within families. "
        + (f"These places changed: {listed(moves)}." if moves else "No place changed.")
    )


def _data_file(results: BenchmarkResults, archive: RunArchive | None, name: str) -> list[Item]:
    """Accuracy on a file with no known concept, and the rules that come back on its most rows."""
    finished = [(a.n_train, a.run) for a in results.attempts if a.family == name and a.metrics]
    runs = [run for _, run in finished if run]
    if not (runs and archive):
        return ["No learner has a result on this file."]
    most = max(size for size, _ in finished)
    largest = [run for size, run in finished if run and size == most]
    return [
        "This file has no known concept, so it has no %[R], and takes no part in a ranking. Any "
        f"rules below were learned from {most:,} rows.",
        *contents(GroupedRuns(runs, archive), Section("table")),
        *stability_tables(GroupedRuns(largest, archive)),
    ]
