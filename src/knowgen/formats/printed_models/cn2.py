"""A rule list as the CN2 program or Orange's CN2 prints it, with counts beside each rule."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from knowgen.errors import KnowgenError
from knowgen.formats.line_errors import at_line, excerpt
from knowgen.formats.printed_models.conditions import Translator
from knowgen.formats.written_rule import WrittenRule

_COUNTS = r"[\[<] *[\d.]+[ ,][\d .,]+[\]>]"
_LAST = r"(?![\s\S]*^ *(?i:if|else)\b)"
_DEFAULT = rf"\(DEFAULT\) .*=|(?:{_COUNTS} *)?IF TRUE THEN [^=\n]*\S=\S{_LAST}"
_COUNTED_RULE = rf"(?:IF .* )?THEN [^=\n]*=[^#/\n]*{_COUNTS}"
SIGNATURE = re.compile(rf"^[ \t]*(?:{_DEFAULT}|{_COUNTED_RULE})", re.M)

_START = re.compile(rf"(?:{_COUNTS} *)?(?:if|else|\(DEFAULT\)) ", re.I)
# After the class come its counts, or the rule's quality if the counts come first.
_RULE = re.compile(
    rf"(?P<counts>{_COUNTS})? *(?:(?:ELSE +)?IF +(?P<tests>.*?) +THEN|ELSE|\(DEFAULT\)) +[^=]+= *"
    rf"(?P<label>.+?)(?: *{_COUNTS}.*|  .*|(?(counts) -?[\d.]+|(?!)))?"
)
_RANGE = re.compile(r"(-?[\d.]+) *<(=?) *(.+?) *(<=? *-?[\d.]+)")


def read_rules(text: str, source: str, translator: Translator) -> Iterator[WrittenRule]:
    if "*UNORDERED-RULE-LIST*" in text:
        raise KnowgenError(
            f"{source} holds CN2's unordered rules, which decide by adding up their counts. Only "
            "its ordered lists can be scored."
        )
    rules = []
    for number, line in _joined_lines(text):
        with at_line(source, number):
            if not (found := _RULE.fullmatch(line)):
                raise KnowgenError(f"{excerpt(line)} is not a rule as CN2 prints it.")
            tests = [] if found["tests"] in (None, "TRUE") else found["tests"].split(" AND ")
            condition = " and ".join(_test(test.strip(), translator) for test in tests)
        rules.append(WrittenRule(number, condition, found["label"].strip('"')))
    # Orange prints its unordered rules like a list, but class by class.
    runs = [label for label, _ in itertools.groupby(rule.label for rule in rules[:-1])]
    is_list = bool(re.search(r"^ *ELSE\b", text, re.M)) or len(runs) > len(set(runs))
    for rule in rules:
        yield rule._replace(has_else=is_list or (rule is rules[-1] and not rule.condition))


def _joined_lines(text: str) -> list[tuple[int, str]]:
    """Each rule on one line, with the number of its first."""
    joined: list[tuple[int, str]] = []
    for number, raw in enumerate(text.split("\n"), start=1):
        line = raw.replace("\t", " ").strip()
        if joined and line.startswith(("AND ", "THEN ")):
            joined[-1] = joined[-1][0], f"{joined[-1][1]} {line}"
        elif _START.match(line) or ("THEN " in line and not line.startswith(("#", "//"))):
            joined.append((number, line))
    return joined


def _test(text: str, translator: Translator) -> str:
    if ends := _RANGE.fullmatch(text):
        low, or_equal, name, upper_test = ends.groups()
        return translator.conjunction([f"{name} >{or_equal} {low}", f"{name} {upper_test}"])
    return translator.test(text.replace('"', ""))
