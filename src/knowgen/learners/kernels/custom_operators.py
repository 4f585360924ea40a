"""Operators of the user's own, which the trial calls by the address of their machine code.

The trial is therefore compiled and cached once for all of them, and holds none of the user's code.
Each function below wraps one kind of operator: it hands over copies, and checks what comes back.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.compiled import inlined_methods
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.population import Genes, Input, Population
from knowgen.learners.kernels.random_numbers import SplitMix, below, uniform

Operator: TypeAlias = Callable[..., Any]

BUILT_IN = 0


@inlined_methods
class RandomNumbers(NamedTuple):
    """The model's random numbers, under the names that numpy gives them."""

    state: SplitMix

    def random(self) -> float:
        return uniform(self.state)

    def integers(self, limit: int) -> int:
        return below(self.state, limit)


class Buffers(NamedTuple):
    """The copies that the user's functions work on, so that they cannot harm the population."""

    rng: RandomNumbers
    niche: NDArray[Any]
    #: Two conditions, or a condition and the input, with room to fill their last nibble.
    alleles: NDArray[np.float64]
    parents: NDArray[np.int64]


class CustomOperators(NamedTuple):
    """The address of each operator's machine code, or BUILT_IN."""

    buffers: Buffers
    selection: int = BUILT_IN
    crossover: int = BUILT_IN
    mutation: int = BUILT_IN
    accuracy: int = BUILT_IN

    @classmethod
    def none(cls, pop: Population, genes: Genes) -> CustomOperators:
        niche, alleles = np.empty_like(pop.rules), np.empty((2, genes.n_alleles + 3))
        return cls(Buffers(RandomNumbers(pop.rng), niche, alleles, np.empty(2, np.int64)))


def wrap_selection(select: Operator) -> Operator:
    def choose_parents(buffers: Buffers, rules: Any, niche: Any, params: Hyperparameters) -> None:
        members = buffers.niche[: len(niche)]
        for member in range(len(niche)):
            members[member] = rules[niche[member]]
        for parent in range(2):
            chosen = select(members, params, buffers.rng)
            if not 0 <= chosen < len(niche):
                raise ValueError("selection must return a position in the niche")
            buffers.parents[parent] = niche[chosen]

    return choose_parents


def wrap_crossover(cross: Operator) -> Operator:
    def cross_slots(
        buffers: Buffers, genes: Any, one: int, other: int, params: Hyperparameters
    ) -> None:
        first, second = buffers.alleles[0], buffers.alleles[1]
        genes.read(one, first)
        genes.read(other, second)
        size = genes.n_alleles
        if cross(first[:size], second[:size], params, buffers.rng) is not None:
            raise ValueError("crossover must change the conditions in place, and return nothing")
        genes.write(one, first)
        genes.write(other, second)

    return cross_slots


def wrap_mutation(mutate: Operator) -> Operator:
    def mutate_slots(
        buffers: Buffers, genes: Any, slots: tuple[int, int], x: Input, params: Hyperparameters
    ) -> None:
        condition, cells = buffers.alleles[0], buffers.alleles[1]
        for slot in slots:
            genes.read(slot, condition)
            n_cells = genes.read_input(x, cells)
            if (
                mutate(condition[: genes.n_alleles], cells[:n_cells], params, buffers.rng)
                is not None
            ):
                raise ValueError("mutation must change the condition in place, and return nothing")
            genes.write(slot, condition)

    return mutate_slots


def wrap_accuracy(accuracy: Operator) -> Operator:
    def set_accuracies(rules: Any, slots: Any, params: Hyperparameters) -> None:
        for slot in slots:
            rule = rules[slot]
            rule.accuracy = accuracy(rule.error, params)
            if not 0.0 <= rule.accuracy <= 1.0:
                raise ValueError("accuracy must return a number from 0 to 1")

    return set_accuracies
