"""Tables as text for a terminal, Markdown, HTML and CSV. Users' names stay text in each."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import groupby

import pandas as pd
from rich.cells import cell_len

from knowgen.formats.formula_escaping import spreadsheet_text
from knowgen.report.tables.display_table import DisplayTable

_GAP = "  "
_LONGEST_NUMBER = 26
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*|<>&$~]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[]")


def terminal(table: DisplayTable, width: int) -> str:
    """Aligned columns. Those that do not fit go in further blocks, so nothing is ever cut."""
    blocks = min(_blocks(table, width), _blocks(stacked(table), width), key=len)
    return "\n\n".join([*blocks, paragraph(" ".join(table.notes), width)])


def fits(table: DisplayTable, width: int) -> bool:
    return len(_blocks(table, width)) == 1


def _blocks(table: DisplayTable, width: int) -> list[str]:
    columns = [
        _aligned([one_line(cell) for cell in column], is_label=index < table.n_labels)
        for index, column in enumerate(zip(table.header, *table.rows, strict=True))
    ]
    labels = columns[int(table.has_headings) : table.n_labels]
    blocks = [list(labels)]
    for column in columns[table.n_labels :]:
        line = _GAP.join(other[0] for other in (*blocks[-1], column))
        if cell_len(line) > width and len(blocks[-1]) > len(labels):
            blocks.append(list(labels))
        blocks[-1].append(column)

    parts = []
    for block in blocks:
        head, *body = (_GAP.join(cells).rstrip() for cells in zip(*block, strict=True))
        lines = [head, _GAP.join("─" * cell_len(column[0]) for column in block)]
        for index, (row, line) in enumerate(zip(table.rows, body, strict=True)):
            if table.has_headings and (index == 0 or row[0] != table.rows[index - 1][0]):
                lines.append("\n" * (index > 0) + f"{one_line(row[0])}:")
            lines.append(line)
        parts.append("\n".join(lines))
    return parts


def stacked(table: DisplayTable) -> DisplayTable:
    """The table with each row's intervals in a row of their own, which is far narrower."""
    rows = []
    for row in table.rows:
        labels, numbers = row[: table.n_labels], [c.partition("\n") for c in row[table.n_labels :]]
        rows.append([*labels, *(main for main, _, _ in numbers)])
        if any(interval for _, _, interval in numbers):
            blank = [c if i == 0 and table.has_headings else "" for i, c in enumerate(labels)]
            rows.append([*blank, *(interval for _, _, interval in numbers)])
    return replace(table, rows=rows)


def paragraph(text: str, width: int) -> str:
    return textwrap.fill(one_line(text), width, break_long_words=False, break_on_hyphens=False)


def markdown(table: DisplayTable) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(markdown_text, cells))} |"

    rule = "|" + ":--|" * table.n_labels + "--:|" * (len(table.header) - table.n_labels)
    notes = markdown_text(" ".join(table.notes))
    return "\n".join([line(table.header), rule, *map(line, table.rows), "", notes])


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", one_line(text))


def html(table: DisplayTable) -> str:
    """A bare `<table>`, with classes for a style sheet."""
    first = int(table.has_headings)
    kinds = []
    for index in range(len(table.header)):
        is_text = any(len(row[index].partition("\n")[0]) > _LONGEST_NUMBER for row in table.rows)
        if index < table.n_labels:
            kinds.append("label prose" if is_text else "label")
        else:
            kinds.append("prose" if is_text else "number")

    def cells(row: Sequence[str], tag: str) -> Iterator[str]:
        for index in range(first, len(row)):
            main, _, detail = escape(row[index]).partition("\n")
            below = f" <small>{detail}</small>" if detail else ""
            # A phone has room to hold one column in place, so that one shows all of a row's labels.
            others = "\n".join(row[first + 1 : table.n_labels]) if index == first else ""
            more = f' data-labels="{escape(others)}"' if others else ""
            if tag == "th" and index >= table.n_labels:
                main = main.replace("_", "_<wbr>")
            yield f'<{tag} class="{kinds[index]}"{more}>{main}{below}</{tag}>'

    lines = ["<table>", f"<thead><tr>{''.join(cells(table.header, 'th'))}</tr></thead>"]
    for name, rows in groupby(table.rows, lambda row: row[0] if table.n_labels > 1 else ""):
        lines.append("<tbody>")
        if table.has_headings:
            span = len(table.header) - 1
            heading = f"<span>{escape(name)}</span>"
            lines.append(f'<tr><th class="label heading" colspan="{span}">{heading}</th></tr>')
        lines += [*(f"<tr>{''.join(cells(row, 'td'))}</tr>" for row in rows), "</tbody>"]
    return "\n".join([*lines, "</table>"])


def csv(data: pd.DataFrame) -> str:
    """Unrounded numbers, and text that a spreadsheet will not take for a formula."""
    safe = data.rename(columns=spreadsheet_text)
    for name in safe.select_dtypes(exclude="number"):
        safe[name] = safe[name].map(spreadsheet_text)
    return safe.to_csv(index=False, lineterminator="\n")


def one_line(text: str) -> str:
    return _CONTROL.sub(" ", text)


def _aligned(column: list[str], *, is_label: bool) -> list[str]:
    """The column padded to one width, with its ± signs one above another."""
    head, *cells = column
    # A time with no spread has only its count of runs to line up.
    if not is_label and not any("/" in cell for cell in cells):
        tails = [len(cell.partition(" ± ")[2]) for cell in cells]
        longest = max(tails, default=0)
        cells = [
            cell + " " * (longest - tail) if tail else cell
            for cell, tail in zip(cells, tails, strict=True)
        ]
    width = max(map(cell_len, [head, *cells]))
    pads = {cell: " " * (width - cell_len(cell)) for cell in (head, *cells)}
    return [cell + pads[cell] if is_label else pads[cell] + cell for cell in (head, *cells)]
