"""The three forms of condition: how rows reach their genes, and how conditions come back."""

from __future__ import annotations

from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import PackedBits, pack
from knowgen.errors import KnowgenError, first_few
from knowgen.learners.input_checks import Matrix, is_binary
from knowgen.learners.kernels.bitsets import N_KEYS
from knowgen.learners.kernels.intervals import LARGEST_VALUE, IntervalGenes
from knowgen.learners.kernels.population import Genes
from knowgen.learners.kernels.ternary import TernaryGenes
from knowgen.learners.kernels.value_sets import ValueSetGenes
from knowgen.rules.conditions import Boxes, Conditions, Ternary, ValueSets
from knowgen.rules.schema import Schema

MOST_VALUES = 4096

Weights: TypeAlias = NDArray[np.float64]


class Form(Protocol):
    """A representation of conditions: ternary strings, intervals or sets of values."""

    name: str

    def empty(self, n_slots: int, n_columns: int, weights: Weights | None) -> Genes: ...

    def by_allele(self, weights: Weights) -> Weights:
        """The features' weights, for each of their alleles."""

    def encode(self, X: Matrix) -> NDArray[Any]:
        """Rows as the kernels take them. Any other memory layout would have them compiled again."""

    def conditions(self, genes: Any, slots: NDArray[np.intp]) -> Conditions: ...

    def specificity(self, genes: Any, slots: NDArray[np.intp]) -> NDArray[np.float64]:
        """For each rule, the share of its bits that it fixes, or of its columns that it bars."""


class TernaryForm:
    name = "ternary"

    def empty(self, n_slots: int, n_columns: int, weights: Weights | None) -> Genes:
        genes = TernaryGenes.empty(n_slots, n_columns)
        return genes if weights is None else genes.guided_by(weights)

    def by_allele(self, weights: Weights) -> Weights:
        return weights

    def encode(self, X: Matrix) -> NDArray[Any]:
        if not is_binary(X):
            raise KnowgenError(
                "Ternary conditions take only 0 and 1, and X holds other values. "
                "Train with conditions=interval."
            )
        if isinstance(X, PackedBits):
            return np.require(X.words, np.uint64, ["C", "A", "W", "E"])
        is_missing = X != X
        return np.hstack([pack(X == 1), pack(is_missing)]) if is_missing.any() else pack(X)

    def conditions(self, genes: TernaryGenes, slots: NDArray[np.intp]) -> Ternary:
        table = genes.table.take(slots, axis=0)
        return Ternary(table["care"].copy(), table["value"].copy(), genes.n_alleles)

    def specificity(self, genes: TernaryGenes, slots: NDArray[np.intp]) -> NDArray[np.float64]:
        counts = np.bitwise_count(genes.table["care"].take(slots, axis=0))
        shares: NDArray[np.float64] = counts.sum(axis=1) / genes.n_alleles
        return shares


class IntervalForm:
    name = "interval"

    def empty(self, n_slots: int, n_columns: int, weights: Weights | None) -> Genes:
        return IntervalGenes.empty(n_slots, n_columns)

    def by_allele(self, weights: Weights) -> Weights:
        return np.repeat(weights, 2)

    def encode(self, X: Matrix) -> NDArray[Any]:
        values = np.require(np.asarray(X), np.float64, ["C", "A", "W"])
        if (values > LARGEST_VALUE).any() or (values < -LARGEST_VALUE).any():
            raise KnowgenError(f"X holds values beyond ±{LARGEST_VALUE}. Scale them down.")
        return values

    def conditions(self, genes: IntervalGenes, slots: NDArray[np.intp]) -> Boxes:
        table = genes.table.take(slots, axis=0)
        return Boxes(table[:, 0::2].copy(), table[:, 1::2].copy())

    def specificity(self, genes: IntervalGenes, slots: NDArray[np.intp]) -> NDArray[np.float64]:
        shares: NDArray[np.float64] = _excluded_shares(genes, slots).mean(axis=1)
        return shares


class ValueSetForm:
    name = "value_set"

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._n_values = schema.n_values[schema.n_values > 0]
        self._reals_first = np.argsort(schema.n_values > 0, kind="stable")

    def empty(self, n_slots: int, n_columns: int, weights: Weights | None) -> Genes:
        if too_many := [each.name for each in self._schema if len(each.values) > MOST_VALUES]:
            raise KnowgenError(
                f"A nominal column may have at most {MOST_VALUES:,} values, and these have more: "
                f"{first_few(too_many)}. Leave out identifiers, and give numbers as numbers."
            )
        return ValueSetGenes.empty(n_slots, n_columns - len(self._n_values), self._n_values)

    def by_allele(self, weights: Weights) -> Weights:
        is_real = self._schema.n_values == 0
        return np.concatenate([np.repeat(weights[is_real], 2), weights[~is_real]])

    def encode(self, X: Matrix) -> NDArray[Any]:
        return IntervalForm().encode(np.asarray(X)[:, self._reals_first])

    def conditions(self, genes: ValueSetGenes, slots: NDArray[np.intp]) -> ValueSets:
        values = np.concatenate([np.arange(size) for size in self._n_values])
        groups = np.repeat(genes.nominals["first_group"], self._n_values) + values // N_KEYS
        ruled_out = (genes.table[slots][:, groups] >> values % N_KEYS) & 1
        reals = IntervalForm().conditions(genes.reals, slots)
        return ValueSets(self._schema, ruled_out == 0, reals)

    def specificity(self, genes: ValueSetGenes, slots: NDArray[np.intp]) -> NDArray[np.float64]:
        sizes = self._n_values[genes.groups["column"] - genes.reals.n_groups]
        nominal = (np.bitwise_count(genes.table[slots]) / sizes).sum(axis=1)
        real = _excluded_shares(genes.reals, slots).sum(axis=1)
        shares: NDArray[np.float64] = (nominal + real) / len(self._schema)
        return shares


def _excluded_shares(genes: IntervalGenes, slots: NDArray[np.intp]) -> NDArray[np.float64]:
    """The share of each column's range that each rule excludes. A fixed bit counts in full."""
    table, low, high = genes.table[slots], genes.columns["low"], genes.columns["high"]
    barred = (table[:, 0::2] - low).clip(min=0) + (high - table[:, 1::2]).clip(min=0)
    shares: NDArray[np.float64] = barred / np.where(high > low, high - low, 1)
    return np.where(genes.columns["is_binary"], shares > 0, shares)


def choose_form(asked: str, X: Matrix, schema: Schema | None) -> Form:
    """The form of condition for this data. `asked` is the parameter `conditions`."""
    if schema is None or not schema.has_nominal:
        is_ternary = asked == "ternary" or (asked == "auto" and is_binary(X))
        return TernaryForm() if is_ternary else IntervalForm()
    if asked != "auto":
        nominal = first_few(each.name for each in schema if each.kind == "nominal")
        raise KnowgenError(
            f"conditions={asked} cannot take the nominal columns {nominal}. Use conditions=auto."
        )
    return ValueSetForm(schema)
