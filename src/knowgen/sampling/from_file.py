"""Training on the rows of a file: against a known concept, or with none."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from knowgen.domains.base import Dataset, Domain
from knowgen.domains.data import DataDomain
from knowgen.domains.rule_concept import RuleConcept
from knowgen.errors import KnowgenError
from knowgen.formats.data.options import ColumnKey, ColumnKeys, DecimalMark, FileName, ReadOptions
from knowgen.sampling.corruption import rare_class
from knowgen.sampling.samplers import RIS
from knowgen.settings import Settings, Stream
from knowgen.validation import Chance, Flag, annotations_of, checked

logger = logging.getLogger(__name__)


@dataclass
class FromFile:
    """A sampler that gives the rows of a data file as the training set for a known concept.

    A column is given by its name, or by its position from 0.

    Parameters
    ----------
    path
        The file, in any format that `from_data` reads.
    target
        The class column. By default it is the one titled `class`, `target` or `label`, or the last.
    ignore
        The columns to leave out. By default these are ids, and columns that count the rows.
    nominal
        Columns of numbers that are codes. The domain decides this, so it is only checked.
    header
        Whether the first row of the table holds the columns' names. By default its cells decide.
    decimal
        "point" or "comma", for a file whose numbers do not show their decimal mark.
    min_label_agreement
        The file is refused if the concept gives a smaller share of its labels. By default this is
        three quarters of the domain's Bayes accuracy.
    """

    path: FileName | None = None
    target: ColumnKey | None = None
    ignore: ColumnKeys | None = None
    nominal: ColumnKeys | None = None
    header: Flag | None = None
    decimal: DecimalMark | None = None
    min_label_agreement: Chance | None = None

    def __post_init__(self) -> None:
        if self.path is None:
            raise KnowgenError("sampler=file needs the file of data, as in sampler.path=FILE.")
        self._checked_settings()
        self._read: tuple[object, Dataset] | None = None

    def sample(self, domain: Domain, n_rows: int, rng: np.random.Generator) -> Dataset:
        """`n_rows` of the rows, chosen at random, in the file's order."""
        return _some_rows(self.rows(domain), n_rows, rng, str(self.path))

    def rows(self, domain: Domain) -> Dataset:
        """All of the rows. The niche of one that is in no niche is -1."""
        from knowgen.formats.data.labelled import read_labelled  # pandas takes a while to import

        path = Path(str(self.path)).expanduser()
        changed = path.stat().st_mtime_ns if path.exists() else None
        key = (repr(self), changed, domain.fingerprint, domain.schema)
        if self._read is None or self._read[0] != key:
            given = self._checked_settings()
            del given["path"], given["min_label_agreement"]
            options = ReadOptions("sampler", **given)
            X, y = read_labelled(str(self.path), domain.schema, domain.class_names, options)
            concept = domain.concept
            niches = (
                concept.niche_of(X) if isinstance(concept, RuleConcept) else np.full(len(y), -1)
            )
            self._read = key, Dataset(X, y, niches)
        return self._read[1]

    def _checked_settings(self) -> dict[str, Any]:
        return {
            name: checked(f"sampler.{name}", getattr(self, name), annotation)
            for name, annotation in annotations_of(FromFile).items()
        }


class FileRows(NamedTuple):
    """The rows that a run takes from a file, and what is measured of them."""

    #: Before any noise.
    train: Dataset
    #: None where the test set is drawn from a concept.
    test: Dataset | None
    metrics: dict[str, float]


def file_rows(domain: Domain, sampler: Any, settings: Settings) -> FileRows | None:
    """A run's rows if they come from a file. All are used, unless `n_train` is given."""
    test, metrics = None, {}
    if isinstance(domain, DataDomain):
        if isinstance(sampler, FromFile):
            raise KnowgenError(
                "domain=data and domain.inputs train on their own file, and sampler=file needs a "
                "known concept to draw test rows from. For data, give domain.path=TRAINING_FILE "
                "and domain.test_path=TEST_FILE."
            )
        if not isinstance(sampler, RIS) or settings.n_test != Settings.n_test:
            logger.warning(
                "sampler and n_test have no effect with domain=data or domain.inputs, whose rows "
                "come from a file. domain.test_share sets the share that is held out."
            )
        (rows, test), source = domain.split(settings.rng(Stream.TEST)), domain.name
        if not domain.has_test_file:
            metrics["test_share"] = len(test) / (len(rows) + len(test))
    elif isinstance(sampler, FromFile):
        rows, source = sampler.rows(domain), str(sampler.path)
        metrics = _label_agreement(domain, rows, sampler)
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


def _label_agreement(domain: Domain, rows: Dataset, sampler: FromFile) -> dict[str, float]:
    """The share of the labels that the concept gives too. Too low a share is refused."""
    source, least = sampler.path, sampler.min_label_agreement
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
    if agreement < (0.75 * domain.bayes_accuracy if least is None else least):
        raise KnowgenError(
            f"Only {agreement:.0%} of the labels in {source} are those that {domain.name} gives. "
            "Check the domain, sampler.target and the order of the columns. If the labels are "
            "that noisy, set sampler.min_label_agreement=0."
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
