"""A title and a few opening sentences, computed from a comparison's tables."""

from collections.abc import Sequence

import pandas as pd

from knowgen.errors import first_few
from knowgen.metrics import show
from knowgen.report.analysis import grouping
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.paired_tests import NO_VARIATION, TOO_FEW
from knowgen.report.analysis.param_values import counted, listed
from knowgen.report.analysis.rows_needed import SIZE
from knowgen.report.analysis.selection import FILE
from knowgen.report.comparison import Comparison

_MOST_CONCEPTS = 4
_LEADING = ("pct_recovered", "pct_best_action", "test_accuracy")


def title(comparison: Comparison) -> str:
    """Such as `tree and xcs on multiplexer`."""

    def named(noun: str, values: list[str]) -> str:
        names = list(dict.fromkeys(values))
        return listed(names) if len(names) <= 3 else counted(len(names), noun)

    learners = [run.params.get("learner", "a learner") for run in comparison.runs]
    domains = [
        group.settings.get(FILE) or run.params.get("domain", "a domain")
        for group in comparison.groups
        for run in group.runs
    ]
    return f"{named('learner', learners)} on {named('domain', domains)}"


def findings(comparison: Comparison, metrics: Sequence[str] = ()) -> list[str]:
    """Paragraphs: the scores on each concept, then what the tests and the rules add."""
    metrics = [m for m in metrics or _LEADING if m in comparison.metrics]
    metrics = metrics or comparison.headline_metrics[:1]
    outer = grouping.concept_keys(comparison.keys)
    inner = [key for key in comparison.keys if key not in outer]
    blocks = grouping.split(comparison.groups, outer)
    summary = comparison.summary(metrics)
    paragraphs = []
    for block in blocks[:_MOST_CONCEPTS]:
        rows = summary[summary.index.isin([comparison.groups.index(group) for group in block])]
        where = f"On {block[0].label(outer)}: " if outer else ""
        paragraphs.append(where + " ".join(_scores(comparison, rows, metrics, inner)))
    if len(blocks) > _MOST_CONCEPTS:
        paragraphs.append(
            f"The tables hold {counted(len(blocks) - _MOST_CONCEPTS, 'more concept')}."
        )
    sentences = [_tests(comparison, metric) for metric in metrics[:1]]
    if "pct_recovered" in metrics:
        sentences += [_rows_needed(comparison), _most_missed(comparison)]
    return list(filter(None, [*paragraphs, " ".join(filter(None, sentences))]))


def _scores(
    comparison: Comparison, rows: pd.DataFrame, metrics: Sequence[str], keys: Sequence[str]
) -> list[str]:
    sentences = []
    for metric in metrics:
        means = rows.loc[rows["metric"] == metric, "mean"].dropna().sort_values()
        by_value: dict[str, list[Group]] = {}
        for position, mean in zip(means.index, means, strict=True):
            by_value.setdefault(show(metric, mean), []).append(comparison.groups[position])
        ends = []
        for value in list(by_value)[:1] + list(by_value)[1:][-1:]:
            groups = by_value[value]
            names = [group.label(keys).replace(", ", " ") for group in groups]
            whose = f" ({first_few(names, 3)})" if len(by_value) > 1 or len(means) == 1 else ""
            mark = max(group.mark(metric) for group in groups)
            ends.append(mark + value + (whose if keys else ""))
        if len(ends) == 2:
            sentences.append(f"Mean {comparison.label(metric)} ranges from {ends[0]} to {ends[1]}.")
        elif ends:
            scope = " throughout" if len(means) > 1 else ""
            sentences.append(f"Mean {comparison.label(metric)} is {ends[0]}{scope}.")
    return sentences


def _tests(comparison: Comparison, metric: str) -> str:
    """From the same family of tests as the report's table, so that the two agree."""
    tests = comparison.tests([] if metric in comparison.headline_metrics else [metric])
    tests = tests[tests["metric"] == metric]
    if not len(tests):
        return ""
    name, verdicts = comparison.label(metric), tests["verdict"]
    needed = tests["seeds_needed"].max()
    n_clear, n_open = verdicts.str.contains("higher").sum(), (verdicts == TOO_FEW).sum()
    pairs = counted(len(tests), "pair")
    if n_open and verdicts.isin([TOO_FEW, NO_VARIATION]).all():
        return f"There are too few data seeds to test {pairs} of groups: {needed:.0f} are needed."
    sentence = f"Of {pairs} of groups compared, {n_clear or 'none'} differed clearly in {name}."
    if n_open:
        sentence += f" For {n_open}, a test needs at least {needed:.0f} data seeds."
    return sentence


def _rows_needed(comparison: Comparison) -> str:
    if SIZE not in comparison.keys or not len(data := comparison.rows_needed()):
        return ""
    reached = data["median_rows"].dropna()
    if not len(reached):
        return (
            "No setting reaches 100% [R] on half of its data seeds, at any n_train that was tried."
        )
    keys = [key for key in comparison.keys if key != SIZE]
    fewest = reached.index[reached == reached.min()]
    names = [comparison.groups[i].label(keys).replace(", ", " ") for i in fewest]
    whose = f" ({first_few(names, 3)})" if keys else ""
    return f"At best, half of the data seeds reach 100% [R] with {reached.min():,.0f} rows{whose}."


def _most_missed(comparison: Comparison) -> str:
    statuses = comparison.rule_statuses()
    if not len(statuses):
        return ""
    outer = grouping.concept_keys(comparison.keys)
    concepts = [comparison.groups[position].label(outer) for position in statuses.index]
    missed = statuses.assign(where=concepts, missed=statuses["status"] != "recovered")
    counts = missed.groupby(["where", "rule"], sort=False)["missed"].agg(["mean", "sum", "size"])
    worst = counts.reset_index().sort_values("mean", ascending=False, kind="stable").iloc[0]
    if not worst["sum"]:
        return "Every run recovered every rule of [B]."
    where = f" on {worst['where']}" if worst["where"] else ""
    runs = f"{worst['sum']} of {counted(worst['size'], 'run')}"
    return f"The rule missed most often{where} is “{worst['rule']}”, in {runs}."
