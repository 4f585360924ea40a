"""Rows in the form that a model takes, and its rules back in terms of the attributes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from knowgen.bits import Inputs, PackedBits
from knowgen.errors import KnowgenError, first_few
from knowgen.learners.adapter.wrapper import Wrapper
from knowgen.learners.input_checks import row_blocks
from knowgen.moved import keep_old_names
from knowgen.rules.building import free_column, from_columns
from knowgen.rules.conditions import Conditions
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Attribute, Schema

_USE_A_PIPELINE = (
    "Fit a Pipeline that begins with your encoder on a DataFrame of the attributes, and score that."
)
#: From so many one-hot columns, a model that accepts a sparse matrix gets one.
MIN_SPARSE_COLUMNS = 1000


@dataclass(frozen=True, eq=False)
class ColumnEncoding:
    """How the schema's attributes become the columns that a model takes."""

    schema: Schema
    #: Whether the model gets a DataFrame, and not a matrix.
    as_frame: bool = False
    #: Whether each value of a nominal attribute gets a column of its own.
    one_hot: bool = False
    packed: bool = False
    #: What stands in for a missing cell of each attribute. None leaves it missing.
    fill: NDArray[np.float64] | None = None
    as_sparse: bool = False
    #: The names of the columns that a model trained elsewhere takes, in its order. None is all.
    names: tuple[str, ...] | None = None
    bits_as_categories: bool = False

    @classmethod
    def for_model(cls, model: Wrapper, schema: Schema) -> ColumnEncoding:
        """The form in which a model is trained, with missing cells left missing."""
        if model.needs_declared_values:
            return cls(schema, as_frame=True, bits_as_categories=True)
        if model.needs_names or (schema.has_nominal and model.takes_categories):
            return cls(schema, as_frame=True)
        n_one_hot = sum(len(each.values) for each in schema if each.kind == "nominal")
        as_sparse = n_one_hot >= MIN_SPARSE_COLUMNS and model.takes_sparse
        return cls(
            schema, one_hot=schema.has_nominal, packed=model.takes_packed_bits, as_sparse=as_sparse
        )

    @classmethod
    def for_training(cls, model: Wrapper, schema: Schema, X: Inputs) -> ColumnEncoding:
        """The same, with missing cells filled from the training rows `X` if the model needs it."""
        form = cls.for_model(model, schema)
        if form.as_frame or (model.takes_missing_values and not form.as_sparse):
            return form
        return replace(form, fill=_typical_cells(schema, X))

    @classmethod
    def plain_numbers(cls, schema: Schema, X: Inputs) -> ColumnEncoding:
        """A dense matrix without missing cells."""
        return cls(schema, one_hot=schema.has_nominal, fill=_typical_cells(schema, X))

    @classmethod
    def of_fitted(cls, wrapper: Wrapper, schema: Schema) -> ColumnEncoding:
        """The form that a model was trained on elsewhere, as far as it has kept a record."""
        model, name = wrapper.model, type(wrapper.model).__name__
        plain = cls(schema, as_frame=schema.has_nominal, packed=wrapper.takes_packed_bits)
        one_hot = replace(plain, as_frame=False, one_hot=schema.has_nominal)
        names = tuple(getattr(model, "feature_names_in_", getattr(model, "trainset_features_", ())))
        if names and isinstance(names[0], str):
            for form in (plain, one_hot):
                if set(names) <= set(form.seen.names):
                    return replace(form, as_frame=True, names=names)
            strays = [each for each in names if each not in {*schema.names, *one_hot.seen.names}]
            raise KnowgenError(
                f"{name} was trained on the columns {first_few(strays or names)}, and the "
                f"attributes are {first_few(schema.names)}. {_USE_A_PIPELINE}"
            )
        width = getattr(model, "n_features_in_", len(names) or None)
        if width is not None and schema.has_nominal:
            raise KnowgenError(
                f"{name} was trained on {width} columns without names, so nothing shows which "
                f"stands for which value of the nominal attributes. {_USE_A_PIPELINE}"
            )
        if width is not None and width != len(schema):
            raise KnowgenError(
                f"{name} was trained on {width} columns, and there are {len(schema)} attributes: "
                f"{first_few(schema.names)}."
            )
        return plain

    @cached_property
    def seen(self) -> Schema:
        """The columns that the model gets."""
        if self.names is None:
            return self._all_columns
        by_name = {column.name: column for column in self._all_columns}
        return Schema(tuple(by_name[name] for name in self.names), self._all_columns.named)

    @property
    def cells_per_row(self) -> int:
        """How many numbers an encoded row holds, counting a sparse matrix's column indices."""
        return 2 * len(self.schema) if self.as_sparse else len(self._all_columns)

    @property
    def row_bytes(self) -> int:
        """The size of an encoded row, unless it is packed."""
        return 8 * self.cells_per_row

    def encode(self, X: Inputs) -> Any:
        """The rows as the model takes them. Bits become signed integers unless some are missing."""
        if isinstance(X, PackedBits) and not self.as_frame:
            return X if self.packed else np.asarray(X, dtype=np.int64)
        cells = np.asarray(X)
        if self.fill is not None and (is_missing := np.isnan(cells)).any():
            cells = np.where(is_missing, self.fill, cells)
        if self.as_sparse:
            return _sparse_one_hot(self.schema, cells)
        if self.one_hot:
            cells = np.hstack(list(map(_one_hot, self.schema, cells.T)))
        if self.as_frame:
            frame = self._all_columns.frame(cells)
            if self.bits_as_categories:
                for bit in (column for column in self._all_columns if column.kind == "bit"):
                    codes = frame[bit.name].fillna(-1).to_numpy(np.int64)
                    frame[bit.name] = pd.Categorical.from_codes(codes, pd.Index(bit.values))
            return frame if self.names is None else frame[list(self.names)]
        is_whole = self.schema.is_discrete and not np.isnan(cells).any()
        return cells.astype(np.int64) if is_whole else cells

    def decode(self, rules: Rules) -> Rules:
        """Rules over the model's columns, as rules over the attributes."""
        if self.seen == self.schema or rules.conditions.n_features != len(self.seen):
            return rules.over(self.schema)
        conditions, kept = from_columns(self.schema, self._allowed(rules.conditions))
        return replace(rules[kept], conditions=conditions, schema=self.schema)

    @cached_property
    def _all_columns(self) -> Schema:
        """One-hot columns are named as by `pandas.get_dummies`."""
        if not self.one_hot:
            return self.schema
        columns: dict[str, Attribute] = {}
        for attribute in self.schema:
            names = [f"{attribute.name}_{value}" for value in attribute.values]
            for column in map(Attribute.bit, names) if attribute.kind == "nominal" else [attribute]:
                name = column.name
                if name in columns:
                    name = f"{name} {len(columns)}"
                columns[name] = replace(column, name=name)
        return Schema(tuple(columns.values()))

    def _allowed(self, conditions: Conditions) -> Iterator[NDArray[Any]]:
        """What the conditions allow of each attribute in turn."""
        positions = {name: at for at, name in enumerate(self.seen.names)}
        columns = (
            conditions.column(positions[column.name], column)
            if column.name in positions
            else free_column(column, len(conditions))
            for column in self._all_columns
        )
        for attribute in self.schema:
            if not (self.one_hot and attribute.kind == "nominal"):
                yield next(columns)
                continue
            sides = [next(columns) for _ in attribute.values]
            takes_0, takes_1 = np.stack(sides, axis=2).transpose(1, 0, 2)
            # A value is allowed if its own column may be 1, and no other column has to be.
            yield takes_1 & ((~takes_0).sum(axis=1, keepdims=True) == ~takes_0)


