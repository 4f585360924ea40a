"""Random decision lists."""

from __future__ import annotations

import random
from functools import partial
from typing import Annotated

from pydantic import Field

from knowgen.domains.limits import Irrelevant, Width, check_size
from knowgen.domains.random_dnf import needed_rules, random_rule
from knowgen.domains.rule_domain import BitDomain
from knowgen.validation import Count, Seed, checked, validated


class RandomList(BitDomain):
    """The first of some random rules that matches gives the class, and else it is 0.

    The classes take turns down the list, and every rule is the first match of some input.

    Parameters
    ----------
    bits, n_rules, n_conditions, n_classes
        The number of bits, of rules, of conditions in each rule, and of classes.
    seed
        Names the concept. With None, each run draws the concept that its data seed names.
    n_irrelevant
        Further bits, on the right, that no rule uses.

    >>> RandomList(bits=6, n_rules=2, n_conditions=2).rules.action.tolist()
    [0, 1]
    """

    @validated("domain.")
    def __init__(
        self,
        bits: Width = 32,
        n_rules: Annotated[Count, Field(le=200)] = 6,
        n_conditions: Count = 3,
        n_classes: Count = 2,
        seed: Seed | None = 0,
        n_irrelevant: Irrelevant = 0,
    ) -> None:
        checked("domain.n_conditions", n_conditions, Annotated[int, Field(le=bits)])
        checked("domain.n_classes", n_classes, Annotated[int, Field(ge=2, le=n_rules + 1)])
        check_size(f"random_list-{bits}", n_rules, bits)
        draw = partial(random_rule, bits, n_conditions, n_conditions, random.Random(seed or 0))
        rules = needed_rules(draw, n_rules, bits)
        classes = [(n_rules - place) % n_classes for place in range(n_rules)]
        labelled = list(zip(rules, classes, strict=True))
        super().__init__("random_list", labelled, n_irrelevant, default=0, ordered=True)
