"""What the header of a table of rules says about its columns."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from knowgen.formats.labels import CLASS_TITLE
from knowgen.formats.rule_file_cells import Row
from knowgen.formats.symbol_notation.conditions import SYMBOLS

logger = logging.getLogger(__name__)

CONDITION_TITLES = {"condition", "conditions", "pattern", "input", "inputs"}

# Titles in lower case, without spaces or punctuation. The first that a table has is taken.
_ACTIONS = ("action", "phenotype", "class", "act")
_FIELDS = {
    "prediction": ("prediction", "predictedpayoff", "payoff", "reward", "pred", "p"),
    "error": ("error", "predictionerror", "prederr", "epsilon"),
    "fitness": ("fitness", "fit", "f"),
    "numerosity": ("numerosity", "num", "n"),
    "experience": ("experience", "exp", "matchcount"),
    "fallback": ("fallback",),
    "order": ("order",),
    "reproduces": ("reproducesmodel",),
    "correct count": ("correctcount",),
    "listed inputs": ("specifiedattributenames",),
    "listed indices": ("conditionindexes",),
    "listed values": ("specifiedvalues", "conditionvalues"),
}
_NUMBERED = re.compile(r"(\D+)([0-9]{1,9})")
_NEVER_INPUTS = {
    *("", "id", "index", "unnamed: 0", "rule", "name", "note", "notes", "comment"),
    *("weight", "count", "frequency", "probability", "fitness", "numerosity", "experience"),
    *_FIELDS["prediction"][:-1],
}
_ROW_NUMBERS = {"no", "no.", "nr"}  # in the first column; elsewhere they may be inputs


class Header(NamedTuple):
    """A table's titles in lower case, and the positions of the class and of the inputs."""

    titles: list[str]
    class_column: int
    inputs: list[int]
    #: A program wrote the table, so its rows are all alike, and its other columns no surprise.
    is_export: bool = False
    #: Some inputs are nominal, so a cell may hold any value.
    has_values: bool = False
    #: The titles as they are written, unless this is an export.
    names: Sequence[str] = ()


def field_titles(titles: Iterable[str]) -> dict[str, str]:
    """Which of the columns that are neither input nor class holds each of a rule's statistics."""
    by_key = {_key(title): title for title in titles}
    return {
        name: by_key[alias]
        for name, aliases in _FIELDS.items()
        for alias in reversed(aliases)
        if alias in by_key
    }


def exported_header(header: Row, n_features: int) -> Header | None:
    """The columns of a population as learners write it, or None if this is not such a header."""
    titles, keys = [cell.casefold() for cell in header.cells], list(map(_key, header.cells))
    action = _find(keys, _ACTIONS)
    if (condition := _find(keys, ("condition", "cond"))) is not None:
        titles[condition] = "condition"
        return None if action is None else Header(titles, action, [condition], is_export=True)
    if "fitness" not in keys or "numerosity" not in keys:
        return None
    if action is None or keys[action] == "act":
        action = keys.index("fitness") - 1  # the scikit tools let the user name it
    inputs = [at for at, key in enumerate(keys[:action]) if key not in ("", "unnamed0")]
    default_names = [f"n{feature}" for feature in range(n_features)]
    if _find(keys, _FIELDS["listed values"]) is not None:
        inputs = []
    elif {key for key in keys if re.fullmatch(r"n\d+", key)} == set(default_names):
        inputs = [keys.index(name) for name in default_names]
    return Header(keys, action, inputs, is_export=True)


def handwritten_header(header: Row) -> Header | None:
    """The row as a header, unless it only says what is assumed anyway: inputs, then the class."""
    titles = [cell.casefold() for cell in header.cells]
    if not _is_header(titles, header.delimiter):
        return None
    columns = [
        at
        for at, title in enumerate(titles)
        if title not in _NEVER_INPUTS and not (at == 0 and title in _ROW_NUMBERS)
    ]
    classes = [at for at in columns if CLASS_TITLE.fullmatch(titles[at])]
    unnumbered = [at for at in columns if not _NUMBERED.fullmatch(titles[at])]
    if classes:
        class_column = classes[-1]
    elif len(columns) > 2 and [titles[at] for at in unnumbered] in (["y"], ["f"], ["out"]):
        class_column = unnumbered[0]
    elif len(columns) > 1 and any(titles[at] for at in range(len(titles)) if at not in columns):
        class_column = columns[-1]
    else:
        return None
    others = [at for at in columns if at != class_column and at not in classes]
    before = [at for at in others if at < class_column]
    # After the class come statistics and notes, unless they carry on a series such as x0, x1.
    series = {_stem(titles[at]) for at in before} - {None}
    inputs = [at for at in others if not before or at in before or _stem(titles[at]) in series]
    rest = [at for at in range(len(titles)) if at != class_column]
    return Header(titles, class_column, inputs or rest[-1:], names=header.cells)


def names_inputs(row: Row, n_inputs: int) -> bool:
    """Whether the row is a name for each input, and then one for the class."""
    titles = [cell.casefold() for cell in row.cells if cell]
    if len(set(titles)) != n_inputs + 1 or not all(title[0].isidentifier() for title in titles):
        return False
    ends_with_class = bool(CLASS_TITLE.fullmatch(titles[-1])) or titles[-1] in ("y", "f", "out")
    return row.delimiter != " " or ends_with_class


def in_input_order(columns: Header, source: str) -> Header:
    """The header with a shuffled series of inputs put in order. Both x0,x1 and x1,x0 stay."""
    titles, inputs = columns.titles, columns.inputs
    if {_stem(titles[at]) for at in inputs} != {"x"}:
        return columns
    ordered = sorted(inputs, key=lambda at: int(titles[at][1:]))
    if inputs in (ordered, ordered[::-1]):
        return columns
    names = ", ".join(titles[at] for at in ordered)
    logger.warning(f"{source}: the columns are out of order, and are read as {names}.")
    return columns._replace(inputs=ordered)


def _is_header(titles: list[str], delimiter: str) -> bool:
    if titles[:3] == ["0", "1", "2"]:  # a data frame's
        return bool(re.search(r"[^\W\d_]", "".join(titles)))
    if any(map(CLASS_TITLE.fullmatch, titles)):
        starts_rule = SYMBOLS.fullmatch(titles[0].replace("x", "_"))
        return not starts_rule and (delimiter != " " or titles[0] in CONDITION_TITLES)
    words = [title for title in titles if title]
    are_names = all(word.strip("x") for word in words[:-1])  # x is also don't care
    return delimiter != " " and len(words) > 2 and are_names and all(w[0].isalpha() for w in words)


def _key(title: str) -> str:
    return re.sub(r"[\W_]", "", title).casefold()


def _find(keys: list[str], aliases: Sequence[str]) -> int | None:
    return next((keys.index(alias) for alias in aliases if alias in keys), None)


def _stem(title: str) -> str | None:
    numbered = _NUMBERED.fullmatch(title)
    return numbered[1] if numbered else None
