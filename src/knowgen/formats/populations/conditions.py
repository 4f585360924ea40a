"""The conditions of a population's rules, parsed over the domain's attributes."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from knowgen.errors import KnowgenError, first_few
from knowgen.formats.if_then_notation.conditions import Tests, Tokens, read_condition
from knowgen.formats.labels import value_index
from knowgen.formats.line_errors import at_line
from knowgen.formats.numbers import parse_number
from knowgen.formats.rule_file_cells import INTERVAL
from knowgen.formats.symbol_notation.conditions import SPANS, intervals_of, n_inputs, term_text
from knowgen.formats.symbol_notation.rule_line import IN_WORDS
from knowgen.formats.written_rule import WrittenRule
from knowgen.rules.building import from_tests
from knowgen.rules.conditions import Boxes, Conditions, Positions, Ternary
from knowgen.rules.schema import Attribute, Schema

_SYMBOLS = {span: symbol for symbol, span in SPANS.items()}
_TERM = re.compile(rf"{INTERVAL.pattern}|[^\s,;|]+")
_DONT_CARE = ("#", "*", "-", "?", "x", "X")


def conditions_of(
    rules: Sequence[WrittenRule], schema: Schema, source: str, unit: str
) -> tuple[Conditions, Positions]:
    """The conditions, and the rule that each stems from: one with `or` gives several."""
    if schema.has_nominal or any(rule.cells for rule in rules):
        tests, rows = [], []
        for row, rule in enumerate(rules):
            with at_line(source, rule.number, unit):
                alternatives = _alternatives(rule.cells or [rule.condition], schema)
            tests += alternatives
            rows += [row] * len(alternatives)
        conditions, kept = from_tests(schema, tests)
        return conditions, np.array(rows, dtype=np.intp)[kept]
    found = []
    for rule in rules:
        with at_line(source, rule.number, unit):
            found.append(_bits_or_intervals(rule.condition, len(schema)))
    strings = [condition for condition in found if isinstance(condition, str)]
    if len(strings) == len(found):
        return Ternary.from_strings(strings, len(schema)), np.arange(len(found))
    ends = np.array([intervals_of(each) if isinstance(each, str) else each for each in found])
    return Boxes(ends[:, :, 0].copy(), ends[:, :, 1].copy()), np.arange(len(found))


def _bits_or_intervals(text: str, n_features: int) -> str | list[tuple[float, float]]:
    _check_width(n_inputs(text), n_features, text.isdigit())
    if len(text) == n_features:
        return text
    # ExSTraCS writes some intervals with lower > upper. They match nothing, there as here.
    spans = intervals_of(text)
    return "".join(map(_SYMBOLS.__getitem__, spans)) if _SYMBOLS.keys() >= set(spans) else spans


def _alternatives(cells: Sequence[str], schema: Schema) -> list[Tests]:
    if len(cells) == 1 and IN_WORDS.search(cells[0]):
        tokens = Tokens(cells[0])
        alternatives = read_condition(tokens, schema)
        tokens.expect("end", "`and` or `or`")
        return alternatives
    if len(cells) == 1 < len(schema):
        terms = [term[0] for term in _TERM.finditer(cells[0])]
        cells = terms if terms[1:] else cells[0]  # as in `1 # 3`, or `1#3`
    _check_width(len(cells), len(schema), may_be_number=False)
    pairs = enumerate(zip(cells, schema, strict=True))
    return [
        {
            feature: _allowed(cell, attribute)
            for feature, (cell, attribute) in pairs
            if cell in attribute.values or cell not in _DONT_CARE
        }
    ]


def _allowed(cell: str, attribute: Attribute) -> frozenset[int] | tuple[float, float]:
    if attribute.is_real:
        return intervals_of(term_text(cell, bare_intervals=True))[0]
    if cell in attribute.values or not INTERVAL.fullmatch(cell):
        return frozenset([value_index(cell.strip("'"), attribute)])
    numbers = np.array([parse_number(value) for value in attribute.values], dtype=np.float64)
    if np.isnan(numbers).any():
        raise KnowgenError(
            f"{attribute.name} has the values {first_few(attribute.values)}, so a rule cannot "
            "give it an interval."
        )
    [(low, high)] = intervals_of(cell)
    return frozenset(np.flatnonzero((low <= numbers) & (numbers <= high)).tolist())


def _check_width(length: int, n_features: int, may_be_number: bool) -> None:
    if length != n_features:
        advice = "Choose the domain that the rules were learned on."
        if length < n_features and may_be_number:
            advice += " A spreadsheet may also have dropped the condition's leading zeros."
        raise KnowgenError(
            f"the rule is over {length} inputs, and the domain has {n_features}. {advice}"
        )
