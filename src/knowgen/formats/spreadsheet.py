"""The former names, until their users import the new ones."""

from knowgen.formats.formula_escaping import plain_text, spreadsheet_text

__all__ = ["plain_text", "spreadsheet_text"]
