"""Training on the rows of a file: against a known concept, or with none."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from knowgen.domains.base import Dataset, Domain
from knowgen.errors import KnowgenError
from knowgen.sampling.corruption import rare_class
from knowgen.sampling.samplers import RIS
from knowgen.settings import Settings, Stream

if TYPE_CHECKING:
    from knowgen.formats.textfile import FilePath

logger = logging.getLogger(__name__)


@dataclass
class FromFile:
    """The rows of a data file, in its order, as the training set for a known concept.

    `target` is the class column, and `ignore` are columns to leave out. The domain says which
    columns are nominal, and `nominal` is only checked against it. A column is given by its name,
    or by its position from 0.
    """

    path: FilePath | None = None
    target: str | int | None = None
    ignore: Iterable[str | int] | str | int | None = None
    nominal: Iterable[str | int] | str | int | None = None

    def __post_init__(self) -> None:
        if self.path is None:
            raise KnowgenError("sampler=file needs the file of data, as in sampler.path=FILE.")
        self._read: tuple[object, Dataset] | None = None

    def sample(self, domain: Domain, n_rows: int, rng: np.random.Generator) -> Dataset:
        return _some_rows(self.rows(domain), n_rows, rng, str(self.path))

    def rows(self, domain: Domain) -> Dataset:
        """All of the rows. The niche of one that is in no niche is -1."""
        from knowgen.formats.data.labelled import read_labelled  # pandas takes a while to import

        path = Path(str(self.path)).expanduser()
        changed = path.stat().st_mtime_ns if path.exists() else None
        key = (repr(self), changed, domain.fingerprint, domain.schema)
        if self._read is None or self._read[0] != key:
            columns = self.target, self.ignore, self.nominal
            stored, y = read_labelled(str(self.path), domain.schema, domain.class_names, *columns)
            X = stored[:]
            niches = np.full(len(y), -1) if domain.ruled is None else domain.ruled.niche_of(X)
            self._read = key, Dataset(X, y, niches)
        return self._read[1]


class FileRows(NamedTuple):
    #: Before any noise.
    train: Dataset
    #: None where the test set is drawn from a concept.
    test: Dataset | None
    metrics: dict[str, float]


def file_rows(domain: Domain, sampler: Any, settings: Settings) -> FileRows | None:
    """A run's rows if they come from a file. All are used, unless `n_train` is given."""
    test, metrics = None, {}
    if (data := domain.plain_data) is not None:
        if isinstance(sampler, FromFile):
            raise KnowgenError(
                "domain=data trains on its own file, and sampler=file needs a known concept. Give "
                "domain.path=TRAINING_FILE and domain.test_path=TEST_FILE."
            )
        if not isinstance(sampler, RIS) or settings.n_test != Settings.n_test:
            logger.warning(
                "sampler and n_test have no effect with domain=data, whose rows come from its "
                "file. domain.test_share sets the share that is held out."
            )
        (rows, test), source = data.split(settings.rng(Stream.TEST)), data.name
        if not data.has_test_file:
            metrics["test_share"] = len(test) / (len(rows) + len(test))
    elif isinstance(sampler, FromFile):
        rows, source = sampler.rows(domain), str(sampler.path)
        metrics = _label_agreement(domain, rows, source)
    else:
        return None
    thinning_rng, choice_rng = settings.rng(Stream.TRAIN).spawn(2)
    if settings.imbalance != 1:
        is_common = rows.y != rare_class(domain, settings.imbalance_class)
        is_kept = is_common | (thinning_rng.random(len(rows)) < 1 / settings.imbalance)
        rows = rows[np.flatnonzero(is_kept)]
    if settings.n_train is not None:
        rows = _some_rows(rows, settings.n_train, choice_rng, source)
    return FileRows(rows, test, metrics)


def _label_agreement(domain: Domain, rows: Dataset, source: str) -> dict[str, float]:
    classes = domain.classify(rows.X)
    is_decided = classes >= 0
    if not is_decided.all():
        logger.warning(
            f"{domain.name} gives no class to {(~is_decided).sum():,} of the {len(rows):,} rows of "
            f"{source}, which lie outside it or lack a cell that it needs. They are trained on, "
            "but do not count in label_agreement."
        )
    if not is_decided.any():
        return {}
    agreement = float((classes == rows.y)[is_decided].mean())
    if agreement < 0.75 * domain.bayes_accuracy:
        logger.warning(
            f"Only {agreement:.0%} of the labels in {source} are those that {domain.name} gives. "
            "Check the domain, sampler.target and the order of the columns."
        )
    return {"label_agreement": agreement}


def _some_rows(rows: Dataset, n_rows: int, rng: np.random.Generator, source: str) -> Dataset:
    """A random choice in the file's order. With one seed, a larger one holds every smaller one."""
    if n_rows > len(rows):
        raise KnowgenError(
            f"n_train={n_rows} is more than the {len(rows):,} rows of {source} that can be trained "
            "on. Leave n_train out to use them all."
        )
    return rows[np.sort(rng.permutation(len(rows))[:n_rows])]
