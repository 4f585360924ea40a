"""The attributes of a domain or a data set, and the translation between rows and DataFrames.

Rows are `PackedBits`, or a float matrix in which a bit is 0 or 1, a nominal cell is the index of
its value, and a missing cell is NaN.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knowgen.errors import KnowgenError, did_you_mean, first_few, shortened

if TYPE_CHECKING:
    import pandas as pd

_BIT_VALUES = ("0", "1")


@dataclass(frozen=True)
class Attribute:
    """A named column: nominal with its values, or real with its bounds. A bit has values 0, 1."""

    name: str
    #: Empty for a real attribute.
    values: tuple[str, ...] = ()
    #: The lowest and the highest number that a cell holds.
    bounds: tuple[float, float] = (-math.inf, math.inf)

    @classmethod
    def bit(cls, name: str) -> Attribute:
        return cls(name, _BIT_VALUES, (0.0, 1.0))

    @classmethod
    def nominal(cls, name: str, values: Iterable[object]) -> Attribute:
        labels = tuple(map(_label, values))
        if not labels:
            raise KnowgenError(f"The nominal attribute {name} has no values.")
        if repeated := _repeated(labels):
            raise KnowgenError(f"The attribute {name} lists a value twice: {repeated}.")
        return cls(name, labels, (0.0, len(labels) - 1.0))

    @classmethod
    def real(cls, name: str, low: float = -math.inf, high: float = math.inf) -> Attribute:
        return cls(name, (), (float(low), float(high)))

    @property
    def kind(self) -> Literal["bit", "nominal", "real"]:
        return "real" if self.is_real else "bit" if self.values == _BIT_VALUES else "nominal"

    @property
    def is_real(self) -> bool:
        return not self.values

    def index(self, value: str) -> int:
        if value not in self.values:
            raise KnowgenError(
                f"{shortened(value)!r} is not a value of {self.name}. "
                f"{did_you_mean(value, self.values)}"
            )
        return self.values.index(value)


@dataclass(frozen=True)
class Schema:
    """Attributes in the order of their columns.

    >>> schema = Schema((Attribute.nominal("colour", ["red", "blue"]), Attribute.real("size")))
    >>> schema.frame([[1, 2.5]])
      colour  size
    0   blue   2.5
    """

    attributes: tuple[Attribute, ...]
    #: False if the names are only the default ones: x0, x1 and so on.
    named: bool = True

    def __post_init__(self) -> None:
        if repeated := _repeated(self.names):
            raise KnowgenError(f"Attributes need names of their own, but these recur: {repeated}.")

    @classmethod
    def of_bits(cls, n_bits: int) -> Schema:
        return cls(tuple(Attribute.bit(f"x{i}") for i in range(n_bits)), named=False)

    @classmethod
    def of_reals(cls, n_features: int, bounds: ArrayLike | None = None) -> Schema:
        """Unnamed reals. `bounds` has two rows: the lowest values, and the highest."""
        ends = [()] * n_features if bounds is None else np.transpose(bounds).tolist()
        return cls(tuple(Attribute.real(f"x{i}", *end) for i, end in enumerate(ends)), named=False)

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> Schema:
        """A frame's schema: text and categories are nominal, 0 and 1 a bit, the rest real."""
        named = all(isinstance(name, str) for name in frame.columns)
        columns = enumerate(frame.items())
        return cls(
            tuple(_attribute(str(name) if named else f"x{i}", c) for i, (name, c) in columns), named
        )

    def with_names(self, names: Sequence[str]) -> Schema:
        """The same attributes, renamed. Giving them the default names leaves them unnamed."""
        renamed = tuple(replace(a, name=name) for a, name in zip(self, names, strict=True))
        return Schema(renamed, named=any(name != f"x{i}" for i, name in enumerate(names)))

    def widened(self, n_more: int) -> Schema:
        """With further attributes on the right: reals from 0 to 1 if all are real, else bits."""
        taken = set(self.names)
        names = islice((f"x{i}" for i in count(len(self)) if f"x{i}" not in taken), n_more)
        more = (Attribute.real(n, 0, 1) if self.is_real else Attribute.bit(n) for n in names)
        return Schema((*self, *more), self.named)

    def __len__(self) -> int:
        return len(self.attributes)

    def __iter__(self) -> Iterator[Attribute]:
        return iter(self.attributes)

    def __getitem__(self, feature: int) -> Attribute:
        return self.attributes[feature]

    def index(self, name: str) -> int:
        if name not in self.names:
            raise KnowgenError(
                f"{shortened(name)!r} is not an attribute. {did_you_mean(name, self.names)}"
            )
        return self.names.index(name)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self)

    @cached_property
    def n_values(self) -> NDArray[np.int64]:
        """How many values each attribute has: 2 for a bit, and 0 for a real."""
        return np.array([len(attribute.values) for attribute in self], dtype=np.int64)

    @cached_property
    def bounds(self) -> NDArray[np.float64]:
        """Each column's lowest and highest number, in two rows."""
        return np.array([attribute.bounds for attribute in self]).reshape(-1, 2).T.copy()

    @cached_property
    def is_binary(self) -> bool:
        return all(attribute.kind == "bit" for attribute in self)

    @cached_property
    def is_real(self) -> bool:
        return not self.n_values.any()

    @cached_property
    def is_discrete(self) -> bool:
        return bool(self.n_values.all())

    @cached_property
    def has_nominal(self) -> bool:
        return any(attribute.kind == "nominal" for attribute in self)

    def frame(self, X: ArrayLike) -> pd.DataFrame:
        """The rows as a DataFrame, with nominals as categories, and complete bits as integers."""
        import pandas as pd

        columns: dict[str, Any] = {}
        for attribute, cells in zip(self, np.asarray(X).T, strict=True):
            if attribute.kind == "nominal":
                codes, values = np.nan_to_num(cells, nan=-1).astype(int), pd.Index(attribute.values)
                columns[attribute.name] = pd.Categorical.from_codes(codes, values)
            else:
                is_whole = attribute.kind == "bit" and not np.isnan(cells).any()
                columns[attribute.name] = cells.astype(np.int64 if is_whole else np.float64)
        return pd.DataFrame(columns)

    def encode(self, frame: pd.DataFrame, *, unknown_as_missing: bool = False) -> NDArray[Any]:
        """The reverse of `frame`. Columns go by name if all are there, and else by position."""
        if set(self.names) <= set(frame.columns):
            frame = frame[list(self.names)]
        if frame.shape[1] != len(self):
            raise KnowgenError(
                f"The data has {frame.shape[1]} columns, not the {len(self)} attributes "
                f"{first_few(self.names)}."
            )
        rows = np.empty(frame.shape)
        for feature, (attribute, (_, column)) in enumerate(zip(self, frame.items(), strict=True)):
            rows[:, feature] = _cells(attribute, column, unknown_as_missing)
        return rows


