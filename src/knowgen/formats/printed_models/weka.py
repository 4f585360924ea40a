"""The output of Weka's JRip, PART and J48."""

from __future__ import annotations

import re
from collections.abc import Iterator

from knowgen.errors import KnowgenError
from knowgen.formats.line_errors import at_line, excerpt
from knowgen.formats.printed_models.conditions import Translator
from knowgen.formats.written_rule import WrittenRule

_TITLE = r"^(JRIP|PART|J48) (?:rules:|decision list|(?:un)?pruned tree)[ \t]*\n[-=]+[ \t]*$"
_COUNTS = r" \([\d.E]+(?:/[\d.E]+)?\)"
# A line such as `a = 1: yes (12.0/3.0)` shows that a text without the title is Weka's.
_ANY_RULE = r"^(?!.*(?:#|//|\bthen\b))(?=.* [<>=]=? )(?=.*(?::|=>) ).* \(\d+\.[\d./]+\)$"
SIGNATURE = re.compile(f"{_TITLE}|{_ANY_RULE}", re.M)

_END = re.compile(r"^Number of (?:Rules|Leaves)", re.M)
_JRIP_RULE = re.compile(rf"(?:\((.*)\) )?=> [^=]*=(.*){_COUNTS}")
_LEAF = re.compile(rf"(.*): (.*){_COUNTS}")

_Lines = list[tuple[int, str]]


def read_rules(text: str, source: str, translator: Translator) -> Iterator[WrittenRule]:
    titles = list(re.finditer(_TITLE, text, re.M))
    if len(titles) > 1:
        raise KnowgenError(f"{source} holds {len(titles)} of Weka's models. Keep one in a file.")
    if not titles or not (end := _END.search(text, titles[0].end())):
        raise KnowgenError(
            f"{source} is not the whole output of Weka's JRip, PART or J48. Save it from the "
            "model's title to the line that counts its rules or leaves."
        )
    start = titles[0].end()
    numbered = enumerate(text[start : end.start()].split("\n"), text.count("\n", 0, start) + 1)
    lines = [(number, line.strip()) for number, line in numbered if line.strip()]
    read = {"JRIP": _jrip, "PART": _part, "J48": _j48}[titles[0][1]]
    return read(lines, source, translator)


def _jrip(lines: _Lines, source: str, translator: Translator) -> Iterator[WrittenRule]:
    for number, line in lines:
        with at_line(source, number):
            tests, label = _parts(_JRIP_RULE, line)
            condition = translator.conjunction(tests.split(") and (")) if tests else ""
        yield WrittenRule(number, condition, label, has_else=True)


def _part(lines: _Lines, source: str, translator: Translator) -> Iterator[WrittenRule]:
    tests = []
    for number, line in lines:
        with at_line(source, number):
            if line.endswith(" AND"):
                tests.append(translator.test(line.removesuffix(" AND")))
                continue
            last, label = _parts(_LEAF, line)
            tests += [translator.test(last)] if last else []
        yield WrittenRule(number, " and ".join(tests), label, has_else=True)
        tests = []


def _j48(lines: _Lines, source: str, translator: Translator) -> Iterator[WrittenRule]:
    path: list[str] = []
    for number, line in lines:
        node = line.lstrip("| ")
        depth = line.removesuffix(node).count("|")
        leaf = _LEAF.fullmatch(node)
        test = leaf[1] if leaf else node
        with at_line(source, number):
            path[depth:] = [translator.test(test)] if test else []
        if leaf:
            yield WrittenRule(number, " and ".join(path), leaf[2])


def _parts(pattern: re.Pattern[str], line: str) -> tuple[str, str]:
    """What comes before a rule's class, and the class."""
    if not (found := pattern.fullmatch(line)):
        raise KnowgenError(f"{excerpt(line)} is not a rule as Weka prints it.")
    return found[1], found[2]
