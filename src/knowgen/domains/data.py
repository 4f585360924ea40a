"""Labelled data with no known concept, on which only accuracy can be measured."""

from __future__ import annotations

import hashlib
import logging
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from knowgen.bits import Inputs, PackedBits
from knowgen.domains.base import Dataset, Domain
from knowgen.domains.duplicate_rows import (
    INPUTS_PER_ROW,
    copy_groups,
    repeats_are_natural,
    row_hashes,
)
from knowgen.domains.limits import check_size
from knowgen.domains.recipes import remembers_recipe
from knowgen.errors import KnowgenError
from knowgen.formats.data.options import ColumnKey, ColumnKeys, DecimalMark, FileName, ReadOptions
from knowgen.moved import Columns
from knowgen.rules.phrases import declaration, quoted
from knowgen.validation import Flag, Real, validated

if TYPE_CHECKING:
    from knowgen.formats.data.labelled import FileData, Labelled

logger = logging.getLogger(__name__)

DEFAULT_TEST_SHARE = 0.25


@remembers_recipe
@validated("domain.")
def from_data(
    path: FileName | None = None,
    test_path: FileName | None = None,
    test_share: Annotated[Real, Field(gt=0, lt=1)] = DEFAULT_TEST_SHARE,
    target: ColumnKey | None = None,
    ignore: ColumnKeys | None = None,
    nominal: ColumnKeys | None = None,
    header: Flag | None = None,
    decimal: DecimalMark | None = None,
) -> DataDomain:
    """A domain made of a data file's rows, with no known concept.

    A column is given by its name, or by its position from 0.

    Parameters
    ----------
    path
        CSV or the like, .xlsx, Parquet, ARFF, KEEL's .dat, Orange's .tab or a PLA, gzipped or not.
    test_path
        A file of test rows. Without one, the data seed chooses rows to hold out.
    test_share
        The share of each class that is held out.
    target
        The class column. By default it is the one titled `class`, `target` or `label`, or the last.
    ignore
        The columns to leave out. By default these are ids, and columns that count the rows.
    nominal
        Columns of numbers that are codes, or "all".
    header
        Whether the first row of the table holds the columns' names. By default its cells decide.
    decimal
        "point" or "comma", for a file whose numbers do not show their decimal mark.

    Returns
    -------
    DataDomain
        The domain, on which a run measures accuracies only.
    """
    from knowgen.formats.data.labelled import read_data  # pandas takes a while to import

    if path is None:
        raise KnowgenError("domain=data needs the file of data, as in domain.path=FILE.")
    if test_path is not None and test_share != DEFAULT_TEST_SHARE:
        raise KnowgenError("domain.test_share has no effect beside domain.test_path.")
    data = read_data(
        path, test_path, ReadOptions("domain", target, ignore, nominal, header, decimal)
    )
    return DataDomain(Path(str(path).removesuffix(".gz")).stem, data, test_share)


class DataDomain(Domain):
    """The rows of a data file. Each class is a niche, and drawing from it gives one of its rows."""

    def __init__(self, name: str, data: FileData, test_share: float) -> None:
        check_size(name, 1, len(data.schema))
        self.name = name
        self.schema = data.schema
        self.n_features = len(data.schema)
        self.class_names = self.niche_names = data.class_names
        self.is_binary = all(isinstance(e.X, PackedBits) for e in (data.rows, data.test) if e)
        self.bounds = None if self.is_binary else data.schema.bounds
        self.test_share = test_share
        self._rows = rows = (
            data.rows if data.test is None else self._unlike_test(data.rows, data.test)
        )
        self._test = data.test
        self.niche_classes = np.arange(len(self.class_names))
        self._counts = np.bincount(rows.y, minlength=len(self.class_names))
        self.niche_weights = self._counts / len(rows.y)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for key in ("_rows", "_test"):
            if state[key] and isinstance(state[key].X, Columns):  # pickled by release 2
                vars(self)[key] = state[key]._replace(X=state[key].X.matrix())

    @property
    def concept(self) -> None:
        return None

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
        """`test_share` of each class, but never all of a class. A row's copies go where it goes."""
        _, first_rows = np.unique(self._copy_groups, return_index=True)
        y = self._rows.y[first_rows]
        counts = np.bincount(y, minlength=len(self.class_names))
        wanted = counts * self.test_share
        n_held = np.floor(wanted).astype(np.int64)
        # The rows that rounding down leaves over go to the classes that lost most by it.
        n_more = max(1, round(wanted.sum())) - n_held.sum()
        by_loss = np.argsort(n_held - wanted, kind="stable")
        n_held[by_loss[(n_held + 1 < counts)[by_loss]][:n_more]] += 1
        if not n_held.any():
            raise KnowgenError(f"{self.name} has one row of each class, so none can be held out.")
        order = np.lexsort((rng.random(len(y)), y))
        place_in_class = np.arange(len(y)) - _starts(counts)[y[order]]
        is_held = np.empty(len(y), dtype=bool)
        is_held[order] = place_in_class < n_held[y[order]]
        return is_held[self._copy_groups]

    @cached_property
    def _copy_groups(self) -> NDArray[np.intp]:
        return copy_groups(self._rows.X, self.schema)

    def _unlike_test(self, rows: Labelled, test: Labelled) -> Labelled:
        """The training rows, less those that the test file copies more often than chance would."""
        trained, tested = (row_hashes(self._taken(each).X) for each in (rows, test))
        has_copies = np.isin(tested, trained).mean() > 1 / INPUTS_PER_ROW
        is_leaky = has_copies and not repeats_are_natural(rows.X, self.schema)
        is_copy = np.isin(trained, tested) & is_leaky
        if is_copy.all() or np.array_equal(_sorted(trained, rows.y), _sorted(tested, test.y)):
            raise KnowgenError(
                f"domain.test_path holds the training rows of {self.name}, so its accuracy would "
                "say nothing of new rows. Leave domain.test_path out to hold out a share of them."
            )
        if not is_copy.any():
            return rows
        logger.warning(
            f"{self.name}: left out {is_copy.sum():,} of the training rows, of which the test file "
            "has copies."
        )
        return rows._replace(X=rows.X[~is_copy], y=rows.y[~is_copy])

    def draw(self, niches: NDArray[np.integer[Any]], rng: np.random.Generator) -> Inputs:
        by_class = np.argsort(self._rows.y, kind="stable")
        chosen = by_class[_starts(self._counts)[niches] + rng.integers(self._counts[niches])]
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
        digest = hashlib.sha256()
        for X, y in filter(None, (self._rows, self._test)):
            for column in (X.words if isinstance(X, PackedBits) else X).T:
                digest.update(column.tobytes())
            digest.update(y.tobytes())
        return digest.hexdigest()

    def _taken(self, rows: Labelled, chosen: slice | NDArray[Any] = slice(None)) -> Dataset:
        X, y = rows.X[chosen], rows.y[chosen]
        return Dataset(X if self.is_binary else np.asarray(X, dtype=np.float64), y, y)

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self.class_names)} classes, {len(self._rows.y):,} rows>"


def _starts(counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """Where each class begins among the rows sorted by class."""
    return np.cumsum(counts) - counts


def _sorted(hashes: NDArray[np.uint64], y: NDArray[np.int32]) -> NDArray[np.uint64]:
    """A number for each labelled row, in an order that does not depend on the file's."""
    return np.sort(hashes + y.astype(np.uint64))
