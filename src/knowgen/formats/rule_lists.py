"""The former names, until their users import the new ones."""

from knowgen.formats.symbol_notation.rule_table import DATA_HINT

__all__ = ["DATA_HINT"]
