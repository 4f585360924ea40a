"""The cubes of a space with nominal attributes, in positional notation.

Each attribute is a row of *cells*: its values, or the stretches between its thresholds. A cube is
an integer with a bit set for every cell that a condition allows. An attribute's part of a cube is
its *field*; that of a real attribute has no holes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate
from operator import or_

import numpy as np

from knowgen.rules.building import from_columns
from knowgen.rules.conditions import Conditions
from knowgen.rules.covers.cubes import Bitset, Budget, Cube, members, rarest, to_bitsets, to_matrix
from knowgen.rules.schema import Schema


@dataclass(frozen=True)
class ValueSpace:
    schema: Schema
    #: For each real attribute, in ascending order: its lowest value, its cuts, and its highest.
    edges: tuple[tuple[float, ...], ...]

    @classmethod
    def around(cls, conditions: Conditions, schema: Schema) -> ValueSpace:
        """The space that is cut at every face of the conditions, which must lie within bounds."""
        faces = (
            np.append(conditions.column(feature, a), a.bounds) if a.is_real else np.empty(0)
            for feature, a in enumerate(schema)
        )
        return cls(schema, tuple(tuple(np.unique(ends).tolist()) for ends in faces))

    @cached_property
    def starts(self) -> list[int]:
        """Each attribute's first cell, and then the number of cells."""
        pairs = zip(self.schema, self.edges, strict=True)
        return [0, *accumulate(len(a.values) or len(edges) - 1 for a, edges in pairs)]

    @cached_property
    def fields(self) -> list[Cube]:
        """All the cells of each attribute."""
        return [(1 << self.starts[i + 1]) - (1 << self.starts[i]) for i in range(len(self.schema))]

    @property
    def everything(self) -> Cube:
        return (1 << self.starts[-1]) - 1

    @property
    def n_cuts(self) -> int:
        return sum(len(edges[1:-1]) for edges in self.edges)

    def encode(self, conditions: Conditions) -> list[Cube]:
        cells = []
        for feature, (attribute, edges) in enumerate(zip(self.schema, self.edges, strict=True)):
            column = conditions.column(feature, attribute)
            if attribute.is_real:
                column = (column[:, :1] <= edges[:-1]) & (column[:, 1:] >= edges[1:])
            cells.append(column)
        return to_bitsets(np.hstack(cells))

    def decode(self, cubes: Sequence[Cube]) -> Conditions:
        columns = np.split(to_matrix(cubes, self.starts[-1]), self.starts[1:-1], axis=1)
        for feature, edges in enumerate(self.edges):
            if edges:
                first = columns[feature].argmax(axis=1)
                ends = np.column_stack([first, first + columns[feature].sum(axis=1)])
                columns[feature] = np.take(edges, ends)
        return from_columns(self.schema, columns)[0].as_concept()

    def index(self, cubes: Sequence[Cube]) -> ValueIndex:
        return ValueIndex(self, cubes)

    def groups_that_may_overlap(self, cubes: Sequence[Cube]) -> list[list[int]]:
        return [list(range(len(cubes)))]

    def joined(self, cubes: Iterable[Cube]) -> list[Cube]:
        """The same inputs in fewer cubes: those that differ in one attribute alone become one."""
        for feature, field in reversed(list(enumerate(self.fields))):
            unions: defaultdict[Cube, Cube] = defaultdict(int)
            for cube in cubes:
                unions[cube & ~field] |= cube & field
            cubes = [
                rest | run for rest, cells in unions.items() for run in self.runs(feature, cells)
            ]
        return list(cubes)

    def runs(self, feature: int, cells: Cube) -> Iterator[Cube]:
        """Some cells of an attribute as fields: one, or for a real, one for each unbroken run."""
        while cells:
            run = cells & ~(cells + (cells & -cells)) if self.edges[feature] else cells
            yield run
            cells ^= run


class ValueIndex:
    """A list of cubes, stored by cell, so that a question about all of them is a few ANDs."""

    def __init__(self, space: ValueSpace, cubes: Sequence[Cube]) -> None:
        self.space, self.cubes = space, cubes
        self.everything: Bitset = (1 << len(cubes)) - 1
        #: For each cell, the cubes that allow it.
        self.reaching = to_bitsets(np.ascontiguousarray(to_matrix(cubes, space.starts[-1]).T))
        #: What one operation on these bitsets costs, in steps of a budget.
        self.cost = 1 + len(cubes) // 4096
        ruled_out = reduce(or_, (~cube for cube in cubes), 0)
        #: The attributes that some cube constrains.
        self.features = [i for i, field in enumerate(space.fields) if field & ruled_out]
        self._known: dict[Cube, tuple[Bitset, Bitset]] = {}

    def reach(self, field: Cube) -> tuple[Bitset, Bitset]:
        """The cubes that allow some of an attribute's given cells, and those that allow all."""
        if field not in self._known:
            some, every = 0, self.everything
            for cell in members(field):
                some, every = some | self.reaching[cell], every & self.reaching[cell]
            self._known[field] = some, every
        return self._known[field]

    def meeting(self, region: Cube) -> Bitset:
        met = self.everything
        for feature in self.features:
            met &= self.reach(region & self.space.fields[feature])[0]
        return met

    def survey(self, region: Cube, met: Bitset, features: Iterable[int]) -> dict[int, Bitset]:
        """For each attribute that has some, the met cubes that allow only part of the region."""
        fields = self.space.fields
        partial = ((i, met & ~self.reach(region & fields[i])[1]) for i in features)
        return {feature: cubes for feature, cubes in partial if cubes}

    def subtract(self, region: Cube, among: Bitset, budget: Budget) -> list[Cube]:
        """Disjoint cubes that cover the part of the region outside the chosen cubes."""
        pieces = []
        stack = [(region, among & self.meeting(region), self.features)]
        while stack:
            part, met, features = stack.pop()
            if not met:
                pieces.append(part)
                continue
            budget.spend(4 * (8 + len(features)) * self.cost)
            partial = self.survey(part, met, features)
            if (target := rarest(met, partial.values())) is None:
                continue
            options = (feature for feature, cubes in partial.items() if cubes >> target & 1)
            feature = max(options, key=lambda feature: partial[feature].bit_count())
            field = part & self.space.fields[feature]
            shared = field & self.cubes[target]
            for side in (shared, *self.space.runs(feature, field ^ shared)):
                stack.append((part ^ field | side, met & self.reach(side)[0], list(partial)))
        return self.space.joined(pieces) if len(pieces) > 1 else pieces
