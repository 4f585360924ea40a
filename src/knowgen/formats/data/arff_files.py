"""Weka's ARFF, and KEEL's .dat, which adds ranges and the lines @inputs and @outputs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import IO

from knowgen.errors import KnowgenError, did_you_mean
from knowgen.formats.data.text_table import (
    MISSING,
    WAS_QUOTED,
    TextRow,
    TextTable,
    check_size,
    cleaned,
)
from knowgen.formats.line_errors import at_line, excerpt, line_error

_IN_QUOTES = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_BETWEEN_COMMAS = re.compile(rf",\s*((?:{_IN_QUOTES})(?=\s*(?:,|$))|[^,]*)")
_BETWEEN_SPACES = re.compile(rf"{_IN_QUOTES}|[^,\s]+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_IN_QUOTES}|[^\s{{]+)\s*(.+)", re.I)
_ROLE = re.compile(r"@(input|output)s?\s+(.*)", re.I)
_WEIGHT = re.compile(r"(.+?)[\s,]*\{\s*([-+\d.eE]+)\s*\}")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def is_arff(head: str) -> bool:
    return bool(re.search(r"^[^\S\n]*@(relation|attribute)\s", head, re.I | re.M))


def read_arff(file: IO[str], source: str) -> TextTable:
    lines = enumerate(file, start=1)
    numeric: set[str] = set()
    #: Every attribute, with its values if they are listed.
    values: dict[str, list[str]] = {}
    roles: dict[str, list[str]] = {}
    for number, line in _declarations(lines, source):
        if attribute := _ATTRIBUTE.match(line):
            name, kind = cleaned(_unquoted(attribute[1])), attribute[2]
            if name in values:
                raise line_error(source, number, f"the attribute {name} is declared twice.")
            if not re.match(r"\{.*\}|(numeric|real|integer|string|date)\b", kind, re.I):
                problem = "is not a type. It is numeric, string, date, or values such as {a,b}."
                raise line_error(source, number, f"{excerpt(kind)} {problem}")
            values[name] = _listed(kind[1 : kind.rindex("}")]) if kind[0] == "{" else []
            if re.match("numeric|real|integer", kind, re.I):
                numeric.add(name)
        elif role := _ROLE.match(line):
            roles[role[1].lower()] = _listed(role[2])
        elif not line.lower().startswith("@relation"):
            raise line_error(source, number, f"{excerpt(line)} is not a declaration of ARFF.")
    check_size(source, 0, len(values))
    inputs, outputs = roles.get("input", list(values)), roles.get("output", [])
    for name in {*inputs, *outputs} - values.keys():
        raise KnowgenError(f"{source} declares no attribute {name}. {did_you_mean(name, values)}")
    table = TextTable.from_rows(source, list(values), _rows(lines, list(values.values()), source))
    table.numeric = numeric
    table.nominal = {name: listed for name, listed in values.items() if name not in numeric}
    table.target = outputs[0] if outputs else None
    table.unused = (values.keys() - set(inputs)) | set(outputs)
    labels = table.target or list(values)[-1]
    if "unlabeled" not in values[labels]:  # KEEL's word for a row without a class
        table.columns[labels] = table.columns[labels].replace("unlabeled", "")
    return table


def _declarations(lines: Iterator[tuple[int, str]], source: str) -> list[tuple[int, str]]:
    """The declarations above @data, each in one line, even if its list of values was wrapped."""
    found: list[tuple[int, str]] = []
    for number, raw in lines:
        line = _without_comment(raw, r"(?<![^\s}])%")
        if line.lower().startswith("@data") and any(_ATTRIBUTE.match(text) for _, text in found):
            return found
        if line.startswith("@"):
            found.append((number, line))
        elif found and not found[-1][1].endswith("}"):
            found[-1] = found[-1][0], f"{found[-1][1]} {line}".strip()
    raise KnowgenError(f"{source} needs lines of @attribute, and then the line @data.")


def _rows(
    lines: Iterable[tuple[int, str]], values: list[list[str]], source: str
) -> Iterator[TextRow]:
    """The rows below @data, each repeated as often as its weight says."""
    # KEEL quotes nothing, so its value 50% does not start a comment.
    mark = r"(?<!\S)%" if any("%" in value for each in values for value in each) else "%"
    for number, raw in lines:
        line, weight = _without_comment(raw, mark), "1"
        if not line:
            continue
        if line.endswith("}") and (weighted := _WEIGHT.fullmatch(line)):
            line, weight = weighted.groups()
        with at_line(source, number):
            if not re.fullmatch(r"\d{1,6}(\.0*)?", weight):
                raise KnowgenError(
                    f"the row has the weight {weight}. Only a whole number below a million can "
                    "be used, as that many copies of the row."
                )
            cells = _sparse(line, values) if line[0] == "{" else _dense(line, len(values))
        yield from [TextRow(number, cells)] * int(float(weight))


def _dense(line: str, width: int) -> list[str]:
    has_quotes = "'" in line or '"' in line
    cells = _BETWEEN_COMMAS.findall(f",{line}") if has_quotes else line.split(",")
    if len(cells) != width:
        cells = _BETWEEN_SPACES.findall(line)
    if len(cells) != width:
        raise KnowgenError(f"the row does not have one cell for each of the {width} attributes.")
    return list(map(_unquoted, cells)) if has_quotes else cells


def _sparse(line: str, values: list[list[str]]) -> list[str]:
    """A sparse row's cells. One that it leaves out is 0, or a nominal attribute's first value."""
    cells = [listed[0] if listed else "0" for listed in values]
    words = _BETWEEN_SPACES.findall(line[1:-1])
    positions = words[::2]
    in_range = all(at.isdecimal() and int(at) < len(cells) for at in positions)
    if len(words) % 2 or not in_range or not line.endswith("}"):
        raise KnowgenError("a sparse row is pairs of a position and a value, as in {0 1.5, 3 red}.")
    for at, cell in zip(positions, words[1::2], strict=True):
        cells[int(at)] = _unquoted(cell)
    return cells


def _listed(text: str) -> list[str]:
    words = _BETWEEN_COMMAS.findall(f",{text}") if "," in text else _BETWEEN_SPACES.findall(text)
    return [name for word in words if (name := cleaned(_unquoted(word.strip())))]


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    text = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])
    return WAS_QUOTED + text if text and text in MISSING else text


def _without_comment(line: str, mark: str) -> str:
    if "%" in line:
        line = re.sub(rf"({_IN_QUOTES})|{mark}.*", lambda found: found[1] or "", line)
    return line.strip().rstrip("\x1a")  # DOS tools end a file with Ctrl-Z
