"""A condition in words, such as `colour in {red, green} and size < 4`, over a schema."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from knowgen.errors import KnowgenError, first_few
from knowgen.formats.labels import position_of, value_index
from knowgen.formats.line_errors import excerpt
from knowgen.formats.numbers import parse_number
from knowgen.rules.phrases import KEYWORDS
from knowgen.rules.schema import Attribute, Schema

#: For each attribute that a rule tests: the indices of its allowed values, or the lowest and the
#: highest number allowed, both included.
Tests: TypeAlias = dict[int, frozenset[int] | tuple[float, float]]

#: The rules that `or` may make of one condition.
MAX_ALTERNATIVES = 10_000
_MAX_DEPTH = 50

_SIGN = r"<=|>=|!=|<>|==|[<>=≤≥≠]"
_TOKEN = re.compile(
    rf'"((?:[^"]|"")*)"|[“„]([^“”]*)[”“]|(?<!\S)(?://|#+\s).*|({_SIGN}|[{{}}(),:])'
    r'|((?:[^\s<>=!≤≥≠{}(),:"“„]|!(?!=))+|\S)'
)
_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "&": "and", "&&": "and"}
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class Token(NamedTuple):
    text: str
    #: A sign or keyword in its usual spelling. Empty for a name, a value or a number.
    mark: str = ""


class Tokens:
    """The words and signs of a line, without its comment, to be taken from left to right."""

    def __init__(self, line: str) -> None:
        self._left: list[Token] = []
        for quoted, curly, sign, word in (found.groups() for found in _TOKEN.finditer(line)):
            if word in ('"', "“", "„"):
                raise KnowgenError("a quotation mark is not closed.")
            if text := sign or word:
                mark = _SPELLINGS.get(text, text.lower())
                self._left.append(Token(text, mark if sign or mark in KEYWORDS else ""))
            elif quoted is not None or curly is not None:
                self._left.append(Token(curly or (quoted or "").replace('""', '"')))
        self._left.reverse()

    def __bool__(self) -> bool:
        return bool(self._left)

    def peek(self, ahead: int = 0) -> Token:
        return self._left[-1 - ahead] if ahead < len(self._left) else Token("", "end")

    def take(self, *marks: str) -> str:
        """The next mark if it is one of these, and else nothing."""
        return self._left.pop().mark if self._left and self.peek().mark in marks else ""

    def expect(self, mark: str, what: str = "") -> None:
        if self.take(mark) != mark and (self or mark != "end"):
            raise self.unexpected(what or f"`{mark}`")

    def word(self, what: str) -> str:
        """A name or value. Where one must come, a keyword such as `true` is taken for it."""
        if self.peek().mark not in ("", *KEYWORDS - {"then"}):
            raise self.unexpected(what)
        return self._left.pop().text

    def words(self, what: str) -> list[str]:
        """A list with commas."""
        found = [self.word(what)]
        while self.take(","):
            found.append(self.word(what))
        return found

    def unexpected(self, what: str) -> KnowgenError:
        if not self:
            return KnowgenError(f"{what} is missing at the end.")
        advice = "" if self.peek().mark else " A name or value with spaces goes in double quotes."
        return KnowgenError(f"{what} is expected where {excerpt(self.peek().text)} stands.{advice}")


def read_condition(tokens: Tokens, schema: Schema) -> list[Tests]:
    """The tests of each alternative that `or` gives, less those that no input can meet."""
    return _Reader(tokens, schema).either(negated=False, depth=0)


class _Reader(NamedTuple):
    """Recursive descent, in which `not` is carried down to the single tests."""

    tokens: Tokens
    schema: Schema

    def either(self, negated: bool, depth: int) -> list[Tests]:
        found = self.both(negated, depth)
        while self.tokens.take("or"):
            found = _joined(found, self.both(negated, depth), by_and=negated)
        return found

    def both(self, negated: bool, depth: int) -> list[Tests]:
        found = self.single(negated, depth)
        while self.tokens.take("and"):
            found = _joined(found, self.single(negated, depth), by_and=not negated)
        return found

    def single(self, negated: bool, depth: int) -> list[Tests]:
        tokens = self.tokens
        while tokens.take("not"):
            negated = not negated
        if tokens.take("true"):
            return [] if negated else [{}]
        if tokens.take("("):
            if depth == _MAX_DEPTH:
                raise KnowgenError(f"brackets are nested more than {_MAX_DEPTH} deep.")
            found = self.either(negated, depth + 1)
            tokens.expect(")")
            return found
        name = tokens.word("an attribute")
        is_range = parse_number(name) is not None and name not in self.schema.names
        if not (is_range and (sign := tokens.take(*_COMPARISONS))):
            return self.test(self.feature(name), negated)
        feature = self.feature(tokens.word("an attribute"))  # as in 2 <= size < 4
        mirrored = sign.translate(str.maketrans("<>", "><"))
        found = self.comparison(feature, mirrored, name, negated)
        if tokens.peek().mark in _COMPARISONS:
            found = _joined(found, self.test(feature, negated), by_and=not negated)
        return found

    def feature(self, name: str) -> int:
        position = position_of(name, self.schema.names)
        return self.schema.index(name) if position is None else position

    def test(self, feature: int, negated: bool) -> list[Tests]:
        tokens, attribute = self.tokens, self.schema[feature]
        if sign := tokens.take(*_COMPARISONS):
            return self.comparison(feature, sign, tokens.word("a number"), negated)
        if attribute.is_real:
            raise KnowgenError(
                f"{attribute.name} is real, so it is tested with <, <=, > or >=. To test for "
                "single values, list them in its attribute line."
            )
        what = f"a value of {attribute.name} ({first_few(attribute.values)})"
        if sign := tokens.take("=", "!="):
            values, negated = [tokens.word(what)], negated != (sign == "!=")
        elif tokens.peek().mark in ("in", "not"):
            negated = negated != bool(tokens.take("not"))
            tokens.expect("in")
            tokens.expect("{")
            values = tokens.words(what)
            tokens.expect("}", "a comma or `}`")
        elif attribute.kind == "bit":
            values = ["1"]
        else:
            raise tokens.unexpected(f"`=`, `!=` or `in` after {attribute.name}")
        allowed = frozenset(value_index(value, attribute) for value in values)
        if negated:
            allowed = frozenset(range(len(attribute.values))) - allowed
        return [{feature: allowed}] if allowed else []

    def comparison(self, feature: int, sign: str, text: str, negated: bool) -> list[Tests]:
        attribute, sign = self.schema[feature], _OPPOSITE[sign] if negated else sign
        if (number := number_in(text)) is None:
            raise KnowgenError(f"{attribute.name} is compared with {excerpt(text)}, not a number.")
        if not attribute.is_real:
            allowed = _values_that_pass(attribute, sign, number)
            return [{feature: allowed}] if allowed else []
        far_end = math.inf if ">" in sign else -math.inf
        near_end = number if "=" in sign else math.nextafter(number, far_end)
        return [{feature: (min(near_end, far_end), max(near_end, far_end))}]


def number_in(text: str) -> float | None:
    return float(text) if re.fullmatch(r"[-+]?inf", text) else parse_number(text)


def _values_that_pass(attribute: Attribute, sign: str, number: float) -> frozenset[int]:
    numbers = [parse_number(value) for value in attribute.values]
    if None in numbers:
        raise KnowgenError(
            f"the values of {attribute.name} ({first_few(attribute.values)}) are not all numbers, "
            f"so it is tested with =, != or in, and not with {sign}."
        )
    passes = _COMPARISONS[sign]
    return frozenset(at for at, value in enumerate(numbers) if passes(value or 0.0, number))


def _joined(first: list[Tests], second: list[Tests], by_and: bool) -> list[Tests]:
    if (len(first) * len(second) if by_and else len(first) + len(second)) > MAX_ALTERNATIVES:
        raise KnowgenError(f"`or` makes more than {MAX_ALTERNATIVES:,} rules of the condition.")
    if not by_and:
        return first + second
    pairs = (_in_common(one, other) for one in first for other in second)
    return [tests for tests in pairs if tests is not None]


def _in_common(first: Tests, second: Tests) -> Tests | None:
    common = first | second
    for feature in first.keys() & second.keys():
        one, other = first[feature], second[feature]
        if isinstance(one, frozenset):
            common[feature] = one.intersection(other)
            is_possible = bool(common[feature])
        else:
            low, high = max(min(one), min(other)), min(max(one), max(other))
            common[feature], is_possible = (low, high), low <= high
        if not is_possible:
            return None
    return common
