"""A fitted decision tree as a concept."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

from knowgen.domains import planted_files
from knowgen.domains.data import DEFAULT_TEST_SHARE
from knowgen.domains.files import from_rules
from knowgen.domains.limits import Resolution
from knowgen.domains.planted import PlantedDomain
from knowgen.domains.rule_domain import RuleDomain
from knowgen.errors import KnowgenError, did_you_mean, first_few
from knowgen.formats.data.options import ReadOptions
from knowgen.formats.labels import class_name, natural_order
from knowgen.learners.adapter.trees import tree_rules
from knowgen.rules.algebra import bounded
from knowgen.rules.building import free_column, from_columns
from knowgen.rules.conditions import Conditions, Floats, Positions
from knowgen.rules.schema import Attribute, Schema
from knowgen.validation import checked

#: A threshold is rounded by at most this share of its attribute's range.
_ROUNDING = 1e-6
_ROWS_CHECKED = 1000


class _Column(NamedTuple):
    """One of the tree's columns: its attribute, and what it holds for each of that one's values."""

    feature: int
    #: Empty for a real attribute, which the column holds as it is.
    numbers: Floats


class _Leaves(RuleDomain):
    _disjoint = True


def from_tree(
    tree: Any,
    X: Any = None,
    *,
    feature_names: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
    bounds: ArrayLike | Mapping[str, tuple[float, float]] | None = None,
    resolution: int = 10,
    inputs: Any = None,
) -> RuleDomain | PlantedDomain:
    """A concept whose niches are the leaves of a fitted `DecisionTreeClassifier`.

    Parameters
    ----------
    tree
        The tree, or a Pipeline that one-hot encodes columns and ends in it.
    X
        Its training data before any such encoding, which gives each attribute its values or range.
    feature_names, class_names
        Names for the tree's columns, and for the entries of its `classes_`.
    bounds
        The range of real attributes: one `(low, high)` for all, one for each, or some by name.
    resolution
        The number of points along each real attribute in the grid that SIS walks.
    inputs
        A DataFrame, an array or a data file, whose rows are then the only inputs. Without it,
        inputs are uniform within the bounds. Rows that are not a file can stand in for `X`.

    Returns
    -------
    Domain

    >>> X = pd.DataFrame({"colour": ["red", "blue", "green"]})
    >>> tree = DecisionTreeClassifier().fit(pd.get_dummies(X), ["ripe", "raw", "raw"])
    >>> from_tree(tree, X).niche_names
    ('if colour in {blue, green} then raw', 'if colour = red then ripe')
    """
    resolution = checked("resolution", resolution, Resolution)
    encoder = tree[:-1] if isinstance(tree, Pipeline) and len(tree) > 1 else None
    tree = tree[-1] if isinstance(tree, Pipeline) else tree
    if not isinstance(tree, DecisionTreeClassifier) or getattr(tree, "n_outputs_", 0) != 1:
        raise KnowgenError(
            "from_tree takes a fitted DecisionTreeClassifier with one output, or a Pipeline that "
            f"ends in one. This {type(tree).__name__} is neither."
        )
    if X is None and np.ndim(inputs) == 2:
        used = list(getattr(encoder or tree, "feature_names_in_", []))
        X = inputs[used] if set() < set(used) <= set(getattr(inputs, "columns", [])) else inputs
    if encoder is not None and X is None:
        raise KnowgenError("from_tree needs X, the data that the Pipeline was fitted on.")
    names = _column_names(tree, encoder, X, feature_names)
    frame = _no_rows(tree, names, bounds) if X is None else _frame(X, names, encoder is not None)
    schema = _schema(frame, bounds)
    columns, cells = _columns(names, schema, frame), schema.encode(frame)
    if encoder is not None:
        _check_encoding(encoder.transform(X[:_ROWS_CHECKED]), cells, columns, names)
    if inputs is not None:
        inputs = pd.DataFrame(inputs) if np.ndim(inputs) == 2 else inputs
        planted = planted_files.read_cells(inputs, schema, ReadOptions())
        schema, cells = planted_files.spanning(schema, planted), np.vstack([cells, planted])

    leaves = tree_rules(tree)
    conditions, kept = _over_attributes(leaves.conditions, columns, schema, cells)
    labels = _labels(tree, class_names)[np.searchsorted(tree.classes_, leaves.action[kept])]
    classes = sorted(set(labels.tolist()), key=natural_order)
    if len(classes) < 2:
        raise KnowgenError(f"The tree always answers {classes[0]}. A concept needs two classes.")
    indices = [classes.index(label) for label in labels]
    domain = _Leaves("tree", schema, conditions, indices, classes, resolution=resolution)
    if inputs is not None:
        return PlantedDomain(domain, planted, planted_files.name_of(inputs), DEFAULT_TEST_SHARE)
    # On the command line, this concept is `domain=rules` on the file that `describe` gives.
    domain.recipe = from_rules, {"resolution": resolution}
    return domain


def _column_names(tree: Any, encoder: Any, X: Any, given: Sequence[str] | None) -> list[str]:
    if given is not None:
        names = list(map(str, given))
    elif encoder is not None:
        names = list(encoder.get_feature_names_out())
    elif hasattr(tree, "feature_names_in_"):
        names = list(tree.feature_names_in_)
    elif isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
        names = list(X.columns)
    else:
        names = [f"x{i}" for i in range(tree.n_features_in_ if X is None else np.shape(X)[1])]
    if len(names) != tree.n_features_in_:
        raise KnowgenError(
            f"The tree was fitted on {tree.n_features_in_} columns, not on the {len(names)} called "
            f"{first_few(names)}. If they are one-hot, give their names as feature_names."
        )
    return names


def _no_rows(tree: Any, names: list[str], bounds: object) -> pd.DataFrame:
    """Without data, a column is a bit unless it has bounds."""
    splits = zip(tree.tree_.feature.tolist(), tree.tree_.threshold.tolist(), strict=True)
    for feature, threshold in splits:
        if feature >= 0 and threshold != 0.5 and _range_of(names, feature, bounds) is None:
            raise KnowgenError(
                f"The tree splits {names[feature]} at {threshold:g}, so it is not a bit, and the "
                "concept needs its range. Give from_tree the training data X, or bounds."
            )
    return pd.DataFrame(np.empty((0, len(names))), columns=pd.Index(names))


def _frame(X: Any, names: list[str], is_encoded: bool) -> pd.DataFrame:
    """The data with named columns. Text, and whatever was one-hot encoded, is categorical."""
    frame = pd.DataFrame(X).infer_objects()
    if not all(isinstance(name, str) for name in frame.columns):
        default = [f"x{i}" for i in range(frame.shape[1])]
        frame.columns = pd.Index(default if is_encoded or len(names) != len(default) else names)
    taken = {*names, *(name.partition("__")[2] for name in names)}
    derived = taken - set(frame.columns)
    for name, column in frame.items():
        is_spread = name not in taken and any(other.startswith(f"{name}_") for other in derived)
        if is_spread or not pd.api.types.is_numeric_dtype(column):
            frame[name] = column.astype("category")
    return frame


def _range_of(names: Sequence[str], feature: int, bounds: Any) -> tuple[float, float] | None:
    if bounds is None or isinstance(bounds, Mapping):
        return (bounds or {}).get(names[feature])
    if np.shape(bounds) not in ((2,), (len(names), 2)):
        raise KnowgenError(
            f"bounds must be one (low, high), one for each of the {len(names)} attributes, or a "
            "dict of them by name."
        )
    low, high = np.broadcast_to(bounds, (len(names), 2))[feature]
    return low, high


def _schema(frame: pd.DataFrame, bounds: object) -> Schema:
    found = Schema.of_frame(frame)
    for name in bounds if isinstance(bounds, Mapping) else ():
        found.index(name)  # refuses a misspelt name
    attributes = list(found)
    for feature, attribute in enumerate(found):
        ends, (low, high) = _range_of(found.names, feature, bounds), attribute.bounds
        if ends is not None and not isinstance(frame.dtypes.iloc[feature], pd.CategoricalDtype):
            if not -math.inf < ends[0] < ends[1] < math.inf:
                raise KnowgenError(
                    f"The bounds of {attribute.name} must be finite, the first below the second."
                )
            attributes[feature] = Attribute.real(attribute.name, *ends)
        elif attribute.is_real and low == high:
            attributes[feature] = Attribute.nominal(attribute.name, [low])
    return Schema(tuple(attributes)).with_names(found.names)


def _columns(names: list[str], schema: Schema, frame: pd.DataFrame) -> list[_Column]:
    """A one-hot column is called `attribute_value`, by pandas and by scikit-learn alike."""
    known: dict[str, _Column] = {}
    for feature, attribute in enumerate(schema):
        if isinstance(dtype := frame.dtypes.iloc[feature], pd.CategoricalDtype):
            flags = np.eye(len(attribute.values) + 1)[:, :-1]
            for value, row in zip([*dtype.categories, "nan"], flags, strict=True):
                known.setdefault(f"{attribute.name}_{value}", _Column(feature, row))
        numbers = pd.to_numeric(pd.Series(attribute.values), errors="coerce").to_numpy(float)
        known[attribute.name] = _Column(feature, numbers)
    columns = []
    for name in names:
        column = known.get(name) or known.get(name.partition("__")[2])
        if column is None:
            raise KnowgenError(f"The tree's column {name} is not in X. {did_you_mean(name, known)}")
        if np.isnan(column.numbers).any():
            raise KnowgenError(
                f"X has text in {name}, and the tree was fitted on codes for it. Give X the same "
                "codes, or fit the tree on one-hot columns."
            )
        columns.append(column)
    return columns


def _check_encoding(encoded: Any, cells: Floats, columns: list[_Column], names: list[str]) -> None:
    encoded = np.asarray(encoded.toarray() if hasattr(encoded, "toarray") else encoded, dtype=float)
    for name, (feature, numbers), found in zip(names, columns, encoded.T, strict=True):
        is_known = ~np.isnan(column := cells[: len(found), feature])
        expected = numbers[column[is_known].astype(int)] if len(numbers) else column[is_known]
        if not np.allclose(found[is_known], expected, rtol=1e-6, atol=0):
            raise KnowgenError(
                f"The Pipeline changes the column {name}. from_tree can only undo one-hot "
                "encoding, and a tree needs no scaling."
            )


def _over_attributes(
    leaves: Conditions, columns: list[_Column], schema: Schema, cells: Floats
) -> tuple[Conditions, Positions]:
    """The leaves that hold some input of the schema, as its conditions, and their positions."""
    allowed = [free_column(attribute, len(leaves)) for attribute in schema]
    for position, (feature, numbers) in enumerate(columns):
        lower, upper = leaves.column(position, Attribute.real("")).T
        if len(numbers):
            allowed[feature] &= (lower[:, None] <= numbers) & (numbers <= upper[:, None])
            continue
        cuts = np.column_stack([np.nextafter(lower, -np.inf), upper])
        faces = _faces(cuts, np.sort(cells[:, feature]), schema[feature])
        allowed[feature][:, 0] = np.maximum(allowed[feature][:, 0], faces[:, 0])
        allowed[feature][:, 1] = np.minimum(allowed[feature][:, 1], faces[:, 1])
    conditions, kept = from_columns(schema, allowed)
    is_inside = bounded(conditions, schema).log_sizes() > -np.inf
    return conditions[is_inside], kept[is_inside]


def _faces(cuts: Floats, seen: Floats, attribute: Attribute) -> NDArray[Any]:
    """Where `x <= cut` ends. Single precision makes 2.45 into 2.4500000477, so each cut gets the
    fewest digits that move it by next to nothing, and past no number that was seen."""
    slack = _ROUNDING * (attribute.bounds[1] - attribute.bounds[0])

    def face(cut: float) -> float:
        if math.isinf(cut):
            return cut
        rank = np.searchsorted(seen, cut, "right")
        options = (float(f"{cut:.{digits}g}") for digits in range(1, 18))
        near = (number for number in options if abs(number - cut) <= slack)
        shortest = next((n for n in near if np.searchsorted(seen, n, "right") == rank), cut)
        return math.nextafter(shortest, math.inf)

    distinct, positions = np.unique(cuts, return_inverse=True)
    return np.array([face(cut) for cut in distinct.tolist()])[positions]


def _labels(tree: Any, class_names: Sequence[str] | None) -> NDArray[np.str_]:
    labels = [class_name(str(n)) for n in (tree.classes_ if class_names is None else class_names)]
    if len(labels) != len(tree.classes_):
        raise KnowgenError(
            f"class_names has {len(labels)} names, and the tree has {len(tree.classes_)} classes: "
            f"{first_few(tree.classes_)}."
        )
    return np.array(labels)
