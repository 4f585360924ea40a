"""Set operations on whole lists of conditions, which must be of their schema's own kind."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from knowgen.errors import KnowgenError
from knowgen.rules.building import from_columns, whole_space
from knowgen.rules.conditions import Conditions, Mask, Positions
from knowgen.rules.covers import overlaps
from knowgen.rules.covers.cubes import BitSpace, BoxSpace, Budget, Cube, OverBudget
from knowgen.rules.covers.value_space import ValueSpace
from knowgen.rules.regions import Regions
from knowgen.rules.schema import Schema
from knowgen.rules.voting import count_matches

#: Parting overlapping rules, or finding what they leave out, gives up after this many steps.
MAX_SPLITTING_STEPS = 20_000_000
#: Distinct thresholds, over all features.
MAX_THRESHOLDS = 4096

_STEPS_FOR_ONE_RULE = 100_000


def bounded(conditions: Conditions, schema: Schema) -> Conditions:
    """The conditions cut to the schema's bounds, as a concept has them."""
    return conditions.intersect(whole_space(schema)).as_concept()


def bounded_regions(regions: Regions, schema: Schema) -> Regions:
    """The regions cut to the schema's bounds, less the pieces that lie outside them."""
    pieces = bounded(regions.pieces, schema)
    has_room = pieces.log_sizes() > -np.inf
    return Regions(pieces[has_room], regions.owners[has_room], len(regions))


def closed(conditions: Conditions, schema: Schema) -> Conditions:
    """A concept's conditions for matching: intervals lose their upper end, but at the bounds."""
    if schema.is_discrete:
        return conditions
    columns = [conditions.column(*pair) for pair in enumerate(schema)]
    for attribute, column in zip(schema, columns, strict=True):
        if attribute.is_real:
            is_inner = column[:, 1] < attribute.bounds[1]
            column[is_inner, 1] = np.nextafter(column[is_inner, 1], -np.inf)
    return from_columns(schema, columns)[0]


def as_cubes(
    conditions: Conditions, schema: Schema, name: str
) -> tuple[overlaps.AnySpace, list[Cube]]:
    """The space that the conditions cut up, and their cubes. Each must reach inside the bounds."""
    if schema.is_binary:
        return BitSpace(len(schema)), BitSpace(len(schema)).encode(conditions)
    conditions = bounded(conditions, schema)
    space = (BoxSpace if schema.is_real else ValueSpace).around(conditions, schema)
    if space.n_cuts > MAX_THRESHOLDS:
        raise KnowgenError(
            f"{name} has {space.n_cuts:,} distinct thresholds. The limit is {MAX_THRESHOLDS:,}."
        )
    return space, space.encode(conditions)


def first_conflict(
    conditions: Conditions, labels: Sequence[Hashable], schema: Schema, name: str = "The concept"
) -> tuple[int, int] | None:
    """The positions of two conditions with different labels that share an input, if any do."""
    return overlaps.first_conflict(*as_cubes(conditions, schema, name), labels)


def uncovered(
    conditions: Conditions, schema: Schema, name: str, budget: Budget | None = None
) -> Conditions:
    """Disjoint conditions that cover the inputs which the given ones do not."""
    space, cubes = as_cubes(conditions, schema, name)
    with _within(budget, name) as budget:
        return space.decode(overlaps.remainder(space, cubes, budget))


def unordered(
    conditions: Conditions,
    labels: Sequence[Hashable],
    schema: Schema,
    name: str,
    budget: Budget | None = None,
) -> tuple[Conditions, Positions]:
    """A list in which the first match decides, as conditions whose order does not matter.

    Each loses what earlier ones of another label take, so it may become several, or none. The
    result comes with the row that each part stems from.

    >>> from knowgen import Ternary
    >>> listed = Ternary.from_strings(["11#", "1##"])
    >>> unordered(listed, ["a", "b"], Schema.of_bits(3), "the list")[0].to_strings()
    ['11#', '10#']
    """
    space, cubes = as_cubes(conditions, schema, name)
    with _within(budget, name) as budget:
        parts, rows = overlaps.first_shares(space, cubes, labels, budget)
    return space.decode(parts), np.array(rows, dtype=np.intp)


def without(
    conditions: Conditions, removed: Conditions, schema: Schema, name: str
) -> tuple[Conditions, Positions]:
    """Each condition less the inputs of the removed ones, and the row that each part stems from."""
    labels = [False] * len(removed) + [True] * len(conditions)
    parts, rows = unordered(removed.followed_by(conditions), labels, schema, name)
    is_kept = rows >= len(removed)
    return parts[is_kept], rows[is_kept] - len(removed)


def irredundant(conditions: Conditions, schema: Schema, if_unknown: bool = True) -> Mask:
    """Which conditions stay if, from the last to the first, each that the others cover is dropped.

    A draw that one alone matches shows that it stays. The others need a search, and get
    `if_unknown` where that runs out of budget.

    >>> from knowgen import Ternary
    >>> irredundant(Ternary.from_strings(["1#1", "11#", "#01"]), Schema.of_bits(3)).tolist()
    [False, True, True]
    """
    suspects, rng = np.arange(len(conditions)), np.random.default_rng(0)
    for n_draws in (1, 16, 256, 4096):
        owners = suspects.repeat(n_draws if n_draws * len(suspects) < 2**18 else 1)
        is_alone = count_matches(conditions, conditions.draw(owners, rng)) == 1
        suspects = np.setdiff1d(suspects, owners[is_alone])
    stays = np.ones(len(conditions), dtype=bool)
    if len(suspects):
        space, cubes = as_cubes(conditions, schema, "The concept")
        index, kept = space.index(cubes), (1 << len(cubes)) - 1
        for row in suspects[::-1].tolist():
            stays[row] = if_unknown
            with suppress(OverBudget):
                budget = Budget(_STEPS_FOR_ONE_RULE)
                stays[row] = bool(index.subtract(cubes[row], kept ^ 1 << row, budget))
            kept ^= (not stays[row]) << row
    return stays


@contextmanager
def _within(budget: Budget | None, name: str) -> Iterator[Budget]:
    """The caller's budget, or else a usual one, past which the concept is refused."""
    try:
        yield budget or Budget(MAX_SPLITTING_STEPS)
    except OverBudget as reason:
        if budget is not None:
            raise
        raise KnowgenError(
            f"The rules of {name} cut the input space into too many parts: listing them takes "
            f"{reason}. Use fewer rules, or rules that overlap less."
        ) from None
