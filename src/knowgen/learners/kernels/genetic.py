"""The niche genetic algorithm and subsumption, for XCS and UCS alike."""

import numpy as np

from knowgen.compiled import call_at, inlined
from knowgen.learners.kernels.bitsets import ONE, ZERO, bit
from knowgen.learners.kernels.custom_operators import CustomOperators
from knowgen.learners.kernels.guide import draw_by_weight, is_held
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.matching import Slots, Workspace
from knowgen.learners.kernels.population import (
    NO_SLOT,
    Genes,
    Input,
    Population,
    add_copies,
    find_duplicate,
    insert,
    release_slot,
    remove,
    take_slot,
)
from knowgen.learners.kernels.random_numbers import (
    SplitMix,
    below,
    failures_before_success,
    random_word,
    uniform,
)
from knowgen.learners.kernels.selection import select_parents

NO_ALLELE = -1


@inlined
def evolve(
    pop: Population,
    genes: Genes,
    work: Workspace,
    custom: CustomOperators,
    niche: Slots,
    x: Input,
    params: Hyperparameters,
) -> None:
    """If the niche has waited long enough, breed two offspring in it."""
    if not is_due(pop, niche, params):
        return
    for slot in niche:
        pop.rules[slot].timestamp = pop.totals[0].time
    if custom.selection:
        call_at(custom.selection, (custom.buffers, pop.rules, niche, params))
        parents = custom.buffers.parents[0], custom.buffers.parents[1]
    else:
        parents = select_parents(pop, work, niche, params)
    children = clone(pop, genes, parents[0], params), clone(pop, genes, parents[1], params)
    if uniform(pop.rng) < params.p_crossover:
        if custom.crossover:
            call_at(custom.crossover, (custom.buffers, genes, children[0], children[1], params))
        else:
            cross_conditions(genes, children[0], children[1], params.uniform_crossover, pop.rng)
        average_estimates(pop, children[0], children[1])
    if custom.mutation:
        call_at(custom.mutation, (custom.buffers, genes, children, x, params))
    for child in children:
        if not custom.mutation:
            mutate(pop, genes, child, x, params)
        elif uniform(pop.rng) < params.p_mutation:
            mutate_action(pop, child)
        place(pop, genes, child, parents, params)


@inlined
def is_due(pop: Population, niche: Slots, params: Hyperparameters) -> bool:
    waited = size = 0
    for slot in niche:
        rule = pop.rules[slot]
        waited += (pop.totals[0].time - rule.timestamp) * rule.numerosity
        size += rule.numerosity
    return waited > params.theta_ga * size


@inlined
def clone(pop: Population, genes: Genes, parent: int, params: Hyperparameters) -> int:
    slot = take_slot(pop)
    genes.copy(parent, slot)
    pop.rules[slot] = pop.rules[parent]
    child = pop.rules[slot]
    child.fitness *= params.fitness_reduction
    if not params.fitness_sharing:  # It then grows with the number of copies.
        child.fitness /= child.numerosity
    child.numerosity = 1
    child.experience = 0
    return slot


@inlined
def average_estimates(pop: Population, first: int, second: int) -> None:
    one, other = pop.rules[first], pop.rules[second]
    one.prediction = other.prediction = (one.prediction + other.prediction) / 2
    one.error = other.error = (one.error + other.error) / 2
    one.fitness = other.fitness = (one.fitness + other.fitness) / 2


@inlined
def cross_conditions(
    genes: Genes, first: int, second: int, is_uniform: bool, rng: SplitMix
) -> None:
    cut = other_cut = 0
    if not is_uniform:
        cut, other_cut = below(rng, genes.n_alleles + 1), below(rng, genes.n_alleles + 1)
    for word in range((genes.n_alleles + 63) >> 6):
        between_cuts = lowest_bits(cut - 64 * word) ^ lowest_bits(other_cut - 64 * word)
        genes.swap(first, second, word, random_word(rng) if is_uniform else between_cuts)


@inlined
def lowest_bits(count: int) -> np.uint64:
    return ~ZERO if count >= 64 else bit(max(count, 0)) - ONE


