"""The status of each learned rule, and the history of each rule of [O]."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs
from knowgen.domains.concept import Concept
from knowgen.domains.planted import PlantedConcept
from knowgen.domains.rule_concept import RuleConcept
from knowgen.rules.conditions import Mask
from knowgen.rules.ruleset import Rules
from knowgen.rules.voting import share_matched
from knowgen.scoring.audit import count_rows
from knowgen.scoring.decision_diagram import diagram_of
from knowgen.scoring.optimal_rules import OptimalRules, OptimalSubset, Presence, count_distinct
from knowgen.scoring.optimal_rules_kernels import NO_TARGET
from knowgen.scoring.rule_text import rule_names


@dataclass(frozen=True)
class RuleScores:
    """What is written in a set of rules, held against [O]."""

    metrics: dict[str, float]
    #: `optimal`, `overgeneral` or `overspecific`; the last is `accurate` in a list or without [O].
    statuses: NDArray[np.str_] | None
    #: The rest is None if [O] is unknown. `missing` is of [B] unless the rules are a complete map.
    missing: Rules | None = None
    presence: Presence | None = None
    cover: OptimalSubset | None = None


def rule_scores(concept: Concept | None, targets: OptimalRules | None, rules: Rules) -> RuleScores:
    """The metrics of what is written in the rules, and the status of each."""
    overgeneral = _is_overgeneral(concept, rules)
    if targets is None:
        statuses = None if overgeneral is None else np.where(overgeneral, "overgeneral", "accurate")
        return RuleScores({"n_rules": float(count_distinct(rules))}, statuses)
    presence, target_of = targets.look_for(rules)
    if (cover := targets.closest_cover(presence)) is None:
        return rule_scores(concept, None, rules)
    expected = cover.expected(presence)
    optimal = (target_of != NO_TARGET) & expected[target_of]
    metrics = cover.metrics(presence)
    metrics["optimal_size"] = float(targets.optimal.size)
    metrics["optimal_unique"] = float(targets.optimal.unique)
    metrics |= targets.class_metrics(cover, presence)
    if presence.n_rules:
        metrics["pct_rules_optimal"] = 100 * count_distinct(rules[optimal]) / presence.n_rules
    statuses = None
    if overgeneral is not None:
        # A rule of a list leans on those before it, so it may be wider than any rule of [O].
        other = "accurate" if rules.ordered else "overspecific"
        statuses = np.select([optimal, overgeneral], ["optimal", "overgeneral"], other)
    return RuleScores(
        metrics, statuses, targets.rules[expected & ~presence.present], presence, cover
    )


def _is_overgeneral(concept: Concept | None, rules: Rules) -> Mask | None:
    if not isinstance(concept, RuleConcept):
        return None
    if isinstance(concept, PlantedConcept):
        n_rows, n_agreeing = count_rows(rules, concept.schema, concept.rows)
        return (n_agreeing < n_rows) & (rules.prediction is None or n_agreeing > 0)
    if rules.ordered:  # a rule answers only for the inputs that no earlier one takes
        regions = concept.class_regions()
        diagram = None if regions is None else diagram_of(rules, concept.schema)
        if regions is None or diagram is None or not diagram.can_count(regions.pieces):
            return None
        return diagram.misleading(regions.pieces, regions.owners)
    if (payoffs := concept.payoffs(rules.conditions, rules.action)) is None:
        return None
    can_be_right, can_be_wrong = payoffs
    # In a complete map a rule that is always wrong is accurate: it predicts a payoff of 0.
    return can_be_wrong if rules.prediction is None else can_be_wrong & can_be_right


def rule_history(
    targets: OptimalRules,
    history: Sequence[tuple[int, Presence]],
    presented: Inputs,
    concept: Concept,
) -> dict[str, list[Any]]:
    """Columns that tell, for each rule that every [O] has, when it was found and if it stayed."""
    followed = targets.essentials.expected(history[-1][1])
    rules = targets.rules[followed]
    assert rules.prediction is not None
    held = np.array([presence.present[followed] for _, presence in history])
    found = np.logical_or.accumulate(held, axis=0)
    return {
        "condition": rules.conditions.to_strings(),
        "action": [concept.class_names[action] for action in rules.action],
        "prediction": rules.prediction.astype(int).tolist(),
        "first_found": [
            history[first][0] if ever else None
            for first, ever in zip(held.argmax(axis=0), found[-1], strict=True)
        ],
        "lost_again": np.any(found & ~held, axis=0).astype(int).tolist(),
        "held_at_end": held[-1].astype(int).tolist(),
        "train_share": share_matched(rules.conditions, presented),
        **({"rule": rule_names(concept, rules)} if concept.schema.named else {}),
    }
