"""Reading a learner's rules from a file of any known format, or from strings."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from knowgen.errors import KnowgenError
from knowgen.formats.if_then_notation.statements import Statements, is_if_then, read_statements
from knowgen.formats.labels import natural_order
from knowgen.formats.line_errors import at_line
from knowgen.formats.populations.actions import ClassLookup, with_decimal_actions
from knowgen.formats.populations.conditions import conditions_of
from knowgen.formats.populations.list_or_vote import refuse_several_actions, with_order
from knowgen.formats.populations.sparse_conditions import with_full_conditions
from knowgen.formats.populations.statistics import read_statistics, with_standard_payoffs
from knowgen.formats.populations.xcsf import read_xcsf
from knowgen.formats.printed_models.reader import is_printed_model, read_printed_model
from knowgen.formats.rule_file_cells import split_row
from knowgen.formats.symbol_notation.header import field_titles
from knowgen.formats.symbol_notation.rule_line import read_rule
from knowgen.formats.symbol_notation.rule_table import RuleTable, read_rule_table
from knowgen.formats.textfile import read_text
from knowgen.rules.building import from_tests
from knowgen.rules.phrases import in_quotes
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema

logger = logging.getLogger(__name__)

_JSON_START = re.compile(r"\s*(\{|\[\s*[{\]])")


def read_population(
    path: str | Path,
    schema: Schema,
    class_names: Sequence[str],
    *,
    ordered: bool | None = None,
    classes: Sequence[str] | None = None,
    payoffs: Sequence[float] | None = None,
    linear_at_centre: bool = False,
) -> Rules:
    """The file's rules, with class indices for actions and payoffs from 0 to 1000.

    The content tells the format. The settings are those of `knowgen.scoring.score_file`.
    """
    text, source, lookup = read_text(path), str(path), ClassLookup(class_names, classes)
    if is_printed_model(text):
        rules = _from_statements(read_printed_model(text, source, schema), lookup, source)
    elif is_if_then(text):
        rules = _from_statements(read_statements(text, source, schema), lookup, source)
    elif _JSON_START.match(text):
        table = read_xcsf(text, source, linear_at_centre)
        rules = _from_table(table, schema, lookup, source, "classifier")
    else:
        table = read_rule_table(text, source, len(schema), schema.has_nominal)
        if "listed values" in table.fields:
            table = with_full_conditions(table, source, schema)
        if "xcslib id" in table.rules[0].others:
            table = with_decimal_actions(table, class_names)
        if "fallback" in table.fields:
            rules = _from_stored_run(table, schema, lookup, source)
            return with_order(rules, bool(ordered), schema, source)
        rules = _from_table(table, schema, lookup, source, "line")
        is_exstracs = "correct count" in table.fields
        if is_exstracs and rules.fitness is not None and rules.numerosity is not None:
            rules = replace(rules, fitness=rules.fitness * rules.numerosity)  # it is per copy
        elif ordered is None and rules.prediction is None and not rules.ordered:
            refuse_several_actions(table.rules, source)
    return with_order(with_standard_payoffs(rules, payoffs, source), ordered, schema, source)


def rules_from_printed(
    text: str, schema: Schema, class_names: Sequence[str], source: str = "The printed model"
) -> Rules:
    """The rules of a model that Weka, scikit-learn, wittgenstein, CORELS or CN2 printed.

    >>> text = "|--- x1 <= 0.50\\n|   |--- class: no\\n|--- x1 >  0.50\\n|   |--- class: yes"
    >>> rules = rules_from_printed(text, Schema.of_bits(2), ["no", "yes"])
    >>> rules.conditions.to_strings(), rules.action.tolist()
    (['#0', '#1'], [0, 1])
    """
    statements = read_printed_model(text, source, schema)
    rules = _from_statements(statements, ClassLookup(class_names), source)
    return with_order(rules, None, schema, source)


def rules_from_strings(
    strings: Any,
    n_features: int,
    class_names: Sequence[str],
    source: str,
    *,
    schema: Schema | None = None,
    ordered: bool | None = False,
    classes: Sequence[str] | None = None,
) -> Rules:
    """Rules as `condition:action`, `condition:action:prediction` or `if condition then class`."""
    is_list = isinstance(strings, Iterable) and not isinstance(strings, str)
    items, schema = list(strings) if is_list else [], schema or Schema.of_bits(n_features)
    if not is_list or not all(isinstance(item, str) for item in items):
        found = type(items[0] if items else strings).__name__
        raise KnowgenError(
            f'{source} must give Rules, or a list of strings such as "01#0##:0", not a {found}.'
        )
    text, lookup = "\n".join(items), ClassLookup(class_names, classes)
    if is_if_then(text):
        rules = _from_statements(read_statements(text, source, schema), lookup, source)
    else:
        if items and items[-1].startswith("else"):
            table = read_rule_table(text, source, n_features)
        else:
            table = _table_of_strings(items, n_features, class_names, source)
        rules = _from_table(table, schema, lookup, source, "rule")
    return with_order(rules, ordered, schema, source)


def _table_of_strings(
    strings: list[str], n_features: int, class_names: Sequence[str], source: str
) -> RuleTable:
    """A rule for every string: unlike a file's lines, none is a title or a comment."""
    rules = []
    for number, string in enumerate(strings, start=1):
        condition, _, action = string.partition(":")
        line = f"{condition}:{in_quotes(action)}" if action in class_names else string
        with at_line(source, number, unit="rule"):
            rules.append(read_rule(split_row(number, line), n_features=n_features))
    return RuleTable(rules, field_titles({title for rule in rules for title in rule.others}))


def _from_statements(statements: Statements, lookup: ClassLookup, source: str) -> Rules:
    conditions, rows = from_tests(statements.schema, statements.tests)
    return Rules(
        conditions,
        lookup.indices(statements.rules, source)[rows],
        fallback=statements.default and int(lookup.indices([statements.default], source)[0]),
        ordered=any(rule.has_else for rule in statements.rules),
    )


def _from_table(
    table: RuleTable, schema: Schema, lookup: ClassLookup, source: str, unit: str
) -> Rules:
    conditions, rows = conditions_of(table.rules, schema, source, unit)
    actions = lookup.indices(table.rules, source, unit)[rows]
    statistics = {name: each[rows] for name, each in read_statistics(table, source, unit).items()}
    return replace(
        Rules(conditions, actions, **statistics),  # type: ignore[arg-type]
        fallback=table.default and int(lookup.indices([table.default], source, unit)[0]),
        ordered=any(rule.has_else for rule in table.rules),
    )


def _from_stored_run(table: RuleTable, schema: Schema, lookup: ClassLookup, source: str) -> Rules:
    """A run's own rules.csv. Its column `order` holds even if a spreadsheet has sorted the rows."""
    if "order" in table.fields:
        places = zip(map(natural_order, table.column("order")), table.rules, strict=True)
        table = table._replace(rules=[rule._replace(has_else=True) for _, rule in sorted(places)])
    if name := table.column("fallback")[0]:
        table = table._replace(default=table.rules[0]._replace(label=name))
    if table.column("reproduces")[0].casefold() == "false":
        logger.warning(
            f"The rules in {source} only describe a model: they did not give all the predictions "
            "that it gave. The run's own scores are those of the model."
        )
    return _from_table(table, schema, lookup, source, "line")
