"""The moves of the search. Each works on a draft: one rule, held outside the rule set."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowgen.compiled import inlined, record
from knowgen.learners.shortest_rules.counting import (
    ConditionTable,
    CountBuffers,
    Indices,
    count_conditions,
    list_rows,
    narrow,
)
from knowgen.learners.shortest_rules.ruleset import MAX_CONDITIONS, RuleSet, rule_bits

NONE = -1
#: A step counts up to so many rows against every condition.
ROWS_PER_STEP = 1000
#: The temperature at which a growing rule picks a condition, in standard deviations.
_GROWTH_TEMPERATURE = 0.075
_MAX_INTERACTING = 8
#: Quantiles of Gumbel noise. The highest noisy score is a draw with weights 2 ** score.
_NOISE = -np.log2(-np.log((np.arange(1024) + 0.5) / 1024))

STATE = record(
    seed="u8",
    n_steps="i8",
    progress="f8",  # through the present phase, from 0 to 1
    temperature="f8",
    reward="f8",  # the bits that a rule earns for a positive row that it alone covers
    penalty="f8",  # the bits that it pays for such a negative row
    best_bits="f8",
    best_n_rules="i8",
)


class SearchArrays(NamedTuple):
    """All that the kernels need to search one class's rules."""

    table: ConditionTable
    rules: RuleSet
    counter: CountBuffers
    state: NDArray[Any]
    draft: Indices
    #: A number for each condition.
    scores: NDArray[np.float32]
    #: A sample of the conditions, in which those that interact with others are frequent.
    interacting: Indices
    #: The rules of the shortest description so far, laid out as in `RuleSet`.
    best_conditions: Indices
    best_sizes: Indices


@inlined
def uniform(state: Any) -> float:
    """A number from [0, 1), by Knuth's 64-bit linear congruential generator."""
    state.seed = state.seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(np.int64(state.seed >> np.uint64(11))) * 2.0**-53


@inlined
def below(state: Any, limit: int) -> int:
    return int(uniform(state) * limit)


@inlined
def draw(state: Any, scores: NDArray[np.float32], score_of_none: float, temperature: float) -> int:
    """A condition, or `NONE`, drawn with weight 2 ** (score / temperature)."""
    chosen, best = NONE, score_of_none + temperature * _NOISE[below(state, len(_NOISE))]
    hopeless = np.float32(best - temperature * _NOISE[-1])
    for condition in range(len(scores)):
        if scores[condition] > hopeless:
            noisy = scores[condition] + temperature * _NOISE[below(state, len(_NOISE))]
            if noisy > best:
                chosen, best = condition, noisy
                hopeless = np.float32(best - temperature * _NOISE[-1])
    return chosen


@inlined
def count_draft(work: SearchArrays, size: int) -> tuple[int, int]:
    """The positive and the negative rows that only the draft covers.

    It leaves in `work.counter` how many of each meet every further condition.
    """
    rules, counter = work.rules, work.counter
    narrow(rules.uncovered, work.table, work.draft[:size], counter.matched)
    positives = list_rows(counter.matched, rules.positive, counter.rows)
    count_conditions(work.table, counter.rows[:positives], counter, counter.positives)
    negatives = list_rows(counter.matched, rules.negative, counter.rows)
    count_conditions(work.table, counter.rows[:negatives], counter, counter.negatives)
    work.state[0].n_steps += 1 + (positives + negatives) // ROWS_PER_STEP
    return positives, negatives


@inlined
def gain(work: SearchArrays, size: int, positives: int, negatives: int) -> float:
    """The bits that the draft earns on so many rows, less those that it takes to state."""
    state = work.state[0]
    earned: float = state.reward * positives - state.penalty * negatives
    return earned - rule_bits(work.table, work.draft[:size])


@inlined
def revise(work: SearchArrays, size: int) -> tuple[int, float]:
    """Drop one condition or none, and draw one or none by gain. Returns the new size and gain."""
    state, counter = work.state[0], work.counter
    position = below(state, min(size + 1, MAX_CONDITIONS))
    if position < size:
        size = _drop(work, size, position)
    positives, negatives = count_draft(work, size)
    reward, penalty = np.float32(state.reward), np.float32(state.penalty)
    for condition in range(len(work.scores)):
        work.scores[condition] = (
            penalty * np.float32(negatives - counter.negatives[condition])
            - reward * np.float32(positives - counter.positives[condition])
            - work.table.cost[condition]
        )
    # A further condition is cheaper than its cost by the places that it could stand in.
    score_of_none = -math.log2(size + 1.0) if size else -math.inf
    chosen = draw(state, work.scores, score_of_none, state.temperature)
    if chosen != NONE:
        work.draft[size] = chosen
        size += 1
        positives, negatives = counter.positives[chosen], counter.negatives[chosen]
    return size, gain(work, size, positives, negatives)


@inlined
def grow(work: SearchArrays, size: int) -> tuple[int, float]:
    """Add the conditions that most enrich the draft in positives. Returns its best size and gain.

    A condition's score is its excess of positive rows, in standard deviations of chance.
    """
    counter = work.counter
    best_size, best_gain = size, -math.inf
    while True:
        positives, negatives = count_draft(work, size)
        present = gain(work, size, positives, negatives)
        if size > 0 and present > best_gain:
            best_size, best_gain = size, present
        is_hopeless = gain(work, size, positives, 0) <= max(best_gain, 0.0)
        if is_hopeless or negatives == 0 or size == MAX_CONDITIONS:
            return best_size, best_gain
        share = np.float32(positives / (positives + negatives))
        variance = np.float32(positives * negatives / (positives + negatives) ** 2)
        for condition in range(len(work.scores)):
            hits = np.float32(counter.positives[condition])
            rows = hits + np.float32(counter.negatives[condition])
            score = (hits - share * rows) / np.sqrt(variance * (rows + np.float32(1)))
            work.scores[condition] = score if rows < positives + negatives else np.float32(-np.inf)
        chosen = draw(work.state[0], work.scores, 0.0, _GROWTH_TEMPERATURE)
        if chosen == NONE:
            return best_size, best_gain
        work.draft[size] = chosen
        size += 1


@inlined
def start_from_neighbour(work: SearchArrays) -> int:
    """Draft a copy of a rule, with one condition negated and another dropped. Returns its size."""
    state, rules = work.state[0], work.rules
    rule = below(state, rules.totals[0].n_rules)
    size = int(rules.sizes[rule])
    for position in range(size):
        work.draft[position] = rules.conditions[rule, position]
    if size > 1:
        size = _drop(work, size, below(state, size))
    work.draft[below(state, size)] ^= 1
    return size


@inlined
def start_from_interacting(work: SearchArrays) -> int:
    """Draft a few conditions that may matter only together. Returns their number."""
    state, size = work.state[0], 0
    for _ in range(1 + below(state, _MAX_INTERACTING)):
        condition = work.interacting[below(state, len(work.interacting))]
        is_new = True
        for other in work.draft[:size]:
            is_new &= other >> 1 != condition >> 1
        if is_new:
            work.draft[size] = condition
            size += 1
    return size


@inlined
def _drop(work: SearchArrays, size: int, position: int) -> int:
    work.draft[position] = work.draft[size - 1]
    return size - 1
