"""Labelled rows from files: in a schema of their own, or in that of a known concept."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import PackedBits
from knowgen.errors import KnowgenError, did_you_mean, first_few
from knowgen.formats.data import attributes
from knowgen.formats.data.columns import Columns
from knowgen.formats.data.reader import read_sheet
from knowgen.formats.data.roles import Choice, Roles, assign_roles, chosen
from knowgen.formats.data.sheet import Sheet, as_text
from knowgen.formats.notation import natural_order, notice_spellings
from knowgen.formats.numbers import parse_number
from knowgen.formats.textfile import FilePath
from knowgen.rules.schema import Schema

logger = logging.getLogger(__name__)


class Labelled(NamedTuple):
    X: PackedBits | Columns
    y: NDArray[np.int32]


class Data(NamedTuple):
    schema: Schema
    class_names: tuple[str, ...]
    rows: Labelled
    test: Labelled | None


def read_data(
    path: FilePath, test_path: FilePath | None, target: Choice, ignore: Choice, nominal: Choice
) -> Data:
    """The attributes and classes are those that the files show."""
    sheet = read_sheet(path)
    roles = assign_roles(sheet, "domain", target, ignore)
    nominals = sheet.nominal | set(chosen(sheet, nominal, "domain.nominal"))
    sheets = [sheet, *([] if test_path is None else [_like(read_sheet(test_path), sheet, roles)])]
    for each in sheets:
        attributes.drop_unlabelled(each, roles.target)
    class_names = _class_names(sheets, roles.target)
    found = [attributes.attribute_of(sheets, n, n in nominals, "domain") for n in roles.inputs]
    names = roles.inputs if sheet.has_header else [f"x{at}" for at in range(len(found))]
    schema = Schema(tuple(found)).with_names(names)
    if sheets[1:]:
        _notice_new_values(sheets, roles, schema)
    _notice_counters(sheet, roles)
    rows, *test = (_labelled(each, roles, schema, class_names) for each in sheets)
    return Data(schema, class_names, rows, test[0] if test else None)


def read_labelled(
    path: FilePath,
    schema: Schema,
    class_names: Sequence[str],
    target: Choice,
    ignore: Choice,
    nominal: Choice,
) -> Labelled:
    """The attributes and classes are a concept's. Its names find the columns, where they can."""
    sheet = read_sheet(path, {*class_names, *(value for each in schema for value in each.values)})
    roles = assign_roles(sheet, "sampler", target, ignore, schema.names)
    roles = roles._replace(inputs=_columns_for(schema, sheet, roles.inputs))
    codes = set(chosen(sheet, nominal, "sampler.nominal"))
    if reals := [n for n, a in zip(roles.inputs, schema, strict=True) if a.is_real and n in codes]:
        raise KnowgenError(
            f"sampler.nominal names {first_few(reals)}, which the domain has as real."
        )
    attributes.drop_unlabelled(sheet, roles.target)
    return _labelled(sheet, roles, schema, class_names)


def _labelled(sheet: Sheet, roles: Roles, schema: Schema, class_names: Sequence[str]) -> Labelled:
    X, n_missing = attributes.inputs_of(sheet, roles.inputs, schema)
    y = attributes.labels_of(sheet, roles.target, class_names)
    kinds = [
        f"{kind}: {first_few(names, 4)}"
        for kind, of_kind in (("Nominal", "nominal"), ("Bits", "bit"), ("Real", "real"))
        if (names := [attribute.name for attribute in schema if attribute.kind == of_kind])
    ]
    if not schema.has_nominal:
        kinds.insert(0, "Nominal: none")
    header = "" if sheet.has_header else " with no header"
    logger.warning(
        f"{sheet.source}: {len(y):,} rows{header}, and the class is {roles.target!r}. "
        f"{'. '.join(kinds)}. "
        f"Missing cells: {n_missing:,}."
    )
    return Labelled(X, y)


