"""Random concepts of a chosen shape."""

from __future__ import annotations

import math
import random
from typing import Annotated

from pydantic import Field

from knowgen.domains.limits import MAX_RULES, Irrelevant, Width, check_size
from knowgen.domains.rule_domain import BitDomain
from knowgen.validation import Chance, Count, Seed, checked, validated


class RandomRules(BitDomain):
    """Disjoint rules that cover every input, made by splitting rules in two on a random bit.

    Parameters
    ----------
    bits, n_rules, n_classes
        The number of bits, of rules and of classes. The halves of a rule get different classes.
    spread
        Which rule is split next: at 0 a most general one, which keeps the rules alike in size; at
        0.5 any; at 1 a most specific one, which makes them as unequal as those of `Position`.
    seed
        Names the concept. With None, each run draws the concept that its data seed names.
    n_irrelevant
        Further bits, on the right, that do not affect the class.

    >>> domain = RandomRules(bits=8, n_rules=4, spread=1, seed=3)
    >>> sorted(domain.niche_weights.tolist())
    [0.125, 0.125, 0.25, 0.5]
    """

    _disjoint = True

    @validated("domain.")
    def __init__(
        self,
        bits: Width = 10,
        n_rules: Count = 16,
        n_classes: Count = 2,
        spread: Chance = 0.5,
        seed: Seed | None = 0,
        n_irrelevant: Irrelevant = 0,
    ) -> None:
        checked("domain.n_rules", n_rules, Annotated[int, Field(ge=2, le=min(2**bits, MAX_RULES))])
        checked("domain.n_classes", n_classes, Annotated[int, Field(ge=2, le=n_rules)])
        check_size(f"random_rules-{bits}", n_rules, bits)
        rules = _grow(bits, n_rules, n_classes, spread, random.Random(seed or 0))
        super().__init__("random_rules", sorted(rules), n_irrelevant)


def _grow(
    bits: int, n_rules: int, n_classes: int, spread: float, rng: random.Random
) -> list[tuple[str, int]]:
    # Python promises the same `random()` sequence in every version, and numpy does not promise
    # its streams. So a seed names one concept for good.
    def below(limit: int) -> int:
        return int(rng.random() * limit)

    by_depth: list[list[tuple[str, int]]] = [[] for _ in range(bits + 1)]
    by_depth[0].append(("#" * bits, 0))
    for count in range(1, n_rules):
        depth = _next_depth([len(rules) for rules in by_depth[:bits]], spread, rng.random())
        condition, label = by_depth[depth].pop(below(len(by_depth[depth])))
        free = [bit for bit, symbol in enumerate(condition) if symbol == "#"]
        bit = free[below(len(free))]
        other = count if count < n_classes else (label + 1 + below(n_classes - 1)) % n_classes
        for value, half_label in zip("10" if below(2) else "01", (label, other), strict=True):
            by_depth[depth + 1].append((condition[:bit] + value + condition[bit + 1 :], half_label))
    return [rule for rules in by_depth for rule in rules]


def _next_depth(counts: list[int], spread: float, chance: float) -> int:
    """Each specified bit multiplies a rule's chance of being split by the odds of `spread`."""
    depths = [depth for depth, count in enumerate(counts) if count]
    favoured = depths[-1] if spread > 0.5 else depths[0]
    odds = min(spread, 1 - spread) / max(spread, 1 - spread)
    weights = [counts[depth] * odds ** abs(depth - favoured) for depth in depths]
    rest = chance * math.fsum(weights)
    for depth, weight in zip(depths, weights, strict=True):
        rest -= weight
        if rest < 0:
            return depth
    return favoured
