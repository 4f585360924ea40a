"""One line of a list or table as a rule: its condition, its class, and whatever else it holds."""

from __future__ import annotations

import re

from knowgen.errors import KnowgenError
from knowgen.formats.formula_escaping import plain_text
from knowgen.formats.labels import class_name
from knowgen.formats.rule_file_cells import DELIMITERS, INTERVAL, QUOTED, Row, split_row
from knowgen.formats.symbol_notation.conditions import (
    FILLER,
    SPREADSHEET_DAMAGE,
    SYMBOLS,
    condition_text,
    is_condition,
    n_inputs,
    term_text,
)
from knowgen.formats.symbol_notation.header import CONDITION_TITLES, Header
from knowgen.formats.written_rule import WrittenRule

IN_WORDS = re.compile(r"^true$|.[<>=≤≥≠]| in ?\{")

_ARROW = re.compile(r":|->|=>|→|=")
_COMMENT = re.compile(r"\s+(?:#|//).*")
_NUMBER = re.compile(r"[-+]?[\d.,]+([eE][-+]?\d+)?")
# The two forms of a population that need no header, by their number of cells.
_XCSLIB = ["xcslib id", "condition", "action", "pred", "error", "fitness", "size", "exp", "num"]
_UNTITLED = {
    3: Header(["condition", "action", "prediction"], 1, [0], is_export=True),
    9: Header(_XCSLIB, 2, [1], is_export=True),
}


def read_rule(row: Row, columns: Header | None = None, n_features: int = 0) -> WrittenRule:
    """The row's rule. A population gives `n_features`, and its rows may go on with statistics."""
    if whole := QUOTED.fullmatch(row.text):
        row = split_row(row.number, whole[1].replace('""', '"'))
    if n_features and not columns:
        row, columns = _with_statistics(row, n_features)
    if columns and columns.is_export and (rule := _left_as_written(row, columns)):
        return rule
    others: dict[str, str] = {}
    arrow = _ARROW.search(row.text)
    is_wide = columns is not None and len(columns.titles) > 2
    if arrow and not is_wide and (is_condition(row.text[: arrow.start()]) or len(row.cells) < 2):
        separator, cells, label = ":", [row.text[: arrow.start()]], row.text[arrow.end() :]
    elif columns and _fits(row, columns):
        separator, (cells, label, others) = row.delimiter, _titled(row, columns)
    else:
        separator, (cells, label) = row.delimiter, _untitled(row)
    is_export = columns is not None and columns.is_export
    if SPREADSHEET_DAMAGE.search(" ".join(cells if is_export else [*cells, row.text])):
        raise KnowgenError(
            "a spreadsheet has taken a cell for a number or a formula. "
            "Format the column as text, and enter it again."
        )
    if len(cells) > 1 and not INTERVAL.search(" ".join(cells)):
        cells = [term_text(cell) for cell in cells]
    condition = condition_text(cells) if cells else ""
    label = plain_text(label) if is_export or separator not in ": " else _class_in(label)
    if not label.strip() or (label in ("#", "*") and separator != ":"):
        raise KnowgenError("it has no class.")
    parts = frozenset(map(len, FILLER.split(" ".join(cells).strip())))
    return WrittenRule(row.number, condition, class_name(label), others, separator, parts)


def read_else(text: str, number: int, columns: Header | None, n_features: int) -> WrittenRule:
    """What follows `else`: a rule, or the default class as a rule with an empty condition."""
    if not QUOTED.fullmatch(text):
        row = split_row(number, text)
        first = row.cells[0]
        if _ARROW.search(text) or (row.cells[1:] and (is_condition(first) or row.delimiter != " ")):
            return read_rule(row, columns, n_features)._replace(has_else=True)
    if len(text) > 1 and "#" in text and is_condition(text):
        raise KnowgenError("it has no class.")
    return WrittenRule(number, "", class_name(_class_in(text)), has_else=True)


def without_comment(line: str) -> str:
    """The line without a comment that follows a whole rule. In `0 1 # yes`, the # is not one."""
    for remark in re.finditer(r"\s+(?://|#+ +[^\W\d_]{2})", line):
        head = line[: remark.start()]
        is_whole = re.search(r"[:\t;,|]|^\S\S+ +\S", INTERVAL.sub("#", head.lstrip(" ")))
        if head.count('"') % 2 == 0 and (is_whole or "//" in remark[0]):
            return head
    return line


