"""Where %[R] looks: inside each judged rule, and just outside each of its conditions."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits
from knowgen.domains.concept import Concept
from knowgen.domains.judged_rules import JudgedRules, judged_rules
from knowgen.domains.planted import PlantedConcept
from knowgen.domains.rule_concept import RuleConcept
from knowgen.rules import algebra
from knowgen.rules.building import whole_space
from knowgen.rules.conditions import Floats, Mask, Positions
from knowgen.rules.phrases import default_phrase
from knowgen.rules.regions import Regions, breaking, inside
from knowgen.scoring.enumeration import is_enumerable, members, row_bytes
from knowgen.scoring.rule_text import rule_names

#: An estimate's first draws from inside each rule, and from next to each condition.
DRAWS_INSIDE, DRAWS_NEXT_TO = 400, 40

# No sample is larger than 256 MB.
_MAX_BYTES = 2**28
# The draws shrink to a quarter. If the budget is still too small, only some rules are judged.
_LEAST_SCALE = 0.25
# Enumeration lists each input once for every region that it is in.
_MAX_LISTED = 2**24
# Rounding must not decide whether a share of exactly one half, or `min_agreement`, counts.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class RegionSample:
    """Inputs to ask a model about, with an entry for each region that each of them lies in."""

    X: Inputs
    row: NDArray[np.int32]
    region: NDArray[np.int32]
    regions: RuleRegions

    def failures(self, answers: NDArray[np.int64]) -> Positions:
        """The entries that get another class inside a rule, or the rule's class next to it."""
        classes, is_inside = self._wanted
        return np.flatnonzero((answers[self.row] == classes) != is_inside)

    def is_recovered(self, answers: NDArray[np.int64], min_agreement: float) -> Mask:
        """Whether each rule is recovered, going by this sample alone."""
        shares = self.count(self.failures(answers)) / self.sizes.clip(1)
        return self.regions.is_recovered(shares <= self.regions.thresholds(min_agreement))

    def count(self, entries: Positions) -> NDArray[np.intp]:
        """How many of these entries each region has."""
        return np.bincount(self.region[entries], minlength=len(self.regions.rule))

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.region, minlength=len(self.regions.rule))

    @cached_property
    def _wanted(self) -> tuple[NDArray[np.int32], Mask]:
        regions = self.regions
        return regions.classes.astype(np.int32)[self.region], regions.is_inside[self.region]


