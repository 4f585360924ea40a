"""A comparison as one self-contained page, with its figures and tables as files beside it."""

import base64
import logging
import math
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import jinja2

from knowgen.errors import KnowgenError
from knowgen.records.stored_run import COMMIT_TAG, VERSION_TAG, StoredRun
from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.analysis.param_values import counted
from knowgen.report.analysis.selection import check_keys
from knowgen.report.figures.layout import PAGE_WIDTH, Chart
from knowgen.report.figures.style import house_style
from knowgen.report.page import findings
from knowgen.report.page.contents import Item, contents, default_sections
from knowgen.report.page.sections import Section, check_sections
from knowgen.report.page.terms import terms_in
from knowgen.report.tables import markup, settings
from knowgen.report.tables.latex import latex

logger = logging.getLogger(__name__)

PAGE = "index.html"
_LONG_TABLE = 24
_MARK = '<meta name="generator" content="knowgen">'
_OWN_FILE = re.compile(r'href="((?:figures|tables)/[a-z0-9-]+\.(?:png|pdf|csv|tex))"')


@dataclass
class _Report:
    """The page's parts and the files beside it, gathered before anything is written."""

    comparison: GroupedRuns
    added: Sequence[str]
    sections: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=lambda: {"figures": 0, "tables": 0})
    #: A section without a title continues the one before it.
    heading: str = ""
    #: All that a reader meets, which decides the terms to explain.
    text: list[str] = field(default_factory=list)
    #: A long note of the previous caption, which the next under that heading need not repeat.
    just_said: list[str] = field(default_factory=list)

    def add(self, section: Section, *, optional: bool) -> None:
        if section.title:
            self.heading, self.just_said = section.title, []
        shown, context, problem = [], "", ""
        try:
            check_keys(section.keys, self.comparison.runs)
            part = self.comparison.narrowed(section.select, section.pool, self.added)
            context = settings.context(part, of_all=section.make is not None)
            self.text += [context, *map(part.name, part.groups)]
            found = section.make() if section.make else contents(part, section)
            shown = [self._keep(item, section, part, context) for item in found]
        except KnowgenError as error:
            if optional:
                return
            problem = str(error)
            logger.warning(
                "The report has a gap under “%s”. %s", self.heading or section.kind, error
            )
        self.sections.append(
            {
                "kind": section.kind,
                "title": section.title,
                "paragraphs": _paragraphs(section.text),
                "context": context,
                "contents": shown,
                "problem": problem,
            }
        )

    def _keep(
        self, item: Item, section: Section, part: GroupedRuns, context: str
    ) -> dict[str, Any]:
        if isinstance(item, str):
            self.text.append(item)
            return {"paragraph": item}
        folder = "figures" if isinstance(item, Chart) else "tables"
        self.counts[folder] += 1
        words = re.findall("[a-z0-9]+", self.heading.lower())
        slug = textwrap.shorten(" ".join(words), 50, placeholder="").replace(" ", "-")
        stem = f"{folder}/{self.counts[folder]:02}-{slug or section.kind}"
        entry = {"number": self.counts[folder], "stem": stem}
        if not isinstance(item, Chart):
            self.files[f"{stem}.csv"] = markup.csv(settings.with_context(part, item.data)).encode()
            self.files[f"{stem}.tex"] = f"{latex(item, context)}\n".encode()
            self.text += [*item.header, *item.rows[0], *item.notes]
            caption, is_long = self._caption(item.notes, part), len(item.rows) > _LONG_TABLE
            return entry | {"table": markup.html(item), "caption": caption, "is_long": is_long}

        self.text.append(item.caption)
        notes = [] if section.make else settings.setting_notes(part)
        png, pdf = item.png_and_pdf()
        self.files |= {f"{stem}.png": png, f"{stem}.pdf": pdf}
        return entry | {
            "png": base64.b64encode(png).decode(),
            "caption": self._caption([item.caption, *notes], part),
            "inches": round(item.figure.get_figwidth(), 1),
            "width": math.ceil(100 * item.figure.get_figwidth() / PAGE_WIDTH),
        }

    def _caption(self, notes: Sequence[str], part: GroupedRuns) -> str:
        caption = " ".join(note for note in notes if note not in self.just_said)
        self.just_said = settings.other_differences(part)
        return caption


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
    page = Path(out_dir) / PAGE
    planned = default_sections(comparison) if sections is None else check_sections(sections)
    try:
        stale = _earlier_files(page)
        page.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _cannot_write(page, error) from error

    report = _Report(comparison, added)
    with house_style():
        for section in planned:
            report.add(section, optional=sections is None)
    report.files[PAGE] = _render(report, title or findings.title(comparison), description).encode()
    summary = settings.with_context(comparison, comparison.summary())
    report.files["tables/summary.csv"] = markup.csv(summary).encode()

    try:
        for name, content in report.files.items():
            (page.parent / name).parent.mkdir(exist_ok=True)
            (page.parent / name).write_bytes(content)
        for name in stale - report.files.keys():
            (page.parent / name).unlink(missing_ok=True)
    except OSError as error:
        raise _cannot_write(page, error) from error
    return page


def _earlier_files(page: Path) -> set[str]:
    if not page.is_file():
        return set()
    text = page.read_text(encoding="utf-8", errors="replace")
    if text and _MARK not in text:
        raise KnowgenError(
            f"{page} is not a knowgen report, and would be lost. Use another folder."
        )
    return set(_OWN_FILE.findall(text))


def _cannot_write(page: Path, error: OSError) -> KnowgenError:
    return KnowgenError(f"Cannot write the report in {page.parent}: {error.strerror or error}.")


def _render(report: _Report, title: str, description: str) -> str:
    comparison, groups = report.comparison, report.comparison.groups
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = files(__package__).joinpath("report.html.jinja").read_text(encoding="utf-8")
    shared = set.intersection(*(set(group.settings.items()) for group in groups))
    return environment.from_string(template).render(
        title=title,
        description=_paragraphs(description),
        extent=f"{counted(len(comparison.runs), 'run')} in {counted(len(groups), 'group')}",
        versions=sorted({_version(run) for run in comparison.runs} - {""}),
        notices=comparison.notices,
        sections=report.sections,
        terms=terms_in(" ".join([description, *report.text])),
        shared=sorted(shared),
        groups=[
            (comparison.name(group), [_run_link(comparison, run) for run in group.runs])
            for group in groups
        ],
    )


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


def _paragraphs(text: str) -> list[str]:
    """A line each, as YAML's folded style leaves them."""
    return [line for line in text.splitlines() if line.strip()]
