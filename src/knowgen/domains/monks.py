"""The three MONK's problems of Thrun and others (1991), over six nominal attributes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import Annotated

from pydantic import Field

from knowgen.domains.limits import Irrelevant
from knowgen.domains.rule_domain import RuleDomain
from knowgen.rules.building import from_tests
from knowgen.rules.schema import Attribute, Schema
from knowgen.validation import Count, validated

_N_VALUES = {1: 3, 2: 3, 3: 2, 4: 3, 5: 4, 6: 2}


class Monks(RuleDomain):
    """One of the MONK's problems. Its niches are a minimum cover of each class.

    Parameters
    ----------
    problem
        Class 1 is, for problem 1, `a1 = a2 or a5 = 1`; for 2, that exactly two attributes are 1;
        and for 3, `(a5 = 3 and a4 = 1) or (a5 != 4 and a2 != 3)`.
    n_irrelevant
        Further bits, on the right, that do not affect the class.

    >>> Monks(problem=3).niche_names[-1]
    'if a4 = 1 and a5 = 3 then 1'
    """

    @validated("domain.")
    def __init__(
        self, problem: Annotated[Count, Field(le=3)] = 1, n_irrelevant: Irrelevant = 0
    ) -> None:
        attributes = (Attribute.nominal(f"a{a}", range(1, n + 1)) for a, n in _N_VALUES.items())
        schema = Schema(tuple(attributes))
        niches = list((_first, _second, _third)[problem - 1]())
        tests = [{a - 1: [v - 1 for v in rule[a]] for a in rule} for rule, _ in niches]
        conditions, classes = from_tests(schema, tests)[0], [label for _, label in niches]
        name = f"monks-{problem}"
        super().__init__(name, schema, conditions, classes, ("0", "1"), n_irrelevant=n_irrelevant)


#: Rules and their classes. A rule gives attributes their values, and both count from 1.
_Niches = Iterator[tuple[dict[int, set[int]], int]]


def _first() -> _Niches:
    for value in (1, 2, 3):
        yield {1: {value}, 2: _other(2, value), 5: _other(5, 1)}, 0
    for value in (1, 2, 3):
        yield {1: {value}, 2: {value}}, 1
    yield {5: {1}}, 1


def _second() -> _Niches:
    for five in combinations(_N_VALUES, 5):
        yield {a: _other(a, 1) for a in five}, 0
    for three in combinations(_N_VALUES, 3):
        yield {a: {1} for a in three}, 0
    for two in combinations(_N_VALUES, 2):
        yield {a: {1} if a in two else _other(a, 1) for a in _N_VALUES}, 1


def _third() -> _Niches:
    yield {5: {4}}, 0
    yield {2: {3}, 5: _other(5, 3)}, 0
    yield {2: {3}, 4: _other(4, 1)}, 0
    yield {2: _other(2, 3), 5: _other(5, 4)}, 1
    yield {4: {1}, 5: {3}}, 1


def _other(attribute: int, value: int) -> set[int]:
    return set(range(1, _N_VALUES[attribute] + 1)) - {value}
