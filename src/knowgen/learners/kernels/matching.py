"""The match set, as a bitset over the population's slots, and what is read from it."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Words
from knowgen.compiled import Kernel, inlined, lowest_bit
from knowgen.learners.kernels.bitsets import ANY_KEY, ONE, ZERO, exclude, include
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.population import (
    Genes,
    Input,
    Population,
    delete_excess,
    insert,
    take_slot,
)

Slots: TypeAlias = NDArray[np.uint32]

#: The score of an action that no matching rule advocates.
NO_SCORE = -1.0
EVERY_ACTION = -1
#: Up to this many, a pass over the bitsets for each action is the quickest way.
FEW_ACTIONS = 8


class Workspace(NamedTuple):
    """Scratch arrays for one trial, kept apart so that prediction only reads the population."""

    matched: Words
    every_slot: Words
    slots: Slots
    #: For `gather`: the words of a bitset that are not empty, and their places in it.
    words: Words
    places: Slots
    #: For `sort_matches`: action a has the matching rules from `starts[a]` to `starts[a + 1]`.
    by_action: Slots
    starts: NDArray[np.int64]
    #: For tournaments, in the order of the niche.
    merits: NDArray[np.int64]
    copies: NDArray[np.int64]

    @classmethod
    def for_population(cls, pop: Population) -> Workspace:
        matched, words = np.zeros((2, pop.advocates.shape[1]), np.uint64)
        slots, places, by_action = np.empty((3, len(pop.rules)), np.uint32)
        merits, copies = np.empty((2, len(pop.rules)), np.int64)
        every_slot = np.full(len(matched), ~ZERO)
        every_slot[-1] >>= np.uint64(-len(pop.rules) % 64)
        starts = np.zeros(len(pop.advocates) + 2, np.int64)
        return cls(matched, every_slot, slots, words, places, by_action, starts, merits, copies)


@inlined
def match(pop: Population, genes: Genes, work: Workspace, x: Input) -> None:
    """Find the match set: the AND of one bitset for each group of the input, three at a pass."""
    matched, n_words, last = work.matched, pop.totals[0].n_words, len(pop.acceptors) - 1
    for group in range(0, last + 1, 3):
        second, third = min(group + 1, last), min(group + 2, last)
        keys = genes.key(x, group), genes.key(x, second), genes.key(x, third)
        a = work.every_slot if keys[0] == ANY_KEY else pop.acceptors[group, keys[0]]
        b = work.every_slot if keys[1] == ANY_KEY else pop.acceptors[second, keys[1]]
        c = work.every_slot if keys[2] == ANY_KEY else pop.acceptors[third, keys[2]]
        if group == 0:
            for word in range(n_words):
                matched[word] = a[word] & b[word] & c[word]
        else:
            for word in range(n_words):
                matched[word] &= a[word] & b[word] & c[word]
    if genes.needs_exact_match(x):
        for word in range(n_words):
            candidates = matched[word]
            while candidates:
                slot = 64 * word + lowest_bit(candidates)
                candidates &= candidates - ONE
                if genes.fails_exact_match(slot, x):
                    exclude(matched, slot)


@inlined
def is_advocated(pop: Population, work: Workspace, action: int) -> bool:
    advocates = pop.advocates[action]
    for word in range(pop.totals[0].n_words):  # noqa: SIM110
        if work.matched[word] & advocates[word]:
            return True
    return False


@inlined
def gather(pop: Population, work: Workspace, action: int) -> int:
    """List an action's matching rules at the start of `work.slots`, in order. Returns how many."""
    return list_matches(pop, work, pop.advocates[action], work.slots)


@inlined
def list_matches(pop: Population, work: Workspace, among: Words, slots: Slots) -> int:
    """List the matching rules `among` a bitset. It avoids branches, which are unpredictable."""
    n_words = ZERO
    for place in range(pop.totals[0].n_words):
        members = work.matched[place] & among[place]
        work.words[n_words], work.places[n_words] = members, place
        n_words += np.uint64(members != ZERO)
    word = size = ZERO
    while word < n_words:
        members = work.words[word]
        slots[size] = 64 * work.places[word] + lowest_bit(members)
        size += ONE
        members &= members - ONE
        work.words[word] = members
        word += np.uint64(members == ZERO)
    return int(np.int64(size))


