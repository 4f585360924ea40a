"""Which of a data file's columns is the class, which are inputs, and which are left out."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection

import numpy as np

from knowgen.errors import KnowgenError, did_you_mean, first_few
from knowgen.formats.data.options import ReadOptions
from knowgen.formats.data.text_table import MISSING, TextTable, cleaned
from knowgen.formats.labels import CLASS_TITLE, position_of
from knowgen.formats.numbers import UNITS, is_number
from knowgen.rules.schema import Schema

logger = logging.getLogger(__name__)

#: Matched against a title's words, in lower case and with a space between them.
_ID_TITLE = re.compile(
    r"(.* )?(id|idx|no|nr|uuid)|id .*|#|index|unnamed \d+|row( ?(names?|num|number))?|column 0"
    r"|(sample code |serial )?number|(case|customer|instance|passenger|patient|row|sample|user)id"
)
_N_SAMPLED_ROWS = 10_000


def named_columns(table: TextTable, keys: list[str | int] | None, setting: str) -> list[str]:
    """The names of the columns that a setting gives by name or by position."""
    return [_column_name(table, key, setting) for key in keys or []]


def class_column(table: TextTable, options: ReadOptions, attributes: Collection[str] = ()) -> str:
    """The column of the class. `attributes` are names that are known to be those of inputs."""
    setting = f"{options.group}.target"
    if options.target is not None:
        target = _column_name(table, options.target, setting)
        if not table.has_header:  # The inputs are x0, x1 and so on, wherever the class is.
            at, names = list(table.columns).index(target), list(table.columns)[:-1]
            target = f"column {at}"
            table.rename([*names[:at], target, *names[at:]])
        if target in _ignored(table, options):
            raise KnowgenError(f"{setting} is {target}, which {options.group}.ignore leaves out.")
        return target
    ignored = _ignored(table, options)
    # An empty column with a title stays, to be refused. Else an input would become the class.
    names = [
        name
        for name in table.columns
        if name not in ignored and not (_is_untitled(table, name) and _is_empty(table, name))
    ]
    if not names:
        raise KnowgenError(f"{table.source} has no column that is not ignored or empty.")
    if table.target in names:
        return table.target
    known = {name.casefold() for name in attributes if table.has_header}
    names = [name for name in names if name.casefold() not in known] or names
    # A column called `category` or `action` may well be an input, so it has to be the last.
    if titled := [name for name in names if re.fullmatch("class_*|target|label", name, re.I)]:
        return titled[-1]
    others = [name for name in names if not re.fullmatch(r"[xX]_?\d+", name)]
    if others in (["y"], ["Y"]):
        return others[0]
    while names and table.has_header and _is_id(table, names[-1]):
        names.pop()
    if not names or _is_id(table, names[-1]):
        raise KnowgenError(
            f"The last column of {table.source} is an id, so it is not the class. Name the class "
            f"with {setting}, as in {setting}=0 for the first column."
        )
    return names[-1]


def input_columns(table: TextTable, target: str | None, options: ReadOptions) -> list[str]:
    """The columns beside the class, less empty ones, and less ids unless `ignore` is given."""
    names = _candidates(table, target, options)
    empty = [name for name in names if _is_empty(table, name)]
    ids = [name for name in names if options.ignore is None and _is_id(table, name)]
    inputs = [name for name in names if name not in empty and name not in ids]
    advice = f"{options.group}.ignore replaces this choice, and [] keeps every column."
    if not inputs:
        beside = f" and the id {first_few(ids)}. {advice}" if ids else "."
        raise KnowgenError(f"{table.source} has no column of inputs beside the class{beside}")
    if ids:
        logger.warning(f"{table.source}: left out {first_few(ids)} as an id. {advice}")
    if titled := [name for name in empty if not _is_untitled(table, name)]:
        logger.warning(
            f"{table.source}: left out {first_few(titled)}, where every cell is missing."
        )
    return inputs


def attribute_columns(
    table: TextTable, target: str | None, schema: Schema, options: ReadOptions
) -> list[str]:
    """The column of each attribute: by name if the header has those names, else by position."""
    names = _candidates(table, target, options)
    by_case = {name.casefold(): name for name in names if table.has_header}
    found = [
        name if name in by_case.values() else by_case.get(name.casefold()) for name in schema.names
    ]
    if None not in found:
        if others := [name for name in names if name not in found]:
            logger.warning(f"{table.source}: left out {first_few(others)}, which the domain lacks.")
        return list(filter(None, found))
    is_numbered = all(re.fullmatch(r"x\d+", name) for name in names)
    if schema.named and any(found) and not is_numbered:
        lacking = schema.names[found.index(None)]
        spare = [name for name in names if name not in found]
        advice = f" {did_you_mean(lacking, spare)}" if spare else ""
        raise KnowgenError(f"{table.source} has no column for the attribute {lacking}.{advice}")
    if target is None:
        names = [name for name in names if not CLASS_TITLE.fullmatch(name)]
    if len(names) > len(schema):
        names = [name for name in input_columns(table, target, options) if name in names]
    if len(names) != len(schema):
        raise KnowgenError(
            f"{table.source} has {len(names)} columns of inputs ({first_few(names)}), and the "
            f"domain has {len(schema)} attributes. {options.group}.ignore leaves columns out."
        )
    if schema.named and not is_numbered:
        raise KnowgenError(
            f"{table.source} has the columns {first_few(names)}, and the domain's attributes are "
            f"{first_few(schema.names)}. Give the columns those names, or remove the header to "
            "have them read in their order."
        )
    return names


def _candidates(table: TextTable, target: str | None, options: ReadOptions) -> list[str]:
    left_out = {target, *table.unused, *_ignored(table, options)}
    return [name for name in table.columns if name not in left_out]


def _ignored(table: TextTable, options: ReadOptions) -> list[str]:
    return named_columns(table, options.ignore, f"{options.group}.ignore")


def _column_name(table: TextTable, key: str | int, setting: str) -> str:
    names = list(table.columns)
    if isinstance(key, int) and -len(names) <= key < len(names):
        return names[key]
    if key in table.columns:
        return str(key)
    if (position := position_of(cleaned(str(key)), names)) is not None:
        return names[position]
    raise KnowgenError(
        f"{setting}: {table.source} has no column {key}. {did_you_mean(str(key), names)} "
        f"Positions go from 0 to {len(names) - 1}."
    )


def _is_untitled(table: TextTable, name: str) -> bool:
    return not table.has_header or bool(re.fullmatch(r"column \d+", name))


def _is_empty(table: TextTable, name: str) -> bool:
    cells = table.columns[name]
    return cells.iloc[0] in MISSING and bool(cells.isin(MISSING).all())


def _is_id(table: TextTable, name: str) -> bool:
    """Whether the column tells the rows apart by words, by a count, or under an id's title."""
    cells = table.columns[name]
    sample = cells.iloc[:_N_SAMPLED_ROWS]
    if sample.nunique() <= 0.9 * len(sample):
        return False
    title = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|#", name)).lower()
    has_id_title = bool(_ID_TITLE.fullmatch(title))
    if 2 * sum(is_number(cell.strip(UNITS)) for cell in sample.iloc[:100]) < len(sample.iloc[:100]):
        return has_id_title or len(cells) >= 20  # Fewer rows may well have no word twice.
    whole = r"[0-9]+(\.0+)?"
    if sample.str.fullmatch(whole).mean() <= 0.9:
        return False
    if has_id_title or len(cells) < 10:
        return has_id_title
    numbers = cells[cells.str.fullmatch(whole)].astype(float).to_numpy()
    steps = np.diff(numbers)
    # A count may have been shuffled since, and have lost a few rows.
    is_dense = np.ptp(numbers) < 1.1 * len(numbers) and len(np.unique(numbers)) == len(numbers)
    return bool(is_dense or (steps == steps[0]).all())
