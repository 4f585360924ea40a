"""Conditions of the kind that suits a schema: the one place that chooses among the kinds."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import pack
from knowgen.errors import KnowgenError
from knowgen.rules.conditions import Boxes, Conditions, Positions, Ternary, ValueSets
from knowgen.rules.schema import Attribute, Schema


def from_columns(schema: Schema, columns: Iterable[NDArray[Any]]) -> tuple[Conditions, Positions]:
    """Conditions from what each allows of each attribute, as `Conditions.column` gives it.

    They are `Ternary` if all attributes are bits, `Boxes` if all are real, and else `ValueSets`.
    Those that allow no value of some attribute are left out, so the rows kept come with them.
    """
    pairs = list(zip(schema, columns, strict=True))
    n_rows = len(pairs[0][1])
    sets = [column for attribute, column in pairs if not attribute.is_real]
    ends = [column for attribute, column in pairs if attribute.is_real]
    allowed = np.hstack([np.empty((n_rows, 0), dtype=bool), *sets])
    intervals = np.hstack([np.empty((n_rows, 0)), *ends])
    reals = Boxes(intervals[:, 0::2].copy(), intervals[:, 1::2].copy())
    is_possible = (reals.lower <= reals.upper).all(axis=1)
    for column in sets:
        is_possible &= column.any(axis=1)
    conditions: Conditions
    if schema.is_binary:
        zeros, ones = allowed[:, 0::2], allowed[:, 1::2]
        conditions = Ternary(pack(zeros != ones), pack(ones & ~zeros), len(schema))
    else:
        conditions = reals if schema.is_real else ValueSets(schema, allowed, reals)
    kept = np.flatnonzero(is_possible)
    return conditions[kept], kept


def from_tests(
    schema: Schema, tests: Sequence[Mapping[int, Collection[Any]]]
) -> tuple[Conditions, Positions]:
    """Like `from_columns`, from a mapping for each condition, in which free features are absent.

    It gives a feature the indices of its allowed values or, if it is real, `(low, high)`.

    >>> from_tests(Schema.of_bits(3), [{0: [1], 2: [0]}])[0].to_strings()
    ['1#0']
    """
    columns = [free_column(attribute, len(tests)) for attribute in schema]
    for row, test in enumerate(tests):
        for feature, allowed in test.items():
            if schema[feature].is_real:
                columns[feature][row] = allowed
            else:
                flags = columns[feature][row]
                flags.fill(False)
                for value in allowed:
                    flags[value] = True
    return from_columns(schema, columns)


def convert(conditions: Conditions, schema: Schema) -> tuple[Conditions, Positions]:
    """Like `from_columns`, from conditions of any kind. Those of the right kind are all kept."""
    if conditions.n_features != len(schema):
        raise KnowgenError(
            f"The rules are over {conditions.n_features} inputs, and there are {len(schema)}."
        )
    if conditions.suits(schema):
        return conditions, np.arange(len(conditions))
    return from_columns(schema, map(conditions.column, range(len(schema)), schema))


def whole_space(schema: Schema) -> Conditions:
    """The one condition that holds every input within the schema's bounds."""
    return from_tests(schema, [{i: a.bounds for i, a in enumerate(schema) if a.is_real}])[0]


def free_column(attribute: Attribute, n_rows: int) -> NDArray[Any]:
    if attribute.is_real:
        return np.tile([-np.inf, np.inf], (n_rows, 1))
    return np.ones((n_rows, len(attribute.values)), dtype=bool)
