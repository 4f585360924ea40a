"""The header of Orange's .tab files: a line each of names, types and flags."""

from __future__ import annotations

import re
from typing import NamedTuple

from knowgen.formats.data.header import Layout
from knowgen.formats.data.text_table import TextRow, TextTable
from knowgen.formats.line_errors import line_error

_NUMERIC = {"c", "continuous"}
_TYPES = {"d", "discrete", "s", "string", "text", "t", "time", *_NUMERIC}
_FLAGS = re.compile(r"((c|class|m|meta|i|ignore|w|weight|\S+=\S*)( |$))*")


class OrangeHeader(NamedTuple):
    names: TextRow
    types: TextRow
    #: Without cells if the line is blank.
    flags: TextRow

    @property
    def layout(self) -> Layout:
        return Layout(self.names.cells, self.names, self.flags.line + 1, set())

    def declare(self, table: TextTable) -> None:
        """Note in the table what the types and the flags say of its columns."""
        for name, kind in zip(table.columns, self.types.cells, strict=False):
            if kind in _NUMERIC:
                table.numeric.add(name)
            elif kind not in ("", "t", "time"):  # A list of values is also a type.
                table.nominal[name] = []
        for name, cell in zip(table.columns, self.flags.cells, strict=False):
            flags = set(cell.split())
            if flags & {"w", "weight"}:
                problem = f"{name} holds weights, which no learner is given. Flag it as meta."
                raise line_error(table.source, self.flags.line, problem)
            if flags & {"c", "class"}:
                table.target = table.target or name
            if flags & {"c", "class", "m", "meta", "i", "ignore"}:
                table.unused.add(name)


def find_orange_header(rows: list[TextRow]) -> OrangeHeader | None:
    """The header, if one of a file's first rows holds Orange's types."""
    for names, types, below in zip(rows[:10], rows[1:], rows[2:], strict=False):
        has_flags = all(map(_FLAGS.fullmatch, below.cells))
        n_types = sum(cell in _TYPES or " " in cell or not cell for cell in types.cells)
        # A row of the letters c and m may be data, unless it is below types and has gaps.
        has_gaps = "" in below.cells and set(types.cells) <= _TYPES
        is_flagged = has_flags and ("class" in below.cells or has_gaps)
        if 2 * n_types > len(types.cells) and (is_flagged or _is_spelled_out(types)):
            return OrangeHeader(names, types, below if has_flags else TextRow(types.line, []))
    return None


def _is_spelled_out(types: TextRow) -> bool:
    return set(types.cells) <= _TYPES and not {"discrete", "continuous"}.isdisjoint(types.cells)
