"""%[O] and %[B]: which rules of [O] are written in a set of learned rules."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from knowgen.bits import Words
from knowgen.domains.concept import Concept
from knowgen.rules.conditions import Floats, Mask
from knowgen.rules.covers.optimal import Optimal
from knowgen.rules.ruleset import MAX_PAYOFF, Rules
from knowgen.scoring import optimal_rules_kernels as kernels
from knowgen.scoring.optimal_rules_kernels import BoxRules, Integers, Statistics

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
        self.optimal, self.rules = optimal, optimal.candidates
        self._is_correct = ~self.rules.denies_action
        self._payoff_side = np.where(self._is_correct, 1.0, -1.0)
        self._keys = _keys(self.rules)
        self._schema = concept.schema
        self._min_overlap = min_overlap * _ALMOST
        #: The rules that every minimum cover has.
        self.essentials = OptimalSubset(optimal.is_essential, self._is_correct)
        #: The only minimum cover, if there is only one.
        self.only_cover = self.essentials if optimal.unique else None

    def look_for(self, learned: Rules) -> tuple[Presence, Integers]:
        """What is held, and the target that each learned rule stands for, or `NO_TARGET`."""
        statistics = _statistics(learned)
        counts = np.zeros((3, len(self.rules)), dtype=np.int64)
        target_of = np.empty(len(learned), dtype=np.int64)
        if self._schema.is_discrete:
            keys, best_overlap = np.vstack([self._keys, _keys(learned)]), None
            slots = np.full(4 << len(keys).bit_length(), kernels.EMPTY, dtype=np.int32)
            n_rules = kernels.count_equal(
                keys, statistics, self._payoff_side, slots, target_of, counts
            )
        else:
            n_rules, best_overlap = count_distinct(learned), np.zeros(len(self.rules))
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
        is_complete_map, numerosity = learned.prediction is not None, int(statistics[2].sum())
        return Presence(counts, best_overlap, is_complete_map, n_rules, numerosity), target_of

    def closest_cover(self, presence: Presence) -> OptimalSubset | None:
        """The minimum cover that has most of the present rules. None if it is out of reach."""
        closest = self.optimal.closest(presence.present)
        return None if closest is None else OptimalSubset(closest, self._is_correct)

    def class_metrics(self, cover: OptimalSubset, presence: Presence) -> dict[str, float]:
        """%[B] of each class."""
        classes = self.rules.action[cover.best]
        wanted = np.bincount(classes)
        if len(wanted) > _MOST_CLASSES_APART:
            return {}
        held = np.bincount(classes, presence.present[cover.best])
        shown = np.flatnonzero(wanted)
        return {f"pct_best_action_class_{c}": float(100 * held[c] / wanted[c]) for c in shown}

    def _clipped(self, rules: Rules) -> BoxRules:
        words, lower, upper = rules.conditions.parts(self._schema)
        dense = np.ascontiguousarray
        return dense(lower), dense(upper), dense(rules.action, np.int64), dense(words)


def optimal_rules(concept: Concept | None, min_overlap: float) -> OptimalRules | None:
    """The concept's `OptimalRules`. None without a concept, or if it has no [O] within reach."""
    if concept is None or (optimal := concept.optimal) is None:
        return None
    return OptimalRules(concept, optimal, min_overlap)


def count_distinct(rules: Rules) -> int:
    """The number of rules that differ in condition or action."""
    keys = _keys(rules)
    return len(set(keys.view(f"V{8 * keys.shape[1]}").ravel().tolist()))


def _keys(rules: Rules) -> Words:
    """A row of words for each rule. Two are equal if the conditions and actions are."""
    words, lower, upper = rules.conditions.parts()
    numbers = np.column_stack([lower, upper, rules.action]).astype(np.float64, order="C")
    return np.ascontiguousarray(np.hstack([words, numbers.view(np.uint64)]))


def _statistics(rules: Rules) -> Statistics:
    """The rules' statistics. One without a record of its experience counts as experienced."""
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
