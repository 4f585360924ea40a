"""The former names, until their users import the new ones."""

from knowgen.formats.symbol_notation.header import names_class

__all__ = ["names_class"]