def _label(value: object) -> str:
    """A value as text, with 1.0 as 1: pandas makes floats of codes once one is missing."""
    is_code = isinstance(value, float | np.floating) and value.is_integer()
    return f"{value:.0f}" if is_code else str(value)


def _repeated(names: Sequence[str]) -> str:
    return first_few(name for name, n_times in Counter(names).items() if n_times > 1)


def _attribute(name: str, column: pd.Series[Any]) -> Attribute:
    import pandas as pd

    if isinstance(column.dtype, pd.CategoricalDtype):
        return Attribute.nominal(name, column.cat.categories)
    column = column.dropna().infer_objects()
    if len(column) and not pd.api.types.is_numeric_dtype(column):
        return Attribute.nominal(name, sorted(set(map(_label, column.unique()))))
    numbers = column.to_numpy(np.float64)
    if ((numbers == 0) | (numbers == 1)).all():
        return Attribute.bit(name)
    return Attribute.real(name, numbers.min(), numbers.max())


def _cells(attribute: Attribute, column: pd.Series[Any], unknown_as_missing: bool) -> NDArray[Any]:
    if attribute.is_real:
        try:
            return column.to_numpy(np.float64, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise KnowgenError(f"The attribute {attribute.name} takes numbers: {error}.") from None
    codes, found = column.factorize()
    index_of: dict[str, float] = {value: index for index, value in enumerate(attribute.values)}
    if attribute.kind == "bit":
        index_of |= {"False": 0, "True": 1}
    labels = [_label(value) for value in found]
    if not unknown_as_missing:
        for label in labels:
            if label not in index_of:
                attribute.index(label)  # raises, with the valid values
    # A missing cell has the code -1, and so takes the last entry.
    return np.array([*(index_of.get(label, np.nan) for label in labels), np.nan]).take(codes)
