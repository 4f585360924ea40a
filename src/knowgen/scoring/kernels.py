"""Compiled searches of a population for the rules of [O], fast enough for every checkpoint."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Words
from knowgen.compiled import Kernel, inlined

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
#: Two matrices that together are the conditions, and the actions.
Keys: TypeAlias = tuple[Words, Words, Integers]
#: The two ends of the intervals, the actions, and what the conditions say of other attributes.
BoxRules: TypeAlias = tuple[Floats, Floats, Integers, Words]
#: Each rule's prediction, experience and numerosity.
Statistics: TypeAlias = tuple[Floats, Integers, Integers]

#: The rows of `counts`, which has a column for each target.
PRESENT, STRICT, COPIES = range(3)
NO_TARGET = -1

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
def enter_targets(targets: Keys, slots: NDArray[np.int32]) -> None:
    """Put each target into an empty hash table, as -1 - target."""
    for target in range(len(targets[2])):
        slots[_slot_of(targets, target, slots, targets, targets)] = -1 - target


@Kernel
def count_equal(
    rules: Keys,
    statistics: Statistics,
    targets: Keys,
    payoff_side: Floats,
    slots: NDArray[np.int32],
    target_of: Integers,
    counts: Integers,
) -> tuple[int, int]:
    """Fill `counts` and each rule's `target_of`; return the distinct rules and their numerosity.

    `slots` is a hash table that `enter_targets` has filled. Rules join it as 1 + rule.
    """
    n_distinct = numerosity = 0
    for rule in range(len(target_of)):
        numerosity += statistics[2][rule]
        slot = _slot_of(rules, rule, slots, rules, targets)
        target_of[rule] = NO_TARGET
        if slots[slot] == 0:
            slots[slot] = 1 + rule
            n_distinct += 1
        elif slots[slot] < 0:
            target = target_of[rule] = -1 - slots[slot]
            n_distinct += 1 - counts[PRESENT, target]
            _count(rule, target, statistics, payoff_side, counts)
            counts[COPIES, target] += statistics[2][rule]
    return n_distinct, numerosity


@inlined
def _slot_of(keys: Keys, row: int, slots: NDArray[np.int32], rules: Keys, targets: Keys) -> int:
    """The slot that holds this key, or the empty one where it belongs."""
    first, second, action = keys
    code = np.uint64(action[row]) * _ODD_MULTIPLIER
    for word in range(first.shape[1]):
        code = _mix(_mix(code ^ first[row, word]) ^ second[row, word])
    slot = int(np.int64(_mix(code) >> _HALF_WORD)) & (len(slots) - 1)
    while slots[slot] != 0:
        held = slots[slot]
        if held > 0 and _equal(keys, row, rules, held - 1):
            break
        if held < 0 and _equal(keys, row, targets, -1 - held):
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inlined
def _mix(code: np.uint64) -> np.uint64:
    return (code ^ (code >> _HALF_WORD)) * _ODD_MULTIPLIER


@inlined
def _equal(keys: Keys, row: int, others: Keys, other: int) -> bool:
    equal = bool(keys[2][row] == others[2][other])
    for word in range(keys[0].shape[1]):
        equal &= keys[0][row, word] == others[0][other, word]
        equal &= keys[1][row, word] == others[1][other, word]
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
