"""A test as a tool prints it, such as `petal width<=1.5`, rewritten in the if-then notation."""

from __future__ import annotations

import re
from collections.abc import Iterable

from knowgen.errors import KnowgenError, first_few
from knowgen.formats.if_then_notation.conditions import Tokens, read_condition
from knowgen.formats.line_errors import excerpt
from knowgen.rules.phrases import in_quotes
from knowgen.rules.schema import Attribute, Schema

_SIGN = re.compile(r"<=|>=|!=|==|[<>=:]")
_POSITION = re.compile(r"(?:feature_)?\d+\s*[<>=]")
_INDICATOR = Schema.of_bits(1)


def squeezed(name: str) -> str:
    """A name or value as wittgenstein prints it, without spaces and apostrophes."""
    return re.sub(r"[ ']", "", name)


class Translator:
    """Rewrites a tool's tests, whether it knew an attribute by name, by position or as one-hot."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        #: The attribute of each column, and the value that it indicates if it is one-hot.
        self._columns: dict[str, tuple[Attribute, str | None]] = {}
        for position, attribute in enumerate(schema):
            for value in attribute.values:
                for joint in "_=":
                    self._columns[f"{attribute.name}{joint}{value}"] = attribute, value
            if not schema.has_nominal:  # or one-hot columns may have shifted the positions
                self._columns[f"feature_{position}"] = attribute, None
                self._columns[str(position)] = attribute, None
        self._columns |= {squeezed(attribute.name): (attribute, None) for attribute in schema}
        self._columns |= {attribute.name: (attribute, None) for attribute in schema}

    def conjunction(self, tests: Iterable[str]) -> str:
        return " and ".join(map(self.test, tests))

    def test(self, text: str) -> str:
        return self.phrase(*self.split(text))

    def split(self, text: str) -> tuple[Attribute, str, str]:
        """The test's attribute, sign and value. Names and values may hold signs themselves."""
        text = text.strip()
        readings = [(text, "=", "1")] + [
            (text[: sign.start()].strip(), sign[0].replace(":", "="), text[sign.end() :].strip())
            for sign in reversed(list(_SIGN.finditer(text)))
        ]
        for name, sign, value in readings:
            if name in self._columns:
                attribute, indicated = self._columns[name]
                if indicated is None:
                    return attribute, sign, value
                return attribute, _sign_of_indicator(name, sign, value), indicated
        advice = "Choose the domain that the model was learned on."
        if self._schema.has_nominal and _POSITION.match(text):
            advice = "Print the model with its columns' names, since they may have been one-hot."
        raise KnowgenError(
            f"{excerpt(text)} tests none of the attributes {first_few(self._schema.names)}. "
            f"{advice}"
        )

    def phrase(self, attribute: Attribute, sign: str, value: str) -> str:
        """The test in the if-then notation. Raises unless it tells some values from others."""
        phrase = f"{in_quotes(attribute.name)} {sign} {in_quotes(value)}"
        if not read_condition(Tokens(phrase), self._schema):
            raise KnowgenError(
                f"no value of {attribute.name} ({first_few(attribute.values)}) is {sign} {value}. "
                "Train the model on the values themselves or on one-hot columns, not on codes."
            )
        return phrase


def _sign_of_indicator(name: str, sign: str, value: str) -> str:
    """`=` if the test asks that a one-hot column be 1, and `!=` if it asks that it be 0."""
    passing = read_condition(Tokens(f"x0 {sign} {in_quotes(value)}"), _INDICATOR)
    allowed = [bit for tests in passing for bit in tests[0]]
    if len(allowed) != 1:
        raise KnowgenError(f"{name} is 0 or 1, so `{sign} {value}` tests nothing.")
    return "=" if allowed == [1] else "!="
