"""The actions of a population's rules, as indices of the domain's classes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.errors import KnowgenError, first_few
from knowgen.formats.labels import TRUTH_VALUES, class_index
from knowgen.formats.line_errors import at_line
from knowgen.formats.symbol_notation.rule_table import RuleTable
from knowgen.formats.written_rule import WrittenRule
from knowgen.validation import checked


class ClassLookup:
    """The domain's classes, and those that the file's numbers stand for, if they are given."""

    def __init__(self, names: Sequence[str], numbered: Sequence[str] | None = None) -> None:
        self.names = names
        self.numbered = checked("classes", numbered, list[Any] | None)

    def indices(
        self, rules: Sequence[WrittenRule], source: str, unit: str = "line"
    ) -> NDArray[np.int64]:
        """The class index of each rule."""
        found: dict[str, int] = {}
        for rule in rules:
            if rule.label not in found:
                with at_line(source, rule.number, unit):
                    found[rule.label] = self._index(rule.label)
        return np.array([found[rule.label] for rule in rules], dtype=np.int64)

    def _index(self, label: str) -> int:
        number = TRUTH_VALUES.get(label.casefold(), label)
        if not number.isdecimal():
            return class_index(label, self.names)
        if self.numbered is not None:
            if int(number) >= len(self.numbered):
                raise KnowgenError(f"classes names no class for the number {number}.")
            return class_index(str(self.numbered[int(number)]), self.names)
        try:
            return class_index(label, self.names)
        except KnowgenError as error:
            raise KnowgenError(
                f"{error} If the rules number the classes, list them in that order from 0, as in "
                f"classes=[{first_few(self.names).replace(', ', ',')}]."
            ) from None


def with_decimal_actions(table: RuleTable, class_names: Sequence[str]) -> RuleTable:
    """The table with xcslib's actions as numbers, if they are strings of bits: `10` is two."""
    labels = {rule.label for rule in table.rules}
    n_bits = max(map(len, labels))
    if "".join(labels).strip("01") or labels <= set(class_names) or len(class_names) > 2**n_bits:
        return table
    return table._replace(
        rules=[rule._replace(label=str(int(rule.label, 2))) for rule in table.rules]
    )
