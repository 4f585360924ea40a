"""The former names, until their users import the new ones."""

from knowgen.formats.labels import (
    TRUTH_VALUES,
    class_index,
    class_name,
    natural_order,
    notice_positions,
    notice_spellings,
    quoted,
    value_index,
)
from knowgen.formats.symbol_notation.conditions import SPREADSHEET_DAMAGE, format_rules

__all__ = [
    "SPREADSHEET_DAMAGE",
    "TRUTH_VALUES",
    "class_index",
    "class_name",
    "format_rules",
    "natural_order",
    "notice_positions",
    "notice_spellings",
    "quoted",
    "value_index",
]
