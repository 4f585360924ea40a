"""The domain of a concept made of rules, over bits, nominal values and reals."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knowgen.bits import Inputs, PackedBits, n_words, stored
from knowgen.domains.base import Dataset, Domain, fingerprint_of
from knowgen.domains.limits import MAX_BOXES, check_size
from knowgen.domains.rule_concept import MAX_LISTED, RuleConcept
from knowgen.errors import KnowgenError
from knowgen.formats.symbol_notation.conditions import format_rules
from knowgen.rules import phrases
from knowgen.rules.algebra import as_cubes, bounded
from knowgen.rules.building import free_column, from_columns
from knowgen.rules.conditions import Boxes, Conditions, Ternary
from knowgen.rules.covers.optimal import Optimal
from knowgen.rules.grid import grid_points, grid_sizes
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema

logger = logging.getLogger(__name__)


class RuleDomain(Domain):
    """A domain whose niches are rules, and perhaps a default class.

    `conditions` are of the schema's own kind, and `classes` and `default` are class indices. Unless
    the rules are `ordered`, those of different classes must not overlap. An interval holds its
    lower end, and its upper one only at the bounds. SIS walks `resolution` points along a real.
    """

    #: Set where the rules are known not to overlap, which saves looking.
    _disjoint = False
    resolution = 1

    def __init__(
        self,
        name: str,
        schema: Schema,
        conditions: Conditions,
        classes: ArrayLike,
        class_names: Sequence[str],
        *,
        default: int | None = None,
        ordered: bool = False,
        resolution: int = 10,
        n_irrelevant: int = 0,
    ) -> None:
        self.name = f"{name}+{n_irrelevant}" if n_irrelevant else name
        check_size(self.name, len(conditions), len(schema) + n_irrelevant)
        _check_reals(self.name, schema, conditions)
        self.schema, self.resolution = schema.widened(n_irrelevant), resolution
        self.n_features, self.is_binary = len(self.schema), self.schema.is_binary
        self.bounds = None if self.is_binary else self.schema.bounds
        self.class_names = tuple(class_names)
        #: The rules as written, with class indices as their actions.
        self.rules = Rules(
            _widened(conditions, self.schema, self.name),
            np.asarray(classes, dtype=np.int64),
            fallback=default,
            ordered=ordered,
            schema=self.schema,
            class_names=self.class_names,
        )
        self.niche_classes = self.concept.niche_classes

    @cached_property
    def concept(self) -> RuleConcept:
        return RuleConcept(self.name, self.rules, self._disjoint, self._known_optimal)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "is_binary" not in state:  # releases 1 and 2 told it by the class
            self.is_binary = isinstance(self.rules.conditions, Ternary)
            self.rules = replace(self.rules, schema=self.schema, class_names=self.class_names)

    @property
    def niche_weights(self) -> NDArray[np.float64]:  # type: ignore[override]
        return self.concept.niche_weights

    @cached_property
    def niche_names(self) -> tuple[str, ...]:  # type: ignore[override]
        if self.concept.in_words or not self._has_symbols:
            texts = self.rules.conditions.to_text(self.schema)
            first, *later = map(phrases.rule_phrase, texts, self._rule_classes)
            default = [] if self._default is None else [phrases.default_phrase(self._default)]
            return (first, *("else " * self.rules.ordered + line for line in later), *default)
        return self._in_symbols()

    def draw(self, niches: NDArray[np.integer[Any]], rng: np.random.Generator) -> Inputs:
        return self.concept.draw(niches, rng)

    def classify(self, X: Inputs) -> NDArray[np.int64]:
        return self.concept.classify(X)

    def sample(self, n_rows: int, rng: np.random.Generator) -> Dataset:
        return self.concept.sample(n_rows, rng)

    def enumerate(self, n_rows: int) -> Dataset:
        one_pass = self._one_pass(n_rows)[:n_rows]
        if len(one_pass) == n_rows:
            return one_pass
        n_passes = -(-n_rows // len(one_pass))
        rows = np.tile(stored(one_pass.X), (n_passes, 1))[:n_rows]
        X = PackedBits(rows, self.n_features) if self.is_binary else rows
        return self.concept.labelled(X, np.tile(one_pass.niche, n_passes)[:n_rows])

    def describe(self) -> str:
        """The concept as a file that `domain=rules` reads."""
        if not self.schema.named and self._has_symbols:
            return self._describe_in_symbols()
        lines = (*map(phrases.declaration, self.schema), *self.niche_names)
        return "".join(f"{line}\n" for line in lines)

    @cached_property
    def fingerprint(self) -> str:
        """Naming the attributes of a concept over bits or boxes does not make it another one."""
        return fingerprint_of(self._describe_in_symbols() if self._has_symbols else self.describe())

    def _known_optimal(self) -> Optimal | None:
        """[O] in closed form, for a family that has one."""
        return None

    def _one_pass(self, n_rows: int) -> Dataset:
        if (pieces := self.concept.pieces) is None:
            if self.concept.has_at_most(MAX_LISTED):
                return self.concept.every_input()
            raise KnowgenError(
                f"SIS lists the inputs niche by niche, and the rules of {self.name} cut them into "
                "too many parts for that. Use sampler=ris, srs or rrs."
            )
        if not self.schema.is_discrete:
            has_point = list(map(bool, grid_sizes(pieces.pieces, self.schema, self.resolution)))
            n_missed = len(set(pieces.owners) - set(pieces.owners[has_point]))
            message = (
                f"SIS's grid at domain.resolution={self.resolution} has no point in {n_missed:,} "
                f"of the niches of {self.name}. Raise it."
            )
            if not any(has_point):
                raise KnowgenError(message)
            if n_missed:
                logger.warning(message)
        X, piece = grid_points(pieces.pieces, self.schema, n_rows, self.resolution)
        return self.concept.labelled(X, pieces.owners[piece])

    @property
    def _has_symbols(self) -> bool:
        """Whether rules can be written without names, as `01#` or `[0,1] #`."""
        return self.schema.is_binary or self.schema.is_real

    @property
    def _rule_classes(self) -> list[str]:
        return [self.class_names[index] for index in self.rules.action]

    @property
    def _default(self) -> str | None:
        return None if self.rules.fallback is None else self.class_names[self.rules.fallback]

    def _in_symbols(self) -> tuple[str, ...]:
        conditions, ordered = self.rules.conditions, self.rules.ordered
        return tuple(format_rules(conditions, self._rule_classes, ordered, self._default))

    def _describe_in_symbols(self) -> str:
        lines = self._in_symbols()
        if self.schema.is_real:
            lines = (f"bounds: {Boxes(*self.schema.bounds[:, None]).to_strings()[0]}", *lines)
        return "".join(f"{line}\n" for line in lines)


class BitDomain(RuleDomain):
    """A domain over unnamed bits, from pairs of a ternary string and a class index."""

    def __init__(
        self,
        name: str,
        rules: Sequence[tuple[str, int]],
        n_irrelevant: int,
        default: int | None = None,
        ordered: bool = False,
    ) -> None:
        strings, classes = zip(*rules, strict=True)
        conditions, schema = Ternary.from_strings(strings), Schema.of_bits(len(strings[0]))
        super().__init__(
            f"{name}-{len(schema)}",
            schema,
            conditions,
            classes,
            [str(index) for index in range(max(classes) + 1)],
            default=default,
            ordered=ordered,
            n_irrelevant=n_irrelevant,
        )


def _widened(conditions: Conditions, schema: Schema, name: str) -> Conditions:
    """The conditions within the schema's bounds, and free on its further attributes."""
    if isinstance(conditions, Ternary):
        padding = [(0, 0), (0, n_words(len(schema)) - n_words(conditions.n_bits))]
        care, value = np.pad(conditions.care, padding), np.pad(conditions.value, padding)
        return Ternary(care, value, len(schema))
    n_given = conditions.n_features
    columns = [conditions.column(feature, schema[feature]) for feature in range(n_given)]
    columns += [free_column(a, len(conditions)) for a in schema.attributes[n_given:]]
    conditions = bounded(from_columns(schema, columns)[0], schema)
    as_cubes(conditions, schema, name)  # refuses too many thresholds
    return conditions


def _check_reals(name: str, schema: Schema, conditions: Conditions) -> None:
    if schema.is_discrete:
        return
    if len(conditions) > MAX_BOXES:
        raise KnowgenError(f"{name} has {len(conditions):,} boxes. The limit is {MAX_BOXES:,}.")
    for attribute in schema:
        low, high = attribute.bounds
        if attribute.is_real and not 0 < high - low < math.inf:
            raise KnowgenError(
                f"The real attribute {attribute.name} of {name} runs from {low:g} to {high:g}. "
                "A concept needs finite bounds, with the first below the second."
            )
    if not (is_inside := bounded(conditions, schema).log_sizes() > -np.inf).all():
        outside = conditions[~is_inside].to_strings()[0]
        raise KnowgenError(f"A rule of {name} holds no input within the bounds: {outside}.")
