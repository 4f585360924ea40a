"""Rules in words: lines of `attribute`, `if ... then`, `else if` and `else`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from knowgen.errors import KnowgenError
from knowgen.formats.if_then_notation.conditions import Tests, Tokens, number_in, read_condition
from knowgen.formats.labels import class_name
from knowgen.formats.line_errors import at_line, excerpt
from knowgen.formats.rule_file_cells import BLANK_OR_COMMENT, DELIMITERS, QUOTED
from knowgen.formats.written_rule import WrittenRule, split_off_default
from knowgen.rules.phrases import KEYWORDS
from knowgen.rules.schema import Attribute, Schema

_IF_LINE = re.compile(r'^[ \t",;|]*if\b.*\bthen\b', re.I | re.M)
_SYMBOL_LINE = re.compile(
    r"^(?!.*\b(?:then|else|attribute)\b|[ \t]*(?://|%|# +[a-z])).*[01]", re.I | re.M
)
_ATTRIBUTE_LINE = re.compile(r'^[ \t",;|]*attribute[ \t].*:', re.I | re.M)
_IS_ATTRIBUTE = re.compile(r'attribute[\s"“„]', re.I)
# As in `then ripe (12/3)` or `then ripe [12, 0]`.
_COUNTS = re.compile(r"(?<=\s)(?:\([\d\s.,/]+\)|\[[\d.]+[\s,/][\d\s.,/]+\])$")


class Statements(NamedTuple):
    """A file's attributes and rules. A line with `or` gives a rule for each alternative."""

    schema: Schema
    rules: list[WrittenRule]
    tests: list[Tests]
    #: The line of `else`.
    default: WrittenRule | None


def is_if_then(text: str) -> bool:
    """Whether the rules are in words, and not symbols below a title that starts with "If"."""
    has_rules, has_attributes = _IF_LINE.search(text), _ATTRIBUTE_LINE.search(text)
    if not (has_rules or has_attributes):
        return False
    return bool(has_rules and has_attributes) or not _SYMBOL_LINE.search(text)


def read_attributes(text: str, source: str) -> Schema:
    """The schema that the text's `attribute` lines declare."""
    attributes: dict[str, Attribute] = {}
    for number, line in _lines(text):
        if _IS_ATTRIBUTE.match(line):
            with at_line(source, number):
                if attributes.setdefault((new := _attribute(Tokens(line))).name, new) is not new:
                    raise KnowgenError(f"the attribute {new.name} is declared twice.")
    if not attributes:
        raise KnowgenError(
            f"{source} declares no attributes. Give each a line above the rules, such as "
            "`attribute colour: red, green`, `attribute fever: 0, 1` or `attribute size: 0..10`."
        )
    return Schema(tuple(attributes.values())).with_names(list(attributes))


def read_statements(text: str, source: str, schema: Schema) -> Statements:
    """The text's rules over the schema. Its `attribute` lines are skipped."""
    rules: list[WrittenRule] = []
    tests: list[Tests] = []
    for number, line in _lines(text):
        if _IS_ATTRIBUTE.match(line):
            continue
        with at_line(source, number):
            tokens = Tokens(re.sub(r"(?i)^elif\b", "else if", _COUNTS.sub("", line)))
            has_else = bool(tokens.take("else"))
            if tokens.take("if"):
                alternatives = read_condition(tokens, schema)
                tokens.expect("then", "`and`, `or` or `then`")
                if not alternatives:
                    raise KnowgenError("no input can meet the condition.")
                rule = WrittenRule(number, line, _class(tokens), has_else=has_else)
                rules += [rule] * len(alternatives)
                tests += alternatives
            elif has_else:
                tokens.take(":", "then")
                rules.append(WrittenRule(number, "", _class(tokens), has_else=True))
            else:
                raise KnowgenError(
                    f"{excerpt(line)} does not start with attribute, if, else if or else. Start "
                    "it with // if it is a comment."
                )
    if not rules:
        raise KnowgenError(f"{source} has no rules. Write one a line: if CONDITION then CLASS.")
    rules, default = split_off_default(rules, source)
    return Statements(schema, rules, tests, default)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, without comments and the empty cells and quotes that a spreadsheet adds."""
    for number, raw in enumerate(text.split("\n"), start=1):
        line = raw.strip(f" \xa0{DELIMITERS}")
        if whole := QUOTED.fullmatch(line):
            line = whole[1].replace('""', '"').strip()
        if not (BLANK_OR_COMMENT.fullmatch(line) or line.startswith("#")):
            yield number, line


def _attribute(tokens: Tokens) -> Attribute:
    tokens.expect("attribute")
    name = tokens.word("the attribute's name")
    tokens.expect(":")
    is_braced = tokens.take("{")
    values = tokens.words("a value")
    while len(values) == 1 and tokens and ".." in values[0] + tokens.peek().text:
        values[0] += tokens.word("a number")  # a range with spaces: 0 .. 10
    tokens.expect("}" if is_braced else "end", "a comma")
    tokens.expect("end", "the end of the line")
    ends = [number_in(end) for end in re.split(r"\.{2,3}|…", values[0])]
    if len(values) > 1:
        return Attribute.bit(name) if values == ["1", "0"] else Attribute.nominal(name, values)
    if len(ends) == 1 and values[0].lower() not in ("bit", "real", "numeric", "bool", "boolean"):
        return Attribute.nominal(name, values)
    match ends:
        case [float(low), float(high)] if low < high:
            return Attribute.real(name, low, high)
    raise KnowgenError(
        f"{excerpt(values[0])} is neither a list of values, such as `0, 1`, nor a range from a "
        "lower number to a higher one, such as `0..10`."
    )


def _class(tokens: Tokens) -> str:
    """The rest of the line, which may be several words, or `class = NAME`."""
    if tokens.peek().text.lower() == "class" and tokens.peek(1).mark == "=":
        tokens.word("class"), tokens.take("=")
    words = [tokens.word("the class")]
    while tokens.peek().mark in ("", *KEYWORDS - {"if", "then", "else", "and", "or"}):
        words.append(tokens.word("the class"))
    if tokens:
        raise KnowgenError(
            f"{excerpt(tokens.peek().text)} follows the class. Write one rule a line, or put the "
            "class name in double quotes."
        )
    return class_name(" ".join(words))