class RuleRegions:
    """The sets of inputs on which %[R] judges each rule.

    Region i is the inside of rule i, and a default class is the last rule. The later regions each
    break one condition of one rule, and hold only inputs of other classes.
    """

    def __init__(
        self, concept: RuleConcept, judged: JudgedRules, may_enumerate: bool, max_predictions: int
    ) -> None:
        self.concept, self.judged, self.max_predictions = concept, judged, max_predictions
        self.max_rows = _MAX_BYTES // row_bytes(concept.schema)
        # Half of the predictions are kept for the regions that come out close to their threshold.
        self._first_budget = min(max_predictions // 2, self.max_rows)
        constrained = judged.rules.conditions.constrained(concept.schema)
        n_conditions = constrained.sum(axis=1)
        self.is_enumerated = may_enumerate and self._can_list(n_conditions)
        #: Which of the judged rules these regions are of: nearly always all.
        self.chosen = np.arange(len(n_conditions))
        if not self.is_enumerated:
            self.chosen = self._affordable(n_conditions)
        self.rules = judged.rules[self.chosen]
        self.has_default = self.rules.fallback is not None
        self.n_rules = len(self.rules) + self.has_default

        self.actions = np.array([*self.rules.action, *[self.rules.fallback] * self.has_default])

        rows, features = np.nonzero(constrained[self.chosen])
        own, near = inside(self.rules.conditions), breaking(self.rules.conditions, rows, features)
        self._boxes, self._tests = _joined(own, near), (rows, features)
        if self.has_default:
            self._boxes = _joined(_joined(own, inside(whole_space(concept.schema))), near)
        self._add_bare_rules(np.arange(len(self.rules), self.n_rules))
        is_tested = ~(self.is_empty | self.is_inside)
        if len(bare := np.setdiff1d(np.arange(self.n_rules), self.rule[is_tested])):
            self._add_bare_rules(bare)

    def _add_bare_rules(self, bare: Positions) -> None:
        """Add a region of the other classes' inputs for each rule that has no condition to test.

        Those are a default, and a rule of a list that says what later ones would.
        """
        everything = inside(whole_space(self.concept.schema)[np.zeros_like(bare)])
        self._boxes = _joined(self._boxes, everything)
        rules, features = self._tests
        self._tests = rules, features = (
            np.append(rules, bare),
            np.append(features, np.full_like(bare, -1)),
        )
        #: For each region: its rule, that rule's class, and the feature whose condition it breaks.
        self.rule = np.concatenate([np.arange(self.n_rules), rules])
        self.classes = self.actions[self.rule]
        self.feature = np.concatenate([np.full(self.n_rules, -1), features])
        self.is_inside = np.arange(len(self.rule)) < self.n_rules
        bounded = algebra.bounded_regions(self._boxes, self.concept.schema)
        closed = algebra.closed(bounded.pieces, self.concept.schema)
        self._closed_boxes = Regions(closed, bounded.owners, len(bounded))
        self.is_empty = self._find_inputs()

    def _find_inputs(self) -> Mask:
        """Set `inputs`, those of each region, and return whether each region has none."""
        self.inputs = self.concept.restrict(self._boxes, self.allows)
        return self.inputs.is_empty

    @property
    def is_testable(self) -> Mask:
        """Whether each rule counts in %[R]."""
        return np.ones(self.n_rules, dtype=bool)

    def untestable_features(self) -> list[list[str]]:
        """For each rule, the attributes whose conditions no row of a file can test."""
        return [[] for _ in range(self.n_rules)]

    @property
    def is_whole(self) -> bool:
        """Whether every judged rule has its regions."""
        return len(self.rules) == len(self.judged.rules)

    def thresholds(self, min_agreement: float) -> Floats:
        """The largest share of each region on which a model may fail."""
        return np.where(self.is_inside, (1 - min_agreement) * (1 + _ROUNDING), 0.5 - _ROUNDING)

    def is_recovered(self, passes: Mask) -> Mask:
        """Whether each rule passes in all of its regions."""
        return np.asarray(np.bincount(self.rule[~passes], minlength=self.n_rules) == 0)

    def allows(self, regions: NDArray[Any], niches: NDArray[Any]) -> Mask:
        """For pairs: whether the inputs of the region's boxes that the niche decides are in it."""
        is_inside = self.is_inside[regions]
        allowed = (self.concept.niche_classes[niches] == self.classes[regions]) == is_inside
        if self.rules.ordered:  # a rule of a list answers only for the inputs that reach it
            own = self.niches[self.rule[regions]]
            is_bare = self.feature[regions] < 0
            allowed &= np.where(is_inside, niches == own, is_bare | (niches > own))
        return np.asarray(allowed)

    @cached_property
    def names(self) -> list[str]:
        """Each rule as text."""
        names = rule_names(self.concept, self.rules, self.concept.in_words)
        if self.has_default:
            names.append(default_phrase(self.concept.class_names[self.rules.fallback]))
        return names

    @cached_property
    def niches(self) -> Positions:
        """Each rule's position among the judged ones. In a list, that is its niche."""
        return np.append(self.chosen, len(self.judged.rules))[: self.n_rules]

    @cached_property
    def shares(self) -> Floats:
        """The share of the concept's inputs that is inside each rule."""
        concept, weights = self.concept, self.concept.niche_weights
        if self.rules.ordered:
            return np.asarray(weights[self.niches])
        if self.has_default:
            log_whole = whole_space(concept.schema).log_sizes()
            rest = weights[concept.niche_classes == self.rules.fallback].sum()
            return np.append(np.exp2(self.rules.conditions.log_sizes() - log_whole), rest)
        assert concept.pieces is not None
        assert isinstance(self.inputs, Regions)
        log_whole = np.logaddexp2.reduce(concept.pieces.pieces.log_sizes())
        shares = np.exp2(self.inputs.pieces.log_sizes() - log_whole)
        return np.bincount(self.inputs.owners, shares)[: self.n_rules].astype(np.float64)

    def members(self, X: Inputs, among: Mask) -> tuple[Positions, Positions]:
        """Each pair of one of the given regions and a row that surely lies in it."""
        boxes, niches = self._closed_boxes, self.concept.niche_of(X)
        wanted, found = np.flatnonzero(among[boxes.owners]), [np.empty((2, 0), dtype=np.intp)]
        for pieces, rows, matches in boxes.pieces[wanted].match_blocks(X):
            piece, row = np.nonzero(matches)
            region, row = pairs = np.stack([boxes.owners[wanted[pieces[piece]]], rows[row]])
            found.append(pairs[:, (niches[row] >= 0) & self.allows(region, niches[row])])
        region, row = np.hstack(found)
        if isinstance(X, PackedBits) or not (is_missing := np.isnan(X)).any():
            return region, row
        is_tested = self.rules.conditions.constrained(self.concept.schema)
        # The default rule, and the stand-in for a rule's conditions, need no cell.
        needs_cells = (self.rule < len(self.rules)) & (self.is_inside | (self.feature >= 0))
        is_sure, at = ~needs_cells[region], np.flatnonzero(needs_cells[region])
        is_sure[at] = ~(is_tested[self.rule[region[at]]] & is_missing[row[at]]).any(axis=1)
        return region[is_sure], row[is_sure]

    @property
    def n_rows(self) -> int:
        """The predictions that `first_sample` asks for."""
        return self.concept.n_inputs or 0 if self.is_enumerated else int(self._first_draws.sum())

    def first_sample(self, rng: np.random.Generator) -> RegionSample:
        """Every input if they are few, and else some draws from each region."""
        return self._every_input if self.is_enumerated else self.sample(self._first_draws, rng)

    def sample(self, n_draws: NDArray[np.int64], rng: np.random.Generator) -> RegionSample:
        region = np.repeat(np.arange(len(self.rule), dtype=np.int32), n_draws)
        rows = np.arange(len(region), dtype=np.int32)
        return RegionSample(self.inputs.draw(region, rng), rows, region, self)

    @cached_property
    def _every_input(self) -> RegionSample:
        space = self.concept.every_input()
        if isinstance(self.inputs, Regions):
            pieces, rows = members(self.inputs.pieces, space, self.concept.schema)
            region = self.inputs.owners[pieces]
        else:
            region, rows = self.members(space.X, np.ones(len(self.rule), dtype=bool))
        return RegionSample(space.X, rows.astype(np.int32), region.astype(np.int32), self)

    @cached_property
    def _first_draws(self) -> NDArray[np.int64]:
        wanted = np.where(self.is_inside, DRAWS_INSIDE, DRAWS_NEXT_TO)
        scale = np.clip(self._first_budget / wanted.sum(), _LEAST_SCALE, 1)
        return np.asarray((wanted * scale).astype(np.int64) * ~self.is_empty)

    def _affordable(self, n_conditions: NDArray[np.int64]) -> Positions:
        # The seed is fixed, so that every learner and run meets the same rules.
        order = np.random.default_rng(0).permutation(len(n_conditions))
        costs = _LEAST_SCALE * (DRAWS_INSIDE + DRAWS_NEXT_TO * n_conditions[order])
        return np.sort(order[: max(1, np.count_nonzero(np.cumsum(costs) <= self._first_budget))])

    def _can_list(self, n_conditions: NDArray[np.int64]) -> bool:
        most = np.log2(self.concept.n_inputs or 1)
        sizes = np.exp2(self.judged.rules.conditions.log_sizes().clip(max=most))
        return float(sizes @ (1 + n_conditions)) <= _MAX_LISTED


class PlantedRegions(RuleRegions):
    """Regions that hold only a file's rows, and so may be empty, which makes them untestable."""

    @property
    def is_testable(self) -> Mask:
        return ~self.is_empty[: self.n_rules]

    def untestable_features(self) -> list[list[str]]:
        found = super().untestable_features()
        for region in np.flatnonzero(self.is_empty & (self.feature >= 0)):
            found[self.rule[region]].append(self.concept.schema.names[self.feature[region]])
        return found

    @cached_property
    def shares(self) -> Floats:
        return self._every_input.sizes[: self.n_rules] / len(self._every_input.X)

    def _find_inputs(self) -> Mask:
        X = self.concept.every_input().X
        region, row = self.members(X, np.ones(len(self.rule), dtype=bool))
        self._every_input = RegionSample(X, row.astype(np.int32), region.astype(np.int32), self)
        return np.asarray(self._every_input.sizes == 0)

    def _can_list(self, n_conditions: NDArray[np.int64]) -> bool:
        return True


def rule_regions(
    concept: Concept | None, has_rules: bool, max_predictions: int
) -> RuleRegions | None:
    """The regions for a model with rules, or for one without. None if no rules can be judged."""
    if not isinstance(concept, RuleConcept):
        return None
    return _shared(concept, is_enumerable(concept, has_rules), max_predictions)


@lru_cache(maxsize=2)  # the runs of a sweep share their concept
def _shared(concept: RuleConcept, may_enumerate: bool, max_predictions: int) -> RuleRegions | None:
    judged = judged_rules(concept)
    kind = PlantedRegions if isinstance(concept, PlantedConcept) else RuleRegions
    regions = judged and kind(concept, judged, may_enumerate, max_predictions)
    return regions if regions and regions.is_testable.any() else None


def _joined(first: Regions, second: Regions) -> Regions:
    owners = np.concatenate([first.owners, len(first) + second.owners])
    return Regions(first.pieces.followed_by(second.pieces), owners, len(first) + len(second))
