"""The former names, until their users import the new ones."""

from collections.abc import Sequence

from knowgen.formats import labels
from knowgen.formats.labels import (
    TRUTH_VALUES,
    class_name,
    natural_order,
    notice_spellings,
    quoted,
    value_index,
)
from knowgen.formats.symbol_notation.conditions import SPREADSHEET_DAMAGE, format_rules

__all__ = [
    "SPREADSHEET_DAMAGE",
    "TRUTH_VALUES",
    "class_name",
    "format_rules",
    "natural_order",
    "notice_spellings",
    "quoted",
    "value_index",
]


def class_index(text: str, class_names: Sequence[str], _: list[str]) -> int:
    return labels.class_index(text, class_names)


def notice_positions(_: list[str], __: str) -> None:
    pass
