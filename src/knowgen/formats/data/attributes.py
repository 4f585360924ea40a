"""Deciding whether a column of text is nominal, a bit or real, and turning it into numbers."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from knowgen.errors import KnowgenError, first_few
from knowgen.formats.data.options import ReadOptions
from knowgen.formats.data.text_table import MISSING, WAS_QUOTED, TextTable, cleaned
from knowgen.formats.labels import TRUTH_VALUES, natural_order, value_index
from knowgen.formats.line_errors import excerpt
from knowgen.formats.numbers import UNITS, decimal_mark, is_number, parse_number
from knowgen.rules.schema import Attribute

MAX_VALUES = 4096

#: A column of numbers and words, such as 2, 3, 4 and `more`, is nominal if it has no more numbers.
_MOST_CODES = 10
_WHOLE_NUMBER = re.compile(r"(-?\d+)(?:[.,]0+(?:[eE]\+?0+)?)?")
_NO_NUMBER = [*MISSING, *(WAS_QUOTED + word for word in MISSING)]


def labels(table: TextTable, name: str, values: Collection[str] = ()) -> pd.Categorical:
    """A column's cells as labels, which are never parsed as numbers.

    `values`, and those that the file declares, are labels even if they look like a missing cell.
    """
    declared = table.nominal.get(name, [])
    codes, cells = table.columns[name].factorize()
    missing = set(MISSING) - {*values, *declared}
    of_cells = {cell: label for cell in cells if cell not in missing and (label := cleaned(cell))}
    for cell, label in of_cells.items():
        if declared and label not in declared:
            problem = f"{excerpt(label)} is not among the values of {name}: {first_few(declared)}."
            raise table.error((table.columns[name] == cell).to_numpy(), problem)
    # A data frame writes the codes 1 and 2 as 1.0 and 2.0 once a cell is missing.
    names = {label: label for label in (*of_cells.values(), *declared)}
    has_thousands = any(  # as in 1, 10, 100 and 1,000
        any(name.endswith(f"{mark}000") for name in names) and not all(mark in n for n in names)
        for mark in ".,"
    )
    if all(map(_WHOLE_NUMBER.fullmatch, names)) and not has_thousands:
        names = {label: _WHOLE_NUMBER.sub(r"\1", label) for label in names}
    found = [names[of_cells[cell]] if cell in of_cells else None for cell in cells]
    return pd.Categorical(found, sorted(set(names.values()), key=natural_order))[codes]


def check_spellings(values: Iterable[str], name: str, source: str, group: str) -> None:
    """Refuse two values of a column that may be one, such as `Red` and `red`."""
    first: dict[str, str] = {}
    for value in sorted(values):
        key = unicodedata.normalize("NFKC", value).casefold().removesuffix(".")
        is_genotype = re.fullmatch(r"([a-z])\1", key)  # AA, Aa and aa differ
        if key and not is_genotype and first.setdefault(key, value) != value:
            raise KnowgenError(
                f"The column {name} of {source} has {excerpt(first[key])} and {excerpt(value)}. If "
                f"they are one value, spell them alike. If not, name the column in {group}.nominal."
            )


def indices(table: TextTable, name: str, attribute: Attribute) -> NDArray[np.float64]:
    """The index of each cell's value in a given nominal attribute, or NaN where it is missing."""
    cells = labels(table, name, attribute.values).remove_unused_categories()
    of_labels = []
    for label in cells.categories:
        try:
            of_labels.append(value_index(label, attribute))
        except KnowgenError as error:
            raise table.error(np.asarray(cells == label), str(error)) from None
    return np.array([*of_labels, np.nan]).take(cells.codes)  # A missing cell has the code -1.


