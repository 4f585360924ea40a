"""A domain: a source of rows, which has a concept behind it or none."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits
from knowgen.domains.concept import Concept
from knowgen.domains.dataset import Dataset as Dataset
from knowgen.domains.recipes import Recipe, remembers_recipe
from knowgen.errors import KnowgenError
from knowgen.rules.covers.optimal import Optimal
from knowgen.rules.schema import Schema


class Domain(ABC):
    """A source of rows: a list of niches, each with a class, a weight and a way to draw from it.

    A subclass sets the attributes below, and defines `draw`, `classify` and `describe`.

    Attributes
    ----------
    name, n_features, class_names, niche_names
        What the domain, its classes and its niches are called, and the width of a row.
    niche_classes, niche_weights
        Each niche's class index, and its share of the domain's own distribution.
    is_binary
        Whether `draw` gives `PackedBits`. Otherwise it gives a matrix of floats.
    bounds
        The lowest and highest value of each real feature, in two rows. Plots span this box.
    bayes_accuracy
        What the best possible classifier is expected to score.
    """

    name: str
    n_features: int
    class_names: tuple[str, ...]
    niche_names: tuple[str, ...]
    niche_classes: NDArray[np.int64]
    niche_weights: NDArray[np.float64]
    is_binary: bool = False
    bounds: NDArray[np.float64] | None = None
    bayes_accuracy: float = 1.0
    #: How the domain was made, if its arguments were plain data.
    recipe: Recipe | None = None
    _drawn_for: int | None = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "__init__" in vars(cls):
            cls.__init__ = remembers_recipe(cls.__init__)  # type: ignore[method-assign]

    @abstractmethod
    def draw(self, niches: NDArray[np.integer[Any]], rng: np.random.Generator) -> Inputs:
        """One random input from each of the given niches."""

    @abstractmethod
    def classify(self, X: Inputs) -> NDArray[np.int64]:
        """The index of each input's true or most probable class; -1 outside the domain."""

    @abstractmethod
    def describe(self) -> str:
        """The concept as text, complete enough to tell it from any other."""

    def sample(self, n_rows: int, rng: np.random.Generator) -> Dataset:
        """Rows from the domain's own distribution."""
        niches = rng.choice(len(self.niche_weights), size=n_rows, p=self.niche_weights)
        return Dataset(self.draw(niches, rng), self.niche_classes[niches], niches)

    def enumerate(self, n_rows: int) -> Dataset:
        """Each niche's inputs in turn, each input once a pass, until there are `n_rows`."""
        raise KnowgenError(
            f"SIS lists every input, and {self.name} has no finite list of them. "
            "Use sampler=ris, srs or rrs."
        )

    def as_inputs(self, cells: Inputs) -> Inputs:
        """Rows with no missing cells, in the form that `draw` gives them."""
        return PackedBits.from_array(cells) if self.is_binary else cells

    @cached_property
    def schema(self) -> Schema:
        """The attributes. Unless a domain sets them, they are called x0, x1 and so on."""
        if self.is_binary:
            return Schema.of_bits(self.n_features)
        return Schema.of_reals(self.n_features, self.bounds)

    @property
    def concept(self) -> Concept | None:
        """The ground truth behind the rows. None for a file of data."""
        return _NicheConcept(self)

    @property
    def optimal(self) -> Optimal | None:
        """The concept's [O]. None if it has no rules, or is past the budget."""
        return None if self.concept is None else self.concept.optimal

    @property
    def n_inputs(self) -> int | None:
        """The number of the concept's inputs (the LLIL), where they can be counted."""
        return None if self.concept is None else self.concept.n_inputs

    @property
    def class_priors(self) -> NDArray[np.float64]:
        """Each class's share of the domain's own distribution."""
        priors = np.bincount(self.niche_classes, self.niche_weights, len(self.class_names))
        return priors.astype(np.float64)

    @property
    def fingerprint(self) -> str:
        """A short hash of `describe()`."""
        return fingerprint_of(self.describe())

    @property
    def is_random_family(self) -> bool:
        """Whether it was made with `seed=None`, so that each data seed has a concept of its own."""
        return self.recipe is not None and self.recipe[1].get("seed", 0) is None

    def for_seed(self, data_seed: int) -> Domain:
        """The domain of a run with this data seed: itself, unless it is a random family."""
        if self.recipe is None or not self.is_random_family or self._drawn_for == data_seed:
            return self
        maker, arguments = self.recipe
        drawn: Domain = maker(**arguments | {"seed": data_seed})
        drawn.recipe, drawn._drawn_for = self.recipe, data_seed
        return drawn

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self.class_names)} classes, {len(self.niche_names)} niches>"


class _NicheConcept(Concept):
    """The concept of a domain that classifies its own inputs, such as Gaussians or a user's."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self.name, self.schema, self.class_names = domain.name, domain.schema, domain.class_names

    def classify(self, X: Inputs) -> NDArray[np.int64]:
        return self._domain.classify(X)

    def sample(self, n_rows: int, rng: np.random.Generator) -> Dataset:
        return self._domain.sample(n_rows, rng)

    @property
    def class_priors(self) -> NDArray[np.float64]:
        return self._domain.class_priors

    @property
    def bayes_accuracy(self) -> float:
        return self._domain.bayes_accuracy


def fingerprint_of(description: str) -> str:
    return hashlib.sha256(description.encode()).hexdigest()[:16]
