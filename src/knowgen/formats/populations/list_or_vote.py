"""Whether rules are an ordered list or vote, where the file and the user may have left it open."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from knowgen.errors import KnowgenError, shortened
from knowgen.formats.line_errors import line_error
from knowgen.formats.written_rule import WrittenRule
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema
from knowgen.rules.voting import vote
from knowgen.validation import Flag, checked

# Up to this many inputs, a vote and a list are compared on every one.
_MAX_COMPARED = 2**16


def with_order(rules: Rules, ordered: bool | None, schema: Schema, source: str) -> Rules:
    """The rules, ordered if the file or the user says so. Raises if that is open and matters."""
    if checked("ordered", ordered, Flag | None) or rules.ordered:
        if rules.denies_action.any():
            raise KnowgenError(
                f"Some rules in {source} predict that their action is wrong, so they are a "
                "complete action map, and not an ordered list. Leave out ordered=true."
            )
        return replace(rules, ordered=True)
    if ordered is None and not rules.is_weighted and _order_may_matter(rules, schema):
        raise KnowgenError(
            f"{source} has overlapping rules of different classes, and does not say which decides. "
            "If the first that matches does, write the later ones with `else if`, or add "
            "ordered=true. If they vote, add ordered=false."
        )
    return rules


def refuse_several_actions(rules: Sequence[WrittenRule], source: str) -> None:
    """Raise if a condition has several actions, as in an action map whose payoffs went unread."""
    first_label: dict[str, str] = {}
    for rule in rules:
        condition = rule.condition or " ".join(rule.cells)
        if first_label.setdefault(condition, rule.label) != rule.label:
            problem = (
                f"{shortened(condition)} appears with several actions, and the rules have no "
                "predictions. If they are a complete action map, title the column of payoffs "
                "`prediction`. If each claims that its action is right, add ordered=false for a "
                "vote, or ordered=true for a list."
            )
            raise line_error(source, rule.number, problem)


def _order_may_matter(rules: Rules, schema: Schema) -> bool:
    rules = rules.over(schema)
    if schema.is_discrete and math.prod(schema.n_values.tolist()) <= _MAX_COMPARED:
        X = np.array(list(itertools.product(*map(range, schema.n_values))))
        n_classes = int(rules.action.max(initial=0)) + 1
        as_list = replace(rules, ordered=True)
        return bool((vote(rules, X, n_classes) != vote(as_list, X, n_classes)).any())
    conditions = rules.conditions
    for one, other in conditions.meeting_pairs(conditions):
        differ = rules.action[one] != rules.action[other]
        shared = conditions[one[differ]].intersect(conditions[other[differ]])
        with np.errstate(invalid="ignore"):  # boxes that only touch may be unbounded
            if (shared.log_sizes() > -np.inf).any():
                return True
    return False