keep_old_names(__name__)


def _sparse_one_hot(schema: Schema, cells: NDArray[Any]) -> Any:
    is_nominal = np.array([attribute.kind == "nominal" for attribute in schema])
    widths = np.where(is_nominal, schema.n_values, 1)
    columns = np.cumsum(widths) - widths + np.where(is_nominal, cells, 0).astype(np.int64)
    rows = np.repeat(np.arange(len(cells)), len(schema))
    values = np.where(is_nominal, 1.0, cells).ravel()
    return sparse.csr_matrix((values, (rows, columns.ravel())), (len(cells), widths.sum()))


def _one_hot(attribute: Attribute, cells: NDArray[Any]) -> NDArray[Any]:
    column = cells[:, None]
    if attribute.kind != "nominal":
        return column
    return np.where(np.isnan(column), np.nan, column == np.arange(len(attribute.values)))


def _typical_cells(schema: Schema, X: Inputs) -> NDArray[np.float64]:
    """The mean of each real attribute, and the commonest value of any other."""
    if isinstance(X, PackedBits):
        ones = sum(np.asarray(X[rows]).sum(axis=0) for rows in row_blocks(*X.shape))
        return np.asarray(2 * ones > len(X), dtype=np.float64)
    typical = np.zeros(len(schema))
    for feature, (attribute, cells) in enumerate(zip(schema, X.T, strict=True)):
        if len(known := cells[~np.isnan(cells)]):
            is_real = attribute.is_real
            typical[feature] = known.mean() if is_real else np.bincount(known.astype(int)).argmax()
    return typical
