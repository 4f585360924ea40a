"""Random decision trees over nominal or real attributes."""

from __future__ import annotations

import random
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Annotated, Any, TypeVar

from pydantic import Field

from knowgen.domains.limits import Irrelevant, Resolution
from knowgen.domains.rule_domain import RuleDomain
from knowgen.rules.building import from_tests
from knowgen.rules.schema import Attribute, Schema
from knowgen.validation import Count, Seed, checked, validated

T = TypeVar("T")


class RandomTree(RuleDomain):
    """The leaves of a random tree of two classes. `RandomRules` is such a tree over bits.

    A random leaf is split on an attribute that its path has not tested, and one half changes class.
    A nominal attribute's values are dealt into two sets. A real's threshold is from 0.25 to 0.75.

    Parameters
    ----------
    n_attributes, n_leaves
        The number of attributes, and of leaves.
    n_values
        The values of each attribute. With None the attributes are real, from 0 to 1.
    seed
        Names the concept. With None, each run draws the concept that its data seed names.
    resolution
        The number of points along each real attribute in the grid that SIS walks.
    n_irrelevant
        Further features, on the right, that no leaf tests.

    >>> RandomTree(n_attributes=3, n_leaves=2, n_values=3).niche_names[0]
    'if x2 in {a, c} then 0'
    """

    _disjoint = True

    @validated("domain.")
    def __init__(
        self,
        n_attributes: Annotated[Count, Field(le=1000)] = 12,
        n_leaves: Count = 8,
        n_values: Annotated[Count, Field(ge=2, le=26)] | None = 4,
        seed: Seed | None = 0,
        resolution: Resolution = 4,
        n_irrelevant: Irrelevant = 0,
    ) -> None:
        most = min(2**n_attributes, 1000)
        checked("domain.n_leaves", n_leaves, Annotated[int, Field(ge=2, le=most)])
        rng = random.Random(seed or 0)  # whose `random()` alone is the same in every Python
        leaves: list[tuple[dict[int, Sequence[Any]], int]] = [({}, 0)]
        while len(leaves) < n_leaves:
            leaf = _choice([leaf for leaf in leaves if len(leaf[0]) < n_attributes], rng)
            leaves.remove(leaf)
            path, label = leaf
            feature = _choice([each for each in range(n_attributes) if each not in path], rng)
            halves = sorted(_halves(n_values, rng), key=lambda _: rng.random())
            leaves += [(path | {feature: half}, label ^ flip) for flip, half in enumerate(halves)]
        if n_values is None:
            schema = Schema.of_reals(n_attributes, [[0] * n_attributes, [1] * n_attributes])
        else:
            values = ascii_lowercase[:n_values]
            schema = Schema(tuple(Attribute.nominal(f"x{i}", values) for i in range(n_attributes)))
        paths, classes = zip(*leaves, strict=True)
        name, conditions = f"random_tree-{n_attributes}", from_tests(schema, paths)[0]
        super().__init__(
            name,
            schema,
            conditions,
            classes,
            "01",
            resolution=resolution,
            n_irrelevant=n_irrelevant,
        )


def _halves(n_values: int | None, rng: random.Random) -> list[Sequence[Any]]:
    """Two intervals, or two sets of the indices of values."""
    if n_values is None:
        threshold = round(0.25 + rng.random() / 2, 3)
        return [(0.0, threshold), (threshold, 1.0)]
    values = sorted(range(n_values), key=lambda _: rng.random())
    cut = _choice(range(1, n_values), rng)
    return [values[:cut], values[cut:]]


def _choice(options: Sequence[T], rng: random.Random) -> T:
    return options[int(rng.random() * len(options))]
