"""Absumption, after Liu, Browne and Xue: a rule that has proved too general is made narrower.

Where a concept's rules overlap that is not enough, since they compete in the niches that they
share. So rules inside a proven one are absorbed too, and `votes.vote` spares a rule's last copy.
"""

import numpy as np

from knowgen.compiled import inlined
from knowgen.learners.kernels.genetic import can_subsume, clone, is_more_general, join
from knowgen.learners.kernels.guide import draw_by_weight
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.matching import Slots
from knowgen.learners.kernels.population import (
    NO_SLOT,
    Genes,
    Input,
    Population,
    add_copies,
    release_slot,
    remove,
    remove_a_copy,
)
from knowgen.learners.kernels.random_numbers import below


@inlined
def absume(pop: Population, genes: Genes, slot: int, x: Input, params: Hyperparameters) -> None:
    """Narrow a rule that was wrong about the input, if it has proved too general.

    If it is experienced and inaccurate, one copy gives way to a rule that shuts the input out.
    """
    rule = pop.rules[slot]
    if rule.experience <= params.theta_del or rule.error < params.epsilon_0:
        return
    child = clone(pop, genes, slot, params)
    remove_a_copy(pop, genes, slot, params)
    for _ in range(4 * genes.n_alleles):
        is_guided = len(pop.guide) > 0 and below(pop.rng, 2) == 0
        allele = (
            draw_by_weight(pop.guide, pop.rng) if is_guided else below(pop.rng, genes.n_alleles)
        )
        if genes.exclude_input(child, allele, x, params, pop.rng):
            join(pop, genes, child, NO_SLOT, params)
            return
    release_slot(pop, child)


@inlined
def absorb(pop: Population, genes: Genes, niche: Slots, params: Hyperparameters) -> int:
    """Each time that a rule's experience doubles, any proven rule that contains it absorbs it.

    The rules that are left move to the start of `niche`. Returns how many they are.
    """
    n_left = 0
    for member in niche:
        slot, rule = int(np.int64(member)), pop.rules[member]
        if rule.experience & (rule.experience - 1) == 0:
            for other in niche:
                host = int(np.int64(other))
                if (
                    pop.rules[host].numerosity
                    and can_subsume(pop, host, params)
                    and is_more_general(pop, genes, host, slot)
                ):
                    add_copies(pop, host, int(np.int64(rule.numerosity)), params)
                    remove(pop, genes, slot)
                    break
        niche[n_left] = slot
        n_left += rule.numerosity > 0
    return n_left
