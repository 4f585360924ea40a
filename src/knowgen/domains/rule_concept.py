"""A concept made of rules: a set or a list of them, with or without a default class."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knowgen.bits import Inputs, PackedBits
from knowgen.domains.concept import Concept
from knowgen.domains.dataset import Dataset
from knowgen.errors import KnowgenError
from knowgen.rules import algebra
from knowgen.rules.building import convert, whole_space
from knowgen.rules.conditions import Conditions, Floats, Mask
from knowgen.rules.covers import optimal
from knowgen.rules.covers.cubes import Budget, OverBudget
from knowgen.rules.covers.optimal import Optimal, find_optimal
from knowgen.rules.grid import grid_points, grid_sizes
from knowgen.rules.regions import Regions, inside
from knowgen.rules.rejection import Allows, FilteredRegions
from knowgen.rules.ruleset import Rules
from knowgen.rules.voting import first_match

logger = logging.getLogger(__name__)

#: Search steps to split a list or a default class into disjoint pieces, which make counts exact.
SPLITTING_STEPS, SPLITTING_STEPS_PER_RULE = 400_000, 200
#: For the [O] of a list or a concept with a default class, which scoring can do without.
OPTIONAL_OPTIMAL_STEPS = 5_000_000
#: So many inputs can be listed and classified one by one.
MAX_LISTED = 2**20

_DRAWS_FOR_A_WEIGHT = 256
# The few conditions of a written rule are lost among more symbols than this.
_MOST_SYMBOLS = 16


class RuleConcept(Concept):
    """Each rule is a niche, and so is the default class. All covered inputs are equally likely.

    An input belongs to the first rule that matches it. Unless the rules are ordered, those of
    different classes must not overlap. `is_disjoint` says that none overlap, which saves looking,
    and `closed_form` may give [O].
    """

    rules: Rules

    def __init__(
        self,
        name: str,
        rules: Rules,
        is_disjoint: bool = False,
        closed_form: Callable[[], Optimal | None] | None = None,
    ) -> None:
        assert rules.schema is not None
        assert rules.class_names is not None
        self.name, self.rules = name, rules
        self.schema, self.class_names = rules.schema, rules.class_names
        self.has_default = rules.fallback is not None
        #: Whether some niche is what earlier rules leave over, and so is no single condition.
        self.has_else = self.has_default or rules.ordered
        #: Whether people are shown its rules as `if x3 = 1 then 0`, and not as `###1:0`.
        self.in_words = self.schema.named or (self.has_else and len(self.schema) > _MOST_SYMBOLS)
        self.niche_classes = np.array([*rules.action, *[rules.fallback] * self.has_default])
        #: The condition of each niche. That of the default holds every input.
        self.conditions = rules.conditions
        if self.has_default:
            self.conditions = self.conditions.followed_by(whole_space(self.schema)).as_concept()
        self._is_disjoint, self._closed_form = is_disjoint, closed_form

    def classify(self, X: Inputs) -> NDArray[np.int64]:
        """The index of each input's class; -1 outside the concept, or if missing cells hide it."""
        X = self._as_rows(X)
        if isinstance(X, PackedBits) or not (is_missing := np.isnan(X)).any():
            return np.append(self.niche_classes, -1)[self.niche_of(X)]
        classes, is_tested = np.full(len(X), -1), self.conditions.constrained(self.schema)
        for niches, rows, matches in self.closed.match_blocks(X):
            is_sure = matches & ~(is_tested[niches] @ is_missing[rows].T)
            may_decide = matches & (is_sure.cumsum(axis=0) == is_sure)
            labels = self.niche_classes[niches, None]
            highest = (may_decide * (labels + 1)).max(axis=0) - 1
            classes[rows] = np.where((may_decide & (labels != highest)).any(axis=0), -1, highest)
        return classes

    def niche_of(self, X: Inputs) -> NDArray[np.int32]:
        """The first niche that matches each input, or -1."""
        return first_match(self.closed, self._as_rows(X))

    def sample(self, n_rows: int, rng: np.random.Generator) -> Dataset:
        if self.has_default:
            X = self.conditions.draw(np.full(n_rows, len(self.rules)), rng)
        elif self.pieces is None:
            covered = self.restrict(inside(whole_space(self.schema)))
            X = covered.draw(np.zeros(n_rows, dtype=np.intp), rng)
        else:
            drawn = _weighted_choice(self._piece_weights, n_rows, rng)
            return self.labelled(self.pieces.pieces.draw(drawn, rng), self.pieces.owners[drawn])
        return self.labelled(X, self.niche_of(X))

    def draw(self, niches: NDArray[np.integer[Any]], rng: np.random.Generator) -> Inputs:
        """One input from each given niche: from all of a rule, or what reaches it in a list."""
        return (self.niches if self.has_else else self.conditions).draw(niches, rng)

    def labelled(self, X: Inputs, niches: NDArray[np.integer[Any]]) -> Dataset:
        return Dataset(X, self.niche_classes.astype(np.int32)[niches], niches.astype(np.int32))

    @cached_property
    def n_inputs(self) -> int | None:
        if not self.schema.is_discrete:
            return None
        n_possible = math.prod(self.schema.n_values.tolist())
        if self.has_default:
            return n_possible
        if self.pieces is not None:
            return sum(grid_sizes(self.pieces.pieces, self.schema))
        return len(self.every_input()) if n_possible <= MAX_LISTED else None

    def every_input(self) -> Dataset:
        """Niche by niche, each input once."""
        if self.pieces is not None:
            X, piece = grid_points(self.pieces.pieces, self.schema, self.n_inputs or 0)
            return self.labelled(X, self.pieces.owners[piece])
        X, _ = grid_points(whole_space(self.schema), self.schema, MAX_LISTED)
        niches = self.niche_of(X)
        rows = np.argsort(niches, kind="stable")[np.count_nonzero(niches < 0) :]
        return self.labelled(X[rows], niches[rows])

    @cached_property
    def niche_weights(self) -> Floats:
        """Each niche's share of the inputs. Without `pieces`, it is an estimate."""
        if self.pieces is not None:
            weights = np.bincount(self.pieces.owners, self._piece_weights, len(self.conditions))
            return weights.astype(np.float64)
        niches = np.arange(len(self.conditions))
        X = self.conditions.draw(niches.repeat(_DRAWS_FOR_A_WEIGHT), np.random.default_rng(0))
        n_own = (self.niche_of(X).reshape(len(niches), -1) == niches[:, None]).sum(axis=1)
        log_sizes = self.conditions.log_sizes()
        sizes = np.exp2(log_sizes - log_sizes.max()) * np.maximum(n_own, 0.5)
        return np.asarray(sizes / sizes.sum())

    @property
    def class_priors(self) -> Floats | None:
        if self.pieces is None:
            return None
        priors = np.bincount(self.niche_classes, self.niche_weights, len(self.class_names))
        return priors.astype(np.float64)

    @cached_property
    def optimal(self) -> Optimal | None:
        steps = OPTIONAL_OPTIMAL_STEPS if self.has_else else optimal.MAX_STEPS
        try:
            found = self._closed_form and self._closed_form()
            if found is None:
                conditions, classes = self.spelled_out(self._splitting_budget(4))
                cubes = algebra.as_cubes(conditions, self.schema, self.name)
                found = find_optimal(*cubes, classes.tolist(), steps)
        except OverBudget as reason:
            lost = "%[O] and %[B]" if self.has_else else "%[O], %[B] and %[R]"
            logger.warning(
                f"An exact [O] for {self.name} is past the budget: it needs {reason}. "
                f"Runs go on without {lost}."
            )
            return None
        named = replace(found.candidates, schema=self.schema, class_names=self.class_names)
        return replace(found, candidates=named)

    def spelled_out(self, budget: Budget) -> tuple[Conditions, NDArray[np.int64]]:
        """The concept as rules without order or default, and their classes."""
        conditions, classes = self.rules.conditions, self.rules.action
        if self.rules.ordered:
            labels = classes.tolist()
            conditions, rows = algebra.unordered(conditions, labels, self.schema, self.name, budget)
            classes = classes[rows]
        if self.has_default:
            rest = algebra.uncovered(self.rules.conditions, self.schema, self.name, budget)
            conditions = conditions.followed_by(rest)
            classes = np.append(classes, np.full(len(rest), self.rules.fallback))
        return conditions, classes

    @cached_property
    def pieces(self) -> Regions | None:
        """The inputs that each niche decides, as disjoint conditions. None if they are too many."""
        conditions, n_rules = self.rules.conditions, len(self.rules)
        if self._is_disjoint:
            return inside(conditions)
        budget = self._splitting_budget() if self.has_else else None
        try:
            parts, owners = algebra.unordered(
                conditions, range(n_rules), self.schema, self.name, budget
            )
            if self.has_default:
                rest = algebra.uncovered(conditions, self.schema, self.name, budget)
                parts, owners = parts.followed_by(rest), np.append(owners, [n_rules] * len(rest))
        except OverBudget:
            return None
        return Regions(parts, owners.astype(np.intp), len(self.conditions))

    @cached_property
    def niches(self) -> Regions | FilteredRegions:
        """The inputs that SRS and RRS draw each niche from."""
        return self.restrict(inside(self.conditions), self._is_in_niche)

    def restrict(self, regions: Regions, allows: Allows | None = None) -> Regions | FilteredRegions:
        """The concept's inputs in each region, less those of the niches that it does not allow."""
        allows = allows or _allows_all
        if self.pieces is None:
            boxes = algebra.bounded_regions(regions, self.schema)
            return FilteredRegions(boxes, self.closed, allows, self.schema)
        found = [np.empty((2, 0), dtype=np.intp)]
        for rows, met in regions.pieces.meeting_pairs(self.pieces.pieces):
            is_allowed = allows(regions.owners[rows], self.pieces.owners[met])
            found.append(np.stack([rows, met])[:, is_allowed])
        pairs = np.hstack(found)
        rows, met = pairs[:, np.lexsort(pairs[::-1])]
        parts = regions.pieces[rows].intersect(self.pieces.pieces[met])
        return Regions(parts, regions.owners[rows], len(regions))

    def class_regions(self) -> Regions | None:
        """The inputs of each class; None without `pieces`."""
        if self.pieces is None:
            return None
        classes = self.niche_classes[self.pieces.owners]
        order = np.argsort(classes, kind="stable")
        return Regions(self.pieces.pieces[order], classes[order], len(self.class_names))

    def payoffs(self, conditions: Conditions, actions: ArrayLike) -> tuple[Mask, Mask] | None:
        """For each rule: whether it is right on any input, and wrong on any. None if unknown."""
        truth = self.class_regions() if self.has_else else None
        if self.has_else and truth is None:
            return None
        theirs = self.conditions if truth is None else truth.pieces
        classes = self.niche_classes if truth is None else truth.owners
        claimed, can_be = np.asarray(actions), np.zeros((2, len(conditions)), dtype=bool)
        converted, kept = convert(conditions, self.schema)
        for rows, met in converted.meeting_pairs(theirs):
            can_be[(claimed[kept[rows]] != classes[met]).astype(np.intp), kept[rows]] = True
        return can_be[0], can_be[1]

    @cached_property
    def closed(self) -> Conditions:
        """`conditions` in the form that matches just their inputs."""
        return algebra.closed(self.conditions, self.schema)

    def _is_in_niche(self, regions: NDArray[Any], niches: NDArray[Any]) -> Mask:
        is_whole_rule = (regions < len(self.rules)) & (not self.rules.ordered)
        return np.asarray(is_whole_rule | (regions == niches))

    def _splitting_budget(self, times: int = 1) -> Budget:
        return Budget(times * (SPLITTING_STEPS + SPLITTING_STEPS_PER_RULE * len(self.rules)))

    def _as_rows(self, X: Any) -> Inputs:
        schema = self.schema
        if hasattr(X, "columns") and (schema.named or schema.has_nominal):
            X = schema.encode(X)  # a DataFrame holds values, not their indices
        X = X if isinstance(X, PackedBits) else np.asarray(X)
        if X.shape[1] != len(schema):
            raise KnowgenError(f"{self.name} has {len(schema)} features, not {X.shape[1]}.")
        return cast(Inputs, X)

    @cached_property
    def _piece_weights(self) -> Floats:
        assert self.pieces is not None
        if self.schema.is_real:  # the rows that a seed gives depend on how these sizes round
            _, lower, upper = self.pieces.pieces.parts()
            log_volumes = np.log(upper - lower).sum(axis=1)
            sizes = np.exp(log_volumes - log_volumes.max())
        else:
            log_sizes = self.pieces.pieces.log_sizes()
            sizes = np.exp2(log_sizes - log_sizes.max())
        return np.asarray(sizes / math.fsum(sizes))


def _allows_all(regions: NDArray[Any], niches: NDArray[Any]) -> Mask:
    return np.ones(len(regions), dtype=bool)


def _weighted_choice(weights: Floats, n_rows: int, rng: np.random.Generator) -> NDArray[Any]:
    # Sizes of ternary rules are powers of two, so a small urn usually holds them exactly, and
    # drawing from it is several times faster than searching the cumulative weights.
    if weights.min() > 2.0**-18:
        counts = weights / weights.min()
        if (counts == counts.round()).all():
            urn = np.repeat(np.arange(len(weights)), counts.astype(np.int64))
            return urn[rng.integers(len(urn), size=n_rows)]
    return rng.choice(len(weights), size=n_rows, p=weights)
