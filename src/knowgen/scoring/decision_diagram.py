"""An ordered list of rules as a decision diagram, which counts inputs at any width.

Each node splits the values of one attribute in two, and each path ends at the first rule that
matches. Paths that leave the same rules to decide share a node, so overlapping rules stay cheap.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs
from knowgen.rules.building import from_tests
from knowgen.rules.conditions import Conditions, Floats, Mask
from knowgen.rules.covers.cubes import Bitset, Budget, OverBudget, members, to_bitsets
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema
from knowgen.rules.voting import NO_CLASS

#: Building a diagram gives up after this many steps, which is a few seconds.
MAX_STEPS = 6_000_000
#: Nodes times the pieces of the input space that are counted in one go.
MAX_WORK = 2**30

_STEPS_PER_NODE = 30
# Nodes times pieces in one flow, which bounds its memory.
_CELLS_AT_ONCE = 2**24


class _CellSplit(NamedTuple):
    """A test of whether an attribute lies in certain cells: values, or spans between two cuts."""

    feature: int
    cells: Bitset
    #: The rules that need the answer yes, and those that need no.
    yes: Bitset
    no: Bitset


#: An edge's feature, and that feature's cells before and after it.
_Step: TypeAlias = tuple[int, Bitset, Bitset]


@dataclass(eq=False)
class _Node:
    #: At the end of a path, the rule that decides; one past the last if none matches.
    rule: int | None
    parents: list[tuple[_Node, _Step]] = field(default_factory=list)
    children: list[tuple[_Node, _Step]] = field(default_factory=list)


class Diagram:
    """The decision diagram of a list of rules, over the schema's attributes."""

    def __init__(self, rules: Rules, schema: Schema) -> None:
        """Raises `OverBudget` for a list that is too tangled."""
        self._schema = schema
        fallback = NO_CLASS if rules.fallback is None else rules.fallback
        self._answers = [*rules.action.tolist(), fallback]
        self._edges: dict[int, Floats] = {}
        self._all_cells: list[Bitset] = []
        budget = Budget(MAX_STEPS)
        splits = [
            split
            for feature in range(len(schema))
            for split in self._splits(rules.conditions, feature, budget)
        ]
        self._nodes = self._grow(splits, len(rules), budget)

    def can_count(self, pieces: Conditions) -> bool:
        return len(self._nodes) * len(pieces) <= MAX_WORK

    def shares(self, pieces: Conditions, classes: NDArray[Any], agreeing: Mask) -> Floats:
        """The share of each piece that gets its class or, where not `agreeing`, any other."""
        shares = np.zeros(len(pieces))
        for part, flow in self._flows(pieces):
            for _, mass in self._wanted_ends(flow, classes[part], agreeing[part]):
                shares[part] += mass
        return shares

    def misleading(self, pieces: Conditions, classes: NDArray[Any]) -> Mask:
        """Whether each rule decides some input of a piece, and gives it another class."""
        is_wrong = np.zeros(len(self._answers), dtype=bool)
        for part, flow in self._flows(pieces):
            for end, mass in self._wanted_ends(flow, classes[part], np.False_):
                is_wrong[end.rule] |= mass.any()
        return is_wrong[:-1]

    def examples(
        self, pieces: Conditions, classes: NDArray[Any], agreeing: Mask, rng: np.random.Generator
    ) -> Inputs:
        """For each piece, one of the inputs that `shares` counts. There must be one."""
        paths = []
        for part, flow in self._flows(pieces, with_paths=True):
            most = np.zeros(len(classes[part]))
            best = np.empty(len(most), dtype=object)
            for end, mass in self._wanted_ends(flow, classes[part], agreeing[part]):
                best[mass > most] = end
                np.maximum(most, mass, out=most)
            paths += [flow.path_to(end, piece) for piece, end in enumerate(best)]
        tests = [{at: self._allowed(at, cells) for at, cells in path.items()} for path in paths]
        found = pieces.intersect(from_tests(self._schema, tests)[0])
        return found.draw(np.arange(len(found)), rng)

    def _wanted_ends(
        self, flow: _Flow, classes: NDArray[Any], agreeing: Mask | np.bool_
    ) -> Iterator[tuple[_Node, Floats]]:
        is_wanted = lru_cache(lambda answer: ((classes == answer) == agreeing).astype(float))
        for end, rule, mass in flow.ends():
            yield end, mass * is_wanted(self._answers[rule])

    def _flows(self, pieces: Conditions, with_paths: bool = False) -> Iterator[tuple[slice, _Flow]]:
        step = max(1, _CELLS_AT_ONCE // len(self._nodes))
        for start in range(0, len(pieces), step):
            part = slice(start, start + step)
            yield part, _Flow(self, pieces[part], with_paths)

    def _allowed(self, feature: int, cells: Bitset) -> tuple[Any, ...]:
        if feature not in self._edges:
            return _values(cells)
        edges = self._edges[feature]
        return edges[_lowest(cells)], edges[cells.bit_length()]

    def _splits(self, conditions: Conditions, feature: int, budget: Budget) -> list[_CellSplit]:
        attribute = self._schema[feature]
        column = conditions.column(feature, attribute)
        if not attribute.is_real:
            self._all_cells.append((1 << len(attribute.values)) - 1)
            return _value_splits(feature, column, budget)
        # A point has no volume, so the ends of two intervals that lie side by side are one cut.
        lower, upper = np.nextafter(column[:, 0], -np.inf), column[:, 1]
        cuts = np.unique([lower, upper])
        cuts = cuts[np.isfinite(cuts)]
        budget.spend(len(cuts) * (len(column) // 64 + 1))
        self._edges[feature] = np.concatenate([[-np.inf], cuts, [np.inf]])
        self._all_cells.append((2 << len(cuts)) - 1)
        sides = zip(*(to_bitsets(end == cuts[:, None]) for end in (upper, lower)), strict=True)
        return [_CellSplit(feature, (2 << cut) - 1, *rules) for cut, rules in enumerate(sides)]

    def _grow(self, splits: list[_CellSplit], n_rules: int, budget: Budget) -> list[_Node]:
        """The nodes, with the root first."""
        nodes: dict[tuple[Any, ...], _Node] = {}
        # One more rule, without conditions, stands for the inputs that no other matches.
        stack: list[Any] = [(None, (2 << n_rules) - 1, tuple(self._all_cells), splits)]
        while stack:
            edge, alive, cells, splits = stack.pop()
            budget.spend(_STEPS_PER_NODE + len(splits))
            alive, splits = _still_open(alive, cells, splits)
            key = alive, *((at, cells[at]) for at in dict.fromkeys(q.feature for q in splits))
            if key not in nodes:
                node = nodes[key] = _Node(None if splits else _lowest(alive))
                if splits:
                    at, asked, _, _ = _best(alive, splits)
                    for side in (cells[at] & asked, cells[at] & ~asked):
                        narrowed = (*cells[:at], side, *cells[at + 1 :])
                        stack.append(((node, (at, cells[at], side)), alive, narrowed, splits))
            if edge is not None:
                parent, step = edge
                nodes[key].parents.append(edge)
                parent.children.append((nodes[key], step))
        return list(nodes.values())


class _Flow:
    """The share of each piece that passes each node."""

    def __init__(self, diagram: Diagram, pieces: Conditions, with_paths: bool) -> None:
        self._diagram, self._with_paths = diagram, with_paths
        self._column = cache(lambda at: pieces.column(at, diagram._schema[at]))
        self._chances: dict[_Step, Floats] = {}
        self._mass = {diagram._nodes[0]: np.ones(len(pieces))}

    def ends(self) -> Iterator[tuple[_Node, int, Floats]]:
        """Each end of a path with its rule. Going depth first keeps few shares in memory."""
        ready, n_arrived = list(self._mass), dict.fromkeys(self._diagram._nodes, 0)
        while ready:
            node = ready.pop()
            mass = self._mass[node] if self._with_paths else self._mass.pop(node)
            if node.rule is not None:
                yield node, node.rule, mass
            for child, step in node.children:
                inflow = mass * self._chance(step)
                if n_arrived[child]:
                    inflow += self._mass[child]
                self._mass[child] = inflow
                n_arrived[child] += 1
                if n_arrived[child] == len(child.parents):
                    ready.append(child)

    def path_to(self, node: _Node, piece: int) -> dict[int, Bitset]:
        """The cells, by feature, along one path on which some of the piece reaches the node."""

        def inflow(edge: tuple[_Node, _Step]) -> float:
            return float(self._mass[edge[0]][piece] * self._chance(edge[1])[piece])

        path: dict[int, Bitset] = {}
        while node.parents:
            edges = node.parents
            node, (feature, _, cells) = max(edges, key=inflow) if len(edges) > 1 else edges[0]
            path.setdefault(feature, cells)
        return path

    def _chance(self, step: _Step) -> Floats:
        if step not in self._chances:
            feature, *sides = step
            column = self._column(feature)
            whole, part = (self._size(column, feature, cells) for cells in sides)
            self._chances[step] = np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)
        return self._chances[step]

    def _size(self, column: NDArray[Any], feature: int, cells: Bitset) -> NDArray[Any]:
        allowed = self._diagram._allowed(feature, cells)
        if self._diagram._schema[feature].is_real:
            lengths = np.diff(column.clip(*allowed), axis=1)[:, 0]
            # A cut lies one float below a rule's lower end, and that sliver is no part of the rule.
            return np.where(lengths > np.spacing(np.abs(column).max(axis=1)), lengths, 0)
        return np.asarray(column.T[list(allowed)].sum(axis=0))


def diagram_of(rules: Rules, schema: Schema) -> Diagram | None:
    """The rules' diagram. None if they decide by a vote, or are past the budget."""
    if not rules.ordered and (rules.is_weighted or _disagree(rules)):
        return None
    try:
        return Diagram(rules, schema)
    except OverBudget:
        return None


def _value_splits(feature: int, allowed: Mask, budget: Budget) -> list[_CellSplit]:
    """An attribute's splits. A set of values and its opposite are one: the side without value 0."""
    rules = np.flatnonzero(~allowed.all(axis=1))
    budget.spend(len(rules))
    says_no = allowed[rules, 0]
    sides: dict[Bitset, list[Bitset]] = {}
    sets = to_bitsets(allowed[rules] ^ says_no[:, None])
    for rule, cells, side in zip(rules.tolist(), sets, says_no.tolist(), strict=True):
        sides.setdefault(cells, [0, 0])[side] |= 1 << rule
    return [_CellSplit(feature, cells, *sides[cells]) for cells in sorted(sides)]


def _disagree(rules: Rules) -> bool:
    """Whether rules of different classes overlap. If none do, any order decides as a vote does."""
    pairs = rules.conditions.meeting_pairs(rules.conditions)
    return any((rules.action[mine] != rules.action[theirs]).any() for mine, theirs in pairs)


@lru_cache(maxsize=1024)
def _values(cells: Bitset) -> tuple[int, ...]:
    return tuple(members(cells))


def _lowest(bitset: Bitset) -> int:
    return (bitset & -bitset).bit_length() - 1


def _still_open(
    alive: Bitset, cells: tuple[Bitset, ...], splits: list[_CellSplit]
) -> tuple[Bitset, list[_CellSplit]]:
    """The rules that may yet decide an input in these cells, and the splits that they need."""
    unsettled, waiting = [], 0
    for split in splits:
        here = cells[split.feature]
        if not here & split.cells:
            alive &= ~split.yes
        elif not here & ~split.cells:
            alive &= ~split.no
        else:
            unsettled.append(split)
            waiting |= split.yes | split.no
    alive &= (2 << _lowest(alive & ~waiting)) - 1  # nothing after a rule that surely matches
    return alive, [split for split in unsettled if (split.yes | split.no) & alive]


def _best(alive: Bitset, splits: list[_CellSplit]) -> _CellSplit:
    """Of the first rule's splits, the one that most rules need. For a tree, that is its root."""
    first = alive & -alive
    own = (split for split in splits if (split.yes | split.no) & first)
    return max(own, key=lambda split: ((split.yes | split.no) & alive).bit_count())
