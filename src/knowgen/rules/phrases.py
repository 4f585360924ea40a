"""Attributes, conditions and inputs in words, as a concept file with named attributes has them."""

from __future__ import annotations

import math
import re
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knowgen.rules.schema import Attribute, Schema

KEYWORDS = frozenset({"attribute", "if", "then", "else", "and", "or", "not", "in", "true"})


@lru_cache(maxsize=2**14)
def quoted(name: str) -> str:
    """A name or value, in double quotes unless it is one plain word."""
    if re.fullmatch(r"[\w.+-]+", name) and ".." not in name and name.lower() not in KEYWORDS:
        return name
    return in_quotes(name)


def in_quotes(text: str) -> str:
    """The text in double quotes, with those inside it doubled."""
    return '"' + text.replace('"', '""') + '"'


def declaration(attribute: Attribute) -> str:
    """The line that declares an attribute.

    >>> declaration(Attribute.real("stalk length", 0, 10))
    'attribute "stalk length": 0..10'
    """
    values = ", ".join(map(quoted, attribute.values)) or "..".join(map(_number, attribute.bounds))
    return f"attribute {quoted(attribute.name)}: {values}"


def rule_phrase(condition: str, class_name: str) -> str:
    return f"if {condition} then {quoted(class_name)}"


def default_phrase(class_name: str) -> str:
    return f"else {quoted(class_name)}"


@lru_cache(maxsize=2**14)
def values_phrase(attribute: Attribute, allowed: tuple[bool, ...]) -> str:
    values = [quoted(value) for value in attribute.values]
    chosen = [value for value, is_allowed in zip(values, allowed, strict=True) if is_allowed]
    if len(chosen) == 1:
        return f"{quoted(attribute.name)} = {chosen[0]}"
    if len(chosen) == len(values) - 1 > 2:
        return f"{quoted(attribute.name)} != {values[allowed.index(False)]}"
    return f"{quoted(attribute.name)} in {{{', '.join(chosen)}}}"


def interval_phrase(attribute: Attribute, low: float, high: float, half_open: bool) -> str:
    """Of the two ways to write an end, such as `<= 3.9999999999999996` and `< 4`, the shorter.

    >>> interval_phrase(Attribute.real("size", 0, 10), 2, 4, half_open=True)
    'size >= 2 and size < 4'
    """
    ends = []
    if low > attribute.bounds[0]:
        ends.append(_shorter((">=", low), (">", math.nextafter(low, -math.inf))))
    if high < attribute.bounds[1]:
        if half_open:
            ends.append(_shorter(("<", high), ("<=", math.nextafter(high, -math.inf))))
        else:
            ends.append(_shorter(("<=", high), ("<", math.nextafter(high, math.inf))))
    return " and ".join(f"{quoted(attribute.name)} {end}" for end in ends)


def input_phrases(schema: Schema, X: ArrayLike) -> list[str]:
    """Each row as `colour=red size=2.5`, or as `010110` if its bits have no names."""
    columns = np.asarray(X, dtype=np.float64).reshape(-1, len(schema)).T
    cells = zip(*map(_texts, schema, columns), strict=True)
    if not schema.named:
        return [("" if schema.is_binary else " ").join(row) for row in cells]
    names = [quoted(name) for name in schema.names]
    return [" ".join(map("{}={}".format, names, row)) for row in cells]


def _texts(attribute: Attribute, cells: NDArray[np.float64]) -> list[str]:
    if attribute.is_real:
        return ["?" if math.isnan(number) else _number(number) for number in cells.tolist()]
    texts = [*map(quoted, attribute.values), "?"]
    return [texts[code] for code in np.where(np.isnan(cells), -1, cells).astype(int).tolist()]


def _shorter(usual: tuple[str, float], other: tuple[str, float]) -> str:
    # Among numbers that need all their digits, a neighbour is often shorter by one or two.
    sign, number = other if len(_number(other[1])) + 3 < len(_number(usual[1])) else usual
    return f"{sign} {_number(number)}"


def _number(number: float) -> str:
    return repr(number + 0.0).removesuffix(".0")
