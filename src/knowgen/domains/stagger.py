"""The three STAGGER concepts of Schlimmer and Granger (1986)."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from knowgen.domains.limits import Irrelevant
from knowgen.domains.rule_domain import RuleDomain
from knowgen.rules.building import from_tests
from knowgen.rules.schema import Attribute, Schema
from knowgen.validation import Count, validated

_VALUES = {
    "size": ("small", "medium", "large"),
    "colour": ("red", "green", "blue"),
    "shape": ("circle", "square", "triangle"),
}
_RULES = {
    1: [{"size": ["small"], "colour": ["red"]}],
    2: [{"colour": ["green"]}, {"shape": ["circle"]}],
    3: [{"size": ["medium", "large"]}],
}


class Stagger(RuleDomain):
    """One of the STAGGER concepts, over a size, a colour and a shape of three values each.

    Parameters
    ----------
    problem
        Class 1 is, for problem 1, small and red; for 2, green or a circle; for 3, medium or large.
    n_irrelevant
        Further bits, on the right, that do not affect the class.

    >>> Stagger(problem=1).niche_names
    ('if size = small and colour = red then 1', 'else 0')
    """

    @validated("domain.")
    def __init__(
        self, problem: Annotated[Count, Field(le=3)] = 1, n_irrelevant: Irrelevant = 0
    ) -> None:
        schema = Schema(tuple(Attribute.nominal(*each) for each in _VALUES.items()))
        tests = [
            {schema.names.index(a): [_VALUES[a].index(value) for value in rule[a]] for a in rule}
            for rule in _RULES[problem]
        ]
        super().__init__(
            f"stagger-{problem}",
            schema,
            from_tests(schema, tests)[0],
            [1] * len(tests),
            ("0", "1"),
            default=0,
            n_irrelevant=n_irrelevant,
        )