class ColumnReader:
    """Turns a table's input columns into numbers."""

    def __init__(self, table: TextTable, inputs: Iterable[str], options: ReadOptions) -> None:
        self._table, self._group = table, options.group
        self._given_mark = {None: None, "point": ".", "comma": ","}[options.decimal]
        first_cells = (cell for name in inputs for cell in table.columns[name].iloc[:100])
        self._shown_mark = decimal_mark(filter(is_number, first_cells))

    def infer(self, name: str, as_written: bool) -> tuple[Attribute, NDArray[np.float64]]:
        """The column's attribute and cells. `as_written` makes it nominal, with no checks."""
        is_nominal = as_written or name in self._table.nominal
        if not is_nominal and (numbers := self._numbers_unless_nominal(name)) is not None:
            if ((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all():
                return Attribute.bit(name), numbers
            return Attribute.real(name, np.nanmin(numbers), np.nanmax(numbers)), numbers
        cells = labels(self._table, name)
        if len(values := cells.categories) > MAX_VALUES:
            raise KnowgenError(
                f"The column {name} of {self._table.source} has {len(values):,} different values, "
                f"and the limit for a nominal one is {MAX_VALUES:,}. If it is an id or free text, "
                f"leave it out with {self._group}.ignore."
            )
        if not as_written:
            check_spellings(values, name, self._table.source, self._group)
        return Attribute.nominal(name, values), np.where(cells.isna(), np.nan, cells.codes)

    def encode(self, name: str, attribute: Attribute) -> NDArray[np.float64]:
        """The column as the cells of a given attribute."""
        if not attribute.is_real:
            return indices(self._table, name, attribute)
        numbers, is_word = self._parse(name)
        if is_word.any():
            word = self._table.columns[name][is_word].iloc[0]
            raise self._table.error(is_word, f"{name} takes numbers, not {excerpt(word)}.")
        return numbers

    def _numbers_unless_nominal(self, name: str) -> NDArray[np.float64] | None:
        """The column's numbers, or None for a column of words. A stray word is refused."""
        numbers, is_word = self._parse(name)
        if not is_word.any():
            return numbers
        words, known = self._table.columns[name][is_word], numbers[~np.isnan(numbers)]
        are_codes = len(np.unique(known)) <= _MOST_CODES
        if len(known) > 3 * len(words):
            is_stray = not are_codes or words.is_unique or words.iloc[0].startswith("#")
        else:  # One word among many numbers stands for a missing one, however often it comes.
            is_stray = not are_codes and words.nunique() == 1
        word, advice = excerpt(words.iloc[0]), f"or name the column in {self._group}.nominal."
        if words.nunique() > _MOST_CODES and all(is_number(w.strip(UNITS)) for w in words.head(99)):
            problem = f"{name} has amounts such as {word}. Save them as plain numbers,"
        elif is_stray or name in self._table.numeric:
            problem = f"{word} is among the numbers of the column {name}. Write ? if it is missing,"
        else:
            return None
        raise self._table.error(is_word, f"{problem} {advice}")

    def _parse(self, name: str) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Each cell's number or NaN, and which cells are words."""
        table, cells = self._table, self._table.columns[name]
        is_missing = cells.isin(_NO_NUMBER).to_numpy()
        cells = cells.mask(is_missing) if is_missing.any() else cells
        mark = "." if name in table.numeric else self._given_mark or self._shown_mark
        numbers = _plain_numbers(cells, mark)
        if numbers is None:
            codes, found = cells.factorize()
            mark = self._decimal_mark(name, list(found))
            of_cells = [parse_number(TRUTH_VALUES.get(c.casefold(), c), mark) for c in found]
            numbers = np.array([*of_cells, None], dtype=np.float64)[codes]
        if np.isinf(numbers).any():
            raise table.error(
                np.isinf(numbers), f"{name} is infinite. Write ? for a missing value."
            )
        return numbers, np.isnan(numbers) & ~is_missing

    def _decimal_mark(self, name: str, cells: list[str]) -> str:
        """The mark that is given, or that the column shows, or that the other columns show."""
        numbers = list(filter(is_number, cells))
        if mark := self._given_mark or decimal_mark(numbers) or self._shown_mark:
            return mark
        unclear = [cell for cell in numbers if "," in cell]
        if unclear and len(numbers) > len(cells) / 2 and all(c.count(",") == 1 for c in unclear):
            raise self._table.error(
                (self._table.columns[name] == unclear[0]).to_numpy(),
                f"the comma of {unclear[0]} in the column {name} may mark decimals or thousands. "
                f"Say which with {self._group}.decimal=comma or {self._group}.decimal=point.",
            )
        return "."


def _plain_numbers(cells: pd.Series[str], mark: str | None) -> NDArray[np.float64] | None:
    """The numbers, if every cell is one and none has a mark between thousands."""
    if mark == ",":
        if cells.str.contains(".", regex=False).any():
            return None
        cells = cells.str.replace(",", ".")
    with suppress(pa.ArrowInvalid):
        return np.asarray(pa.array(cells).cast(pa.float64()))
    return None
