"""A rule list as the CORELS program or its Python package prints it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from knowgen.errors import KnowgenError
from knowgen.formats.line_errors import at_line, excerpt
from knowgen.formats.printed_models.conditions import Translator
from knowgen.formats.written_rule import WrittenRule

SIGNATURE = re.compile(r"^ *(?:OPTIMAL RULE LIST|RULELIST:) *\n|^(?= *if \(\{.*\) then \()", re.M)

_COUNTS = r"(?: +[\[(].*[\])])?"
# if ({a:1,b:2}) then ({label:yes})
_PROGRAM_RULE = rf"(?:(?:else )?if \((.*)\) then|else) \((\{{.*?\}}|.*?)\){_COUNTS}"
# if [a && not b]:
#   label = True
_PACKAGE_RULE = rf"(?:(?:else )?if \[(.*)\]:\s+|else\s+)?.* = (True|False){_COUNTS}"
_RULE = re.compile(rf"(?:{_PROGRAM_RULE}|{_PACKAGE_RULE}) *$\s*", re.M)


def read_rules(text: str, source: str, translator: Translator) -> Iterator[WrittenRule]:
    title = SIGNATURE.search(text)
    assert title
    position = len(text) - len(text[title.end() :].lstrip())
    while True:
        number = text.count("\n", 0, position) + 1
        with at_line(source, number):
            if not (rule := _RULE.match(text, position)):
                line = text[position:].partition("\n")[0]
                raise KnowgenError(f"a rule or the default is expected, not {excerpt(line)}.")
            tests = rule[1] or rule[3] or "1"  # `if (1)` is a list of only the default
            condition = "" if tests == "1" else _condition(tests, translator)
        label = rule[4] or re.split("[:=]", rule[2].strip("{}"), maxsplit=1)[-1]
        yield WrittenRule(number, condition, label, has_else=True)
        if not condition:
            break
        position = rule.end()
    if SIGNATURE.search(text, rule.end()):
        raise KnowgenError(f"{source} holds several rule lists. Keep one in a file.")


def _condition(tests: str, translator: Translator) -> str:
    phrases = []
    for test in re.split(r",| && ", tests.strip("{}")):
        plain = test.strip().removeprefix("not ")
        phrases.append(("" if plain == test.strip() else "not ") + translator.test(plain))
    return " and ".join(phrases)
