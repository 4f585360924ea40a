"""Random concepts in disjunctive normal form: a few rules and a default class."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from typing import Annotated

from pydantic import Field

from knowgen.domains.limits import Irrelevant, Width, check_size
from knowgen.domains.rule_domain import BitDomain
from knowgen.errors import KnowgenError
from knowgen.rules.algebra import irredundant
from knowgen.rules.conditions import Ternary
from knowgen.rules.schema import Schema
from knowgen.validation import Count, Seed, Whole, validated

_MAX_TRIES = 50


class RandomDNF(BitDomain):
    """Class 1 where one of some random rules matches, and else class 0. No rule is redundant.

    Parameters
    ----------
    bits, n_rules
        The number of bits, and of rules.
    n_conditions
        The conditions of each rule, or the least and the most, such as `[2, 8]`.
    seed
        Names the concept. With None, each run draws the concept that its data seed names.
    n_irrelevant
        Further bits, on the right, that no rule uses.
    n_replaced
        So many of the seed's rules give way to new ones, as for a later phase of a drift.

    >>> RandomDNF(bits=8, n_rules=2, n_conditions=3).niche_names
    ('#0#0##1#:1', '#0#0###0:1', 'else 0')
    """

    @validated("domain.")
    def __init__(
        self,
        bits: Width = 32,
        n_rules: Annotated[Count, Field(le=2000)] = 6,
        n_conditions: Count | tuple[Count, Count] = 4,
        seed: Seed | None = 0,
        n_irrelevant: Irrelevant = 0,
        n_replaced: Annotated[Whole, Field(ge=0)] = 0,
    ) -> None:
        least, most = n_conditions if isinstance(n_conditions, tuple) else (n_conditions,) * 2
        if not least <= most <= bits:
            raise KnowgenError(
                f"domain.n_conditions must be a number, or a rising pair such as [2,8], and at "
                f"most domain.bits={bits}."
            )
        check_size(f"random_dnf-{bits}", n_rules, bits)
        if n_replaced > n_rules:
            raise KnowgenError(f"domain.n_replaced must be at most domain.n_rules={n_rules}.")
        draw = partial(random_rule, bits, least, most, random.Random(seed or 0))
        rules = needed_rules(draw, n_rules, bits)
        if n_replaced:
            rules = needed_rules(draw, n_rules, bits, rules[n_replaced:], rules[:n_replaced])
        super().__init__("random_dnf", [(rule, 1) for rule in rules], n_irrelevant, default=0)


def needed_rules(
    draw: Callable[[], str],
    n_rules: int,
    bits: int,
    kept: Sequence[str] = (),
    gone: Sequence[str] = (),
) -> list[str]:
    """The `kept` rules and new ones, of which none is redundant and none is among the `gone`."""
    schema, rules = Schema.of_bits(bits), list(kept)
    for _ in range(_MAX_TRIES):
        rules += [draw() for _ in range(n_rules - len(rules))]
        # One more rule, without conditions, is kept if the others leave it some input.
        conditions = Ternary.from_strings([*rules, "#" * bits])
        leaves_default = irredundant(conditions, schema, if_unknown=False)[-1]
        is_needed = irredundant(conditions[:-1], schema, if_unknown=False)
        if not leaves_default or not is_needed[: len(kept)].all():
            rules = list(kept)
            continue
        rules = [rule for rule in compress(rules, is_needed) if rule not in gone]
        if len(rules) == n_rules:
            return rules
    raise KnowgenError(
        f"No {n_rules:,} such rules on {bits:,} bits were found of which none is redundant. "
        "Lower domain.n_rules, or raise domain.bits or domain.n_conditions."
    )


def random_rule(bits: int, least: int, most: int, rng: random.Random) -> str:
    # Python promises the same `random()` sequence in every version, and nothing of its other
    # methods. So a seed names one concept for good.
    symbols, free = ["#"] * bits, list(range(bits))
    for _ in range(least + int(rng.random() * (most - least + 1))):
        bit = free.pop(int(rng.random() * len(free)))
        symbols[bit] = "01"[rng.random() < 0.5]
    return "".join(symbols)
