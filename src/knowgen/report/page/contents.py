"""The tables and charts that each kind of section holds."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from knowgen import metrics as metric_names
from knowgen.errors import KnowgenError, first_few
from knowgen.metrics import RECOVERED
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.param_values import counted
from knowgen.report.analysis.rows_needed import SIZE
from knowgen.report.analysis.rule_outcomes import has_history
from knowgen.report.analysis.selection import EXPERIMENT
from knowgen.report.figures import boundaries, influence, rule_map, scatter, scores, trends
from knowgen.report.figures.layout import NamedLines
from knowgen.report.page.findings import ALL_RECOVERED, findings, main_difference, why_missed
from knowgen.report.page.html_page import Item
from knowgen.report.page.sections import Section
from knowgen.report.tables import drift, inference, real_data, results, rules
from knowgen.report.tables.display_table import DisplayTable

#: A string is a paragraph.
_DEFAULT_TITLES = {
    "findings": "Findings",
    "rows_needed": "Rows needed",
    "table": "Results",
    "scores": "",
    "drift": "After each change of concept",
    "rules": "Which rules were missed, and why",
    "stability": "Which learned rules come back",
    "influence": "Which features the models use",
    "curves": "Learning curves",
    "time_to_100": "Time to 100%",
    "tests": "Differences between the groups",
    "tuning": "Tuning",
    "boundaries": "Decision boundaries",
}
# Past this many groups these would bury the report. A section can still ask for them.
_MAX_GROUPS = {
    "scores": 88,
    "rules": 48,
    "drift": 48,
    "stability": 24,
    "influence": 24,
    "boundaries": 8,
}


def contents(comparison: GroupedRuns, section: Section) -> list[Item]:
    """What the section shows of these runs, or a `KnowgenError` that says why there is nothing."""
    found = _MAKERS[section.kind](comparison, section)
    shown = [item for item in found if not isinstance(item, DisplayTable) or item.rows]
    if not shown and section.kind != "text":
        raise KnowgenError("These runs have nothing to show here.")
    return shown


def default_sections(comparison: GroupedRuns) -> list[Section]:
    """Each kind that needs no instructions, for each experiment."""
    sections = []
    for name, part in comparison.by_experiment().items():
        for kind, title in _DEFAULT_TITLES.items():
            n_groups = len(part.groups)
            if n_groups > _MAX_GROUPS.get(kind, n_groups) or (kind == "scores" and n_groups == 1):
                continue
            heading = f"{name}: {title}" if name and title else title
            section = Section(kind, heading, select={EXPERIMENT: [name]} if name else {})
            if kind == "tests":
                # Each further metric would weaken all the tests, by Holm's correction.
                metrics = part.asked_metrics or part.headline_metrics[:1]
                section = replace(section, metrics=metrics, between=main_difference(part))
            sections.append(section)
    return sections


def _metrics(comparison: GroupedRuns, wanted: Sequence[str]) -> list[str]:
    """Those of the metrics that these runs have, since users may run a study in part."""
    if not wanted:
        return comparison.headline_metrics
    present = [metric for metric in wanted if metric in comparison.available_metrics]
    if not present:
        raise KnowgenError(f"None of these runs has {' or '.join(wanted)}.")
    return present


def _table(comparison: GroupedRuns, section: Section) -> Sequence[Item]:
    metrics = _metrics(comparison, section.metrics)
    return [results.summary_table(comparison, metrics, intervals=True)]


def _curves(comparison: GroupedRuns, section: Section) -> Sequence[Item]:
    wanted = section.metrics or comparison.asked_metrics or metric_names.shown_in("curves")
    data = comparison.curves(_metrics(comparison, wanted))
    lines = _named_lines(comparison, section)
    return trends.curves(comparison, data, section.panels, lines) if len(data) else []


def _tests(comparison: GroupedRuns, section: Section) -> Sequence[Item]:
    metrics = _metrics(comparison, section.metrics)
    data = comparison.tests(
        metrics, between=section.between or None, baseline=section.baseline or None
    )
    return [inference.tests_table(comparison, data)]


def _time_to_100(comparison: GroupedRuns, section: Section) -> Sequence[Item]:
    times = _metrics(comparison, section.metrics or list(metric_names.TIMES))
    found: list[Item] = []
    for time in times if section.metrics else times[:1]:
        found += trends.solved(comparison, comparison.share_solved(time), section.panels)
        found.append(results.time_table(comparison, time))
    return found


def _scores(comparison: GroupedRuns, section: Section) -> Sequence[Item]:
    wanted = section.metrics or comparison.asked_metrics or metric_names.shown_in("scores")
    return scores.scores(comparison, _metrics(comparison, wanted))


def _rows_needed(comparison: GroupedRuns, section: Section) -> Sequence[Item]:
    if SIZE not in comparison.keys:
        raise KnowgenError(f"These runs do not differ in {SIZE}.")
    data = comparison.summary(_metrics(comparison, [RECOVERED.name]))
    charts = trends.against(comparison, data, SIZE, section.panels, {})
    shares = trends.recovered_against_rows(comparison, section.panels)
    return [results.rows_needed_table(comparison), *shares, *charts]


def _recovery(comparison: GroupedRuns, _section: Section) -> Sequence[Item]:
    statuses = comparison.rule_statuses()
    if not len(statuses):
        return []
    missed = rules.missed_rules_table(comparison)
    return [
        *why_missed(comparison),
        *([rules.support_table(comparison), missed] if missed.rows else [ALL_RECOVERED]),
        real_data.untestable_table(comparison),
        *rule_map.recovery_maps(comparison, statuses),
        rules.class_table(comparison),
    ]


def _rules(comparison: GroupedRuns, section: Section) -> Sequence[Item]:
    found = list(_recovery(comparison, section))
    if len(histories := comparison.rule_histories()):
        found += rule_map.discovery_maps(comparison, histories)
        found.append(rules.discovery_table(comparison))
    absent = [
        comparison.name(group)
        for group in comparison.groups
        if RECOVERED.name not in group.metric_names and not any(map(has_history, group.runs))
    ]
    if found and absent:
        found.append(
            f"The maps leave out {counted(len(absent), 'group')} with no %[R] and no history of "
            f"rules: {first_few(f'“{name}”' for name in absent)}. Runs have no %[R] if their "
            "concept has no [B], or if release 1 made them."
        )
    return found


def _drift(comparison: GroupedRuns, _section: Section) -> Sequence[Item]:
    if not any(map(metric_names.is_recovery_time, comparison.available_metrics)):
        raise KnowgenError("None of these runs has a concept of rules that changes.")
    return [drift.recovery_table(comparison), drift.rule_changes_table(comparison)]


def _influence(comparison: GroupedRuns, _section: Section) -> Sequence[Item]:
    if not len(data := comparison.influence()):
        raise KnowgenError("None of these runs was made with influence=true.")
    return [*influence.influences(comparison, data), rules.influence_table(comparison)]


def _against(comparison: GroupedRuns, section: Section) -> Sequence[Item]:
    data = comparison.summary(_metrics(comparison, section.metrics))
    lines = _named_lines(comparison, section)
    return trends.against(comparison, data, section.setting, section.panels, lines)


def _named_lines(comparison: GroupedRuns, section: Section) -> NamedLines:
    lines = {}
    for name, select in section.lines.items():
        with suppress(KnowgenError):
            lines[name] = {run.run_id for run in comparison.narrowed(select).runs}
    return lines


def _tuning(comparison: GroupedRuns, _section: Section) -> Sequence[Item]:
    data = comparison.validation_curves()
    charts = trends.validation(comparison, data) if len(data) else []
    return [*charts, results.tuned_table(comparison)]


def _scatter(comparison: GroupedRuns, section: Section) -> Sequence[Item]:
    table = inference.correlation_table(
        comparison, _metrics(comparison, section.metrics), section.versus
    )
    # The table still lists the metrics that do not vary.
    if not (metrics := list(table.data.dropna(subset="rho")["x"])):
        return [table]
    return [*scatter.scatter(comparison, metrics, section.versus, section.colour), table]


_MAKERS: dict[str, Callable[[GroupedRuns, Section], Sequence[Item]]] = {
    "text": lambda _comparison, _section: [],
    "findings": lambda comparison, section: findings(comparison, section.metrics),
    "table": _table,
    "scores": _scores,
    "rows_needed": _rows_needed,
    "recovery": _recovery,
    "influence": _influence,
    "curves": _curves,
    "tests": _tests,
    "time_to_100": _time_to_100,
    "rules": _rules,
    "drift": _drift,
    "stability": lambda comparison, _section: real_data.stability_tables(comparison),
    "against": _against,
    "boundaries": lambda comparison, _section: boundaries.boundaries(comparison),
    "tuning": _tuning,
    "scatter": _scatter,
}
