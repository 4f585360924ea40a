"""Whether the training rows support each rule. Without support, a simpler concept fits them too."""

from __future__ import annotations

import numpy as np

from knowgen.bits import Inputs
from knowgen.domains.dataset import Dataset
from knowgen.errors import first_few
from knowgen.rules import algebra
from knowgen.rules.conditions import Mask, Positions
from knowgen.rules.voting import count_matches
from knowgen.scoring.recovery_regions import RuleRegions

_FIRST_ROWS, _MOST_ROWS = 2**10, 2**17
_NO_ROW = "no row is covered by this rule alone"
_NO_ROW_IN_LIST = "no row that it decides would get another class from the later rules"


def lacking_evidence(regions: RuleRegions, train: Dataset) -> list[str]:
    """For each rule but the default, what no training row shows. Empty if it is supported.

    A rule needs a row that it alone covers and, for each of its conditions, a row of another class
    that breaks that condition alone. A row counts only if its label is right, and it has every
    cell that the rule tests.
    """
    n_rules, names = len(regions.rules), regions.concept.schema.names
    is_lacking = ~regions.is_empty & (regions.rule < n_rules)
    is_lacking &= regions.is_testable[regions.rule]
    is_lacking &= regions.is_inside | (regions.feature >= 0)
    start = 0
    while start < len(train) and is_lacking.any():  # the first rows usually show nearly all
        stop = start + min(max(start, _FIRST_ROWS), _MOST_ROWS)
        is_lacking[_regions_shown(regions, train[start:stop], is_lacking)] = False
        start = stop
    unshown: list[list[str]] = [[] for _ in range(n_rules)]
    for region in np.flatnonzero(is_lacking & ~regions.is_inside).tolist():
        unshown[regions.rule[region]].append(names[regions.feature[region]])
    no_own_row = _NO_ROW_IN_LIST if regions.rules.ordered else _NO_ROW
    pairs = zip(is_lacking[:n_rules], unshown, strict=True)
    return [_in_words([no_own_row] if lacks else [], features) for lacks, features in pairs]


def _regions_shown(regions: RuleRegions, rows: Dataset, among: Mask) -> Positions:
    concept, (judged, is_essential) = regions.concept, regions.judged
    X = rows.X[concept.classify(rows.X) == rows.y]
    region, row = regions.members(X, among)
    rule = regions.rule[region]
    if judged.ordered:
        is_alone = _needs_its_rule(regions, X)[row]
    else:  # a rule that is not essential need only cover a row which the essential ones leave
        essential = algebra.closed(judged.conditions[is_essential], concept.schema)
        is_alone = count_matches(essential, X)[row] == is_essential[regions.chosen[rule]]
    return np.asarray(region[is_alone | ~regions.is_inside[region]])


def _needs_its_rule(regions: RuleRegions, X: Inputs) -> Mask:
    """Whether a list would give each row another class, or none, without the rule that decides."""
    concept, needs = regions.concept, np.zeros(len(X), dtype=bool)
    for niches, rows, matches in concept.closed.match_blocks(X):
        rank, labels = matches.cumsum(axis=0), concept.niche_classes[niches, None] + 1
        first, second = ((labels * (matches & (rank == k))).max(axis=0) for k in (1, 2))
        needs[rows] = first != second
    return needs


def _in_words(parts: list[str], features: list[str]) -> str:
    if features:
        parts.append(f"no row shows that {first_few(features)} matter{'s' * (len(features) == 1)}")
    return ", and ".join(parts)
