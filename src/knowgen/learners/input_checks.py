"""scikit-learn's checks of X and y, without unpacking packed bits or refusing nominal columns."""

import logging
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_X_y, column_or_1d, validate_data

from knowgen.bits import PackedBits
from knowgen.errors import KnowgenError, first_few
from knowgen.rules.schema import Schema

logger = logging.getLogger(__name__)

Matrix = PackedBits | NDArray[Any]

_CELLS_IN_A_BLOCK = 2**20


def row_blocks(n_rows: int, width: int) -> list[slice]:
    """At least one block, each small enough for a matrix of floats this wide."""
    size = max(1, _CELLS_IN_A_BLOCK // width)
    return [slice(start, start + size) for start in range(0, max(n_rows, 1), size)]


def schema_of_labelled(X: Any) -> Schema | None:
    """The attributes of a table that holds categories or text, and None for one of numbers."""
    if isinstance(X, pd.DataFrame):
        has_labels = not all(map(pd.api.types.is_numeric_dtype, X.dtypes))
    elif isinstance(X, list) or (isinstance(X, np.ndarray) and X.dtype.kind in "OU"):
        cells = np.asarray(X, dtype=object)
        has_labels = cells.ndim == 2 and any(isinstance(cell, str) for cell in cells.flat)
    else:
        has_labels = False
    return Schema.of_frame(pd.DataFrame(X)) if has_labels else None


def schema_of_numbers(estimator: Any, *, are_bits: bool) -> Schema:
    """The attributes of the table of numbers that an estimator was given."""
    schema = (Schema.of_bits if are_bits else Schema.of_reals)(estimator.n_features_in_)
    return schema.with_names(getattr(estimator, "feature_names_in_", schema.names))


def is_binary(X: Matrix) -> bool:
    """Whether every cell is 0, 1 or missing."""
    return isinstance(X, PackedBits) or bool(((X == 0) | (X == 1) | (X != X)).all())


def checked_inputs(
    estimator: Any, X: ArrayLike, *, reset: bool, schema: Schema | None = None
) -> Matrix:
    if isinstance(X, PackedBits) and (schema is None or schema.is_binary):
        # The check is slow, and every checkpoint of a run asks again.
        is_known = not reset and X.shape[1] == estimator.n_features_in_
        if not is_known or hasattr(estimator, "feature_names_in_"):
            stand_in = np.broadcast_to(np.uint8(0), X.shape)
            validate_data(estimator, stand_in, reset=reset, skip_check_array=True)
        return X
    checked: NDArray[Any]
    if schema is None:
        checked = validate_data(estimator, X, reset=reset, **_finiteness(estimator))
    else:
        rows, unknown = _encoded(estimator, X, schema, reset)
        if unknown:
            logger.warning(f"Values that training never met count as missing: {unknown}.")
        checked = check_array(rows, **_finiteness(estimator))
    return checked


def checked_examples(
    estimator: Any, X: ArrayLike, y: ArrayLike, *, reset: bool, schema: Schema | None = None
) -> tuple[Matrix, NDArray[Any]]:
    inputs: Matrix
    if isinstance(X, PackedBits) and (schema is None or schema.is_binary):
        inputs, labels = checked_inputs(estimator, X, reset=reset), column_or_1d(y, warn=True)
        if len(inputs) != len(labels) or not len(labels):
            raise KnowgenError(
                f"Training needs a label for each of one or more rows: X has {len(inputs):,} rows "
                f"and y has {len(labels):,} labels."
            )
    elif schema is None:
        inputs, labels = validate_data(estimator, X, y, reset=reset, **_finiteness(estimator))
    else:
        rows, unknown = _encoded(estimator, X, schema, reset)
        if unknown:
            raise KnowgenError(
                f"The first call did not have the values {unknown}. Give it pandas categories "
                "that list every value."
            )
        inputs, labels = check_X_y(rows, y, **_finiteness(estimator))
    if labels.dtype.kind not in "biu":  # These can only be classes, and the check is slow.
        check_classification_targets(labels)
    return inputs, labels


def distinct(labels: ArrayLike) -> NDArray[Any]:
    """`np.unique`, which on small whole numbers would take a share of a short training's time."""
    labels = np.asarray(labels)
    if labels.ndim == 1 and _are_below(labels, len(labels)):
        return np.flatnonzero(np.bincount(labels)).astype(labels.dtype)
    return np.unique(labels)


def class_indices(labels: NDArray[Any], classes: NDArray[Any]) -> NDArray[np.int32]:
    if _are_below(classes, len(classes)) and _are_below(labels, len(classes)):
        return labels.astype(np.int32)
    known = np.isin(labels, classes)
    if not known.all():
        raise KnowgenError(
            f"y holds the label {labels[~known].tolist()[0]!r}, which is not among the classes "
            f"{classes.tolist()}."
        )
    return np.searchsorted(classes, labels).astype(np.int32)


def _are_below(labels: NDArray[Any], limit: int) -> bool:
    """Whether there are some, and all are whole numbers from 0 to just below the limit."""
    return (
        labels.dtype.kind == "i" and labels.size > 0 and 0 <= labels.min() <= labels.max() < limit
    )


def _finiteness(estimator: Any) -> dict[str, Any]:
    return {"ensure_all_finite": "allow-nan" if get_tags(estimator).input_tags.allow_nan else True}


def _encoded(estimator: Any, X: Any, schema: Schema, reset: bool) -> tuple[NDArray[Any], str]:
    """The rows, and a list of the values that the schema lacks, which have become NaN."""
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(np.asarray(X, dtype=object))
    validate_data(estimator, frame, reset=reset, skip_check_array=True)
    rows = schema.encode(frame, unknown_as_missing=True)
    is_unknown = np.isnan(rows) & frame.notna().to_numpy()
    return rows, first_few(
        f"{schema.names[column]} = {value}"
        for column in np.flatnonzero(is_unknown.any(axis=0)).tolist()
        for value in pd.unique(np.asarray(frame.iloc[:, column])[is_unknown[:, column]])
    )
