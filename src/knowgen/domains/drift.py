"""Concepts that follow one another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs
from knowgen.domains.base import Dataset, Domain, fingerprint_of
from knowgen.domains.concept import Concept
from knowgen.domains.data import DataDomain
from knowgen.errors import KnowgenError, first_few, shortened
from knowgen.rules.phrases import declaration


class Drift(Domain):
    """Concepts over the same attributes and classes. A run gives each `n_train` rows in turn.

    Outside a run it draws and classifies as its last phase does.

    Parameters
    ----------
    phases
        Two or more domains. They count from 0, so phase 1 follows the first change.

    >>> from knowgen import RandomDNF
    >>> Drift([RandomDNF(seed=0), RandomDNF(seed=1)]).name
    'random_dnf-32 in 2 phases'
    """

    def __init__(self, phases: Sequence[Domain]) -> None:
        _check(phases)
        self.phases, last = tuple(phases), phases[-1]
        names = [phase.name for phase in phases]
        is_one_name = len(set(names)) == 1
        self.name = f"{last.name} in {len(names)} phases" if is_one_name else " > ".join(names)
        self.schema, self.n_features, self.is_binary = last.schema, last.n_features, last.is_binary
        self.bounds, self.bayes_accuracy = last.bounds, last.bayes_accuracy
        self.class_names, self.niche_names = last.class_names, last.niche_names
        self.niche_classes, self.niche_weights = last.niche_classes, last.niche_weights

    @property
    def concept(self) -> Concept | None:
        return self.phases[-1].concept

    def draw(self, niches: NDArray[np.integer[Any]], rng: np.random.Generator) -> Inputs:
        return self.phases[-1].draw(niches, rng)

    def classify(self, X: Inputs) -> NDArray[np.int64]:
        return self.phases[-1].classify(X)

    def sample(self, n_rows: int, rng: np.random.Generator) -> Dataset:
        return self.phases[-1].sample(n_rows, rng)

    def describe(self) -> str:
        return "\n".join(f"phase {at}\n{phase.describe()}" for at, phase in enumerate(self.phases))

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(" ".join(phase.fingerprint for phase in self.phases))

    @property
    def is_random_family(self) -> bool:
        return any(phase.is_random_family for phase in self.phases)

    def for_seed(self, data_seed: int) -> Domain:
        drawn = tuple(phase.for_seed(data_seed) for phase in self.phases)
        return self if drawn == self.phases else Drift(drawn)


def _check(phases: Sequence[Domain]) -> None:
    is_list = isinstance(phases, Sequence) and all(isinstance(each, Domain) for each in phases)
    if not is_list or len(phases) < 2 or any(isinstance(each, Drift) for each in phases):
        raise KnowgenError("Drift takes a list of two or more domains, none of which is a Drift.")
    first = phases[0]
    for number, phase in enumerate(phases):
        if isinstance(phase, DataDomain):
            raise KnowgenError(
                f"drift draws the rows of each phase, and {phase.name} has only those of its file."
            )
        if difference := _difference(phase, first):
            raise KnowgenError(
                f"The phases of a drift must have the same attributes and classes, but phase "
                f"{number} ({phase.name}) has {difference[0]} where phase 0 ({first.name}) has "
                f"{difference[1]}."
            )


def _difference(*pair: Domain) -> list[str]:
    """The first thing in which two domains' rows differ, in words for each; empty if none."""
    one, other = pair
    if len(one.schema) != len(other.schema):
        return [f"{len(each.schema):,} attributes" for each in pair]
    for attributes in zip(one.schema, other.schema, strict=True):
        # The bounds of a real only say where its rows tend to lie.
        if len({(each.name, each.values) for each in attributes}) > 1:
            return [f"`{shortened(declaration(each))}`" for each in attributes]
    if one.class_names != other.class_names:
        return [f"the classes {first_few(each.class_names)}" for each in pair]
    return []
