"""A decision tree as scikit-learn's `export_text` prints it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from knowgen.errors import KnowgenError
from knowgen.formats.line_errors import at_line
from knowgen.formats.printed_models.conditions import Translator
from knowgen.formats.written_rule import WrittenRule

SIGNATURE = re.compile(r"^ *\|-+ (?:.* <= |class: |weights: |value: )", re.M)

_NODE = re.compile(r"([| ]*\|)-+ (.*)")
_LEAF = re.compile(r"(?:weights: \[.*?\] )?class: (.*)")


def read_rules(text: str, source: str, translator: Translator) -> Iterator[WrittenRule]:
    path: list[str] = []
    n_open = 1  # branches that have yet to end in a leaf
    for number, line in enumerate(text.split("\n"), start=1):
        if not (node := _NODE.fullmatch(line.rstrip())):
            continue
        depth, content = node[1].count("|") - 1, node[2]
        with at_line(source, number):
            if not n_open:
                raise KnowgenError("a second tree starts. Keep one in a file.")
            if content.startswith("truncated branch"):
                raise KnowgenError("the tree is truncated. Give export_text a larger max_depth.")
            if content.startswith("value: "):
                raise KnowgenError("the tree predicts a number, and not a class.")
            if leaf := _LEAF.fullmatch(content):
                n_open -= 1
                yield WrittenRule(number, " and ".join(path[:depth]), leaf[1])
            else:
                n_open += content.split()[-2:-1] == ["<="]
                path[depth:] = [translator.test(content)]
    if n_open:
        raise KnowgenError(f"{source} ends before the tree does.")
