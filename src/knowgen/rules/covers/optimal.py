"""[O], the optimal population: for each action, a minimum cover by maximally general rules of the
inputs where it is right, and of those where it is wrong."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowgen.rules.covers import primes as cut_primes
from knowgen.rules.covers import value_primes
from knowgen.rules.covers.cubes import Budget, Cube, OverBudget, members
from knowgen.rules.covers.overlaps import AnySpace, remainder
from knowgen.rules.covers.primes import covering_table
from knowgen.rules.covers.setcover import Cover, minimum_covers
from knowgen.rules.covers.value_space import ValueSpace
from knowgen.rules.ruleset import MAX_PAYOFF, Rules

logger = logging.getLogger(__name__)

#: The search for one concept's primes and covering tables gives up after this many steps.
MAX_STEPS = 20_000_000
#: No [O] has more rules times features than this, even in closed form.
MAX_SYMBOLS = 600_000_000


class _Choice(NamedTuple):
    """A part of [O] that has several minimum covers, and each column's row among the candidates."""

    cover: Cover
    rows: dict[int, int]


@dataclass(frozen=True, eq=False, repr=False)
class Optimal:
    """The exact [O] of a concept. An action is a class index, and a prediction is 1000 or 0.

    >>> from knowgen import Position
    >>> optimal = Position(bits=5).optimal
    >>> optimal.size, optimal.unique
    (26, True)
    """

    #: The maximally general, accurate rules that may be in a minimum cover.
    candidates: Rules
    _is_essential: NDArray[np.bool_]
    _choices: tuple[_Choice, ...] = ()
    #: Where [B] is not unique: the rules that %[R] judges, and whether each is essential.
    order_free: tuple[Rules, NDArray[np.bool_]] | None = None

    @classmethod
    def of_unique(cls, rules: Rules) -> Optimal:
        """Rules that are known to be the only minimum cover."""
        return cls(rules, np.ones(len(rules), dtype=bool))

    def __repr__(self) -> str:
        return f"[O], {'the only' if self.unique else 'one'} minimum cover: {self.rules!r}"

    @property
    def size(self) -> int:
        return int(self._is_essential.sum()) + sum(len(c.cover.chosen) for c in self._choices)

    @property
    def unique(self) -> bool:
        return not self._choices

    @property
    def is_essential(self) -> NDArray[np.bool_]:
        """Whether each candidate is known to be in every minimum cover."""
        return self._is_essential

    @property
    def rules(self) -> Rules:
        """One minimum cover: always the same one, whatever the learner and the seed."""
        is_chosen = self._is_essential.copy()
        for cover, rows in self._choices:
            is_chosen[[rows[column] for column in cover.chosen]] = True
        return self.candidates[is_chosen]

    @property
    def best_action(self) -> Rules:
        """[B]: the rules of `rules` that say where an action is right."""
        rules = self.rules
        return rules[np.asarray(rules.prediction) == MAX_PAYOFF]

    def closest(self, is_held: NDArray[np.bool_]) -> NDArray[np.bool_] | None:
        """Which candidates are in the minimum cover that has most of the held ones.

        None if the search runs out of budget.
        """
        is_chosen = self._is_essential.copy()
        for cover, rows in self._choices:
            columns, proven = cover.closest([column for column in rows if is_held[rows[column]]])
            if not proven:
                logger.warning(
                    "The search for the minimum cover closest to the learned rules ran out of "
                    "budget, so this model gets no %[O] and no %[B]."
                )
                return None
            is_chosen[[rows[column] for column in columns]] = True
        return is_chosen


def find_optimal(
    space: AnySpace, cubes: Sequence[Cube], classes: Sequence[int], max_steps: int
) -> Optimal:
    """[O] for niches and their class indices. It raises `OverBudget` past the budget."""
    found = _search(space, tuple(cubes), tuple(classes), max_steps)
    if isinstance(found, str):
        raise OverBudget(found)
    return found


def only_minimum_rules(
    space: AnySpace, cubes: Sequence[Cube], classes: Sequence[int], without: int, budget: Budget
) -> Rules | None:
    """The rules of [B] for all classes but one. None if they have several minimum covers."""
    by_class, found, actions = _by_class(space, cubes, classes), [], []
    for action, right in enumerate(by_class):
        if action != without:
            wrong = [cube for others in by_class if others is not right for cube in others]
            solution = _minimise(space, right, wrong, budget)
            if solution.covers:
                return None
            found += [solution.primes[column] for column in solution.essential]
            actions += [action] * len(solution.essential)
    return Rules(space.decode(found), np.array(actions, dtype=np.int64))


def check_symbols(n_rules: int, n_features: int) -> None:
    if n_rules * n_features > MAX_SYMBOLS:
        raise OverBudget(
            f"{n_rules:,} rules of {n_features:,} features, and rules times features may be at "
            f"most {MAX_SYMBOLS:,}"
        )


