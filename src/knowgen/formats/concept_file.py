"""Reading a concept file in any notation: symbols, words, a PLA, or a model that a tool printed."""

from __future__ import annotations

import logging
import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from knowgen.errors import KnowgenError, first_few, shortened
from knowgen.formats.if_then_notation.conditions import Tests
from knowgen.formats.if_then_notation.statements import (
    Statements,
    is_if_then,
    read_attributes,
    read_statements,
)
from knowgen.formats.labels import class_before_remark
from knowgen.formats.line_errors import excerpt, line_error
from knowgen.formats.pla import is_pla, read_pla
from knowgen.formats.printed_models.reader import is_printed_model, read_printed_model
from knowgen.formats.rule_file_cells import INTERVAL
from knowgen.formats.symbol_notation.boxes import parse_boxes
from knowgen.formats.symbol_notation.rule_table import read_concept_table
from knowgen.formats.written_rule import WrittenRule
from knowgen.rules.algebra import bounded
from knowgen.rules.building import from_tests
from knowgen.rules.conditions import Conditions, Ternary
from knowgen.rules.phrases import in_quotes
from knowgen.rules.schema import Schema

logger = logging.getLogger(__name__)

#: Raises if a number of rules and of attributes is past the limits.
SizeCheck: TypeAlias = Callable[[int, int], None]


class ConceptFile(NamedTuple):
    """A concept as its file states it."""

    schema: Schema
    conditions: Conditions
    #: The line and the class of each condition.
    rules: list[WrittenRule]
    #: "symbols", "words" or "pla".
    notation: str
    #: How many rules come before the first that gives way to earlier ones.
    n_unordered: int
    #: The class of the inputs that no rule covers.
    default: str | None = None
    #: Inputs that are outside the concept, whatever its rules say.
    dont_cares: Conditions | None = None
    #: Which of several outputs this is.
    output: str = ""


def read_concept(text: str, source: str, output: int | str | None, check: SizeCheck) -> ConceptFile:
    """The concept that the text states. `output` picks one of a PLA's outputs."""
    if is_pla(text):
        return _from_pla(text, source, output, check)
    if output not in (None, 0):
        raise KnowgenError(f"domain.output picks an output of a PLA, and {source} is not one.")
    if is_printed_model(text):
        statements = read_printed_model(text, source, read_attributes(text, source))
    elif is_if_then(text):
        statements = read_statements(text, source, read_attributes(text, source))
        refuse_remarks(statements.rules, statements.default, text, source)
    else:
        return _from_symbols(text, source, check)
    return _from_statements(statements, source, check)


def _from_symbols(text: str, source: str, check: SizeCheck) -> ConceptFile:
    table = read_concept_table(text, source)
    rules = table.rules
    conditions: Conditions
    refuse_remarks(rules, table.default, text, source)
    if table.bounds or any(INTERVAL.search(rule.condition) for rule in rules):
        conditions, bounds = parse_boxes(table, source)
        check(len(rules), conditions.n_features)
        schema = Schema.of_reals(conditions.n_features, bounds)
    else:
        _check_lengths(rules, source)
        check(len(rules), len(rules[0].condition))
        schema = Schema.of_bits(len(rules[0].condition))
        conditions = _ternary(rules, schema)
    schema = _named(schema, table.names)
    n_unordered = sum(not rule.has_else for rule in rules)
    default = table.default and table.default.label
    return ConceptFile(schema, conditions, rules, "symbols", n_unordered, default)


def _from_pla(text: str, source: str, output: int | str | None, check: SizeCheck) -> ConceptFile:
    pla = read_pla(text, source)
    column = pla.column(output)
    rules = pla.rules(column, "fr" if "r" in pla.kind else "f")
    dont_cares = pla.rules(column, "d" if "d" in pla.kind else "")
    check(len(rules) + len(dont_cares), pla.n_inputs)
    schema = _named(Schema.of_bits(pla.n_inputs), pla.names(".ilb"))
    name = (pla.names(".ob") or range(pla.n_outputs))[column]
    if not rules:
        raise KnowgenError(f"No row of {source} sets output {name}, so it is not a concept.")
    return ConceptFile(
        schema,
        _ternary(rules, schema),
        rules,
        "pla",
        len(rules),
        default=None if "r" in pla.kind else "0",
        dont_cares=_ternary(dont_cares, schema) if dont_cares else None,
        output=str(name) if pla.n_outputs > 1 else "",
    )


