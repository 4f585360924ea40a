"""%[O] and %[B]: which rules of [O] are written in a set of learned rules."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowgen.domains.concept import Concept
from knowgen.rules.covers.optimal import Optimal
from knowgen.rules.ruleset import MAX_PAYOFF, Rules
from knowgen.scoring import kernels
from knowgen.scoring.kernels import BoxRules, Floats, Integers, Keys, Mask, Statistics

# Rounding must not decide whether an overlap of exactly `min_overlap` counts.
_ALMOST = 1 - 1e-9
_MOST_CLASSES_APART = 32


class Presence(NamedTuple):
    """Which of the `OptimalRules` are present in a set of learned rules, and in how many copies."""

    counts: Integers
    #: Only where some attributes are real.
    best_overlap: Floats | None
    is_complete_map: bool
    n_rules: int
    numerosity: int

    @property
    def present(self) -> Mask:
        return self.counts[kernels.PRESENT].astype(bool)  # type: ignore[no-any-return]


class OptimalSubset:
    """Some of the `OptimalRules`, usually one minimum cover."""

    def __init__(self, chosen: Mask, is_correct: Mask) -> None:
        self._optimal, self.best = chosen, chosen & is_correct
        self._members = np.column_stack([self._optimal, self.best]).astype(np.int64)
        self._n_optimal, self._n_best = self._members.sum(axis=0).tolist()

    def expected(self, presence: Presence) -> Mask:
        """What a perfect learner of this kind holds: [O], or without a complete map, [B]."""
        return self._optimal if presence.is_complete_map else self.best

    def metrics(self, presence: Presence) -> dict[str, float]:
        (present, present_best), (strict, _), (copies, _) = (
            presence.counts @ self._members
        ).tolist()
        metrics = {}
        if presence.is_complete_map:
            metrics["pct_optimal"] = 100 * present / self._n_optimal
            metrics["pct_optimal_strict"] = 100 * strict / self._n_optimal
            if presence.numerosity:
                metrics["pct_population_optimal"] = 100 * copies / presence.numerosity
        metrics["pct_best_action"] = 100 * present_best / self._n_best
        if presence.best_overlap is not None:
            overlaps = presence.best_overlap[self.expected(presence)]
            metrics["mean_best_overlap"] = float(overlaps.mean())
        metrics["n_rules"] = float(presence.n_rules)
        return metrics


class OptimalRules:
    """The rules to look for: [O], or if it is not unique, all that a minimum cover may have."""

    def __init__(self, concept: Concept, optimal: Optimal, min_overlap: float) -> None:
        self.optimal = optimal
        self.rules = optimal.rules if optimal.unique else optimal.candidates
        assert self.rules.prediction is not None
        self._is_correct = self.rules.prediction > MAX_PAYOFF / 2
        self._payoff_side = np.where(self._is_correct, 1.0, -1.0)
        self._keys = _keys(self.rules)
        self._schema = concept.schema
        self._min_overlap = min_overlap * _ALMOST
        #: The only minimum cover, if there is only one.
        self.only_cover = self._cover(self.rules) if optimal.unique else None

    def look_for(self, learned: Rules) -> tuple[Presence, Integers]:
        """What is held, and the target that each learned rule stands for, or `NO_TARGET`."""
        is_complete_map = learned.prediction is not None
        if self._schema.is_discrete:
            counts, target_of, totals = _count_equal(learned, self._keys, self._payoff_side)
            return Presence(counts, None, is_complete_map, *totals), target_of
        counts = np.zeros((3, len(self.rules)), dtype=np.int64)
        best_overlap, target_of = np.zeros(len(self.rules)), np.empty(len(learned), dtype=np.int64)
        statistics = _statistics(learned)
        kernels.count_overlapping(
            self._clipped(learned),
            statistics,
            self._clipped(self.rules),
            self._payoff_side,
            self._min_overlap,
            best_overlap,
            target_of,
            counts,
        )
        totals = count_distinct(learned), int(statistics[2].sum())
        return Presence(counts, best_overlap, is_complete_map, *totals), target_of

    def closest_cover(self, presence: Presence) -> OptimalSubset | None:
        """The minimum cover that has most of the present rules. None if it is out of reach."""
        if self.only_cover is not None:
            return self.only_cover
        closest = self.optimal.closest(self.rules[presence.present], _ALMOST)
        return None if closest is None else self._cover(closest)

    def essentials(self) -> OptimalSubset:
        """The rules that every minimum cover has."""
        return self.only_cover or self._cover(self.optimal.essential)

    def class_metrics(self, cover: OptimalSubset, presence: Presence) -> dict[str, float]:
        """%[B] of each class."""
        classes = self.rules.action[cover.best]
        wanted = np.bincount(classes)
        if len(wanted) > _MOST_CLASSES_APART:
            return {}
        held = np.bincount(classes, presence.present[cover.best])
        shown = np.flatnonzero(wanted)
        return {f"pct_best_action_class_{c}": float(100 * held[c] / wanted[c]) for c in shown}

    def facts(self) -> dict[str, float]:
        size, unique = self.optimal.size, self.optimal.unique
        return {"optimal_size": float(size), "optimal_unique": float(unique)}

    def _cover(self, rules: Rules) -> OptimalSubset:
        counts, _, _ = _count_equal(rules, self._keys, self._payoff_side)
        return OptimalSubset(counts[kernels.PRESENT].astype(bool), self._is_correct)

    def _clipped(self, rules: Rules) -> BoxRules:
        words, lower, upper = rules.conditions.parts(self._schema)
        dense = np.ascontiguousarray
        return dense(lower), dense(upper), dense(rules.action, np.int64), dense(words)


def optimal_rules(concept: Concept | None, min_overlap: float) -> OptimalRules | None:
    """None without a concept, or if it has no [O] within reach."""
    if concept is None or (optimal := concept.optimal) is None:
        return None
    return OptimalRules(concept, optimal, min_overlap)


def count_distinct(rules: Rules) -> int:
    """Rules that differ in condition or action."""
    _, _, (n_distinct, _) = _count_equal(rules, _keys(rules[:0]), np.empty(0))
    return n_distinct


def _count_equal(
    rules: Rules, targets: Keys, payoff_side: Floats
) -> tuple[Integers, Integers, tuple[int, int]]:
    n_rules, n_targets = len(rules.action), len(payoff_side)
    slots = _hash_table(targets, room=n_rules + n_targets)
    counts, target_of = np.zeros((3, n_targets), np.int64), np.empty(n_rules, np.int64)
    totals = kernels.count_equal(
        _keys(rules), _statistics(rules), targets, payoff_side, slots, target_of, counts
    )
    return counts, target_of, totals


def _hash_table(targets: Keys, room: int) -> NDArray[np.int32]:
    slots = np.zeros(4 << room.bit_length(), dtype=np.int32)
    kernels.enter_targets(targets, slots)
    return slots


def _keys(rules: Rules) -> Keys:
    """The two halves of a ternary condition's words are `care` and `value`."""
    words, *ends = rules.conditions.parts()
    numbers = (np.ascontiguousarray(end, np.float64).view(np.uint64) for end in ends)
    padding = np.zeros((len(words), words.shape[1] % 2), dtype=np.uint64)
    first, second = map(np.ascontiguousarray, np.hsplit(np.hstack([words, padding, *numbers]), 2))
    return first, second, np.ascontiguousarray(rules.action, np.int64)


def _statistics(rules: Rules) -> Statistics:
    """A rule without a record of its experience counts as experienced."""
    prediction, experience, numerosity = rules.prediction, rules.experience, rules.numerosity
    if prediction is None:
        prediction = np.full(len(rules), MAX_PAYOFF)
    if experience is None:
        experience = np.full(len(rules), kernels.MIN_EXPERIENCE)
    if numerosity is None:
        numerosity = np.ones(len(rules), dtype=np.int64)
    return (
        np.ascontiguousarray(prediction, np.float64),
        np.ascontiguousarray(experience, np.int64),
        np.ascontiguousarray(numerosity, np.int64),
    )
