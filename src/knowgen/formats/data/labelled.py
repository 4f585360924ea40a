"""A data file's rows as inputs and classes: in a schema of their own, or in a given one."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits
from knowgen.errors import KnowgenError, first_few
from knowgen.formats.data import column_roles
from knowgen.formats.data.attributes import (
    MAX_VALUES,
    ColumnReader,
    check_spellings,
    indices,
    labels,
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
    table = read_text_table(path, options)
    target = column_roles.class_column(table, options)
    inputs = column_roles.input_columns(table, target, options)
    listed = [name for name, values in table.nominal.items() if values]
    nominal = {*listed, *nominal_columns(table, options)}
    _drop_unlabelled(table, target)
    _check_class_column(table, target)
    n_train = len(table.lines)
    if test_path is not None:  # As one table, the files get one kind for each column.
        table.append(_read_test_file(test_path, table, inputs, target, options), [*inputs, target])
    classes = labels(table, target).remove_unused_categories()
    if target not in nominal:
        check_spellings(classes.categories, target, table.source, options.group)
    _check_test_classes(set(classes[:n_train].unique()), set(classes[n_train:].unique()), test_path)

    reader = ColumnReader(table, [name for name in inputs if name not in nominal], options)
    inferred = []
    for name in inputs:
        inferred.append(reader.infer(name, name in nominal))
        del table.columns[name]  # The text takes more memory than its numbers.
    attributes, columns = zip(*inferred, strict=True)
    schema = Schema(attributes).with_names(inputs)
    _notice_reading(table, target, schema, columns)
    X, y = _stacked(columns, schema), classes.codes.astype(np.int32)
    test = None if test_path is None else Labelled(X[n_train:], y[n_train:])
    return FileData(schema, tuple(classes.categories), Labelled(X[:n_train], y[:n_train]), test)


def read_labelled(
    path: FilePath, schema: Schema, class_names: Sequence[str], options: ReadOptions
) -> Labelled:
    """The rows of a file, as the given attributes and classes."""
    table = read_text_table(path, options)
    target = column_roles.class_column(table, options, schema.names)
    _drop_unlabelled(table, target, class_names)
    columns = _encoded(table, target, schema, options)
    y = indices(table, target, Attribute.nominal("the class", class_names))
    _notice_reading(table, target, schema, columns)
    return Labelled(_stacked(columns, schema), y.astype(np.int32))


def read_inputs(path: FilePath, schema: Schema, options: ReadOptions) -> Inputs:
    """The inputs of a file, as the given attributes. It needs no class, and any is left out."""
    table = read_text_table(path, options)
    return _stacked(_encoded(table, None, schema, options), schema)


def _encoded(
    table: TextTable, target: str | None, schema: Schema, options: ReadOptions
) -> list[NDArray[np.float64]]:
    attributes = dict(
        zip(column_roles.attribute_columns(table, target, schema, options), schema, strict=True)
    )
    reals = [name for name, attribute in attributes.items() if attribute.is_real]
    if codes := [name for name in nominal_columns(table, options) if name in reals]:
        raise KnowgenError(
            f"{options.group}.nominal names {first_few(codes)}, which the domain has as real."
        )
    reader = ColumnReader(table, reals, options)
    return [reader.encode(name, attribute) for name, attribute in attributes.items()]


def _stacked(columns: Sequence[NDArray[np.float64]], schema: Schema) -> Inputs:
    X = np.column_stack(columns)
    return PackedBits.from_array(X) if schema.is_binary and not np.isnan(X).any() else X


def _notice_reading(
    table: TextTable, target: str, schema: Schema, columns: Sequence[NDArray[np.float64]]
) -> None:
    kinds = [
        f"{title}: {first_few(names, 4) or 'none'}"
        for title, kind in (("Nominal", "nominal"), ("Bits", "bit"), ("Real", "real"))
        if (names := [each.name for each in schema if each.kind == kind]) or kind == "nominal"
    ]
    test_source, n_rows = table.appended or ("", len(table.lines))
    header = "" if table.has_header else " with no header"
    test = f", beside {len(table.lines) - n_rows:,} in {test_source}" if test_source else ""
    logger.warning(
        f"{table.source}: {n_rows:,} rows{header}{test}, and the class is {target!r}. "
        f"{'. '.join(kinds)}. Missing cells: {sum(np.isnan(cells).sum() for cells in columns):,}."
    )


def nominal_columns(table: TextTable, options: ReadOptions) -> list[str]:
    if options.nominal == ["all"] and "all" not in table.columns:
        return list(table.columns)
    return column_roles.named_columns(table, options.nominal, f"{options.group}.nominal")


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


def _read_test_file(
    path: FilePath, train: TextTable, inputs: list[str], target: str, options: ReadOptions
) -> TextTable:
    """The test file with the training file's names: by name if both have a header."""
    test = read_text_table(path, options)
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
    if lacking := [name for name in (*inputs, target) if name not in test.columns]:
        raise KnowgenError(f"{test.source} lacks columns of {train.source}: {first_few(lacking)}.")
    _drop_unlabelled(test, target)
    if not train.columns[target].str.endswith(".").any():  # UCI's Adult ends test rows with a dot
        test.columns[target] = test.columns[target].str.removesuffix(".")
    return test


def _check_class_column(train: TextTable, target: str) -> None:
    seen, n_rows = set(labels(train, target).unique()), len(train.lines)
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


def _check_test_classes(trained: set[str], tested: set[str], test_path: FilePath | None) -> None:
    if new := first_few(sorted(tested - trained)):
        problem = f"{test_path} has classes that the training file lacks: {new}."
        if trained.isdisjoint(tested):
            raise KnowgenError(f"{problem} It has none of {first_few(sorted(trained))}.")
        logger.warning(problem)