def _columns_for(schema: Schema, sheet: Sheet, inputs: list[str]) -> list[str]:
    by_case = {name.casefold(): name for name in inputs}
    found = [name if name in inputs else by_case.get(name.casefold()) for name in schema.names]
    if columns := [name for name in found if name is not None and None not in found]:
        if others := [name for name in inputs if name not in columns]:
            logger.warning(f"{sheet.source}: left out {first_few(others)}, which the domain lacks.")
        return columns
    is_numbered = inputs == [f"x{at}" for at in range(len(inputs))]  # as `generate` writes them
    if schema.named and any(found) and not is_numbered:
        lacking = schema.names[found.index(None)]
        spare = [name for name in inputs if name not in found]
        advice = f" {did_you_mean(lacking, spare)}" if spare else ""
        raise KnowgenError(f"{sheet.source} has no column for the attribute {lacking}.{advice}")
    if len(inputs) != len(schema):
        raise KnowgenError(
            f"{sheet.source} has {len(inputs)} columns of inputs ({first_few(inputs)}), and the "
            f"domain has {len(schema)} attributes. sampler.ignore leaves columns out, such as an "
            "id, and sampler.target names the class."
        )
    if schema.named and sheet.has_header and not is_numbered:
        logger.warning(
            f"{sheet.source}: the columns {first_few(inputs, 3)} are read in their order as the "
            f"attributes {first_few(schema.names, 3)}."
        )
    return inputs


def _like(test: Sheet, train: Sheet, roles: Roles) -> Sheet:
    """The test file with the training file's names: by name if both have a header."""
    if test.has_header and train.has_header:
        by_case = {name.casefold(): name for name in train.columns}
        names = [n if n in train.columns else by_case.get(n.casefold(), n) for n in test.columns]
    elif len(test.columns) == len(train.columns):
        names = list(train.columns)
    else:
        raise KnowgenError(
            f"{test.source} has {len(test.columns)} columns, and {train.source} has "
            f"{len(train.columns)}. Give both the same columns, or both a header."
        )
    test.columns = dict(zip(names, test.columns.values(), strict=True))
    if lacking := [name for name in (*roles.inputs, roles.target) if name not in test.columns]:
        raise KnowgenError(f"{test.source} lacks columns of {train.source}: {first_few(lacking)}.")
    return test


def _class_names(sheets: list[Sheet], target: str) -> tuple[str, ...]:
    train, n_rows = sheets[0], len(sheets[0].lines)
    seen = set(as_text(train.columns[target]).unique())
    if len(seen) < 2:
        raise KnowgenError(
            f"The column {target!r} of {train.source} holds only the class {first_few(seen)}. "
            "If another column is the class, name it with domain.target."
        )
    has_fractions = sum(not (parse_number(name) or 0.0).is_integer() for name in seen) > 10
    if has_fractions or len(seen) > min(attributes.MAX_VALUES, max(20, n_rows / 2)):
        raise KnowgenError(
            f"The column {target!r} of {train.source} has {len(seen):,} different values in "
            f"{n_rows:,} rows, so it is a measurement or an id, and not a class. Name the class "
            "with domain.target."
        )
    new: set[str] = set()
    for test in sheets[1:]:
        labels = as_text(test.columns[target])
        if not seen & set(labels.unique()):  # the test file of UCI's Adult ends each row with a dot
            labels = as_text(np.array([label.removesuffix(".") for label in labels], dtype=object))
        test.columns[target], new = labels, set(labels.unique()) - seen
        if new == set(labels.unique()):
            raise KnowgenError(
                f"The classes of {test.source} ({first_few(sorted(new))}) are not those of "
                f"{train.source} ({first_few(sorted(seen))})."
            )
        if new:
            logger.warning(
                f"{test.source} has classes that {train.source} lacks: {first_few(sorted(new))}. "
                "No learner can have learned them, so their rows lower the accuracy."
            )
    notice_spellings(seen | new, "classes", train.source)
    return tuple(sorted(seen | new, key=natural_order))


def _notice_new_values(sheets: list[Sheet], roles: Roles, schema: Schema) -> None:
    train, test = sheets
    new = [
        f"{name} = {value}"
        for name, attribute in zip(roles.inputs, schema, strict=True)
        if attribute.kind == "nominal"
        for value in sorted(_values(test, name) - _values(train, name))
    ]
    if new:
        logger.warning(f"{test.source} has values that {train.source} lacks: {first_few(new)}.")


def _values(sheet: Sheet, name: str) -> set[str]:
    return set(as_text(sheet.columns[name]).unique().dropna())


def _notice_counters(sheet: Sheet, roles: Roles) -> None:
    """A column that counts the rows may also be a real input, so it is kept."""
    numeric = {n: c for n in roles.inputs if isinstance(c := sheet.columns[n][:1000], np.ndarray)}
    counters = [
        n for n, cells in numeric.items() if len(cells) >= 10 and (np.diff(cells) == 1).all()
    ]
    if counters:
        logger.warning(
            f"{sheet.source}: the column {counters[0]!r} counts the rows, like an id. If it is "
            "one, leave it out with domain.ignore."
        )
