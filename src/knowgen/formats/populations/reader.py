"""Reading the rules that a learner holds: from a file that any tool wrote, or from strings."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.errors import KnowgenError, shortened
from knowgen.formats.delimited_text import split_row
from knowgen.formats.if_then_notation.statements import is_if_then, read_statements
from knowgen.formats.labels import class_index, natural_order, notice_positions, quoted
from knowgen.formats.line_errors import at_line, excerpt, line_error
from knowgen.formats.numbers import decimal_mark, parse_number
from knowgen.formats.populations.conditions import conditions_of
from knowgen.formats.populations.payoff_scale import with_standard_payoffs
from knowgen.formats.populations.sparse_conditions import with_full_conditions
from knowgen.formats.populations.xcsf import read_xcsf
from knowgen.formats.symbol_notation.header import field_titles
from knowgen.formats.symbol_notation.rule_line import read_rule
from knowgen.formats.symbol_notation.rule_table import RuleTable, read_rule_table
from knowgen.formats.textfile import read_text
from knowgen.formats.written_rule import WrittenRule
from knowgen.rules.building import from_tests
from knowgen.rules.ruleset import MAX_PAYOFF, STATISTICS, Rules
from knowgen.rules.schema import Schema

logger = logging.getLogger(__name__)

_COUNTS = ("numerosity", "experience")
_JSON_START = re.compile(r"\s*(\{|\[\s*[{\]])")


def read_population(
    path: str | Path,
    n_features: int,
    class_names: Sequence[str],
    *,
    schema: Schema | None = None,
    ordered: bool = False,
) -> Rules:
    """The file's rules, with class indices for actions and payoffs from 0 to 1000.

    The content tells the format, whatever the file is called. The rules are ordered if the caller
    or the file says so.
    """
    text, source, schema = read_text(path), str(path), schema or Schema.of_bits(n_features)
    if is_if_then(text):
        return _from_statements(text, schema, class_names, source, ordered)
    if _JSON_START.match(text):
        table, unit = read_xcsf(text, source), "classifier"
    else:
        table, unit = read_rule_table(text, source, n_features, schema.has_nominal), "line"
    if not table.rules:
        raise KnowgenError(f"{source} has no rules.")
    if "listed values" in table.fields:
        table = with_full_conditions(table, source, schema)
    if "xcslib id" in table.rules[0].others:
        table = _with_binary_actions(table, class_names)
    if "fallback" in table.fields:
        return _stored_rules(table, schema, class_names, source, ordered)
    rules = _rules(table, schema, class_names, source, unit)
    if "correct count" in table.fields and not (rules.fitness is None or rules.numerosity is None):
        rules = replace(rules, fitness=rules.fitness * rules.numerosity)  # ExSTraCS's is per copy
    elif rules.prediction is None and not ordered:
        _notice_conflicts(rules, table, source)
    return _in_order(with_standard_payoffs(rules, source), ordered, source)


def rules_from_strings(
    strings: Any,
    n_features: int,
    class_names: Sequence[str],
    source: str,
    *,
    schema: Schema | None = None,
) -> Rules:
    """Rules as `condition:action`, `condition:action:prediction` or `if condition then class`."""
    is_list = isinstance(strings, Iterable) and not isinstance(strings, str)
    items, schema = list(strings) if is_list else [], schema or Schema.of_bits(n_features)
    if not is_list or not all(isinstance(item, str) for item in items):
        found = type(items[0] if items else strings).__name__
        raise KnowgenError(
            f'{source} must give Rules, or a list of strings such as "01#0##:0", not a {found}.'
        )
    if is_if_then(text := "\n".join(items)):
        return _from_statements(text, schema, class_names, source, ordered=None)
    written = []
    for number, item in enumerate(items, start=1):
        condition, _, action = item.partition(":")
        line = f"{condition}:{quoted(action)}" if action in class_names else item
        with at_line(source, number, unit="rule"):
            written.append(read_rule(split_row(number, line), n_features=n_features))
    fields = field_titles({title for rule in written for title in rule.others})
    return _rules(RuleTable(written, fields), schema, class_names, source, "rule")


def _rules(
    table: RuleTable, schema: Schema, class_names: Sequence[str], source: str, unit: str
) -> Rules:
    conditions, rows = conditions_of(table.rules, schema, source, unit)
    actions = _actions(table.rules, class_names, source, unit)[rows]
    statistics = {name: values[rows] for name, values in _statistics(table, source, unit).items()}
    return Rules(conditions, actions, **statistics)  # type: ignore[arg-type]


def _actions(
    rules: Sequence[WrittenRule], class_names: Sequence[str], source: str, unit: str = "line"
) -> NDArray[np.int64]:
    classes: dict[str, int] = {}
    by_position: list[str] = []
    for rule in rules:
        if rule.label not in classes:
            with at_line(source, rule.number, unit):
                classes[rule.label] = class_index(rule.label, class_names, by_position)
    notice_positions(by_position, source)
    return np.array([classes[rule.label] for rule in rules], dtype=np.int64)


def _stored_rules(
    table: RuleTable, schema: Schema, class_names: Sequence[str], source: str, ordered: bool
) -> Rules:
    """A run's own rules.csv. Its column `order` holds even if a spreadsheet has sorted the rows."""
    if "order" in table.fields:
        places = zip(map(natural_order, table.column("order")), table.rules, strict=True)
        table, ordered = table._replace(rules=[rule for _, rule in sorted(places)]), True
    if table.column("reproduces")[0].casefold() == "false":
        logger.warning(
            f"The rules in {source} did not give all the predictions of the model that they "
            "describe, so their accuracy and %[R] may differ from the run's."
        )
    rules = _rules(table, schema, class_names, source, "line")
    if name := table.column("fallback")[0]:
        [fallback] = _actions([table.rules[0]._replace(label=name)], class_names, source)
        rules = replace(rules, fallback=int(fallback))
    return _in_order(rules, ordered, source)


