"""Reading the two halves of a planted concept: the rows, and rules over their columns."""

from __future__ import annotations

import logging
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knowgen.errors import KnowgenError, did_you_mean, first_few
from knowgen.formats.concept_file import ConceptFile, refuse_remarks
from knowgen.formats.data import column_roles
from knowgen.formats.data.attributes import ColumnReader
from knowgen.formats.data.labelled import nominal_columns, read_inputs
from knowgen.formats.data.options import FileName, ReadOptions
from knowgen.formats.data.reader import read_text_table
from knowgen.formats.if_then_notation.statements import read_attributes, read_statements
from knowgen.formats.printed_models.reader import is_printed_model, read_printed_model
from knowgen.rules.algebra import bounded
from knowgen.rules.building import from_tests
from knowgen.rules.conditions import Floats
from knowgen.rules.schema import Attribute, Schema
from knowgen.validation import checked

logger = logging.getLogger(__name__)

_ATTRIBUTE_LINE = re.compile(r"^[ \t\",;|]*attribute\b.*:", re.I | re.M)
_CLASS_TITLE = re.compile("class|target|label", re.I)


def name_of(inputs: Any) -> str:
    if isinstance(inputs, pd.DataFrame):
        return "a DataFrame"
    return Path(str(inputs).removesuffix(".gz")).stem


def read_cells(inputs: Any, schema: Schema, options: ReadOptions) -> Floats:
    """The rows of a file or a DataFrame, as the given attributes. Other columns are left out."""
    if not isinstance(inputs, pd.DataFrame):
        path = checked("domain.inputs", inputs, FileName)
        return np.asarray(read_inputs(path, schema, options), dtype=np.float64)
    titles = [title for title in inputs.columns if isinstance(title, str)]
    if schema.named and titles and (lacking := [n for n in schema.names if n not in titles]):
        advice = did_you_mean(lacking[0], titles)
        raise KnowgenError(f"inputs has no column for the attribute {lacking[0]}. {advice}")
    cells = schema.encode(inputs)
    if not len(cells) or np.isinf(cells).any():
        raise KnowgenError("inputs needs rows, whose numbers are finite or missing.")
    return cells


def read_in_words(
    text: str, source: str, inputs: Any, options: ReadOptions
) -> tuple[ConceptFile, Floats]:
    """Rules in words, and the rows. Without `attribute` lines, the columns are the attributes.

    Real rows can lie on a threshold, so each comparison holds exactly as it is written.
    """
    if _ATTRIBUTE_LINE.search(text):
        schema = read_attributes(text, source)
        cells = read_cells(inputs, schema, options)
    else:
        schema, cells = _read_columns(inputs, options)
    read = read_printed_model if is_printed_model(text) else read_statements
    _, rules, tests, default = read(text, source, schema)
    refuse_remarks(rules, default, text, source)
    if not rules:
        raise KnowgenError(f"{source} has no rule but `else`, and so only one class.")
    thresholds: list[list[float]] = [[] for _ in schema]
    for test in tests:
        for feature, ends in test.items():
            if isinstance(ends, tuple):  # a concept's intervals leave out their upper end
                test[feature] = ends[0], math.nextafter(ends[1], math.inf)
                thresholds[feature] += filter(math.isfinite, test[feature])
    schema = spanning(schema, cells, thresholds)
    conditions = bounded(from_tests(schema, tests)[0], schema)
    n_unordered = sum(not rule.has_else for rule in rules)
    label = default and default.label
    return ConceptFile(schema, conditions, rules, "words", n_unordered, label), cells


def spanning(schema: Schema, cells: Floats, thresholds: list[list[float]] | None = None) -> Schema:
    """The schema with real ranges that hold every cell, and have room on both sides of each cut."""
    attributes = list(schema)
    for feature, attribute in enumerate(schema):
        if attribute.is_real:
            numbers = np.append(cells[:, feature], attribute.bounds)
            cuts = thresholds[feature] if thresholds else []
            attributes[feature] = _real(attribute.name, numbers[np.isfinite(numbers)], cuts)
    return Schema(tuple(attributes), schema.named)


def _real(name: str, numbers: Floats, cuts: Iterable[float]) -> Attribute:
    low, high = (float(numbers.min()), float(numbers.max())) if len(numbers) else (0.0, 0.0)
    margin = (high - low) / 100 or 1.0
    high = high if low < high else high + margin
    for cut in cuts:
        low, high = low if low < cut else cut - margin, high if cut < high else cut + margin
    return Attribute.real(name, low, high)


def _read_columns(inputs: Any, options: ReadOptions) -> tuple[Schema, Floats]:
    """Every column as an attribute, less the class, and less ids unless `ignore` is given."""
    if isinstance(inputs, pd.DataFrame):
        frame = inputs.loc[:, [not _CLASS_TITLE.fullmatch(str(title)) for title in inputs.columns]]
        schema = Schema.of_frame(frame)
        return schema, read_cells(frame, schema, options)
    table = read_text_table(checked("domain.inputs", inputs, FileName), options)
    target = table.target or next(filter(_CLASS_TITLE.fullmatch, reversed(table.columns)), None)
    names = column_roles.input_columns(table, target, options)
    nominal = {*nominal_columns(table, options), *(n for n, v in table.nominal.items() if v)}
    reader = ColumnReader(table, [name for name in names if name not in nominal], options)
    attributes, columns = zip(*(reader.infer(name, name in nominal) for name in names), strict=True)
    beside = f", beside the class {target!r}, which is left out" if target else ""
    logger.warning(
        f"{table.source}: {len(table.lines):,} rows of {len(names):,} attributes{beside}. Nominal: "
        f"{first_few([each.name for each in attributes if each.kind == 'nominal'], 4) or 'none'}."
    )
    return Schema(attributes).with_names(names), np.column_stack(columns)