@inlined
def mutate(pop: Population, genes: Genes, slot: int, x: Input, params: Hyperparameters) -> None:
    """Change each allele, and the action after them, with the chance `p_mutation`."""
    allele = failures_before_success(pop.rng, params.p_mutation)
    while allele < genes.n_alleles:
        chosen = guided_allele(pop, genes, slot, allele) if len(pop.guide) else allele
        if chosen != NO_ALLELE:
            genes.mutate(slot, chosen, x, params, pop.rng)
        allele += 1 + failures_before_success(pop.rng, params.p_mutation)
    if allele == genes.n_alleles:
        mutate_action(pop, slot)


@inlined
def mutate_action(pop: Population, slot: int) -> None:
    rule, n_actions = pop.rules[slot], len(pop.advocates)
    rule.action = (rule.action + 1 + below(pop.rng, n_actions - 1)) % n_actions


@inlined
def guided_allele(pop: Population, genes: Genes, slot: int, allele: int) -> int:
    """Where a guided mutation falls: on this allele, on a heavy one, or on a specified one.

    The first keeps every feature within reach. Without the last, a needless condition among
    hundreds of features would hardly ever be dropped.
    """
    way = below(pop.rng, 3)
    if way == 0:
        for _ in range(2 * genes.n_alleles):
            other = below(pop.rng, genes.n_alleles)
            if genes.is_specified(slot, other) and not is_held(pop.guide, other, pop.rng):
                return other
    elif way == 1:
        allele = draw_by_weight(pop.guide, pop.rng)
    is_kept = genes.is_specified(slot, allele) and is_held(pop.guide, allele, pop.rng)
    return NO_ALLELE if is_kept else allele


@inlined
def place(
    pop: Population, genes: Genes, child: int, parents: tuple[int, int], params: Hyperparameters
) -> None:
    """Add the child to a parent that subsumes it, or to its duplicate, or as a new member."""
    host = NO_SLOT
    if params.ga_subsumption:
        for parent in parents:
            if can_subsume(pop, parent, params) and is_more_general(pop, genes, parent, child):
                host = parent
                break
    join(pop, genes, child, host, params)


@inlined
def join(pop: Population, genes: Genes, child: int, host: int, params: Hyperparameters) -> None:
    if host == NO_SLOT:
        host = find_duplicate(pop, genes, child)
    if host == NO_SLOT:
        insert(pop, genes, child, params)
    else:
        release_slot(pop, child)
        add_copies(pop, host, 1, params)


@inlined
def can_subsume(pop: Population, slot: int, params: Hyperparameters) -> bool:
    rule = pop.rules[slot]
    return bool(rule.experience > params.theta_sub and rule.error < params.epsilon_0)


@inlined
def is_more_general(pop: Population, genes: Genes, general: int, specific: int) -> bool:
    return bool(
        pop.rules[general].action == pop.rules[specific].action
        and genes.contains(general, specific)
        and not genes.contains(specific, general)
    )


@inlined
def subsume_in_set(pop: Population, genes: Genes, niche: Slots, params: Hyperparameters) -> int:
    """The most general rule that can subsume absorbs those inside it.

    The rules that are left move to the start of `niche`. Returns how many they are.
    """
    subsumer, widest, n_tied = NO_SLOT, -1.0, 0
    for member in niche:
        slot = int(np.int64(member))
        if can_subsume(pop, slot, params):
            generality = genes.generality(slot)
            if generality > widest:
                subsumer, widest, n_tied = slot, generality, 1
            elif generality == widest:
                n_tied += 1
                if below(pop.rng, n_tied) == 0:
                    subsumer = slot
    n_left = 0
    for member in niche:
        slot = int(np.int64(member))
        if subsumer != NO_SLOT and is_more_general(pop, genes, subsumer, slot):
            add_copies(pop, subsumer, int(np.int64(pop.rules[slot].numerosity)), params)
            remove(pop, genes, slot)
        else:
            niche[n_left] = slot
            n_left += 1
    return n_left