class _Solution(NamedTuple):
    """All the minimum covers of one set of inputs. Numbers are positions in `primes`."""

    primes: list[Cube]
    essential: list[int]
    covers: list[Cover]
    #: The primes that alone cover some input. `essential` also has those that size forces.
    sole: list[int]


@lru_cache(maxsize=16)  # the runs of a sweep share one search, also one that fails
def _search(
    space: AnySpace, cubes: tuple[Cube, ...], classes: tuple[int, ...], max_steps: int
) -> Optimal | str:
    budget = Budget(max_steps)
    solutions: dict[tuple[int, float], _Solution] = {}
    by_class = _by_class(space, cubes, classes)
    try:
        for action, right in enumerate(by_class):
            if len(by_class) == 2 and action == 1:  # it is right exactly where action 0 is wrong
                solutions[1, MAX_PAYOFF] = solutions[0, 0.0]
                solutions[1, 0.0] = solutions[0, MAX_PAYOFF]
                continue
            wrong = [cube for others in by_class if others is not right for cube in others]
            solutions[action, MAX_PAYOFF] = _minimise(space, right, wrong, budget)
            solutions[action, 0.0] = _minimise(space, wrong, right, budget)
        best = [solutions[action, MAX_PAYOFF] for action in range(len(by_class))]
        order_free = _order_free(space, best, by_class, Budget(max_steps))
        return replace(_assemble(space, solutions), order_free=order_free)
    except OverBudget as reason:
        return str(reason)


def _by_class(space: AnySpace, cubes: Sequence[Cube], classes: Sequence[int]) -> list[list[Cube]]:
    by_class: list[list[Cube]] = [[] for _ in range(max(classes) + 1)]
    for cube, index in zip(cubes, classes, strict=True):
        by_class[index].append(cube)
    return [space.joined(niches) for niches in by_class]


def _order_free(
    space: AnySpace, best: list[_Solution], by_class: list[list[Cube]], budget: Budget
) -> tuple[Rules, NDArray[np.bool_]] | None:
    """Rules that stand for [B] whatever the order of the columns, and whether each is essential.

    A class with several covers has its essential primes, and all that cover an input they leave.
    """
    if not any(solution.covers for solution in best):
        return None
    rows: list[tuple[Cube, int, bool]] = []
    for action, (solution, inputs) in enumerate(zip(best, by_class, strict=True)):
        essential = [
            solution.primes[i] for i in (solution.sole if solution.covers else solution.essential)
        ]
        rows += [(prime, action, True) for prime in essential]
        if solution.covers:
            taken, primes = space.index(essential), space.index(solution.primes)
            left = (p for cube in inputs for p in taken.subtract(cube, taken.everything, budget))
            others = members(reduce(or_, map(primes.meeting, left), 0))
            rows += [(solution.primes[i], action, False) for i in others]
    cubes, actions, is_essential = zip(*rows, strict=True)
    check_symbols(len(cubes), space.n_cuts)
    return Rules(space.decode(cubes), np.array(actions, dtype=np.int64)), np.array(is_essential)


def _minimise(space: AnySpace, on: list[Cube], off: list[Cube], budget: Budget) -> _Solution:
    if isinstance(space, ValueSpace):
        off = value_primes.widened(space, off, on + remainder(space, on + off, budget), budget)
        primes = value_primes.find_primes(space, on, off, budget)
        essential, rows = covering_table(space, on, primes, budget, value_primes.rows_within)
    else:
        primes = cut_primes.find_primes(space, on, off, budget)
        essential, rows = covering_table(space, on, primes, budget, cut_primes.rows_within)
    covers = minimum_covers(rows, budget)
    forced = [column for cover in covers if cover.unique for column in cover.chosen]
    return _Solution(primes, essential + forced, [c for c in covers if not c.unique], essential)


def _assemble(space: AnySpace, solutions: dict[tuple[int, float], _Solution]) -> Optimal:
    cubes: list[Cube] = []
    labels: list[tuple[int, float]] = []
    essential_rows = []
    choices = []
    for label, (primes, essential, covers, _) in solutions.items():
        columns = sorted(set(essential).union(*(cover.candidates for cover in covers)))
        row_of = {column: len(cubes) + rank for rank, column in enumerate(columns)}
        cubes += [primes[column] for column in columns]
        labels += [label] * len(columns)
        essential_rows += [row_of[column] for column in essential]
        choices += [_Choice(cover, {c: row_of[c] for c in cover.candidates}) for cover in covers]
    check_symbols(len(cubes), space.n_cuts)
    actions, payoffs = np.array(labels).T
    candidates = Rules(space.decode(cubes), actions.astype(np.int64), payoffs.copy())
    return Optimal(candidates, np.isin(np.arange(len(cubes)), essential_rows), tuple(choices))
