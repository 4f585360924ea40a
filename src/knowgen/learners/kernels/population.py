"""The macroclassifiers of XCS and UCS, stored so that no trial has to look at them all.

A rule keeps one slot for life. Its condition is in the `genes`, whose class decides at compile
time whether the code runs on bits, intervals or value sets.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Words, n_words
from knowgen.compiled import Kernel, inlined, record
from knowgen.learners.kernels import votes
from knowgen.learners.kernels.bitsets import N_KEYS, bit, exclude, include
from knowgen.learners.kernels.guide import UNGUIDED, Guide
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.intervals import IntervalGenes
from knowgen.learners.kernels.random_numbers import SplitMix, uniform
from knowgen.learners.kernels.ternary import TernaryGenes
from knowgen.learners.kernels.value_sets import ValueSetGenes

Genes: TypeAlias = TernaryGenes | IntervalGenes | ValueSetGenes
#: One input: packed words for ternary genes, and otherwise floats.
Input: TypeAlias = NDArray[Any]

NO_SLOT = -1
#: Room for two offspring, which join before any rule is deleted.
SPARE_SLOTS = 2

_RULE = record(
    prediction="f8",
    error="f8",
    fitness="f8",  # of the whole macroclassifier
    set_size="f8",
    accuracy="f8",  # κ, between the two passes of an update
    experience="i8",
    timestamp="i8",
    numerosity="i4",  # 0 in an empty slot
    action="i4",
)
_TOTALS = record(
    time="i8",
    numerosity="i8",
    fitness="f8",
    fitness_ceiling="f8",  # the mean fitness up to which the vote bounds hold
    n_free="i8",
    n_words="i8",  # of each bitset that have ever been used
)


class Population(NamedTuple):
    rules: NDArray[Any]
    #: One record.
    totals: NDArray[Any]
    #: For each group of the input and each key that it can have, the slots that accept the key.
    acceptors: Words
    #: For each action, the slots of its rules. No other bitset forgets a deleted rule.
    advocates: Words
    #: A sum tree over an upper bound of each rule's deletion vote.
    vote_bounds: NDArray[np.float64]
    #: A hash table that finds a rule by its condition and action: chains of slots.
    chain_heads: NDArray[np.int32]
    chain_links: NDArray[np.int32]
    free_slots: NDArray[np.int32]
    rng: SplitMix
    guide: Guide = UNGUIDED

    @classmethod
    def empty(cls, genes: Genes, n_actions: int, seed: int, guide: Guide = UNGUIDED) -> Population:
        n_slots = len(genes.table)
        slot_bits = (n_slots - 1).bit_length()
        totals = np.zeros(1, _TOTALS)
        totals["n_free"] = n_slots
        return cls(
            rules=_one_to_a_cache_line(n_slots),
            totals=totals,
            acceptors=np.zeros((genes.n_groups, N_KEYS, n_words(n_slots)), np.uint64),
            advocates=np.zeros((n_actions, n_words(n_slots)), np.uint64),
            vote_bounds=np.zeros(2 * 4 ** ((slot_bits + 1) // 2)),
            chain_heads=np.full(4 << slot_bits, NO_SLOT, np.int32),
            chain_links=np.full(n_slots, NO_SLOT, np.int32),
            free_slots=np.arange(n_slots, dtype=np.int32)[::-1].copy(),
            rng=np.array([seed], np.uint64),
            guide=guide,
        )


def _one_to_a_cache_line(n_slots: int) -> NDArray[Any]:
    size = _RULE.itemsize
    memory = np.zeros(size * (n_slots + 1), np.uint8)
    return memory[-memory.ctypes.data % size :][: size * n_slots].view(_RULE)


@inlined
def take_slot(pop: Population) -> int:
    """A slot to build a rule in. `insert` or `release_slot` must follow."""
    pop.totals[0].n_free -= 1
    return int(np.int64(pop.free_slots[pop.totals[0].n_free]))


@inlined
def release_slot(pop: Population, slot: int) -> None:
    pop.rules[slot].numerosity = 0
    pop.free_slots[pop.totals[0].n_free] = slot
    pop.totals[0].n_free += 1


@inlined
def chain_of(pop: Population, genes: Genes, slot: int) -> np.uint64:
    digest = genes.digest(slot) + np.uint64(pop.rules[slot].action)
    return digest & np.uint64(len(pop.chain_heads) - 1)


@inlined
def find_duplicate(pop: Population, genes: Genes, slot: int) -> int:
    """The member with the same condition and action as the rule being built, or NO_SLOT."""
    other = int(np.int64(pop.chain_heads[chain_of(pop, genes, slot)]))
    while other != NO_SLOT and not (
        pop.rules[other].action == pop.rules[slot].action
        and genes.contains(other, slot)
        and genes.contains(slot, other)
    ):
        other = int(np.int64(pop.chain_links[other]))
    return other


@inlined
def index_condition(pop: Population, genes: Genes, slot: int) -> None:
    word, others, shift = np.uint64(slot >> 6), ~bit(slot), np.uint64(slot & 63)
    for group in range(len(pop.acceptors)):
        accepted = genes.accepted_keys(slot, group)
        for key in range(N_KEYS):
            accepts = (accepted >> np.uint64(key)) & np.uint64(1)
            old = pop.acceptors[group, key, word]
            pop.acceptors[group, key, word] = (old & others) | (accepts << shift)


@inlined
def insert(pop: Population, genes: Genes, slot: int, params: Hyperparameters) -> None:
    """Make a member of the rule built in this slot, which has no duplicate."""
    rule, totals = pop.rules[slot], pop.totals[0]
    index_condition(pop, genes, slot)
    include(pop.advocates[rule.action], slot)
    chain = chain_of(pop, genes, slot)
    pop.chain_links[slot] = pop.chain_heads[chain]
    pop.chain_heads[chain] = slot
    totals.n_words = max(totals.n_words, (slot >> 6) + 1)
    totals.numerosity += rule.numerosity
    totals.fitness += rule.fitness
    keep_vote_bounded(pop, slot, params)


@inlined
def remove(pop: Population, genes: Genes, slot: int) -> None:
    """Take a macroclassifier out with all its copies."""
    rule, totals = pop.rules[slot], pop.totals[0]
    exclude(pop.advocates[rule.action], slot)
    chain = chain_of(pop, genes, slot)
    if pop.chain_heads[chain] == slot:
        pop.chain_heads[chain] = pop.chain_links[slot]
    else:
        before = pop.chain_heads[chain]
        while pop.chain_links[before] != slot:
            before = pop.chain_links[before]
        pop.chain_links[before] = pop.chain_links[slot]
    totals.numerosity -= rule.numerosity
    totals.fitness -= rule.fitness
    votes.set_bound(pop.vote_bounds, slot, 0.0)
    release_slot(pop, slot)


@inlined
def add_copies(pop: Population, slot: int, n_copies: int, params: Hyperparameters) -> None:
    """Change a member's numerosity, up or down, but not to zero."""
    rule, totals = pop.rules[slot], pop.totals[0]
    if not params.fitness_sharing:
        gain = rule.fitness * n_copies / rule.numerosity
        rule.fitness += gain
        totals.fitness += gain
    rule.numerosity += n_copies
    totals.numerosity += n_copies
    keep_vote_bounded(pop, slot, params)


