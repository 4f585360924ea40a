"""A planted concept: the inputs are the rows of real data, and rules give their classes."""

from __future__ import annotations

import logging
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits
from knowgen.domains.data import DataDomain
from knowgen.domains.dataset import Dataset
from knowgen.domains.rule_concept import RuleConcept
from knowgen.domains.rule_domain import RuleDomain
from knowgen.errors import KnowgenError, first_few
from knowgen.formats.data.labelled import FileData, Labelled
from knowgen.rules.conditions import Floats

logger = logging.getLogger(__name__)


class PlantedConcept(RuleConcept):
    """Rules whose inputs are the given rows, each equally likely. It has no [O]."""

    def __init__(self, name: str, uniform: RuleConcept, X: Inputs) -> None:
        super().__init__(name, uniform.rules)
        #: The same rules over every possible input.
        self.uniform = uniform
        self.rows = self.labelled(X, self.niche_of(X))
        self.n_inputs, self.optimal, self.pieces = len(X), None, None
        self.niche_weights = np.bincount(self.rows.niche, minlength=len(self.conditions)) / len(X)

    def sample(self, n_rows: int, rng: np.random.Generator) -> Dataset:
        return self.rows[rng.integers(len(self.rows), size=n_rows)]

    def every_input(self) -> Dataset:
        return self.rows

    @property
    def class_priors(self) -> Floats:
        return np.bincount(self.rows.y, minlength=len(self.class_names)) / len(self.rows)


class PlantedDomain(DataDomain):
    """The rows of `source`, labelled by another domain's rules, and split as any data file is."""

    def __init__(self, rules: RuleDomain, cells: Floats, source: str, test_share: float) -> None:
        name = f"{rules.name} in {source}"
        rows = _labelled(rules, cells, source)
        super().__init__(name, FileData(rules.schema, rules.class_names, rows, None), test_share)
        self._uniform, self._concept = rules, PlantedConcept(name, rules.concept, rows.X)
        self.rules, self.niche_names = rules.rules, rules.niche_names
        self.niche_classes, self.niche_weights = rules.niche_classes, self._concept.niche_weights

    @property
    def concept(self) -> PlantedConcept:  # type: ignore[override]
        return self._concept

    def classify(self, X: Inputs) -> NDArray[np.int64]:
        return self._concept.classify(X)

    def draw(self, niches: NDArray[np.integer[Any]], rng: np.random.Generator) -> Inputs:
        raise KnowgenError(f"The inputs of {self.name} are the rows of a file, and are not drawn.")

    def sample(self, n_rows: int, rng: np.random.Generator) -> Dataset:
        return self._concept.sample(n_rows, rng)

    def describe(self) -> str:
        """The rules as a file that `domain=rules` reads, under a comment on the rows."""
        comment = f"// Planted in rows that have the SHA-256 digest {self._digest}."
        return f"{comment}\n{self._uniform.describe()}"

    def _taken(self, rows: Labelled, chosen: slice | NDArray[Any] = slice(None)) -> Dataset:
        return self._concept.rows[chosen]


def _labelled(rules: RuleDomain, cells: Floats, source: str) -> Labelled:
    """The rows to which the rules give a class."""
    schema, y = rules.schema, rules.classify(cells)
    is_outside = ((cells < schema.bounds[0]) | (cells > schema.bounds[1])).any(axis=0)
    if is_outside.any() and rules.concept.has_default:
        raise KnowgenError(
            f"{source} has numbers outside the bounds of {rules.name}, in "
            f"{first_few(np.array(schema.names)[is_outside].tolist())}. Widen the bounds."
        )
    if len(found := np.unique(y[y >= 0])) < 2:
        only = f"only the class {rules.class_names[found[0]]}" if len(found) else "no class"
        raise KnowgenError(
            f"The rules give {only} to the rows of {source}, and a concept needs two classes. "
            "Check their conditions against the columns."
        )
    is_uncovered = rules.concept.niche_of(cells) < 0
    for left_out, why in (
        (is_uncovered, "which no rule covers. domain.default_class=NAME gives them a class"),
        ((y < 0) & ~is_uncovered, "whose class depends on a cell that is missing"),
    ):
        if left_out.any():
            logger.warning(f"{source}: left out {left_out.sum():,} of {len(y):,} rows, {why}.")
    X = cells[y >= 0]
    is_packed = schema.is_binary and not np.isnan(X).any()
    return Labelled(PackedBits.from_array(X) if is_packed else X, y[y >= 0].astype(np.int32))
