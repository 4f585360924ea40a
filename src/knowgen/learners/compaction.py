"""Cut a trained population down to the rules that its training data needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.compiled import short_chunks
from knowgen.learners.kernels.matching import EVERY_ACTION, Workspace, mark_leaders
from knowgen.learners.rulebase import RuleBase


def compact(base: RuleBase, inputs: NDArray[Any], y: NDArray[np.int32], fallback: int) -> RuleBase:
    """Keep a small cover of the inputs by the best rules, and classify no fewer of them rightly."""
    slots = base.slots
    order = np.lexsort((-base.pop.rules["fitness"][slots], ~_is_proven(base)[slots]))
    ranked = base.keeping(slots[order])

    # XCS maps every action of an input, and UCS only the right one.
    wanted = _every_action(inputs) if base.by_payoff else y
    kept = _cover(ranked, inputs, wanted)

    was_right = _is_right(ranked, inputs, y, fallback)
    while len(kept) < len(slots):
        is_right = _is_right(ranked.keeping(kept), inputs, y, fallback)
        if is_right.sum() >= was_right.sum():
            break
        # Give each action set of each input that was lost its next best rule.
        lost, spare = inputs[was_right & ~is_right], np.setdiff1d(ranked.slots, kept)
        leads, _ = _leaders(ranked.keeping(spare), lost, _every_action(lost))
        kept = np.union1d(kept, spare[leads])
    return ranked.keeping(kept)


def _every_action(inputs: NDArray[Any]) -> NDArray[np.int32]:
    return np.full(len(inputs), EVERY_ACTION, np.int32)


def _cover(ranked: RuleBase, inputs: NDArray[Any], wanted: NDArray[np.int32]) -> NDArray[np.intp]:
    """The best rule of each action set; then again, preferring those that nothing can replace."""
    leads, _ = _leaders(ranked, inputs, wanted)
    kept = ranked.slots[leads]
    _, stands_alone = _leaders(ranked.keeping(kept), inputs, wanted)
    kept = kept[np.argsort(~stands_alone, kind="stable")]
    leads, _ = _leaders(ranked.keeping(kept), inputs, wanted)
    return np.sort(kept[leads])


def _leaders(
    base: RuleBase, inputs: NDArray[Any], wanted: NDArray[np.int32]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    leads, stands_alone = np.zeros((2, len(base.slots)), dtype=bool)
    work, is_proven = Workspace.for_population(base.pop), _is_proven(base)
    for rows in short_chunks(0, len(inputs)):
        mark_leaders(
            base.pop, base.genes, work, inputs[rows], wanted[rows], is_proven, leads, stands_alone
        )
    return leads, stands_alone


def _is_proven(base: RuleBase) -> NDArray[np.bool_]:
    """For each slot, whether its rule is experienced and accurate."""
    rules, params = base.pop.rules, base.params
    is_accurate: NDArray[np.bool_] = rules["error"] < params.epsilon_0
    return is_accurate & (rules["experience"] > params.theta_sub)


def _is_right(
    base: RuleBase, inputs: NDArray[Any], y: NDArray[np.int32], fallback: int
) -> NDArray[np.bool_]:
    is_right: NDArray[np.bool_] = base.decide(inputs, fallback) == y
    return is_right