@inlined
def keep_vote_bounded(pop: Population, slot: int, params: Hyperparameters) -> None:
    """Raise a member's bound if its deletion vote exceeds it. Call it after every change."""
    highest = votes.vote(pop.rules[slot], pop.totals[0].fitness_ceiling, params)
    if highest > votes.bound(pop.vote_bounds, slot):
        votes.set_bound(pop.vote_bounds, slot, votes.SLACK * highest)


@inlined
def choose_for_deletion(pop: Population, params: Hyperparameters) -> int:
    """A slot, with a chance exactly in proportion to its deletion vote.

    Every vote moves with the mean fitness, so the tree holds bounds. A slot is drawn by its bound
    and accepted with the chance vote / bound.
    """
    totals = pop.totals[0]
    mean_fitness = totals.fitness / totals.numerosity
    if not totals.fitness_ceiling / votes.HEADROOM**2 <= mean_fitness <= totals.fitness_ceiling:
        totals.fitness = votes.bound_all(pop.vote_bounds, pop.rules, totals, params)
        mean_fitness = totals.fitness / totals.numerosity
    while True:
        slot = votes.draw(pop.vote_bounds, uniform(pop.rng))
        bound = votes.bound(pop.vote_bounds, slot)
        if bound == 0.0:
            continue  # Rounding has led to an empty slot.
        rule = pop.rules[slot]
        if uniform(pop.rng) * bound < votes.vote(rule, mean_fitness, params):
            return slot
        fresh = votes.SLACK * votes.vote(rule, totals.fitness_ceiling, params)
        if fresh < bound:
            votes.set_bound(pop.vote_bounds, slot, fresh)


@inlined
def remove_a_copy(pop: Population, genes: Genes, slot: int, params: Hyperparameters) -> None:
    if pop.rules[slot].numerosity > 1:
        add_copies(pop, slot, -1, params)
    else:
        remove(pop, genes, slot)


@inlined
def delete_excess(pop: Population, genes: Genes, params: Hyperparameters) -> int:
    """Delete copies until the population fits. Returns the last slot to lose one, or NO_SLOT."""
    slot = NO_SLOT
    while pop.totals[0].numerosity > params.population_size:
        slot = choose_for_deletion(pop, params)
        remove_a_copy(pop, genes, slot, params)
    return slot


@Kernel
def insert_first(pop: Population, genes: Genes, n_rules: int, params: Hyperparameters) -> None:
    """Make members of the rules that were written into the first slots of an empty population."""
    for _ in range(n_rules):
        insert(pop, genes, take_slot(pop), params)
