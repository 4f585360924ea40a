"""Finding which tool printed a text, and parsing its rules."""

from __future__ import annotations

from knowgen.errors import KnowgenError
from knowgen.formats.if_then_notation.conditions import Tokens, read_condition
from knowgen.formats.if_then_notation.statements import Statements
from knowgen.formats.labels import class_name
from knowgen.formats.line_errors import at_line
from knowgen.formats.printed_models import cn2, corels, sklearn_tree, weka, wittgenstein
from knowgen.formats.printed_models.conditions import Translator
from knowgen.formats.written_rule import split_off_default
from knowgen.rules.schema import Schema

_TOOLS = (weka, sklearn_tree, wittgenstein, corels, cn2)


def is_printed_model(text: str) -> bool:
    return any(tool.SIGNATURE.search(text) for tool in _TOOLS)


def read_printed_model(text: str, source: str, schema: Schema) -> Statements:
    """The model's rules, over the schema's attributes."""
    tool = next((tool for tool in _TOOLS if tool.SIGNATURE.search(text)), None)
    if tool is None:
        raise KnowgenError(
            f"{source} is not what Weka's JRip, PART or J48, scikit-learn's export_text, "
            "wittgenstein, CORELS or CN2 prints."
        )
    rules, tests = [], []
    for printed in tool.read_rules(text, source, Translator(schema)):
        rule = printed._replace(label=class_name(printed.label))
        if rule.is_default:
            rules.append(rule)
            continue
        with at_line(source, rule.number):
            alternatives = read_condition(Tokens(rule.condition or "true"), schema)
            if not alternatives:
                raise KnowgenError(
                    "no input can meet the rule, so its thresholds were rounded too far. Print the "
                    "model with more decimals."
                )
        rules += [rule] * len(alternatives)
        tests += alternatives
    if not rules:
        raise KnowgenError(f"{source} has no rules.")
    rules, default = split_off_default(rules, source)
    return Statements(schema, rules, tests, default)
