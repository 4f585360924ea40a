"""One self-contained page, with its figures and tables as files beside it."""

import base64
import math
import re
import textwrap
from collections.abc import Collection, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from knowgen.errors import KnowgenError
from knowgen.report.figures.layout import PAGE_WIDTH, Chart
from knowgen.report.page.terms import terms_in
from knowgen.report.tables import markup
from knowgen.report.tables.display_table import DisplayTable
from knowgen.report.tables.latex import latex

Item = DisplayTable | Chart | str

_LONG_TABLE = 24
_MARK = '<meta name="generator" content="knowgen">'
_OWN_FILE = re.compile(r'href="((?:figures|tables)/[a-z0-9-]+\.(?:png|pdf|csv|tex))"')


class HtmlPage:
    """Gathers sections, and then writes `index.html`, `figures/` and `tables/` in a folder.

    An earlier report there is replaced, and nothing else is touched.
    """

    def __init__(self, folder: str | Path) -> None:
        self._path = Path(folder) / "index.html"
        try:
            self._earlier = _earlier_files(self._path)
            self._path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._cannot_write(error) from error
        self.sections: list[dict[str, Any]] = []
        #: All that a reader meets, which decides the terms to explain.
        self.text: list[str] = []
        self._files: dict[str, bytes] = {}
        self._counts = {"figures": 0, "tables": 0}
        self._heading = ""
        self._just_said: Collection[str] = ()

    def add(
        self,
        title: str,
        items: Sequence[Item],
        *,
        text: str = "",
        context: str = "",
        problem: str = "",
        is_findings: bool = False,
        say_once: Collection[str] = (),
    ) -> None:
        """Add a section, which without a title continues the one before it.

        `context` goes with each figure and table. Captions under one heading do not repeat the
        notes in `say_once`.
        """
        if title:
            self._heading, self._just_said = title, ()
        self.text.append(context)
        section = {"title": title, "paragraphs": _paragraphs(text), "context": context}
        contents = [self._entry(item, context, say_once) for item in items]
        self.sections.append(
            section | {"contents": contents, "problem": problem, "is_findings": is_findings}
        )

    def write(
        self,
        title: str,
        description: str,
        extent: str,
        notices: Sequence[str],
        data: tuple[str, pd.DataFrame],
        **about_runs: object,
    ) -> Path:
        """Write it all, and return the page. `data` is a named table that it only links to."""
        environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        template = files(__package__).joinpath("report.html.jinja").read_text(encoding="utf-8")
        data_file, folder = f"tables/{data[0]}.csv", self._path.parent
        html = environment.from_string(template).render(
            title=title,
            description=_paragraphs(description),
            extent=extent,
            notices=notices,
            data_file=data_file,
            sections=self.sections,
            terms=terms_in(" ".join([description, *self.text])),
            **about_runs,
        )
        self._files |= {self._path.name: html.encode(), data_file: markup.csv(data[1]).encode()}
        try:
            for name, content in self._files.items():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(content)
            for name in self._earlier - self._files.keys():
                (folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise self._cannot_write(error) from error
        return self._path

    def _entry(self, item: Item, context: str, say_once: Collection[str]) -> dict[str, Any]:
        if isinstance(item, str):
            self.text.append(item)
            return {"paragraph": item}
        folder = "figures" if isinstance(item, Chart) else "tables"
        self._counts[folder] += 1
        words = re.findall("[a-z0-9]+", self._heading.lower())
        slug = textwrap.shorten(" ".join(words), 50, placeholder="").replace(" ", "-")
        stem = f"{folder}/{self._counts[folder]:02}-{slug or 'results'}"
        notes = [item.caption, *item.notes] if isinstance(item, Chart) else item.notes
        caption = " ".join(note for note in notes if note not in self._just_said)
        entry = {"number": self._counts[folder], "stem": stem, "caption": caption}
        self._just_said = say_once
        if isinstance(item, DisplayTable):
            self.text += [*item.header, *item.rows[0], *notes]
            self._files[f"{stem}.csv"] = markup.csv(item.data).encode()
            self._files[f"{stem}.tex"] = f"{latex(item, context)}\n".encode()
            return entry | {"table": markup.html(item), "is_long": len(item.rows) > _LONG_TABLE}
        self.text.append(item.caption)
        png, pdf = item.png_and_pdf()
        self._files |= {f"{stem}.png": png, f"{stem}.pdf": pdf}
        return entry | {
            "png": base64.b64encode(png).decode(),
            "inches": round(item.figure.get_figwidth(), 1),
            "width": math.ceil(100 * item.figure.get_figwidth() / PAGE_WIDTH),
        }

    def _cannot_write(self, error: OSError) -> KnowgenError:
        folder = self._path.parent
        return KnowgenError(f"Cannot write the report in {folder}: {error.strerror or error}.")


def _earlier_files(page: Path) -> set[str]:
    if not page.is_file():
        return set()
    text = page.read_text(encoding="utf-8", errors="replace")
    if text and _MARK not in text:
        raise KnowgenError(
            f"{page} is not a knowgen report, and would be lost. Use another folder."
        )
    return set(_OWN_FILE.findall(text))


def _paragraphs(text: str) -> list[str]:
    """A line each, as YAML's folded style leaves them."""
    return [line for line in text.splitlines() if line.strip()]
