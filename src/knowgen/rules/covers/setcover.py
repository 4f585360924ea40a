"""Exact minimum set covers: choose the fewest columns so that every row has one."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from knowgen.rules.covers.cubes import Bitset, Budget, OverBudget, members

Row: TypeAlias = tuple[int, ...]

#: For one cover: the table entries given to the solver in all, in how many rounds, and the size
#: of the solver's search tree in each.
MAX_ENTRIES = 100_000
MAX_ROUNDS = 60
MAX_NODES = 500

_SMALL_TABLE = 20_000
_ROWS_A_ROUND = 200


@dataclass(frozen=True)
class Cover:
    """A minimum cover of some rows, and whether it is the only one."""

    rows: tuple[Row, ...]
    chosen: frozenset[int]
    unique: bool

    @property
    def candidates(self) -> Collection[int]:
        """Columns that may be in a minimum cover."""
        return self.chosen if self.unique else _columns(self.rows)

    def closest(self, held: Collection[int]) -> tuple[frozenset[int], bool]:
        """The minimum cover with most of the held columns, and whether that is proven."""
        held = frozenset(self.candidates).intersection(held)
        if self.chosen <= held or held <= self.chosen:
            return self.chosen, True
        try:
            found, proven = _best_cover(self.rows, held, len(self.chosen))
        except OverBudget:
            return self.chosen, False
        return max(self.chosen, found, key=lambda cover: len(cover & held)), proven


def minimum_covers(rows: Sequence[Row], budget: Budget) -> list[Cover]:
    """A minimum cover for each independent part of the table."""
    budget.spend(_n_entries(rows) * (1 + len(rows) // 8192))
    return [_minimum_cover(part) for part in _independent_parts(_without_supersets(rows))]


def _minimum_cover(rows: tuple[Row, ...]) -> Cover:
    chosen, proven = _best_cover(rows)
    if proven and _has_stand_in(rows, chosen):
        return Cover(rows, chosen, unique=False)
    if proven:
        others = frozenset(_columns(rows)) - chosen
        farthest, proven = _best_cover(rows, others, len(chosen))
        if proven or farthest != chosen:
            return Cover(rows, chosen, unique=farthest == chosen)
    raise _too_many_nodes()


def _best_cover(
    rows: Sequence[Row], preferred: frozenset[int] = frozenset(), size: int | None = None
) -> tuple[frozenset[int], bool]:
    """A minimum cover, and whether it is proven best.

    Given the minimum `size`, the best is the one with most preferred columns.
    """
    rows = _reduced(rows, preferred)
    if _n_entries(rows) <= _SMALL_TABLE:
        return _solve(rows, preferred, size)
    # Long rows are easy to cover by the way. So start from the shortest, and add only those that
    # the answer misses: the best cover of some rows, if it covers all, is the best of all.
    working: list[Row] = []
    missed, n_given = list(rows), 0
    for _ in range(MAX_ROUNDS):
        working += missed[:_ROWS_A_ROUND]
        reduced = _reduced(working, preferred)
        n_given += _n_entries([row for row in reduced if len(row) > 1])
        if n_given > MAX_ENTRIES:
            raise OverBudget(f"covering tables of more than {MAX_ENTRIES:,} entries")
        found, proven = _solve(reduced, preferred, size)
        missed = [row for row in rows if found.isdisjoint(row)]
        if not missed:
            return found, proven
        if not proven:
            raise _too_many_nodes()
    raise OverBudget(f"more than {MAX_ROUNDS} rounds of adding rows to a covering table")


def _reduced(rows: Sequence[Row], preferred: frozenset[int]) -> list[Row]:
    """A smaller table with an equally good cover, shortest rows first."""
    while True:
        before = _n_entries(rows)
        rows = _without_supersets(_without_weaker_columns(rows, preferred))
        after = _n_entries(rows)
        if after == before or after > max(_SMALL_TABLE, 0.7 * before):  # slow, and gaining little
            return rows


def _n_entries(rows: Sequence[Row]) -> int:
    return sum(map(len, rows))


def _has_stand_in(rows: Sequence[Row], chosen: frozenset[int]) -> bool:
    """Whether one chosen column can be swapped for another, which spares a second search."""
    stand_ins: dict[int, set[int]] = {}
    for row in rows:
        column, *others = chosen.intersection(row)
        if not others:
            stand_ins.setdefault(column, set(row)).intersection_update(row)
    return any(len(columns) > 1 for columns in stand_ins.values())


def _columns(rows: Sequence[Row]) -> list[int]:
    return sorted(set().union(*rows))


def _without_weaker_columns(rows: Sequence[Row], preferred: frozenset[int]) -> list[Row]:
    """Drop each column that another, preferred no less, can replace in all of its rows."""
    remaining = [set(row) for row in rows]
    rows_with = defaultdict(list)
    for row in remaining:
        for column in row:
            rows_with[column].append(row)
    for column in sorted(rows_with, key=lambda column: (len(rows_with[column]), -column)):
        replacements = set.intersection(*rows_with[column])
        if column in preferred:
            replacements &= preferred
        if len(replacements) > 1:
            for row in rows_with[column]:
                row.remove(column)
    return [tuple(sorted(row)) for row in remaining]


def _without_supersets(rows: Sequence[Row]) -> list[Row]:
    """Drop each row that holds all of another: covering the shorter one covers it."""
    rows = sorted(set(rows), key=lambda row: (len(row), row))
    rows_with: defaultdict[int, Bitset] = defaultdict(int)
    for position, row in enumerate(rows):
        for column in row:
            rows_with[column] |= 1 << position
    needed = everything = (1 << len(rows)) - 1
    for position, row in enumerate(rows):
        if needed >> position & 1:
            supersets = everything ^ 1 << position
            for column in row:
                supersets &= rows_with[column]
            needed &= ~supersets
    return [rows[position] for position in members(needed)]


def _independent_parts(rows: Sequence[Row]) -> Iterator[tuple[Row, ...]]:
    rows_with = defaultdict(list)
    for row in rows:
        for column in row:
            rows_with[column].append(row)
    while rows_with:
        part: set[Row] = set()
        frontier = [next(iter(rows_with))]
        while frontier:
            for row in rows_with.pop(frontier.pop(), ()):
                if row not in part:
                    part.add(row)
                    frontier.extend(row)
        yield tuple(sorted(part))


def _solve(
    rows: Sequence[Row], preferred: frozenset[int], size: int | None
) -> tuple[frozenset[int], bool]:
    """Take the columns that are alone in a row, and give the other rows to HiGHS."""
    forced = frozenset(row[0] for row in rows if len(row) == 1)
    rows = [row for row in rows if forced.isdisjoint(row)]
    if not rows:
        return forced, True

    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import csr_array

    columns = np.array(_columns(rows))
    entries = np.searchsorted(columns, np.concatenate(rows)).astype(np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    constraints = [LinearConstraint(csr_array((np.ones(len(entries)), entries, starts)), lb=1)]
    if size is not None:
        constraints.append(LinearConstraint(np.ones(len(columns)), ub=size - len(forced)))
    result = _interruptibly(
        lambda: milp(
            [float(column not in preferred) for column in columns.tolist()],
            constraints=constraints,
            integrality=1,
            bounds=Bounds(0, 1),
            options={"node_limit": MAX_NODES, "mip_rel_gap": 0},
        )
    )
    if result.x is None:
        raise _too_many_nodes()
    return forced.union(columns[result.x > 0.5].tolist()), bool(result.success)


def _too_many_nodes() -> OverBudget:
    return OverBudget(f"more than {MAX_NODES:,} branch-and-bound nodes")


def _interruptibly(work: Callable[[], Any]) -> Any:
    """The result of the work, done in another thread, since compiled code does not see Ctrl-C."""
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not outcome.done():
        wait([outcome], timeout=0.1)
    return outcome.result()