def _left_as_written(row: Row, columns: Header) -> WrittenRule | None:
    """The rule with its cells unparsed, if only the domain's attributes can tell their meaning."""
    cells = [row.cells[at] for at in columns.inputs if at < len(row.cells)]
    is_in_words = len(cells) == 1 and len(row.cells) > 1 and IN_WORDS.search(cells[0])
    if not (is_in_words or columns.has_values) or not _fits(row, columns):
        return None
    others = dict(reversed(list(zip(columns.titles, row.cells, strict=False))))
    label = class_name(plain_text(row.cells[columns.class_column]))
    return WrittenRule(row.number, "", label, others, cells=list(map(plain_text, cells)))


def _with_statistics(row: Row, n_features: int) -> tuple[Row, Header | None]:
    """The row and its implied header, if it is `condition:action:prediction` or xcslib's."""
    parts = re.split(r":|->|=>|→", row.text)
    cells = [cell.strip() for cell in (parts if parts[1:] else row.cells) if cell]
    if columns := _UNTITLED.get(len(cells)):
        condition, numbers = cells[columns.inputs[0]], cells[columns.class_column + 1 :]
        is_whole = is_condition(condition) and n_inputs(condition) >= min(2, n_features)
        if is_whole and all(map(_NUMBER.fullmatch, numbers)):
            return row._replace(cells=cells), columns
    return row, None


def _fits(row: Row, columns: Header) -> bool:
    """Whether the row has the header's columns. Some programs drop empty cells from its end."""
    if not columns.is_export:
        return len(row.cells) == len(columns.titles) > 1
    filled = [at for at, title in enumerate(columns.titles) if title not in ("", "fallback")]
    if len(row.cells) <= filled[-1] or any(row.cells[len(columns.titles) :]):
        raise KnowgenError(
            f"the header has {len(columns.titles)} columns, and this row has {len(row.cells)}."
        )
    return True


def _titled(row: Row, columns: Header) -> tuple[list[str], str, dict[str, str]]:
    """The cells of the condition, that of the class, and the rest by title."""
    titles, inputs = columns.titles, columns.inputs
    cells = row.cells + [""] * (len(titles) - len(row.cells))
    named = [at for at in inputs if titles[at] in CONDITION_TITLES]
    # `input` titles the whole condition, unless it is one of several columns of one symbol each.
    if named and not all(is_condition(cells[at]) and n_inputs(cells[at]) == 1 for at in inputs):
        inputs = named
    terms = [cells[at] for at in inputs]
    if columns.is_export and inputs != named:
        terms = [term_text(term, bare_intervals=True) for term in terms]
    used = {*inputs, columns.class_column}
    others = {titles[at]: cells[at] for at in reversed(range(len(titles))) if at not in used}
    return terms, cells[columns.class_column], others


def _untitled(row: Row) -> tuple[list[str], str]:
    """The cells of the condition, and that of the class, where no header says which they are."""
    filled = [at for at, cell in enumerate(row.cells) if cell]
    cells = row.cells[filled[0] : filled[-1] + 1] if filled else []
    if len(cells) < 2:
        raise KnowgenError("it needs a condition and a class, as in 01#0##:1.")
    if row.delimiter != " ":
        return cells[:-1], cells[-1]
    if len(cells[0]) > 1 and not INTERVAL.search(row.line):
        if cells[2:] and SYMBOLS.fullmatch(cells[1]) and not cells[2].startswith(("#", "//")):
            raise KnowgenError(
                "it is unclear where the condition ends. Put a colon before the class."
            )
        return cells[:1], " ".join(cells[1:])
    length = next((at for at, cell in enumerate(cells) if not is_condition(cell)), len(cells) - 1)
    if length == 0 or (cells[length + 1 :] and SYMBOLS.fullmatch(cells[length + 1])):
        length = len(cells) - 1  # a stray symbol, which is named later
    return cells[:length], " ".join(cells[length:])


def _class_in(rest_of_line: str) -> str:
    if quoted := QUOTED.match(rest_of_line.strip()):
        return quoted[1].replace('""', '"')
    name = _COMMENT.sub("", rest_of_line).strip(f" {DELIMITERS}")
    if re.search(rf"[01#*]\s*:|[{DELIMITERS}]", class_name(name)):
        raise KnowgenError(
            "more follows its class. Write one rule a line, or quote the class name."
        )
    return name


def rule_or_none(text: str) -> WrittenRule | None:
    """The text's rule, if it is one."""
    try:
        return read_rule(split_row(0, text))
    except KnowgenError:
        return None
