"""Deletion votes, and a sum tree over upper bounds of them.

Node i is the sum of nodes 2i and 2i + 1, and the second half of the array holds a leaf for each
slot, padded to a power of four. Sums are recomputed, never adjusted, so votes of very different
sizes leave no residue.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.compiled import inlined
from knowgen.learners.kernels.bitsets import ONE
from knowgen.learners.kernels.hyperparameters import Hyperparameters

Tree: TypeAlias = NDArray[np.float64]

#: A bound is set this far above its vote, so that most updates need not touch the tree.
SLACK = 1.25
#: All bounds are set anew when the mean fitness has moved by this factor.
HEADROOM = 1.15
_LEAST_FITNESS = 1e-100


@inlined
def vote(rule: Any, mean_fitness: float, params: Hyperparameters) -> float:
    """The deletion vote. It never falls as the mean fitness rises, so it can be bounded."""
    crowding: float = rule.set_size * rule.numerosity
    if params.absumption and rule.error < params.epsilon_0:
        # The longer a rule has been accurate, the safer is its last copy.
        last = 1 / (1 + rule.experience)
        last *= last if rule.experience > params.theta_sub else 1.0
        crowding = rule.set_size * (rule.numerosity - 1 + last)
    fitness: float = max(rule.fitness / rule.numerosity, _LEAST_FITNESS)
    is_weak = (rule.experience > params.theta_del) & (fitness < params.delta * mean_fitness)
    return crowding * (mean_fitness / fitness if is_weak else 1.0)


@inlined
def bound(tree: Tree, slot: int) -> float:
    return float(tree[np.uint64((len(tree) >> 1) + slot)])


@inlined
def set_bound(tree: Tree, slot: int, value: float) -> None:
    node = np.uint64((len(tree) >> 1) + slot)
    tree[node] = value
    while node > ONE:
        value += tree[node ^ ONE]
        node >>= ONE
        tree[node] = value


@inlined
def draw(tree: Tree, fraction: float) -> int:
    """The slot that lies this fraction of the way through the sum of the bounds."""
    point, node, n_leaves = fraction * tree[1], ONE, np.uint64(len(tree) >> 1)
    while node < n_leaves:  # Two levels a step, which halves the wait for memory.
        left = node + node
        node = left + left
        first, half = tree[node], tree[left]
        third = half + tree[node + ONE + ONE]
        node += np.uint64(int(point >= first) + int(point >= half) + int(point >= third))
        passed = first if point >= first else 0.0
        passed = half if point >= half else passed
        point -= third if point >= third else passed
    return int(np.int64(node - n_leaves))


@inlined
def bound_all(tree: Tree, rules: NDArray[Any], totals: Any, params: Hyperparameters) -> float:
    """Set the fitness ceiling and every bound. Returns the total fitness, summed afresh."""
    n_used, n_leaves = min(64 * totals.n_words, len(rules)), len(tree) >> 1
    total_fitness = 0.0
    for slot in range(n_used):
        if rules[slot].numerosity:
            total_fitness += rules[slot].fitness
    totals.fitness_ceiling = HEADROOM * total_fitness / totals.numerosity
    for slot in range(n_used):
        if rules[slot].numerosity:
            tree[n_leaves + slot] = SLACK * vote(rules[slot], totals.fitness_ceiling, params)
    first, last = n_leaves, n_leaves + n_used - 1
    while first > 1:
        first, last = first >> 1, last >> 1
        for node in range(first, last + 1):
            tree[node] = tree[2 * node] + tree[2 * node + 1]
    return total_fitness
