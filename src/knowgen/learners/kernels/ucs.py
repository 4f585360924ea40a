"""UCS's trial, after Bernadó-Mansilla and Garrell (2003)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.compiled import Kernel, call_at, inlined
from knowgen.learners.kernels.absumption import absorb, absume
from knowgen.learners.kernels.custom_operators import CustomOperators
from knowgen.learners.kernels.fitness import power, share_fitness
from knowgen.learners.kernels.genetic import evolve, subsume_in_set
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.matching import (
    Slots,
    Workspace,
    cover,
    is_advocated,
    match,
    sort_matches,
)
from knowgen.learners.kernels.population import (
    Genes,
    Population,
    delete_excess,
    keep_vote_bounded,
)


@Kernel
def train_ucs(
    pop: Population,
    genes: Genes,
    work: Workspace,
    custom: CustomOperators,
    X: NDArray[Any],
    y: NDArray[np.int32],
    start: int,
    stop: int,
    params: Hyperparameters,
) -> None:
    """Run trials `start` to `stop`, reading the rows in order and wrapping round."""
    row = start % len(X)
    for _ in range(start, stop):
        x, label = X[row], int(np.int64(y[row]))
        pop.totals[0].time += 1
        match(pop, genes, work, x)
        while not is_advocated(pop, work, label):
            cover(pop, genes, work, x, label, params)
        sort_matches(pop, work)
        first, last = work.starts[label], work.starts[label + 1]
        niche = work.by_action[first:last]
        for wrong in (work.by_action[:first], work.by_action[last : work.starts[-1]]):
            update_wrong(pop, custom, wrong, params)
            if params.absumption:
                for slot in wrong:
                    absume(pop, genes, int(np.int64(slot)), x, params)
        update_correct(pop, custom, niche, params)
        if params.absumption:
            niche = niche[: absorb(pop, genes, niche, params)]
        if params.action_set_subsumption:
            niche = niche[: subsume_in_set(pop, genes, niche, params)]
        evolve(pop, genes, work, custom, niche, x, params)
        delete_excess(pop, genes, params)
        row = row + 1 if row + 1 < len(X) else 0


@inlined
def update_wrong(
    pop: Population, custom: CustomOperators, slots: Slots, params: Hyperparameters
) -> None:
    for slot in slots:
        rule = pop.rules[slot]
        rule.experience += 1
        rule.error += (1.0 - rule.error) / rule.experience
        if params.fitness_sharing:
            set_fitness(pop, slot, (1.0 - params.beta) * rule.fitness, params)
        elif not custom.accuracy:
            set_fitness(pop, slot, power(1.0 - rule.error, params.nu) * rule.numerosity, params)
    if custom.accuracy and not params.fitness_sharing:
        call_at(custom.accuracy, (pop.rules, slots, params))
        set_fitness_from_accuracy(pop, slots, params)


@inlined
def update_correct(
    pop: Population, custom: CustomOperators, niche: Slots, params: Hyperparameters
) -> None:
    set_size = 0
    for slot in niche:
        set_size += pop.rules[slot].numerosity
    for slot in niche:
        rule = pop.rules[slot]
        rule.experience += 1
        rule.error -= rule.error / rule.experience
        n_correct = max(1.0, rule.experience * (1.0 - rule.error))
        rule.set_size += (set_size - rule.set_size) / n_correct
        if params.fitness_sharing:
            rule.accuracy = accuracy(rule.error, params)
        elif not custom.accuracy:
            set_fitness(pop, slot, power(1.0 - rule.error, params.nu) * rule.numerosity, params)
    if custom.accuracy:
        call_at(custom.accuracy, (pop.rules, niche, params))
    if params.fitness_sharing:
        share_fitness(pop, niche, params)
    elif custom.accuracy:
        set_fitness_from_accuracy(pop, niche, params)


@inlined
def accuracy(error: float, params: Hyperparameters) -> float:
    """κ for fitness sharing, after Orriols-Puig and Bernadó-Mansilla."""
    if error < params.epsilon_0:
        return 1.0
    return params.alpha * power((1.0 - error) / (1.0 - params.epsilon_0), params.nu)


@inlined
def set_fitness_from_accuracy(pop: Population, slots: Slots, params: Hyperparameters) -> None:
    for slot in slots:
        rule = pop.rules[slot]
        set_fitness(pop, slot, rule.accuracy * rule.numerosity, params)


@inlined
def set_fitness(pop: Population, slot: int, fitness: float, params: Hyperparameters) -> None:
    pop.totals[0].fitness += fitness - pop.rules[slot].fitness
    pop.rules[slot].fitness = fitness
    keep_vote_bounded(pop, slot, params)
