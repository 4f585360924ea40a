"""A data file's columns as attributes, and its cells as the numbers that learners get."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knowgen.bits import PackedBits
from knowgen.errors import KnowgenError, first_few
from knowgen.formats.data.columns import Column, Columns, by_value
from knowgen.formats.data.sheet import Cells, Sheet, as_text
from knowgen.formats.notation import (
    SPREADSHEET_DAMAGE,
    TRUTH_VALUES,
    class_index,
    natural_order,
    notice_positions,
    notice_spellings,
    value_index,
)
from knowgen.formats.numbers import decimal_mark, parse_number
from knowgen.formats.table import excerpt
from knowgen.rules.schema import Attribute, Schema

logger = logging.getLogger(__name__)

MAX_VALUES = 4096
#: A column of numbers and words, such as 2, 3, 4 and `more`, is nominal if it has no more numbers.
_MOST_CODES = 10


def attribute_of(sheets: Sequence[Sheet], name: str, is_nominal: bool, group: str) -> Attribute:
    """What a column is, in the files that have it. Its cells are brought to that form."""
    if not is_nominal:
        for sheet in sheets:
            sheet.columns[name] = _numbers_or_text(sheet, name, group)
    if is_nominal or any(isinstance(each.columns[name], pd.Categorical) for each in sheets):
        for sheet in sheets:
            sheet.columns[name] = as_text(sheet.columns[name])
        values = {value for sheet in sheets for value in as_text(sheet.columns[name]).categories}
        if len(values) > MAX_VALUES:
            raise KnowgenError(
                f"The column {name} of {sheets[0].source} has {len(values):,} different values, "
                f"and the limit for a nominal one is {MAX_VALUES:,}. If it is an id or free text, "
                f"leave it out with {group}.ignore."
            )
        notice_spellings(values, f"values of {name}", sheets[0].source)
        return Attribute.nominal(name, sorted(values, key=natural_order))
    if all(_are_bits(np.asarray(sheet.columns[name])) for sheet in sheets):
        return Attribute.bit(name)
    columns = [np.asarray(sheet.columns[name]) for sheet in sheets]
    low = np.fmin.reduce([np.fmin.reduce(cells) for cells in columns])
    return Attribute.real(name, low, np.fmax.reduce([np.fmax.reduce(cells) for cells in columns]))


def inputs_of(
    sheet: Sheet, names: Sequence[str], schema: Schema
) -> tuple[PackedBits | Columns, int]:
    """The rows, and how many of their cells are missing."""
    X = Columns([_encoded(sheet, *each) for each in zip(names, schema, strict=True)])
    n_missing = sum(column.n_missing for column in X.columns)
    return X.packed() if schema.is_binary and not n_missing else X, n_missing


def drop_unlabelled(sheet: Sheet, target: str) -> None:
    is_missing = np.asarray(pd.isna(sheet.columns[target]))
    if is_missing.all():
        raise KnowgenError(f"No row of {sheet.source} has a class in the column {target}.")
    if is_missing.any():
        logger.warning(
            f"{sheet.source}: left out {is_missing.sum():,} of the rows, which have no class: "
            f"line {first_few(sheet.lines[is_missing])}."
        )
        sheet.keep(~is_missing)


def labels_of(sheet: Sheet, target: str, class_names: Sequence[str]) -> NDArray[np.int32]:
    position = {name: at for at, name in enumerate(class_names)}
    by_position: list[str] = []

    def index_of(text: str) -> int:
        return position[text] if text in position else class_index(text, class_names, by_position)

    indices = _translated(sheet, target, index_of).numbers()
    notice_positions(by_position, sheet.source)
    return indices.astype(np.int32)


def _numbers_or_text(sheet: Sheet, name: str, group: str) -> Cells:
    """Text that pandas left as it was may be numbers in a spreadsheet's form, or True and False."""
    cells = sheet.columns[name]
    if not isinstance(cells, pd.Categorical):
        return cells
    of_values = _parsed(sheet, name, cells)
    if np.isnan(of_values).all() and of_values:
        return cells
    numbers = by_value(cells, of_values).numbers()
    is_word = np.isnan(numbers) & (cells.codes >= 0)
    if not is_word.any():
        return numbers
    words, n_numbers = list(map(str, cells[is_word].unique())), int((~np.isnan(numbers)).sum())
    is_stray = len(words) == is_word.sum() or len(np.unique(numbers)) > _MOST_CODES + 1
    if n_numbers > 3 * is_word.sum() and (is_stray or SPREADSHEET_DAMAGE.search(words[0])):
        raise sheet.error(
            is_word,
            f"{excerpt(words[0])} is among the numbers of the column {name}. Mend it, write ? for "
            f"a missing value, or name the column in {group}.nominal.",
        )
    return cells


def _parsed(sheet: Sheet, name: str, cells: pd.Categorical) -> list[float]:
    """Each category's number, or NaN. Whether `1,234` is above 2 depends on the other cells."""
    values = [value for value in cells.categories if re.fullmatch(r"[-+−\d.,'’ eE]*\d", value)]
    mark = decimal_mark(values) or sheet.decimal_mark
    if mark is None and (unclear := next((value for value in values if "," in value), None)):
        mark = "," if sheet.delimiter == ";" else "."
        if (number := parse_number(unclear, mark)) is not None:
            logger.warning(
                f"{sheet.source}: {unclear} in the column {name} is read as {number:.15g}."
            )
            sheet.decimal_mark = mark

    def number_of(text: str) -> float:
        number = parse_number(TRUTH_VALUES.get(text.casefold(), text), mark or ".")
        return np.nan if number is None else number

    return list(map(number_of, cells.categories))


def _numbers(sheet: Sheet, name: str) -> NDArray[np.float64]:
    cells = sheet.columns[name]
    if isinstance(cells, pd.Categorical):
        numbers = by_value(cells, _parsed(sheet, name, cells)).numbers()
        if (is_word := np.isnan(numbers) & (cells.codes >= 0)).any():
            raise sheet.error(
                is_word, f"{name} takes numbers, not {excerpt(str(cells[is_word][0]))}."
            )
        return numbers
    if cells.dtype.kind == "f" and (is_infinite := np.isinf(cells)).any():
        raise sheet.error(is_infinite, f"{name} is infinite. Write ? for a missing value.")
    return cells


def _encoded(sheet: Sheet, name: str, attribute: Attribute) -> Column:
    cells = sheet.columns[name]
    if attribute.is_real:
        return Column(_numbers(sheet, name))
    if attribute.kind == "bit" and isinstance(cells, np.ndarray) and _are_bits(cells):
        return Column(cells)
    return _translated(sheet, name, lambda text: value_index(text, attribute))


def _are_bits(cells: NDArray[Any]) -> bool:
    if cells.dtype.kind in "iu":
        return bool(cells.min() >= 0 and cells.max() <= 1)
    return all(((part == 0) | (part == 1) | np.isnan(part)).all() for part in (cells[:99], cells))


def _translated(sheet: Sheet, name: str, index_of: Callable[[str], int]) -> Column:
    cells = as_text(sheet.columns[name])

    def blamed(text: str) -> float:
        try:
            return index_of(text)
        except KnowgenError as error:
            if (is_wrong := np.asarray(cells == text)).any():
                raise sheet.error(is_wrong, str(error)) from None
            return np.nan  # a value that the file declares, and never uses

    return by_value(cells, list(map(blamed, cells.categories)))
