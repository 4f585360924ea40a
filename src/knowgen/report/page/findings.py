"""A title and a few opening sentences, computed from a comparison's tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from knowgen.errors import first_few
from knowgen.metrics import RECOVERED, look_up, show, shown_in
from knowgen.report.analysis import grouping
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.paired_tests import NOT_TESTED, TOO_FEW, is_too_short
from knowgen.report.analysis.param_values import counted, listed, short_key
from knowgen.report.analysis.rows_needed import SIZE
from knowgen.report.analysis.selection import COMPONENTS, FILE
from knowgen.report.tables.results import ratio_text, rows_text

_MOST_CONCEPTS = 4
_MOST_LEARNERS = 4
_MOST_LEADS = 6
ALL_RECOVERED = "Every run recovered every rule."


def title(comparison: GroupedRuns) -> str:
    """A title such as `tree and xcs on multiplexer`."""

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


def findings(comparison: GroupedRuns, metrics: Sequence[str] = ()) -> list[str]:
    """Paragraphs: who needs the fewest rows or scores best, what the tests add, and a miss."""
    metrics = [m for m in metrics or shown_in("findings") if m in comparison.metrics]
    metrics = metrics or comparison.headline_metrics[:1]
    needs = _rows_needed(comparison) if RECOVERED.name in metrics else []
    paragraphs = needs or _scores_by_concept(comparison, metrics)
    paragraphs += [_tests(comparison, m) for m in ([RECOVERED.name] if needs else metrics[:1])]
    paragraphs += [_most_missed(comparison)] if RECOVERED.name in metrics else []
    return list(filter(None, paragraphs))


def main_difference(comparison: GroupedRuns) -> str:
    """The one key to test groups across by default; empty for all of them.

    Tests between sizes would only show that rows help, and weaken the others by Holm's correction.
    """
    return "learner" if {"learner", SIZE} <= set(comparison.keys) else ""


def _scores_by_concept(comparison: GroupedRuns, metrics: Sequence[str]) -> list[str]:
    outer = grouping.concept_keys(comparison.keys)
    blocks = grouping.split(comparison.groups, outer)
    summary = comparison.summary(metrics)
    paragraphs = []
    for block in blocks[:_MOST_CONCEPTS]:
        inner = [key for key in comparison.keys if key not in outer]
        inner = grouping.naming_keys([[group] for group in block], inner)
        rows = summary[summary.index.isin([comparison.groups.index(group) for group in block])]
        where = f"On {block[0].label(outer)}: " if outer else ""
        paragraphs.append(where + " ".join(_scores(comparison, rows, metrics, inner)))
    if n_more := len(blocks[_MOST_CONCEPTS:]):
        paragraphs.append(f"The tables hold {counted(n_more, 'more concept')}.")
    return paragraphs


def _scores(
    comparison: GroupedRuns, rows: pd.DataFrame, metrics: Sequence[str], keys: Sequence[str]
) -> list[str]:
    sentences = []
    for metric in metrics:
        means = rows.loc[rows["metric"] == metric, "mean"].sort_values(kind="stable")
        by_value: dict[str, list[Group]] = {}
        for position, mean in zip(means.index, means, strict=True):
            # Only a time has no mean, where no run got there. It sorts last.
            value = "“never”" if pd.isna(mean) else show(metric, mean)
            by_value.setdefault(value, []).append(comparison.groups[position])
        ends = []
        for value in list(by_value)[:1] + list(by_value)[1:][-1:]:
            groups = by_value[value]
            names = [_name(group, keys) for group in groups]
            whose = f" ({first_few(names, 3)})" if len(by_value) > 1 or len(means) == 1 else ""
            mark = max(group.mark(metric) for group in groups)
            ends.append(mark + value + (whose if keys else ""))
        if len(ends) == 2:
            is_cost = getattr(look_up(metric), "better", None) == "lower"
            low, high = f"lowest at {ends[0]}", f"highest at {ends[1]}"
            first, second = (low, high) if is_cost else (high, low)
            sentences.append(f"Mean {comparison.label(metric)} is {first}, and {second}.")
        elif ends:
            scope = " throughout" if len(means) > 1 else ""
            sentences.append(f"Mean {comparison.label(metric)} is {ends[0]}{scope}.")
    return sentences


def _tests(comparison: GroupedRuns, metric: str) -> str:
    """The clear differences, from the same family of tests as a default report's table."""
    family = comparison.asked_metrics or [metric]
    tests = comparison.tests(family, between=main_difference(comparison) or None)
    is_compared = (tests["n_data_seeds"] > 0) & ~tests["verdict"].str.startswith(NOT_TESTED)
    tests = tests[(tests["metric"] == metric) & is_compared]
    if not len(tests):
        return ""
    name, verdicts, units = comparison.label(metric), tests["verdict"], f"{comparison.unit}s"
    needed = tests["seeds_needed"].max()
    clear, n_open = tests[verdicts.str.contains("higher")], (verdicts == TOO_FEW).sum()
    pairs = counted(len(tests), "pair")
    if is_too_short(tests):
        return f"There are too few {units} to test the differences: {needed:.0f} are needed."
    text = f"Of {pairs} of groups compared, {len(clear) or 'none'} differed clearly in {name}."
    leads = []
    for row in clear.sort_values("difference", key=abs, ascending=False).to_dict("records"):
        higher, lower = (row["a"], row["b"]) if row["difference"] > 0 else (row["b"], row["a"])
        is_bare = row["between"] not in ("", *COMPONENTS) and "=" not in higher
        key = f"{short_key(row['between'])}=" if is_bare else ""
        where = f" ({row['setting']})" if row["setting"] else ""
        gap = show(metric, abs(row["difference"]))
        leads.append(f"{key}{higher} is above {lower} by {gap}{where}")
    if leads:
        scope = "Among the largest gaps" if leads[_MOST_LEADS:] else "On average"
        text += f" {scope}, {'; '.join(leads[:_MOST_LEADS])}."
    if n_open:
        text += f" For {n_open}, a test needs at least {needed:.0f} {units}."
    return text