@inlined
def sort_matches(pop: Population, work: Workspace) -> None:
    """List every action's matching rules, in order, in `work.by_action`."""
    n_actions, starts = len(pop.advocates), work.starts
    if n_actions > FEW_ACTIONS:
        sort_by_counting(pop, work)
        return
    starts[0] = 0
    for action in range(n_actions):
        room = work.by_action[starts[action] :]
        starts[action + 1] = starts[action] + list_matches(pop, work, pop.advocates[action], room)
    starts[-1] = starts[n_actions]


@inlined
def sort_by_counting(pop: Population, work: Workspace) -> None:
    """Sort the match set by action in one pass, however many the actions are."""
    slots, starts = work.slots[: list_matches(pop, work, work.every_slot, work.slots)], work.starts
    for action in range(len(starts)):
        starts[action] = 0
    for slot in slots:  # The match set does not forget deleted rules.
        starts[pop.rules[slot].action + 2] += pop.rules[slot].numerosity > 0
    for action in range(2, len(starts)):
        starts[action] += starts[action - 1]
    for slot in slots:
        rule = pop.rules[slot]
        if rule.numerosity:
            work.by_action[starts[rule.action + 1]] = slot
            starts[rule.action + 1] += 1


@inlined
def cover(
    pop: Population, genes: Genes, work: Workspace, x: Input, action: int, params: Hyperparameters
) -> int:
    """Add a random rule that matches the input. It has no duplicate, or that would have matched.

    Returns the slot that lost a copy to make room, or NO_SLOT.
    """
    slot = take_slot(pop)
    genes.cover(slot, x, params, pop.guide, pop.rng)
    rule = pop.rules[slot]
    rule.action = action
    rule.prediction = params.initial_prediction
    rule.error = params.initial_error
    rule.fitness = params.initial_fitness
    rule.set_size = 1.0
    rule.experience = 0
    rule.timestamp = pop.totals[0].time
    rule.numerosity = 1
    insert(pop, genes, slot, params)
    include(work.matched, slot)
    return delete_excess(pop, genes, params)


@inlined
def score(pop: Population, work: Workspace, action: int, by_payoff: bool) -> float:
    """An action's entry in XCS's prediction array, or else the fitness behind it.

    `sort_matches` must come first.
    """
    slots = work.by_action[work.starts[action] : work.starts[action + 1]]
    if len(slots) == 0:
        return NO_SCORE
    fitness = weighted_payoff = 0.0
    for slot in slots:
        rule = pop.rules[slot]
        fitness += rule.fitness
        weighted_payoff += rule.prediction * rule.fitness
    return weighted_payoff / fitness if by_payoff and fitness > 0.0 else fitness


@Kernel
def score_inputs(
    pop: Population,
    genes: Genes,
    work: Workspace,
    X: NDArray[Any],
    by_payoff: bool,
    scores: NDArray[np.float64],
) -> None:
    for row in range(len(X)):
        match(pop, genes, work, X[row])
        sort_matches(pop, work)
        for action in range(len(pop.advocates)):
            scores[row, action] = score(pop, work, action, by_payoff)


@Kernel
def mark_leaders(
    pop: Population,
    genes: Genes,
    work: Workspace,
    X: NDArray[Any],
    wanted: NDArray[np.int32],
    is_proven: NDArray[np.bool_],
    leads: NDArray[np.bool_],
    stands_alone: NDArray[np.bool_],
) -> None:
    """Mark the leader of the set of each row's wanted action, and whether it is alone there.

    The leader is the set's first rule, unless a proven one contains that.
    """
    for row in range(len(X)):
        match(pop, genes, work, X[row])
        sort_matches(pop, work)
        for action in range(len(pop.advocates)):
            slots = work.by_action[work.starts[action] : work.starts[action + 1]]
            if wanted[row] in (action, EVERY_ACTION) and len(slots):
                leader = slots[0]
                for slot in slots[1:]:
                    if is_proven[slot] and genes.contains(slot, leader):
                        leader = slot
                leads[leader] = True
                stands_alone[leader] |= len(slots) == 1
