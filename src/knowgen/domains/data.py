"""Labelled data with no known concept, on which only accuracy can be measured."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits
from knowgen.domains.arguments import check_size, fraction
from knowgen.domains.base import Dataset, Domain
from knowgen.domains.recipes import remembers_recipe
from knowgen.errors import KnowgenError
from knowgen.rules.phrases import declaration, quoted

if TYPE_CHECKING:
    from knowgen.formats.data.labelled import Data, Labelled
    from knowgen.formats.textfile import FilePath

logger = logging.getLogger(__name__)

DEFAULT_TEST_SHARE = 0.25


@remembers_recipe
def from_data(
    path: FilePath | None = None,
    test_path: FilePath | None = None,
    test_share: float = DEFAULT_TEST_SHARE,
    target: str | int | None = None,
    ignore: Iterable[str | int] | str | int | None = None,
    nominal: Iterable[str | int] | str | int | None = None,
) -> DataDomain:
    """The rows of a file: CSV or the like, ARFF, KEEL's .dat or a PLA, gzipped or not.

    Without `test_path`, a run holds out `test_share` of each class, chosen by its data seed.
    `target` is the class column, `ignore` are columns to leave out, and `nominal` are columns of
    numbers that are codes. A column is given by its name, or by its position from 0.
    """
    from knowgen.formats.data.labelled import read_data  # pandas takes a while to import

    if path is None:
        raise KnowgenError("domain=data needs the file of data, as in domain.path=FILE.")
    if not 0 < fraction("test_share", test_share) < 1:
        raise KnowgenError(f"domain.test_share={test_share} must be above 0 and below 1.")
    if test_path is not None and test_share != DEFAULT_TEST_SHARE:
        raise KnowgenError("domain.test_share has no effect beside domain.test_path.")
    data = read_data(str(path), test_path and str(test_path), target, ignore, nominal)
    return DataDomain(Path(str(path).removesuffix(".gz")).stem, data, test_share)


class DataDomain(Domain):
    """Each class is a niche, and drawing from it gives one of its rows."""

    def __init__(self, name: str, data: Data, test_share: float) -> None:
        check_size(name, 1, len(data.schema))
        self.name = name
        self.schema = data.schema
        self.n_features = len(data.schema)
        self.class_names = self.niche_names = data.class_names
        self.is_binary = all(isinstance(e.X, PackedBits) for e in (data.rows, data.test) if e)
        self.bounds = None if self.is_binary else data.schema.bounds
        self.test_share = test_share
        self._rows, self._test = rows, test = data.rows, data.test
        if test and len(test.y) == len(rows.y) and _digest(test) == _digest(rows):
            logger.warning(f"The test rows of {name} are its training rows.")
        self.niche_classes = np.arange(len(self.class_names))
        self._counts = np.bincount(rows.y, minlength=len(self.class_names))
        self.niche_weights = self._counts / len(rows.y)

    @property
    def plain_data(self) -> DataDomain:
        return self

    @property
    def has_test_file(self) -> bool:
        return self._test is not None

    @property
    def rows(self) -> Dataset:
        return self._taken(self._rows)

    def split(self, rng: np.random.Generator) -> tuple[Dataset, Dataset]:
        """The training rows, and those of the test file or else the held-out ones."""
        if self._test is not None:
            return self.rows, self._taken(self._test)
        is_held = self._held_out(rng)
        return self._taken(self._rows, ~is_held), self._taken(self._rows, is_held)

    def _held_out(self, rng: np.random.Generator) -> NDArray[np.bool_]:
        """`test_share` of each class's rows, but never all of a class."""
        wanted = self._counts * self.test_share
        n_held = np.floor(wanted).astype(np.int64)
        # The rows that rounding down leaves over go to the classes that lost most by it.
        n_more = max(1, round(wanted.sum())) - n_held.sum()
        by_loss = np.argsort(n_held - wanted, kind="stable")
        n_held[by_loss[(n_held + 1 < self._counts)[by_loss]][:n_more]] += 1
        if not n_held.any():
            raise KnowgenError(f"{self.name} has one row of each class, so none can be held out.")
        order = np.lexsort((rng.random(len(self._rows.y)), self._rows.y))
        classes = self._rows.y[order]
        is_held = np.empty(len(order), dtype=bool)
        is_held[order] = np.arange(len(order)) - self._starts[classes] < n_held[classes]
        return is_held

    def draw(self, niches: NDArray[np.integer[Any]], rng: np.random.Generator) -> Inputs:
        by_class = np.argsort(self._rows.y, kind="stable")
        chosen = by_class[self._starts[niches] + rng.integers(self._counts[niches])]
        return self._taken(self._rows, chosen).X

    def classify(self, X: Inputs) -> NDArray[np.int64]:
        raise KnowgenError(f"{self.name} is data with no known concept, so nothing classifies it.")

    def describe(self) -> str:
        lines = [f"// Data with no known concept. Its rows have the SHA-256 digest {self._digest}."]
        lines += map(declaration, self.schema)
        lines.append(f"// The classes are {', '.join(map(quoted, self.class_names))}.")
        return "\n".join(lines) + "\n"

    @cached_property
    def _digest(self) -> str:
        return _digest(*filter(None, (self._rows, self._test)))

    @property
    def _starts(self) -> NDArray[np.int64]:
        """Where each class begins among the rows sorted by class."""
        return np.cumsum(self._counts) - self._counts

    def _taken(self, rows: Labelled, chosen: slice | NDArray[Any] = slice(None)) -> Dataset:
        X, y = rows.X[chosen], rows.y[chosen]
        return Dataset(X if self.is_binary else np.asarray(X, dtype=np.float64), y, y)

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self.class_names)} classes, {len(self._rows.y):,} rows>"


def _digest(*files: Labelled) -> str:
    digest = hashlib.sha256()
    for X, y in files:
        if isinstance(X, PackedBits):
            digest.update(X.words.tobytes("F"))
        else:
            for column in X.columns:
                digest.update(np.ascontiguousarray(column.numbers(), np.float64).data)
        digest.update(y.data)
    return digest.hexdigest()
