"""The rules for one class while they are searched, with their errors and description length."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Words, pack
from knowgen.compiled import inlined, record
from knowgen.learners.shortest_rules.counting import (
    ONE,
    ConditionTable,
    CountBuffers,
    Indices,
    list_rows,
    narrow,
)

MAX_RULES = 4096
MAX_CONDITIONS = 32
#: What having any rule costs. It keeps a pattern that chance made from being reported.
FIRST_RULE_BITS = 5.0

_TOTALS = record(n_rules="i8", n_conditions="i8", n_errors="i8", rule_bits="f8")


class RuleSet(NamedTuple):
    """Rules that claim the positive rows. A row that none covers is taken to be negative."""

    #: A row for each rule, whose first `sizes[rule]` entries are its conditions.
    conditions: Indices
    sizes: Indices
    totals: NDArray[Any]
    #: For each training row, the rules that cover it.
    n_covering: Indices
    #: Bitsets of the training rows.
    every_row: Words
    positive: Words
    negative: Words
    uncovered: Words

    @classmethod
    def empty(cls, is_positive: NDArray[np.bool_]) -> RuleSet:
        totals = np.zeros(1, _TOTALS)
        totals["n_errors"] = is_positive.sum()
        capacity = min(MAX_RULES, len(is_positive))
        positive, negative = pack([is_positive, ~is_positive])
        return cls(
            conditions=np.zeros((capacity, MAX_CONDITIONS), np.int32),
            sizes=np.zeros(capacity, np.int32),
            totals=totals,
            n_covering=np.zeros(len(is_positive), np.int32),
            every_row=positive | negative,
            positive=positive,
            negative=negative,
            uncovered=positive | negative,
        )


@inlined
def log2_factorial(n: int) -> float:
    return math.lgamma(n + 1.0) / math.log(2.0)


@inlined
def rule_bits(table: ConditionTable, conditions: Indices) -> float:
    """The bits that name a rule's conditions, less those of their order, which says nothing."""
    bits = 0.0
    for position, condition in enumerate(conditions):
        bits += table.cost[condition] - math.log2(position + 1.0)
    return bits


@inlined
def description_length(
    bits_of_rules: float, n_rules: int, n_errors: int, n_rows: int, n_classes: int
) -> float:
    """The bits that state the rules, in any order, the rows that they get wrong, and how."""
    n_errors = min(n_errors, n_rows - n_rows // n_classes)  # Worse than chance is no shorter.
    errors = log2_factorial(n_rows) - log2_factorial(n_errors) - log2_factorial(n_rows - n_errors)
    errors += n_errors * math.log2(max(n_classes - 1.0, 1.0))
    return errors + bits_of_rules - log2_factorial(n_rules) + FIRST_RULE_BITS * (n_rules > 0)


@inlined
def add_rule(
    rules: RuleSet, table: ConditionTable, counter: CountBuffers, conditions: Indices
) -> None:
    last = rules.totals[0].n_rules
    rules.sizes[last] = len(conditions)
    for position, condition in enumerate(conditions):
        rules.conditions[last, position] = condition
    _count_rule(rules, table, counter, conditions, 1)


@inlined
def take_rule(
    rules: RuleSet, table: ConditionTable, counter: CountBuffers, rule: int, taken: Indices
) -> int:
    """Move a rule's conditions out of the set and into `taken`, and return their number."""
    size, last = int(rules.sizes[rule]), rules.totals[0].n_rules - 1
    rules.sizes[rule] = rules.sizes[last]
    for position in range(MAX_CONDITIONS):
        taken[position] = rules.conditions[rule, position]
        rules.conditions[rule, position] = rules.conditions[last, position]
    _count_rule(rules, table, counter, taken[:size], -1)
    return size


@inlined
def _count_rule(
    rules: RuleSet, table: ConditionTable, counter: CountBuffers, conditions: Indices, sign: int
) -> None:
    """Bring the coverage and the totals up to date for a rule that comes (1) or goes (-1)."""
    totals = rules.totals[0]
    totals.n_rules += sign
    totals.n_conditions += sign * len(conditions)
    totals.rule_bits += sign * rule_bits(table, conditions)
    narrow(rules.every_row, table, conditions, counter.matched)
    n_rows = list_rows(counter.matched, rules.every_row, counter.rows)
    for row in counter.rows[:n_rows]:
        rules.n_covering[row] += sign
        if rules.n_covering[row] == (sign > 0):
            word, bit = row >> 6, ONE << np.uint64(row & 63)
            rules.uncovered[word] ^= bit
            totals.n_errors += -sign if rules.positive[word] & bit else sign
