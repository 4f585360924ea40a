"""Conditions as sets of literals, so that one set of algorithms serves bits and boxes.

A *cut* halves the input space: a bit, or a threshold on a real feature. Literal `2 * cut` is its
lower side and `2 * cut + 1` its upper side, so `literal ^ 1` is the opposite. A *cube* is an
integer with a bit set for every literal that holds throughout a condition.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import pack, unpack
from knowgen.rules.conditions import Boxes, Conditions, Ternary
from knowgen.rules.schema import Schema

Cube: TypeAlias = int
#: A set of positions in a list, one bit each.
Bitset: TypeAlias = int


def members(bitset: Bitset) -> Iterator[int]:
    """The positions of the set bits, in ascending order."""
    digits = bin(bitset)
    last = len(digits) - 1
    position = digits.rfind("1")
    while position >= 0:
        yield last - position
        position = digits.rfind("1", 0, position)


def rarest(among: Bitset, subsets: Iterable[Bitset]) -> int | None:
    """A member that is in few of the subsets, or None if some member is in none."""
    once = twice = thrice = 0
    for subset in subsets:
        thrice |= twice & subset
        twice |= once & subset
        once |= subset
    if once != among:
        return None
    fewest = once ^ twice or twice ^ thrice or thrice
    return (fewest & -fewest).bit_length() - 1


def to_bitsets(matrix: NDArray[np.bool_]) -> list[Bitset]:
    """Each row as a bitset."""
    octets = np.packbits(matrix, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in octets]


def to_matrix(bitsets: Sequence[Bitset], width: int) -> NDArray[np.bool_]:
    n_octets = (width + 7) // 8
    content = b"".join(bitset.to_bytes(n_octets, "little") for bitset in bitsets)
    octets = np.frombuffer(content, np.uint8).reshape(len(bitsets), n_octets)
    return np.unpackbits(octets, axis=1, count=width, bitorder="little").view(bool)


class OverBudget(Exception):
    """An exact computation needs more work than it is allowed. The message says which limit."""


class Budget:
    """A limit in steps, not seconds, so that every machine gives up on the same problems."""

    def __init__(self, steps: int) -> None:
        self.limit = steps
        self.spent = 0

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self.limit:
            raise OverBudget(f"more than {self.limit:,} search steps")


class Space(ABC):
    """The cuts of an input space, and the translation between its conditions and cubes."""

    #: The cube of the whole space.
    everything: Cube = 0

    @property
    @abstractmethod
    def cuts_per_feature(self) -> Sequence[int]: ...

    @abstractmethod
    def encode(self, conditions: Conditions) -> list[Cube]: ...

    @abstractmethod
    def decode(self, cubes: Sequence[Cube]) -> Conditions: ...

    @cached_property
    def n_cuts(self) -> int:
        return sum(self.cuts_per_feature)

    @cached_property
    def implied(self) -> list[Cube]:
        """The cube of each literal alone: `x < 3` also lies within `x < 5`."""
        cubes: list[Cube] = []
        for count in self.cuts_per_feature:
            start = len(cubes)
            lower_sides = (4**count - 1) // 3
            for cut in range(count):
                cubes.append(lower_sides >> 2 * cut << 2 * cut << start)
                cubes.append(lower_sides % 4 ** (cut + 1) << 1 << start)
        return cubes

    @cached_property
    def has_next(self) -> NDArray[np.bool_]:
        """Whether each cut is followed by another on the same feature."""
        features = np.repeat(np.arange(len(self.cuts_per_feature)), self.cuts_per_feature)
        return np.asarray(features == np.append(features[1:], -1))

    def index(self, cubes: Sequence[Cube]) -> CubeIndex:
        return CubeIndex(self, cubes)

    def groups_that_may_overlap(self, cubes: Sequence[Cube]) -> list[list[int]]:
        """Groups of cubes that agree on every cut which all decide. Others cannot overlap."""
        decided = (4**self.n_cuts - 1) // 3
        for cube in cubes:
            decided &= cube | cube >> 1
        groups = defaultdict(list)
        for position, cube in enumerate(cubes):
            groups[cube & decided].append(position)
        return [positions for positions in groups.values() if len(positions) > 1]

    def joined(self, cubes: Sequence[Cube]) -> list[Cube]:
        """The same inputs in fewer cubes: two that differ in the side of one cut become one."""
        joined = set(cubes)
        for literal in members(reduce(or_, cubes, 0)):
            if literal % 2 and len(joined) > 1:
                both_sides = 3 << literal - 1
                for upper in [cube for cube in joined if cube >> literal & 1]:
                    if (lower := upper ^ both_sides) in joined:
                        joined -= {lower, upper}
                        joined.add(lower & upper)
        return sorted(joined)


@dataclass(frozen=True)
class BitSpace(Space):
    n_bits: int

    @property
    def cuts_per_feature(self) -> Sequence[int]:
        return [1] * self.n_bits

    def encode(self, conditions: Conditions) -> list[Cube]:
        care, value = np.hsplit(conditions.parts().words, 2)
        sides = (care & ~value, value)
        literals = np.stack([unpack(side, self.n_bits) for side in sides], axis=2)
        return to_bitsets(literals.reshape(len(conditions), 2 * self.n_bits).view(bool))

    def decode(self, cubes: Sequence[Cube]) -> Ternary:
        literals = to_matrix(cubes, 2 * self.n_bits)
        zeros, ones = literals[:, 0::2], literals[:, 1::2]
        return Ternary(pack(zeros | ones), pack(ones), self.n_bits)


@dataclass(frozen=True)
class BoxSpace(Space):
    #: For each feature, in ascending order: its lowest value, its cuts, and its highest value.
    edges: tuple[tuple[float, ...], ...]

    @classmethod
    def around(cls, conditions: Conditions, schema: Schema) -> BoxSpace:
        """The space that is cut at every face of the boxes, which must lie within the bounds."""
        boxes = conditions.parts()
        faces = np.vstack([schema.bounds, boxes.lower, boxes.upper])
        return cls(tuple(tuple(np.unique(column).tolist()) for column in faces.T))

    @property
    def cuts_per_feature(self) -> Sequence[int]:
        return [len(edges) - 2 for edges in self.edges]

    def encode(self, conditions: Conditions) -> list[Cube]:
        boxes = conditions.parts()
        cuts = np.concatenate([edges[1:-1] for edges in self.edges])
        features = np.repeat(np.arange(len(self.edges)), self.cuts_per_feature)
        sides = [boxes.upper[:, features] <= cuts, boxes.lower[:, features] >= cuts]
        return to_bitsets(np.stack(sides, axis=2).reshape(len(conditions), 2 * self.n_cuts))

    def decode(self, cubes: Sequence[Cube]) -> Boxes:
        literals = to_matrix(cubes, 2 * self.n_cuts)
        lower, upper = np.empty((2, len(cubes), len(self.edges)))
        start = 0
        for feature, edges in enumerate(self.edges):
            stop = start + 2 * (len(edges) - 2)
            lower[:, feature] = np.take(edges, literals[:, start + 1 : stop : 2].sum(axis=1))
            upper[:, feature] = np.take(edges, -1 - literals[:, start:stop:2].sum(axis=1))
            start = stop
        return Boxes(lower, upper, half_open=True)


class CutCounts(NamedTuple):
    """A cut through a region, and how many cubes end at it from either side."""

    cut: int
    n_lower: int
    n_upper: int


class CubeIndex:
    """A list of cubes, stored by literal, so that a question about all of them is a few ANDs."""

    def __init__(self, space: Space, cubes: Sequence[Cube]) -> None:
        self.space = space
        self.everything: Bitset = (1 << len(cubes)) - 1
        having = to_bitsets(np.ascontiguousarray(to_matrix(cubes, 2 * space.n_cuts).T))
        #: For each literal, the cubes that reach into it.
        self.reaching = [self.everything ^ having[literal ^ 1] for literal in range(len(having))]
        #: For each literal, the cubes that it bounds, and is not merely implied by.
        self.bounded = list(having)
        for cut in np.flatnonzero(space.has_next).tolist():
            self.bounded[2 * cut + 2] &= ~having[2 * cut]
            self.bounded[2 * cut + 1] &= ~having[2 * cut + 3]
        #: The cuts at which some cube ends.
        self.cuts = [cut for cut in range(space.n_cuts) if having[2 * cut] or having[2 * cut + 1]]
        #: What one operation on these bitsets costs, in steps of a budget.
        self.cost = 1 + len(cubes) // 4096

    def meeting(self, region: Cube) -> Bitset:
        """The cubes that share an input with the region."""
        met = self.everything
        for literal in members(region):
            met &= self.reaching[literal]
        return met

    def survey(
        self, region: Cube, met: Bitset, cuts: Sequence[int]
    ) -> tuple[Bitset, list[CutCounts]]:
        """Of the cubes that meet a region: those that contain it, and where the others end."""
        bounded = self.bounded
        partial = 0
        splits = []
        for cut in cuts:
            if not region >> 2 * cut & 3:
                lower, upper = bounded[2 * cut] & met, bounded[2 * cut + 1] & met
                if lower or upper:
                    partial |= lower | upper
                    splits.append(CutCounts(cut, lower.bit_count(), upper.bit_count()))
        return met ^ partial, splits

    def subtract(self, region: Cube, among: Bitset, budget: Budget) -> list[Cube]:
        """Disjoint cubes that cover the part of the region outside the chosen cubes."""
        pieces = []
        stack: list[tuple[Cube, Bitset, Sequence[int]]]
        stack = [(region, among & self.meeting(region), self.cuts)]
        while stack:
            part, met, cuts = stack.pop()
            if not met:
                pieces.append(part)
                continue
            budget.spend((8 + len(cuts)) * self.cost)
            containing, splits = self.survey(part, met, cuts)
            if containing:
                continue
            cut, cuts = busiest(splits).cut, [split.cut for split in splits]
            for literal in (2 * cut + 1, 2 * cut):
                stack.append(
                    (part | self.space.implied[literal], met & self.reaching[literal], cuts)
                )
        return pieces


def busiest(splits: Sequence[CutCounts]) -> CutCounts:
    """The split that decides most cubes; the first of equals."""
    return max(splits, key=lambda split: split.n_lower + split.n_upper)