def _from_statements(statements: Statements, source: str, check: SizeCheck) -> ConceptFile:
    schema, rules, tests, default = statements
    check(len(rules), len(schema))
    if not rules:
        raise KnowgenError(f"{source} has no rule but `else`, and so only one class.")
    if unbounded := [a.name for a in schema if not np.isfinite(a.bounds).all()]:
        raise KnowgenError(f"{source}: a concept needs finite ends for {first_few(unbounded)}.")
    _leave_out_upper_ends(tests, schema, source)
    conditions, kept = from_tests(schema, tests)
    conditions = bounded(conditions, schema)
    is_possible = conditions.log_sizes() > -np.inf
    rows = kept[is_possible].tolist()
    for number in sorted({rule.number for rule in rules} - {rules[row].number for row in rows}):
        problem = "the condition leaves no room within the ranges of its attributes."
        raise line_error(source, number, problem)
    rules = [rules[row] for row in rows]
    n_unordered = sum(not rule.has_else for rule in rules)
    return ConceptFile(
        schema, conditions[is_possible], rules, "words", n_unordered, default and default.label
    )


def _leave_out_upper_ends(tests: list[Tests], schema: Schema, source: str) -> None:
    """Make the tests' intervals half-open, as a concept's are, so that `<= 4` ends just above 4.

    With `< 4` as well, the one number 4 would be a region that no sample falls in, so it is closed.
    """
    cuts = {feature: set(a.bounds) for feature, a in enumerate(schema) if a.is_real}
    intervals = [(test, feature) for test in tests for feature in test if feature in cuts]
    for test, feature in intervals:
        test[feature] = min(test[feature]), math.nextafter(max(test[feature]), math.inf)
        cuts[feature].update(test[feature])
    moved = {}
    for test, feature in intervals:
        ends = list(test[feature])
        for side, end in enumerate(ends):
            if math.isfinite(end) and (below := math.nextafter(end, -math.inf)) in cuts[feature]:
                ends[side] = below
                if below != schema[feature].bounds[1]:
                    moved[f"{schema[feature].name} = {below:g}"] = True
        test[feature] = ends[0], ends[1]
    if moved:
        logger.warning(
            f"{source}: the rules set apart {first_few(moved)}, but a single number of a real "
            "attribute is never sampled. There, > is read as >=, and <= as <."
        )


def refuse_remarks(
    rules: list[WrittenRule], default: WrittenRule | None, text: str, source: str
) -> None:
    """Raise if an unquoted class looks like a class and a remark, as `ripe - 12 cases` does."""
    first = {rule.label: rule for rule in reversed([*rules, *filter(None, [default])])}
    for label, rule in reversed(first.items()):
        head = class_before_remark(label, first)
        if head and in_quotes(label) not in text and f"“{label}”" not in text:
            problem = (
                f"{excerpt(label.removeprefix(head).strip())} follows the class {excerpt(head)}. "
                "Start a remark with //, or put the whole class name in double quotes."
            )
            raise line_error(source, rule.number, problem)


def _named(schema: Schema, names: Sequence[str]) -> Schema:
    return schema.with_names(names) if len(set(names)) == len(schema) else schema


def _ternary(rules: Sequence[WrittenRule], schema: Schema) -> Ternary:
    return Ternary.from_strings([rule.condition for rule in rules], len(schema))


def _check_lengths(rules: Sequence[WrittenRule], source: str) -> None:
    lengths = Counter(len(rule.condition) for rule in rules)
    if len(lengths) == 1:
        return
    longest = max(lengths)
    short = [rule.condition for rule in rules if len(rule.condition) < longest]
    look_like_numbers = all(re.fullmatch(r"0|#?1[01]*", condition) for condition in short)
    expected = longest if look_like_numbers else lengths.most_common(1)[0][0]
    usual = next(rule for rule in rules if len(rule.condition) == expected)
    odd = next(rule for rule in rules if len(rule.condition) != expected)
    problem = (
        f"the condition {shortened(odd.condition)} has length {len(odd.condition)}, "
        f"but the one on line {usual.number} has length {expected}."
    )
    if look_like_numbers:
        problem += (
            " A spreadsheet may have dropped its leading zeros: put them back, "
            "and format the column as text."
        )
    elif odd.condition.startswith("#") and len(odd.condition) > expected:
        problem += " Since # also starts rules, use // to comment one out."
    raise line_error(source, odd.number, problem)
