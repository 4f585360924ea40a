"""The rules of a concept that %[R] judges."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from knowgen.domains.planted import PlantedConcept
from knowgen.domains.rule_concept import RuleConcept
from knowgen.rules import algebra
from knowgen.rules.conditions import Mask
from knowgen.rules.covers.cubes import Budget, OverBudget
from knowgen.rules.covers.optimal import only_minimum_rules
from knowgen.rules.ruleset import Rules

#: Search steps to minimise the rules beside a default class. Past them, they stay as written.
MINIMISING_STEPS = 1_000_000


class JudgedRules(NamedTuple):
    #: A `fallback` is judged too, as one more rule.
    rules: Rules
    #: False for a rule that is one of several ways to cover its inputs.
    is_essential: Mask


def judged_rules(concept: RuleConcept) -> JudgedRules | None:
    """A list as written, the rules beside a default, or else [B]. None if that is out of reach."""
    if isinstance(concept, PlantedConcept):
        return judged_rules(concept.uniform)
    if concept.rules.ordered:
        rules = concept.rules
    elif concept.has_default:
        rules = _beside_default(concept)
    elif (optimal := concept.optimal) is None:
        return None
    elif optimal.order_free is not None:
        return JudgedRules(*optimal.order_free)
    else:
        rules = optimal.best_action
    return JudgedRules(rules, np.ones(len(rules), dtype=bool))


def _beside_default(concept: RuleConcept) -> Rules:
    """The other classes' rules of [B] if they are unique, and else those that were written."""
    default, schema = concept.rules.fallback, concept.schema
    written = concept.rules[concept.rules.action != default]
    minimum = None
    if concept.pieces is not None:
        with suppress(OverBudget):
            budget = Budget(MINIMISING_STEPS)
            conditions, classes = concept.spelled_out(budget)
            cubes = algebra.as_cubes(conditions, schema, concept.name)
            minimum = only_minimum_rules(*cubes, classes.tolist(), default, budget)
    if minimum is None:
        return written[algebra.irredundant(written.conditions, schema)]
    position = {text: row for row, text in enumerate(written.conditions.to_strings())}
    ranks = [position.get(text, len(written)) for text in minimum.conditions.to_strings()]
    minimum = minimum[np.argsort(ranks, kind="stable")]
    return replace(written, conditions=minimum.conditions, action=minimum.action)
