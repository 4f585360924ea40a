"""A data file's rows as inputs and classes: in a schema of their own, or in a given one."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits
from knowgen.errors import KnowgenError, first_few
from knowgen.formats.data import roles
from knowgen.formats.data.attributes import (
    MAX_VALUES,
    ColumnReader,
    check_spellings,
    indices,
    labels,
    shared_labels,
)
from knowgen.formats.data.options import ReadOptions
from knowgen.formats.data.reader import read_text_table
from knowgen.formats.data.text_table import TextTable
from knowgen.formats.numbers import parse_number
from knowgen.formats.textfile import FilePath
from knowgen.rules.schema import Attribute, Schema

logger = logging.getLogger(__name__)


class Labelled(NamedTuple):
    """Inputs, which are packed if all are bits and none is missing, and their class indices."""

    X: Inputs
    y: NDArray[np.int32]


class FileData(NamedTuple):
    """The rows of a file and of any test file, with the attributes and classes that they show."""

    schema: Schema
    class_names: tuple[str, ...]
    rows: Labelled
    test: Labelled | None


def read_data(path: FilePath, test_path: FilePath | None, options: ReadOptions) -> FileData:
    """The rows of a file, whose columns decide the attributes and the classes."""
    train = read_text_table(path, options)
    target = roles.class_column(train, options)
    inputs = roles.input_columns(train, target, options)
    listed = [name for name, values in train.nominal.items() if values]
    nominal = {*listed, *_nominal_columns(train, options)}
    tables = [train]
    if test_path is not None:
        tables.append(_renamed_like(read_text_table(test_path, options), train, [*inputs, target]))
    for table in tables:
        _drop_unlabelled(table, target)
    classes = _classes(tables, target)
    class_names = tuple(classes[0].categories)
    if target not in nominal:
        check_spellings(class_names, target, train.source, options.group)

    reader = ColumnReader(tables, [name for name in inputs if name not in nominal], options)
    attributes, columns = [], []
    for name in inputs:
        attribute, cells = reader.infer(name, name in nominal)
        attributes.append(attribute)
        columns.append(cells)
        for table in tables:
            del table.columns[name]  # The text takes more memory than its numbers.
    schema = Schema(tuple(attributes)).with_names(inputs)
    rows, *test = (
        _labelled(table, [cells[at] for cells in columns], classes[at].codes, schema, target)
        for at, table in enumerate(tables)
    )
    if test:
        _notice_new_values(tables, [rows, *test], schema, class_names)
    return FileData(schema, class_names, rows, test[0] if test else None)


def read_labelled(
    path: FilePath, schema: Schema, class_names: Sequence[str], options: ReadOptions
) -> Labelled:
    """The rows of a file, as the given attributes and classes."""
    table = read_text_table(path, options)
    target = roles.class_column(table, options, schema.names)
    _drop_unlabelled(table, target, class_names)
    columns = _encoded(table, target, schema, options)
    y = indices(table, target, Attribute.nominal("the class", class_names))
    return _labelled(table, columns, y, schema, target)


def read_inputs(path: FilePath, schema: Schema, options: ReadOptions) -> Inputs:
    """The inputs of a file, as the given attributes. It needs no class, and any is left out."""
    table = read_text_table(path, options)
    return _stacked(_encoded(table, None, schema, options), schema)


def _encoded(
    table: TextTable, target: str | None, schema: Schema, options: ReadOptions
) -> list[NDArray[np.float64]]:
    attributes = dict(
        zip(roles.attribute_columns(table, target, schema, options), schema, strict=True)
    )
    reals = [name for name, attribute in attributes.items() if attribute.is_real]
    if codes := [name for name in _nominal_columns(table, options) if name in reals]:
        raise KnowgenError(
            f"{options.group}.nominal names {first_few(codes)}, which the domain has as real."
        )
    reader = ColumnReader([table], reals, options)
    return [reader.encode(name, attribute) for name, attribute in attributes.items()]


def _stacked(columns: list[NDArray[np.float64]], schema: Schema) -> Inputs:
    X = np.column_stack(columns)
    return PackedBits.from_array(X) if schema.is_binary and not np.isnan(X).any() else X


def _labelled(
    table: TextTable,
    columns: list[NDArray[np.float64]],
    y: NDArray[Any],
    schema: Schema,
    target: str,
) -> Labelled:
    """The finished rows. A notice says how they were read."""
    kinds = [
        f"{title}: {first_few(names, 4) or 'none'}"
        for title, kind in (("Nominal", "nominal"), ("Bits", "bit"), ("Real", "real"))
        if (names := [each.name for each in schema if each.kind == kind]) or kind == "nominal"
    ]
    header = "" if table.has_header else " with no header"
    logger.warning(
        f"{table.source}: {len(y):,} rows{header}, and the class is {target!r}. "
        f"{'. '.join(kinds)}. Missing cells: {sum(np.isnan(cells).sum() for cells in columns):,}."
    )
    return Labelled(_stacked(columns, schema), y.astype(np.int32))


def _nominal_columns(table: TextTable, options: ReadOptions) -> list[str]:
    if options.nominal == ["all"] and "all" not in table.columns:
        return list(table.columns)
    return roles.named_columns(table, options.nominal, f"{options.group}.nominal")


def _drop_unlabelled(table: TextTable, target: str, class_names: Sequence[str] = ()) -> None:
    is_missing = np.asarray(labels(table, target, class_names).isna())
    if is_missing.all():
        raise KnowgenError(f"No row of {table.source} has a class in the column {target}.")
    if is_missing.any():
        logger.warning(
            f"{table.source}: left out {is_missing.sum():,} of the rows, which have no class: "
            f"{table.unit} {first_few(table.lines[is_missing])}."
        )
        table.keep(~is_missing)


def _renamed_like(test: TextTable, train: TextTable, needed: list[str]) -> TextTable:
    """The test file with the training file's names: by name if both have a header."""
    if test.has_header and train.has_header:
        by_case = {name.casefold(): name for name in train.columns if name not in test.columns}
        test.rename([by_case.pop(name.casefold(), name) for name in test.columns])
    elif len(test.columns) == len(train.columns):
        test.rename(train.columns)
    else:
        raise KnowgenError(
            f"{test.source} has {len(test.columns)} columns, and {train.source} has "
            f"{len(train.columns)}. Give both the same columns, or both a header."
        )
    if lacking := [name for name in needed if name not in test.columns]:
        raise KnowgenError(f"{test.source} lacks columns of {train.source}: {first_few(lacking)}.")
    return test


