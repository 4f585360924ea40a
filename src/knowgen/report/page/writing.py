"""The report of a comparison: its sections, and the runs that it is made from."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from knowgen.errors import KnowgenError
from knowgen.records.stored_run import COMMIT_TAG, VERSION_TAG, StoredRun
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.param_values import counted
from knowgen.report.analysis.selection import check_keys
from knowgen.report.figures.layout import Chart
from knowgen.report.figures.style import house_style
from knowgen.report.page import findings
from knowgen.report.page.contents import contents, default_sections
from knowgen.report.page.html_page import HtmlPage, Item
from knowgen.report.page.sections import Section, check_sections
from knowgen.report.tables import settings

logger = logging.getLogger(__name__)


def write_report(
    comparison: GroupedRuns,
    out_dir: str | Path,
    *,
    title: str | None = None,
    sections: Sequence[Mapping[str, Any] | Section] | None = None,
    description: str = "",
    added: Sequence[str] = (),
) -> Path:
    """Write `index.html`, `figures/` (PNG, PDF) and `tables/` (CSV, LaTeX); return the page.

    `sections` are as in a study's `report`. Without them, the report holds whatever applies to
    these runs, and without a title it is named for their learners and concepts. An earlier report
    in the folder is replaced, and nothing else there is touched. The `added` learners join each
    section that compares learners.
    """
    planned = default_sections(comparison) if sections is None else check_sections(sections)
    page, groups = HtmlPage(out_dir), comparison.groups
    with house_style():
        for section in planned:
            try:
                check_keys(section.keys, comparison.runs)
                _add(page, section, comparison.narrowed(section.select, section.pool, added))
            except KnowgenError as error:
                if sections is not None:
                    name = section.title or section.kind
                    logger.warning("The report has a gap under “%s”. %s", name, error)
                    page.add(section.title, [], text=section.text, problem=str(error))
    return page.write(
        title or findings.title(comparison),
        description,
        f"{counted(len(comparison.runs), 'run')} in {counted(len(groups), 'group')}",
        comparison.notices,
        ("summary", settings.with_context(comparison, comparison.summary())),
        versions=versions(comparison.runs),
        shared=sorted(set.intersection(*(set(group.settings.items()) for group in groups))),
        groups=[
            (comparison.name(group), [_run_link(comparison, run) for run in group.runs])
            for group in groups
        ],
    )


def _add(page: HtmlPage, section: Section, part: GroupedRuns) -> None:
    items = [_with_settings(item, part) for item in contents(part, section)]
    page.text += map(part.name, part.groups)
    page.add(
        section.title,
        items,
        text=section.text,
        context=settings.context(part),
        is_findings=section.kind == "findings",
        say_once=settings.other_differences(part),
    )


def _with_settings(item: Item, part: GroupedRuns) -> Item:
    if isinstance(item, Chart):
        return replace(item, notes=settings.setting_notes(part))
    if isinstance(item, str):
        return item
    return replace(item, data=settings.with_context(part, item.data))


def versions(runs: Iterable[StoredRun]) -> list[str]:
    """Those of knowgen that made the runs."""
    return sorted(set(map(_version, runs)) - {""})


def _version(run: StoredRun) -> str:
    commit = run.tags.get(COMMIT_TAG, "")[:10]
    return run.tags.get(VERSION_TAG, "") + (f" (commit {commit})" if commit else "")


def _run_link(comparison: GroupedRuns, run: StoredRun) -> dict[str, str]:
    address = comparison.archive.link(run)
    return {
        "text": f"{run.params.get('data_seed', '?')}/{run.params.get('learner_seed', '?')}",
        "title": f"{run.name} ({run.run_id})",
        "address": address if urlsplit(address).scheme in ("http", "https") else "",
    }
