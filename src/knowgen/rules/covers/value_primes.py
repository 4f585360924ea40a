"""Primes and their covering table, as in `primes`, for a space with nominal attributes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import accumulate
from operator import and_, or_
from typing import NamedTuple

from knowgen.rules.covers.cubes import Bitset, Budget, Cube, members, rarest
from knowgen.rules.covers.value_space import ValueIndex, ValueSpace


class _Node(NamedTuple):
    cube: Cube
    on_met: Bitset
    #: For each narrowed attribute, the banned cubes that it lets through.
    passing: dict[int, Bitset]
    #: For some attributes, banned cubes that they must go on letting through.
    spared: dict[int, Bitset]


def widened(
    space: ValueSpace, cubes: Sequence[Cube], others: Sequence[Cube], budget: Budget
) -> list[Cube]:
    """The same inputs in few and wide cubes, given `others` that cover all the rest of the space.

    A default class or an ordered list leaves thousands of narrow pieces, which slow the search.
    """
    own, banned = space.index(cubes), space.index(others)
    wide, left = [], own.everything
    for position in sorted(range(len(cubes)), key=lambda position: -cubes[position].bit_count()):
        if left >> position & 1:
            budget.spend(space.starts[-1] * max(own.cost, banned.cost))
            wide.append(cube := _widest(banned, cubes[position]))
            beyond = (own.reaching[cell] for cell in members(space.everything ^ cube))
            left &= reduce(or_, beyond, 0)
    return wide


def _widest(banned: ValueIndex, cube: Cube) -> Cube:
    """Widen one attribute after another, as far as the banned cubes allow."""
    space, before = banned.space, banned.everything
    passing = [banned.reach(cube & field)[0] for field in space.fields]
    after = list(accumulate(reversed(passing), and_, initial=banned.everything))
    for feature, field in enumerate(space.fields):
        others = before & after[-2 - feature]
        free = sum(1 << cell for cell in members(field) if not banned.reaching[cell] & others)
        cube |= next(run for run in space.runs(feature, free) if run & cube)
        before &= banned.reach(cube & field)[0]
    return cube


def find_primes(
    space: ValueSpace, on: Sequence[Cube], off: Sequence[Cube], budget: Budget
) -> list[Cube]:
    """Every maximal cube that meets `on` and avoids `off`. It may cover inputs in neither.

    A depth-first search takes a cube of `off` that is still met, and shuts it out on each attribute
    in turn. Later branches must not shut it out on an earlier one, so no prime is found twice.
    """
    wanted, banned = space.index(on), space.index(off)
    cost = 4 * max(wanted.cost, banned.cost)
    budget.spend(len(on) + len(off))
    primes = []
    stack = [_Node(space.everything, wanted.everything, {}, {})]
    while stack:
        cube, on_met, passing, spared = stack.pop()
        budget.spend((8 + len(banned.features)) * cost)
        if not _may_be_maximal(banned, cube, passing):
            continue
        if not (off_met := reduce(and_, passing.values(), banned.everything)):
            primes.append(cube)
            continue
        partial = banned.survey(cube, off_met, banned.features)
        partial = {i: cubes & ~spared.get(i, 0) for i, cubes in partial.items()}
        if (target := rarest(off_met, partial.values())) is None:
            continue
        options = [feature for feature, cubes in partial.items() if cubes >> target & 1]
        for feature in sorted(options, key=lambda feature: -partial[feature].bit_count()):
            field, must_pass = cube & space.fields[feature], spared.get(feature, 0)
            for side in space.runs(feature, field & ~off[target]):
                passes, still_on = banned.reach(side)[0], on_met & wanted.reach(side)[0]
                if still_on and passes & must_pass == must_pass:
                    narrowed = cube ^ field | side
                    stack.append(_Node(narrowed, still_on, passing | {feature: passes}, spared))
            spared = spared | {feature: must_pass | 1 << target}
    return sorted(primes)


def _may_be_maximal(banned: ValueIndex, cube: Cube, passing: dict[int, Bitset]) -> bool:
    """Whether each way to widen the cube meets a banned one that the other attributes let by."""
    before = list(accumulate(passing.values(), and_, initial=banned.everything))
    after = list(accumulate(reversed(passing.values()), and_, initial=banned.everything))
    for rank, feature in enumerate(passing):
        others, whole = before[rank] & after[-2 - rank], banned.space.fields[feature]
        field = cube & whole
        if banned.space.edges[feature]:
            # The interval may yet shrink, so an end's witness may lie next to any of its cells.
            shifted = (field >> 1 & whole, field << 1 & whole)
            witnesses = [banned.reach(side)[0] for side in shifted if side & ~field]
        else:
            witnesses = [banned.reaching[cell] for cell in members(whole ^ field)]
        if not all(map(others.__and__, witnesses)):
            return False
    return True


def rows_within(
    space: ValueSpace, region: Cube, primes: Sequence[Cube], essential: Bitset, budget: Budget
) -> Iterator[Bitset]:
    """Fix one attribute after another, and give the primes over each part of the region."""
    index = space.index(primes)
    rows: set[Bitset] = set()
    stack = [(index.everything, tuple(index.features))]
    visited = set()
    while stack:
        met, features = stack.pop()
        budget.spend(4 * (8 + len(features)) * index.cost)
        partial = index.survey(region, met, features)
        containing = met & ~reduce(or_, partial.values(), 0)
        if containing & essential or containing in rows:
            continue
        if not partial:
            rows.add(containing)
            if containing.bit_count() == 1:
                essential |= containing
            yield containing
            continue
        feature = max(partial, key=lambda feature: partial[feature].bit_count())
        features = tuple(other for other in partial if other != feature)
        cells = members(region & space.fields[feature])
        options = sorted({met & index.reaching[cell] for cell in cells})
        budget.spend(len(options) ** 2 * index.cost)
        # A cell with all the primes of another, and more, is covered whenever that one is.
        for option in options:
            is_hardest = not any(other != option == other | option for other in options)
            if is_hardest and (option, features) not in visited:
                visited.add((option, features))
                stack.append((option, features))
