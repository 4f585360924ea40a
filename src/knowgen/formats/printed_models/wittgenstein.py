"""A rule set of wittgenstein's RIPPER or IREP, such as `[[a=1^b=2] V [c=0.5-1.5]]`.

It names no class: its rules are those of the positive class, 1, and all other inputs are 0.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from knowgen.errors import KnowgenError
from knowgen.formats.line_errors import at_line
from knowgen.formats.printed_models.conditions import Translator, squeezed
from knowgen.formats.written_rule import WrittenRule

SIGNATURE = re.compile(r"^ *(?:<Ruleset )?\[(?=\[(?:True\]|[^\[\]\n]+=))|<Ruleset \[(?=\])", re.M)

_RULE_SET = re.compile(r"(?:\[(.*?)\])?\]>?[ \t]*$", re.M | re.S)
_OR = re.compile(r"\]\s+V\s+\[")
_NUMBER = r"-?[\d.]+(?:e[-+]?\d+)?"
_BIN = re.compile(rf"<({_NUMBER})|>({_NUMBER})|({_NUMBER})-({_NUMBER})")


def read_rules(text: str, source: str, translator: Translator) -> Iterator[WrittenRule]:
    start, *others = (found.end() for found in SIGNATURE.finditer(text))
    if others:
        raise KnowgenError(f"{source} holds {len(others) + 1} rule sets. Keep one in a file.")
    if not (rule_set := _RULE_SET.match(text, start)):
        raise KnowgenError(f"{source} ends before the rule set does.")
    number = text.count("\n", 0, start) + 1
    for rule in _OR.split(rule_set[1]) if rule_set[1] else []:
        with at_line(source, number):
            tests = [] if rule == "True" else rule.split("^")
            condition = " and ".join(_test(test, translator) for test in tests)
        yield WrittenRule(number, condition, "1")
        number += "\n" in rule_set[0]  # out_model prints a rule a line
    yield WrittenRule(number, "", "0", has_else=True)


def _test(text: str, translator: Translator) -> str:
    attribute, sign, value = translator.split(text)
    values = [each for each in attribute.values if squeezed(each) == squeezed(value)]
    if len(values) == 1:
        return translator.phrase(attribute, sign, values[0])
    if not (ends := _BIN.fullmatch(squeezed(value))):
        return translator.phrase(attribute, sign, value)
    # A bin holds its upper end, and not its lower one.
    tests = [(">", ends[2] or ends[3]), ("<=", ends[1] or ends[4])]
    return " and ".join(translator.phrase(attribute, sign, end) for sign, end in tests if end)
