"""What `knowgen compare` prints, and what a comparison shows in a notebook."""

import json
import math
import shutil
from dataclasses import replace
from html import escape

import pandas as pd

from knowgen.errors import KnowgenError, did_you_mean
from knowgen.metrics import IF_THERE_IS_ROOM, METRICS, RECOVERED
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.rows_needed import SIZE
from knowgen.report.analysis.selection import EXPERIMENT
from knowgen.report.tables import inference, markup, results, rules, settings
from knowgen.report.tables.display_table import DisplayTable
from knowgen.report.tables.latex import latex

FORMATS = ("table", "csv", "json", "markdown", "latex")

_PIPED_SIZE = (100, 24)
# The table of missed rules fetches a file from each run.
_MOST_RUNS_READ = 500


def render(comparison: GroupedRuns, format: str = "table", *, tests: bool = False) -> str:
    """The comparison as text that ends in a newline.

    CSV and JSON hold one tidy table, unrounded: the summary of every metric or, with `tests`, the
    paired tests. The other formats hold, for each experiment, the summary of the headline metrics,
    then the missed rules, the rows needed and the tuned choices where they apply, then the tests.
    """
    if format not in FORMATS:
        raise KnowgenError(f"There is no format {format}. {did_you_mean(format, FORMATS)}")
    if format in ("csv", "json") and not tests:
        metrics = comparison.asked_metrics
        estimated = [m for m in metrics if any(group.mark(m) for group in comparison.groups)]
        flags = [str(METRICS[metric].exact_if) for metric in estimated]
        summary = comparison.summary([*metrics, *flags])
        return _data(settings.with_context(comparison, summary), format)

    parts = comparison.by_experiment()
    tested = {name: part.tests() for name, part in parts.items()} if tests else {}
    tested = {name: data for name, data in tested.items() if len(data)}
    if tests and not tested:
        raise KnowgenError(
            "There is no pair of groups to test. Select two groups of one experiment that "
            "share a metric, or more that differ in one setting at a time."
        )
    if format in ("csv", "json"):
        frames = {name: settings.with_context(parts[name], data) for name, data in tested.items()}
        data = pd.concat(frames, names=[EXPERIMENT])
        return _data(data.reset_index(level=0, drop="" in tested), format)
    blocks = (_blocks(name, part, tested.get(name), format) for name, part in parts.items())
    return "\n\n".join(block for experiment in blocks for block in experiment if block) + "\n"


def for_notebook(comparison: GroupedRuns) -> str:
    parts = []
    for name, part in comparison.by_experiment().items():
        parts.append(f"<p><code>{escape(_context(name, part))}</code></p>")
        for table in _tables(part, intervals=False):
            parts += [markup.html(table), f"<p><small>{escape(' '.join(table.notes))}</small></p>"]
    # Without these classes, Jupyter would set a name with dollar signs as a formula.
    return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', *parts, "</div>"])


def _tables(comparison: GroupedRuns, *, intervals: bool) -> list[DisplayTable]:
    shown = [results.summary_table(comparison, intervals=intervals)]
    if RECOVERED.name in comparison.headline_metrics:
        if "pct_supported" in comparison.metrics and len(comparison.runs) <= _MOST_RUNS_READ:
            shown.append(rules.support_table(comparison))
        if SIZE in comparison.keys:
            shown.append(results.rows_needed_table(comparison))
    return [table for table in (*shown, results.tuned_table(comparison)) if table.rows]


def _context(experiment: str, comparison: GroupedRuns) -> str:
    return (f"{EXPERIMENT}={experiment} " if experiment else "") + settings.context(comparison)


def _blocks(
    experiment: str, comparison: GroupedRuns, tests: pd.DataFrame | None, format: str
) -> list[str]:
    shown = _tables(comparison, intervals=tests is not None and format != "table")
    if tests is not None:
        shown.append(inference.tests_table(comparison, tests))

    context = _context(experiment, comparison)
    if format == "latex":
        return [latex(table, context) for table in shown]
    if format == "markdown":
        return [markup.markdown_text(context), *map(markup.markdown, shown)]
    width = shutil.get_terminal_size(_PIPED_SIZE).columns
    if len(comparison.groups) == 1:
        shown[0] = _row_per_metric(comparison, shown[0])
    elif not (comparison.asked_metrics or markup.fits(shown[0], width)):
        main = [m for m in comparison.headline_metrics if m not in IF_THERE_IS_ROOM]
        shown[0] = results.summary_table(comparison, main)
    # The tables are read together, so a note that they share is given once.
    shown[1:] = [
        replace(t, notes=[n for n in t.notes if n not in shown[0].notes]) for t in shown[1:]
    ]
    return [markup.paragraph(context, width), *(markup.terminal(table, width) for table in shown)]


def _row_per_metric(comparison: GroupedRuns, table: DisplayTable) -> DisplayTable:
    """The summary of a single group, transposed, so that each metric's name fits as well."""
    cells = dict(zip(table.header, table.rows[0], strict=True))
    titles = {metric: comparison.label(metric) for metric in table.data["metric"]}
    rows = [[name, title, cells[title], table.rows[0][0]] for name, title in titles.items()]
    return replace(table, header=["metric", "meaning", "mean ± std", "n"], rows=rows, n_labels=2)


def _data(data: pd.DataFrame, format: str) -> str:
    if format == "csv":
        return markup.csv(data)
    is_null = data.isna() | data.isin([math.inf, -math.inf])
    rows = data.astype(object).mask(is_null, None).to_dict("records")
    return json.dumps(rows, indent=2, ensure_ascii=False) + "\n"
