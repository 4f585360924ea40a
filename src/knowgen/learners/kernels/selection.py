"""How the genetic algorithm chooses two parents from a niche."""

import numpy as np
from numpy.typing import NDArray

from knowgen.compiled import inlined
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.matching import Slots, Workspace
from knowgen.learners.kernels.population import Population
from knowgen.learners.kernels.random_numbers import (
    SplitMix,
    below,
    failures_before_success,
    uniform,
)


@inlined
def select_parents(
    pop: Population, work: Workspace, niche: Slots, params: Hyperparameters
) -> tuple[int, int]:
    if not params.tournament:
        return spin_roulette(pop, niche), spin_roulette(pop, niche)
    merits, copies = work.merits[: len(niche)], work.copies[: len(niche)]
    best = size = 0
    for member in range(len(niche)):
        rule = pop.rules[niche[member]]
        # Positive floats sort as their bits do, and loops over integers are vectorised.
        merit = int(np.float64(rule.fitness / rule.numerosity).view(np.int64))
        merits[member], copies[member] = merit, rule.numerosity
        best, size = max(best, merit), size + rule.numerosity
    first = hold_tournament(merits, copies, best, size, params.tournament_size, pop.rng)
    second = hold_tournament(merits, copies, best, size, params.tournament_size, pop.rng)
    return int(np.int64(niche[first])), int(np.int64(niche[second]))


@inlined
def spin_roulette(pop: Population, niche: Slots) -> int:
    total = 0.0
    for slot in niche:
        total += pop.rules[slot].fitness
    point = uniform(pop.rng) * total
    for slot in niche:
        point -= pop.rules[slot].fitness
        if point < 0.0:
            break
    return int(np.int64(slot))


@inlined
def hold_tournament(
    merits: NDArray[np.int64],
    copies: NDArray[np.int64],
    best: int,
    size: int,
    share: float,
    rng: SplitMix,
) -> int:
    """Each of `size` microclassifiers enters with the chance `share`, and the fittest wins.

    The winner's rank is the number of fitter ones that stayed out, so one draw decides it. If all
    stay out the tournament is held again, hence the remainder. Equals have equal chances.
    """
    rank, level = failures_before_success(rng, share) % size, best
    while True:
        n_equals = next_level = 0
        for member in range(len(merits)):
            n_equals += copies[member] * (merits[member] == level)
            next_level = max(next_level, merits[member] * (merits[member] < level))
        if rank < n_equals:
            break
        rank, level = rank - n_equals, next_level
    ticket, winner = below(rng, n_equals), -1
    while ticket >= 0:
        winner += 1
        ticket -= copies[winner] * (merits[winner] == level)
    return winner