def _from_statements(
    text: str, schema: Schema, class_names: Sequence[str], source: str, ordered: bool | None
) -> Rules:
    """`ordered` is None where the caller will see to the order, so that no notice is due."""
    read = read_statements(text, source, schema)
    actions = _actions([*read.rules, *filter(None, [read.default])], class_names, source)
    conditions, rows = from_tests(schema, read.tests)
    is_list = ordered or read.n_unordered < len(read.rules)
    fallback = int(actions[-1]) if read.default else None
    rules = Rules(conditions, actions[rows], fallback=fallback, ordered=is_list)
    if ordered is not None and not is_list:
        _notice_conflicts(rules, RuleTable(read.rules, {}), source)
    return rules


def _in_order(rules: Rules, ordered: bool, source: str) -> Rules:
    if ordered and rules.prediction is not None and (rules.prediction < MAX_PAYOFF / 2).any():
        raise KnowgenError(
            f"Some rules in {source} predict that their action is wrong, so they are a complete "
            "action map, and not an ordered list. Leave out ordered=true."
        )
    return replace(rules, ordered=ordered)


def _with_binary_actions(table: RuleTable, class_names: Sequence[str]) -> RuleTable:
    """xcslib may write an action as a string of bits, in which `10` is two."""
    labels = {rule.label for rule in table.rules}
    n_bits = max(map(len, labels))
    if "".join(labels).strip("01") or labels <= set(class_names) or len(class_names) > 2**n_bits:
        return table
    return table._replace(
        rules=[rule._replace(label=str(int(rule.label, 2))) for rule in table.rules]
    )


def _statistics(table: RuleTable, source: str, unit: str) -> dict[str, NDArray[Any]]:
    cells = {name: column for name in STATISTICS if any(column := table.column(name))}
    # 1,000 alone is ambiguous, so its column decides which mark is the decimal one, or the file.
    marks = {name: decimal_mark(column) for name, column in cells.items()}
    usual_mark = "," if "," in marks.values() else "."
    columns = {}
    for name, column in cells.items():
        has_points = name not in _COUNTS and any("." in cell for cell in column)
        mark = marks[name] or ("." if has_points else usual_mark)
        values = [parse_number(cell, mark) for cell in column]
        for rule, cell, value in zip(table.rules, column, values, strict=True):
            if not _is_valid(name, value):
                kind = "a whole number" if name in _COUNTS else "a number"
                least = "" if name == "prediction" else ", 0 or more"
                problem = f"the {name} must be {kind}{least}, not {excerpt(cell)}."
                raise line_error(source, rule.number, problem, unit)
        columns[name] = np.array(values, dtype=np.int64 if name in _COUNTS else np.float64)
    return columns


def _is_valid(name: str, value: float | None) -> bool:
    if value is None or name == "prediction":
        return value is not None
    return value >= 0 and (name not in _COUNTS or (value.is_integer() and value < 2**63))


def _notice_conflicts(rules: Rules, table: RuleTable, source: str) -> None:
    """Rules without predictions that disagree may not have been meant to vote."""
    first_label: dict[str, str] = {}
    for rule in table.rules:
        condition = rule.condition or " ".join(rule.cells)
        if first_label.setdefault(condition, rule.label) != rule.label:
            logger.warning(
                f"{source}, line {rule.number}: {shortened(condition)} appears with several "
                "actions, and the rules have no predictions, so each counts as claiming that its "
                "action is right. If they are a complete action map, title the column of payoffs "
                "`prediction`."
            )
            return
    pairs = rules.conditions.meeting_pairs(rules.conditions) if rules.fitness is None else []
    if any((rules.action[one] != rules.action[other]).any() for one, other in pairs):
        logger.warning(
            f"{source} looks like an ordered list: rules of different classes overlap, and none "
            "has a fitness. They are scored by a vote. If the first rule that matches should "
            "decide, add ordered=true."
        )