def _classes(tables: list[TextTable], target: str) -> list[pd.Categorical]:
    """The class of each row of each file. A column that cannot be the class is refused."""
    train, n_rows = tables[0], len(tables[0].lines)
    seen = set(labels(train, target).unique())
    column = f"The column {target!r} of {train.source}"
    if len(seen) < 2:
        raise KnowgenError(
            f"{column} holds only the class {first_few(seen)}. If another column is the class, "
            "name it with domain.target."
        )
    n_fractions = sum(not (parse_number(name) or 0.0).is_integer() for name in seen)
    is_measurement = n_fractions > 10 or len(seen) > max(20, n_rows / 2)
    if is_measurement or len(seen) > MAX_VALUES:
        raise KnowgenError(
            f"{column} has {len(seen):,} different values in {n_rows:,} rows, so it is a "
            "measurement or an id, and not a class. Name the class with domain.target."
        )
    for test in tables[1:]:
        if not any(name.endswith(".") for name in seen):  # UCI's Adult ends test rows with a dot
            test.columns[target] = test.columns[target].str.removesuffix(".")
    classes = shared_labels([labels(table, target).remove_unused_categories() for table in tables])
    trained, tested = (sorted(classes[at].unique()) for at in (0, -1))
    if set(trained).isdisjoint(tested):
        raise KnowgenError(
            f"The classes of {tables[-1].source} ({first_few(tested)}) are not those of "
            f"{train.source} ({first_few(trained)})."
        )
    return classes


def _notice_new_values(
    tables: list[TextTable], rows: list[Labelled], schema: Schema, class_names: Sequence[str]
) -> None:
    classes = Attribute.nominal("the class", class_names)
    train, test = ([*np.asarray(X).T, y] for X, y in rows)
    new = [
        f"{attribute.name} = {attribute.values[int(index)]}"
        for attribute, seen, tested in zip((*schema, classes), train, test, strict=True)
        if not attribute.is_real
        for index in np.setdiff1d(tested[~np.isnan(tested)], seen)
    ]
    if new:
        source, test_source = (table.source for table in tables)
        logger.warning(f"{test_source} has values that {source} lacks: {first_few(new)}.")
