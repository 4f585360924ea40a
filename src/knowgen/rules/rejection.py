"""Drawing inputs by which rule of a list decides them, where the list is too tangled to split.

Rejection sampling is exact, and is used while it accepts one row in twenty. Rarer inputs are found
as in Moser and Tardos's algorithm, by drawing anew the attributes of each unwanted rule that
matches. That is uniform if the rules share no attributes, and close to it if they share few.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits, stored
from knowgen.rules.conditions import Conditions, Mask, Positions
from knowgen.rules.regions import Regions
from knowgen.rules.schema import Schema
from knowgen.rules.voting import first_match

#: For pairs of a region and a rule: whether the region holds inputs that the rule decides.
Allows: TypeAlias = Callable[[NDArray[Any], NDArray[Any]], Mask]

_LEAST_ACCEPTED = 0.05
_CELLS_AT_ONCE = 2**24
# A region counts as empty if so many searches, of so many sweeps over the rules, find no input.
_N_SEARCHES, _SEARCH_SWEEPS = 16, 200
_DRAW_SWEEPS = 30
_N_TARGETS = 64
# Later sweeps change one attribute of a rule, which gets through tighter lists.
_WHOLE_RULE_SWEEPS = 10


class FilteredRegions:
    """Like `Regions`: the inputs of some boxes whose first matching rule the region allows."""

    def __init__(self, boxes: Regions, rules: Conditions, allows: Allows, schema: Schema) -> None:
        self._boxes, self._rules, self._allows, self._schema = boxes, rules, allows, schema

    def __len__(self) -> int:
        return len(self._boxes)

    @property
    def is_empty(self) -> Mask:
        return np.asarray(np.bincount(self._examples[1], minlength=len(self)) == 0)

    def holds(self, regions: NDArray[Any], X: Inputs) -> Mask:
        """Whether each input, which lies in its region's boxes, is in that region."""
        deciding = first_match(self._rules, X)
        return np.asarray((deciding >= 0) & self._allows(regions, deciding))

    def draw(self, regions: NDArray[np.integer[Any]], rng: np.random.Generator) -> Inputs:
        """One input from each of the given regions, which must not be empty."""
        X, is_found = self._search(regions, rng, _DRAW_SWEEPS)
        if not is_found.all():  # these rows repeat others of their region
            examples, owners = self._examples
            pool = np.concatenate([stored(examples), stored(X)[is_found]])
            owners = np.concatenate([owners, regions[is_found]])
            order = np.argsort(owners, kind="stable")
            low, high = (
                np.searchsorted(owners[order], regions[~is_found] + side) for side in (0, 1)
            )
            stored(X)[~is_found] = pool[order[rng.integers(low, high)]]
        return X

    @cached_property
    def _examples(self) -> tuple[Inputs, Positions]:
        """A few inputs of each region that has any, and their regions."""
        # A search for what is not there takes longest, so it needs a wanted rule to go by.
        is_possible, owners = np.zeros(len(self), dtype=bool), self._boxes.owners
        for boxes, rules in self._boxes.pieces.meeting_pairs(self._rules):
            is_possible[owners[boxes[self._allows(owners[boxes], rules)]]] = True
        regions = np.flatnonzero(is_possible).repeat(_N_SEARCHES)
        X, is_found = self._search(regions, np.random.default_rng(0), _SEARCH_SWEEPS, one_each=True)
        return X[is_found], regions[is_found]

    def _search(
        self, regions: NDArray[Any], rng: np.random.Generator, n_sweeps: int, one_each: bool = False
    ) -> tuple[Inputs, Mask]:
        X = self._boxes.draw(regions, rng)
        is_found = self.holds(regions, X)

        def still_wanted() -> Positions:
            is_done = np.isin(regions, regions[is_found]) if one_each else is_found
            return np.flatnonzero(~is_done)

        while len(rows := still_wanted()):
            again = self._boxes.draw(regions[rows], rng)
            stored(X)[rows], is_found[rows] = stored(again), self.holds(regions[rows], again)
            if is_found[rows].mean() < _LEAST_ACCEPTED:
                break
        pending, step = still_wanted(), max(1, _CELLS_AT_ONCE // len(self._schema))
        for rows in np.split(pending, range(step, len(pending), step)) if len(pending) else ():
            repaired = self._repaired(regions[rows], rng, n_sweeps, one_each)
            stored(X)[rows], is_found[rows] = stored(repaired), self.holds(regions[rows], repaired)
        return X, is_found

    def _repaired(
        self, regions: NDArray[Any], rng: np.random.Generator, n_sweeps: int, one_each: bool
    ) -> Inputs:
        boxes, box = self._boxes.pieces, self._boxes.choose(regions, rng)
        box_column = cache(lambda feature: boxes.column(feature, self._schema[feature]))
        columns = np.array(np.asarray(boxes.draw(box, rng)).T, order="C")
        pending = np.arange(len(regions))
        for sweep in range(n_sweeps):
            is_decided, is_changed = np.zeros((2, len(regions)), dtype=bool)
            for rule, tests in enumerate(self._tests):
                rows = pending
                for feature, allowed in tests:
                    if not len(rows := rows[_admits(allowed, columns[feature, rows])]):
                        break
                if not len(rows := rows[~is_decided[rows]]):
                    continue
                is_wanted = self._allows(regions[rows], np.full(len(rows), rule))
                is_decided[rows[is_wanted]] = True
                if tests and len(rows := rows[~is_wanted]):
                    is_changed[rows] = True
                    chosen = rng.integers(len(tests), size=len(rows))
                    for rank, (feature, _) in enumerate(tests):
                        moved = rows if sweep < _WHOLE_RULE_SWEEPS else rows[chosen == rank]
                        columns[feature, moved] = _drawn(box_column(feature)[box[moved]], rng)
            # A row that no wanted rule matches moves into one, as far as its box lets it.
            lost = pending[~(is_decided | is_changed)[pending]]
            options = rng.choice(len(self._rules), (_N_TARGETS, len(lost)), p=self._chances)
            is_wanted = self._allows(np.tile(regions[lost], _N_TARGETS), options.ravel())
            is_wanted = is_wanted.reshape(options.shape)
            targets = options[is_wanted.argmax(axis=0), np.arange(len(lost))]
            for rule in np.unique(targets[is_wanted.any(axis=0)]).tolist():
                rows = lost[targets == rule]
                for feature, allowed in self._tests[rule]:
                    cells = _drawn(allowed.repeat(len(rows), axis=0), rng)
                    fits = _admits(box_column(feature)[box[rows]], cells)
                    columns[feature, rows[fits]] = cells[fits]
            is_done = is_decided & ~is_changed
            is_done = np.isin(regions, regions[is_done]) if one_each else is_done
            if not len(pending := pending[~is_done[pending]]):
                break
        return PackedBits.from_array(columns.T) if self._schema.is_binary else columns.T

    @cached_property
    def _tests(self) -> list[list[tuple[int, NDArray[Any]]]]:
        """For each rule, the features that it constrains and what it allows of them."""
        tests: list[list[tuple[int, NDArray[Any]]]] = [[] for _ in range(len(self._rules))]
        for feature, is_constrained in enumerate(self._rules.constrained(self._schema).T):
            column = self._rules.column(feature, self._schema[feature])
            for rule in np.flatnonzero(is_constrained).tolist():
                tests[rule].append((feature, column[rule : rule + 1]))
        return tests

    @cached_property
    def _chances(self) -> NDArray[np.float64]:
        """The chance that a row is moved into each rule: by its size, and 0 for a default."""
        log_sizes = np.where(list(map(bool, self._tests)), self._rules.log_sizes(), -np.inf)
        sizes = np.exp2(log_sizes - log_sizes.max())
        return np.asarray(sizes / sizes.sum())


def _admits(column: NDArray[Any], cells: NDArray[Any]) -> Mask:
    """Whether each cell is allowed by its row of a `Conditions.column`, or by its only row."""
    if column.dtype != bool:
        return np.asarray((column[:, 0] <= cells) & (cells <= column[:, 1]))
    if len(column) == 1:
        return np.asarray(column[0].take(cells.astype(np.intp)))
    return np.asarray(column[np.arange(len(column)), cells.astype(np.intp)])


def _drawn(column: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    """A uniform cell from each row of a `Conditions.column`."""
    if column.dtype != bool:
        return rng.uniform(column[:, 0], column[:, 1])
    return np.asarray((rng.random(column.shape) * column).argmax(axis=1))
