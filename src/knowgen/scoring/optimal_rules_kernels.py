"""Compiled searches of a population for the rules of [O], which are called *targets* here."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Words
from knowgen.compiled import Kernel, inlined

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
#: The two ends of the intervals, the actions, and what the conditions say of other attributes.
BoxRules: TypeAlias = tuple[Floats, Floats, Integers, Words]
#: Each rule's prediction, experience and numerosity.
Statistics: TypeAlias = tuple[Floats, Integers, Integers]

#: The rows of `counts`, which has a column for each target.
PRESENT, STRICT, COPIES = range(3)
NO_TARGET = EMPTY = -1

#: Updates after which a rule counts as experienced. It is fixed, so that learners with different
#: thresholds of their own are held to one standard.
MIN_EXPERIENCE = 20

# Written out, because the cache of compiled code sees only edits to this folder.
_MIDDLE_PAYOFF = 500.0
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF_WORD = np.uint64(32)


@inlined
def _count(
    rule: int, target: int, statistics: Statistics, payoff_side: Floats, counts: Integers
) -> None:
    prediction, experience, _ = statistics
    on_right_side = (prediction[rule] - _MIDDLE_PAYOFF) * payoff_side[target] > 0
    counts[PRESENT, target] = 1
    counts[STRICT, target] |= on_right_side and experience[rule] >= MIN_EXPERIENCE


@Kernel
def count_equal(
    keys: Words,
    statistics: Statistics,
    payoff_side: Floats,
    slots: NDArray[np.int32],
    target_of: Integers,
    counts: Integers,
) -> int:
    """Fill `counts` and each rule's `target_of`, and return the number of distinct rules.

    `keys` has a row for each target, and then for each rule. `slots` is a hash table of such rows,
    and starts `EMPTY`.
    """
    n_targets, n_distinct = len(payoff_side), 0
    for target in range(n_targets):
        slots[_slot_of(keys, target, slots)] = target
    for rule in range(len(target_of)):
        slot = _slot_of(keys, n_targets + rule, slots)
        target_of[rule] = NO_TARGET
        if slots[slot] == EMPTY:
            slots[slot] = n_targets + rule
            n_distinct += 1
        elif slots[slot] < n_targets:
            target = target_of[rule] = slots[slot]
            n_distinct += 1 - counts[PRESENT, target]
            _count(rule, target, statistics, payoff_side, counts)
            counts[COPIES, target] += statistics[2][rule]
    return n_distinct


@inlined
def _slot_of(keys: Words, row: int, slots: NDArray[np.int32]) -> int:
    """The slot that holds this row's key, or the empty one where it belongs."""
    code = np.uint64(0)
    for word in range(keys.shape[1]):
        code = _mix(code ^ keys[row, word])
    slot = int(np.int64(_mix(code) >> _HALF_WORD)) & (len(slots) - 1)
    while slots[slot] != EMPTY and not _equal(keys, row, slots[slot]):
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inlined
def _mix(code: np.uint64) -> np.uint64:
    return (code ^ (code >> _HALF_WORD)) * _ODD_MULTIPLIER


@inlined
def _equal(keys: Words, row: int, other: int) -> bool:
    equal = True
    for word in range(keys.shape[1]):
        equal &= keys[row, word] == keys[other, word]
    return equal


@Kernel
def count_overlapping(
    rules: BoxRules,
    statistics: Statistics,
    targets: BoxRules,
    payoff_side: Floats,
    min_overlap: float,
    best_overlap: Floats,
    target_of: Integers,
    counts: Integers,
) -> None:
    """Fill `counts`, each target's `best_overlap`, and each rule's `target_of`.

    A rule can make several targets present. Its numerosity goes to the one it overlaps most.
    """
    for rule in range(len(target_of)):
        target_of[rule], highest = NO_TARGET, 0.0
        for target in range(len(best_overlap)):
            if rules[2][rule] != targets[2][target]:
                continue
            overlap = _overlap(rules, rule, targets, target)
            best_overlap[target] = max(best_overlap[target], overlap)
            if overlap >= min_overlap:
                _count(rule, target, statistics, payoff_side, counts)
                if overlap > highest:
                    target_of[rule], highest = target, overlap
        if target_of[rule] != NO_TARGET:
            counts[COPIES, target_of[rule]] += statistics[2][rule]


@inlined
def _overlap(rules: BoxRules, rule: int, targets: BoxRules, target: int) -> float:
    """Intersection over union. Volumes are in units of the intersection, as they can underflow."""
    for word in range(rules[3].shape[1]):
        if rules[3][rule, word] != targets[3][target, word]:
            return 0.0
    rule_volume = target_volume = 1.0
    for axis in range(rules[0].shape[1]):
        low, high = rules[0][rule, axis], rules[1][rule, axis]
        target_low, target_high = targets[0][target, axis], targets[1][target, axis]
        shared = min(high, target_high) - max(low, target_low)
        if shared <= 0:
            return 0.0
        rule_volume *= (high - low) / shared
        target_volume *= (target_high - target_low) / shared
    return 1 / (rule_volume + target_volume - 1)
