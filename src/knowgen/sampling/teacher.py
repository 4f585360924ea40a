"""A sampler that knows the concept, and gives the rows that support each of its rules."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits
from knowgen.domains.base import Dataset, Domain
from knowgen.domains.judged_rules import JudgedRules, judged_rules
from knowgen.domains.rule_concept import RuleConcept
from knowgen.errors import KnowgenError
from knowgen.rules import algebra
from knowgen.rules.building import whole_space
from knowgen.rules.conditions import Floats, Mask
from knowgen.rules.regions import Regions, breaking, inside
from knowgen.rules.rejection import FilteredRegions
from knowgen.sampling.samplers import InRounds

# A rule's positive row is the best of a few, from the latest rows of the set and some new draws.
_N_CHOICES, _N_LATEST_ROWS, _N_DRAWS = 16, 256, 32


@dataclass(frozen=True)
class Teacher(InRounds):
    """Rows that support every rule, as few as it can find, and then further sets of that kind.

    Each rule gets a row that it alone covers and, for each of its conditions, a near miss: a row
    of another class that differs from a positive row in that one attribute.

    Parameters
    ----------
    rounds
        As for `RIS`.

    >>> from knowgen import from_rules
    >>> data = Teacher().sample(from_rules(rules=["11:yes"], default_class="no"), 3,
    ...                         np.random.default_rng(0))
    >>> np.asarray(data.X).tolist(), data.y.tolist()
    ([[1, 1], [0, 1], [1, 0]], [1, 0, 0])
    """

    def sample(self, domain: Domain, n_rows: int, rng: np.random.Generator) -> Dataset:
        concept = domain.concept
        if not isinstance(concept, RuleConcept) or (judged := judged_rules(concept)) is None:
            raise KnowgenError(
                f"sampler=teacher shows the rules that %[R] judges, and {domain.name} has none. "
                "Use sampler=ris, srs or rrs."
            )
        examples_of = cache(lambda rule: _RuleExamples(concept, judged, rule))

        def teaching_set() -> Iterator[Floats]:
            rows: dict[bytes, Floats] = {}
            for rule in range(len(judged.rules)):
                for row in examples_of(rule).supporting(rows, rng):
                    if row.tobytes() not in rows:
                        rows[row.tobytes()] = row
                        yield row

        sets = (teaching_set() for _ in repeat(None))
        X = domain.as_inputs(np.array(list(islice(chain.from_iterable(sets), n_rows))))
        return concept.labelled(X, concept.niche_of(X))


class _RuleExamples:
    """The positive rows and the near misses of one rule."""

    def __init__(self, concept: RuleConcept, judged: JudgedRules, rule: int) -> None:
        self._concept, self._rule, self._is_list = concept, rule, judged.rules.ordered
        self._action = judged.rules.action[rule]
        condition = algebra.bounded(judged.rules.conditions[rule : rule + 1], concept.schema)
        self._closed = algebra.closed(condition, concept.schema)
        self._inside = concept.restrict(inside(condition), lambda _, niches: self._is_own(niches))
        boxes = self._inside if isinstance(self._inside, Regions) else inside(condition)
        self._alone = self._covered_alone(judged, boxes)
        features = np.flatnonzero(condition.constrained(concept.schema)[0])
        broken = breaking(condition, np.zeros_like(features), features)
        self._misses = concept.restrict(broken, lambda _, niches: self._is_miss(niches))
        self._tested = np.flatnonzero(~self._misses.is_empty)
        self._features = features[self._tested]
        #: For each condition that some input breaks alone, its attribute.
        self._is_changed = self._features[:, None] == np.arange(len(concept.schema))

    def supporting(self, taught: dict[bytes, Floats], rng: np.random.Generator) -> list[Floats]:
        """A positive row and its near misses, with as many as possible taught already."""
        positives = self._positives(list(islice(reversed(taught.values()), _N_LATEST_ROWS)), rng)
        if not len(self._features):
            return list(positives[:1])
        misses = np.asarray(self._misses.draw(self._tested, rng), dtype=float)
        near = np.where(self._is_changed, misses, positives[:, None])
        niches = self._concept.niche_of(self._as_inputs(near.reshape(-1, near.shape[2])))
        is_miss = self._is_miss(niches).reshape(near.shape[:2])

        def support(choice: int) -> list[Floats]:
            # Where another rule takes the changed row, a miss is paired with a positive of its own.
            fails = ~is_miss[choice]
            twins = np.where(self._is_changed, positives[choice], misses)[fails]
            pairs = [*self._of_own_class(twins), *misses[fails]] if fails.any() else []
            return [positives[choice], *near[choice, ~fails], *pairs]

        options = map(support, range(len(positives)))
        return min(options, key=lambda rows: sum(row.tobytes() not in taught for row in rows))

    def _positives(self, taught: list[Floats], rng: np.random.Generator) -> Floats:
        """Rows that this rule alone covers, or any of its rows if none can be found."""
        region = np.zeros(_N_DRAWS, dtype=np.intp)
        drawn = np.asarray(self._inside.draw(region, rng), dtype=float)
        rows = [*taught, drawn]
        if len(self._features):  # where rules overlap much, such rows lie next to the misses
            tests = rng.integers(len(self._features), size=_N_DRAWS)
            misses = np.asarray(self._misses.draw(self._tested[tests], rng), dtype=float)
            rows.append(np.where(self._is_changed[tests], drawn, misses))
        X = self._as_inputs(cells := self._of_own_class(np.vstack(rows)))
        is_alone = self._closed.matches(X)[0] & self._alone.holds(np.zeros(len(X), np.intp), X)
        if is_alone.any():
            return np.asarray(cells[is_alone][:_N_CHOICES])
        if self._alone.is_empty[0]:
            return drawn[:_N_CHOICES]
        return np.asarray(self._alone.draw(region[:_N_CHOICES], rng), dtype=float)

    def _covered_alone(self, judged: JudgedRules, boxes: Regions) -> FilteredRegions:
        """The inputs of the boxes that would lose their class without this rule."""
        rules, schema = judged.rules, self._concept.schema
        others = np.flatnonzero(judged.is_essential & (np.arange(len(rules)) != self._rule))
        is_wanted = np.append(
            self._is_list & (others > self._rule) & (rules.action[others] != self._action),
            rules.fallback != self._action,
        )
        rest = algebra.closed(rules.conditions[others].followed_by(whole_space(schema)), schema)
        return FilteredRegions(boxes, rest, lambda _, first: is_wanted[first], schema)

    def _is_own(self, niches: NDArray[Any]) -> Mask:
        is_same_class = self._concept.niche_classes[niches] == self._action
        return np.asarray(niches == self._rule if self._is_list else is_same_class)

    def _is_miss(self, niches: NDArray[Any]) -> Mask:
        is_reached = niches > (self._rule if self._is_list else -1)
        return np.asarray(is_reached & (self._concept.niche_classes[niches] != self._action))

    def _of_own_class(self, rows: Floats) -> Floats:
        return np.asarray(rows[self._concept.classify(self._as_inputs(rows)) == self._action])

    def _as_inputs(self, rows: Floats) -> Inputs:
        return PackedBits.from_array(rows) if self._concept.schema.is_binary else rows