def _rows_needed(comparison: GroupedRuns) -> list[str]:
    """A paragraph for each task, with its learners from the fewest rows to the most."""
    if SIZE not in comparison.keys or not len(data := comparison.rows_needed()):
        return []
    keys = [key for key in comparison.keys if key != SIZE]
    outer = grouping.task_keys(keys)
    inner = [key for key in keys if key not in outer]
    tasks = [comparison.groups[position].label(outer) for position in data.index]
    paragraphs = []
    for task, needs in list(data.groupby(pd.Index(tasks), sort=False))[:_MOST_CONCEPTS]:
        ranked = needs.sort_values(["median_rows", "bound"], ascending=[True, False])
        goal = f"recover every rule on half of the {comparison.unit}s"
        goal += f" with {task}" if task else ""
        names = [_name(comparison.groups[i], inner) or "the learner" for i in ranked.index]
        paragraphs.append(_ranked_needs(goal, names, ranked.to_dict("records")))
    return paragraphs


def _ranked_needs(goal: str, names: Sequence[str], needs: Sequence[Mapping[Any, Any]]) -> str:
    """The learners that need the fewest rows, and then how many times as many the next need."""
    rows, ends = rows_text(needs[0])
    n_best = sum(rows_text(need)[0] == rows for need in needs)
    fewest = "the fewest rows: " if n_best < len(needs) else ""
    amount = f"{fewest}{rows}" if fewest else f"{rows} rows"
    amount += f" (95% interval: {ends})" if ends and n_best == 1 else ""
    text = f"To {goal}, {listed(names[:n_best])} {'needs' if n_best == 1 else 'need'} {amount}."
    others = []
    for name, need in list(zip(names, needs, strict=True))[n_best:][:_MOST_LEARNERS]:
        clause = f"{name} needs {rows_text(need)[0]}"
        if need["ratio_low"] <= 1:
            clause += ", which is not clearly more"
        elif need["ratio"] > 1:
            clause += f", or {ratio_text(need)[0]} times as many"
        others.append(clause)
    return f"{text} Then {'; '.join(others)}." if others else text


def why_missed(comparison: GroupedRuns) -> list[str]:
    """For the learners that missed the most rules, whether the data or the learner is the cause."""
    data = comparison.missed_rules()
    data = data[data["n_missed"] > 0]
    keys = [key for key in comparison.keys if key != SIZE]
    names = [_name(comparison.groups[position], keys) or "the learner" for position in data.index]
    # Groups are in order of size, so each learner's last is the most rows on which it missed any.
    last = data.assign(name=names).drop_duplicates("name", keep="last")
    worst = last.sort_values("n_missed", ascending=False, kind="stable").head(_MOST_LEARNERS)
    paragraphs = []
    for position, row in zip(worst.index, worst.to_dict("records"), strict=True):
        group, n_supported = comparison.groups[position], row["n_supported"]
        start = f"Over {counted(row['n'], 'run')}"
        start += f" on {group.shown(SIZE)} rows" if SIZE in comparison.keys else ""
        text = f"{start}, {row['name']} missed {row['n_missed']:,} of {row['n_rules']:,} rules."
        if row["n_unsupported"]:
            text += (
                f" The training rows lacked the evidence for {row['n_unsupported']:,}, as in "
                f"“{row['lacking']}”."
            )
        if n_supported:
            share = f"the other {n_supported:,}" if row["n_unsupported"] else "all of them"
            text += f" The rows supported {share}, so there the cause is the learner."
        if n_broken := row["n_supported_broken"]:
            text += (
                f" It broke {n_broken:,}, with a wrong class on {1 - row['broken_agreement']:.0%} "
                "of their inputs on average."
            )
        if n_overgeneral := row["n_supported_overgeneral"]:
            text += f" It ignored a condition of {n_overgeneral:,}."
        if sizes := [run.metrics["n_rules"] for run in group.runs if "n_rules" in run.metrics]:
            true_size = show("n_rules", row["n_rules"] / row["n"])
            text += (
                f" Its models average {show('n_rules', sum(sizes) / len(sizes))} rules, where the "
                f"concept has {true_size}{' and a default' if row['n_defaults'] else ''}."
            )
        paragraphs.append(text)
    return paragraphs


def _most_missed(comparison: GroupedRuns) -> str:
    statuses = comparison.rule_statuses()
    if len(statuses) and (statuses["status"] == "recovered").all():
        return ALL_RECOVERED
    statuses = statuses.loc[[not comparison.groups[i].has_several_concepts for i in statuses.index]]
    outer = grouping.concept_keys(comparison.keys)
    concepts = [comparison.groups[position].label(outer) for position in statuses.index]
    missed = statuses.assign(where=concepts, missed=statuses["status"] != "recovered")
    if not missed["missed"].any():
        return ""
    counts = missed.groupby(["where", "rule"], sort=False)["missed"].agg(["mean", "sum", "size"])
    worst = counts.reset_index().sort_values("mean", ascending=False, kind="stable").iloc[0]
    where = f" on {worst['where']}" if worst["where"] else ""
    runs = f"{worst['sum']} of {counted(worst['size'], 'run')}"
    return f"The rule missed most often{where} is “{worst['rule']}”, in {runs}."


def _name(group: Group, keys: Sequence[str]) -> str:
    """The group's label without commas, for use within a sentence."""
    return group.label(keys).replace(", ", " ")
