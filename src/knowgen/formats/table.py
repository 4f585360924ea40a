"""The former names, until their users import the new ones."""

from knowgen.formats.delimited_text import BLANK_OR_COMMENT as DECORATION
from knowgen.formats.delimited_text import DELIMITERS, MAX_TITLE_ROWS, Row, read_table, split_row
from knowgen.formats.line_errors import at_line as blaming
from knowgen.formats.line_errors import excerpt, line_error

__all__ = [
    "DECORATION",
    "DELIMITERS",
    "MAX_TITLE_ROWS",
    "Row",
    "blaming",
    "excerpt",
    "line_error",
    "read_table",
    "split_row",
]
