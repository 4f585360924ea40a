"""A file's list or table of rules, read from among its titles, comments and blank lines."""

from __future__ import annotations

import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from knowgen.errors import KnowgenError, first_few
from knowgen.formats.line_errors import at_line, excerpt, line_error
from knowgen.formats.rule_file_cells import BLANK_OR_COMMENT, DELIMITERS, Row, split_row
from knowgen.formats.symbol_notation import titles_and_comments
from knowgen.formats.symbol_notation.conditions import n_inputs
from knowgen.formats.symbol_notation.header import (
    CONDITION_TITLES,
    Header,
    exported_header,
    field_titles,
    handwritten_header,
    in_input_order,
    names_inputs,
)
from knowgen.formats.symbol_notation.rule_line import (
    read_else,
    read_rule,
    rule_or_none,
    without_comment,
)
from knowgen.formats.written_rule import WrittenRule, split_off_default

logger = logging.getLogger(__name__)

DATA_HINT = "To train on a file of data, use domain=data or sampler=file."

# A header is looked for in this many rows.
_MAX_TITLE_ROWS = 200
_BOUNDS = re.compile(r"^[ \t;,|]*bounds[ \t]*:(.*)", re.I | re.M)
_ELSE = re.compile(r"else[\s:,;|]+(.+)", re.I)
_ZERO = re.compile(r"0(?:[.,]0*)?")


class RuleTable(NamedTuple):
    """The rules of a file, and what it says about all of them."""

    rules: list[WrittenRule]
    #: For each statistic that the rules have, its title among their other cells.
    fields: dict[str, str]
    #: The line that states the bounds of real features.
    bounds: WrittenRule | None = None
    #: What the header calls the inputs, if each has a column.
    names: Sequence[str] = ()
    #: The line `else CLASS`.
    default: WrittenRule | None = None

    def column(self, field: str) -> list[str]:
        """Each rule's cell for the field, which is empty if the table lacks it."""
        return [rule.others.get(self.fields.get(field, "-"), "") for rule in self.rules]


def read_concept_table(text: str, source: str) -> RuleTable:
    """A concept's rules, without the rows of a complete action map whose payoff is 0."""
    table = read_rule_table(text, source)
    payoff = table.fields.get("prediction", "prediction")
    paid = zip(table.rules, table.column("prediction"), strict=True)
    rules = [rule for rule, prediction in paid if not _ZERO.fullmatch(prediction)]
    if not rules:
        raise KnowgenError(f"{source} has no rules but those whose {payoff} is 0.")
    if payoff != "prediction":
        logger.warning(
            f"{source}: {payoff!r} is read as the payoff. Rows where it is 0 are left out."
        )
    return table._replace(rules=rules)


def read_rule_table(
    text: str, source: str, n_features: int = 0, has_values: bool = False
) -> RuleTable:
    """The text's rules. A population gives `n_features`, and `has_values` if some are nominal."""
    bounds = None
    for stated in _BOUNDS.finditer(text):
        bounds = WrittenRule(text.count("\n", 0, stated.start()) + 1, stated[1], "")
    above, rows = [], _rows(_BOUNDS.sub("", text.replace("\xa0", " ")), source)
    at, columns = _find_header(rows[:_MAX_TITLE_ROWS], n_features)
    if columns:
        above, rows = rows[:at], _below_header(rows[at], rows[at + 1 :])
        columns = in_input_order(columns, source)._replace(has_values=has_values)
    rules, skipped = _read_rows(rows, columns, source, n_features)
    rules, default = split_off_default(rules, source)
    if not rules:
        raise _no_rules(skipped, columns, source)
    if columns and columns.is_export:
        _refuse_rules_above(above, n_features, source)
        fields = field_titles(dict.fromkeys(title for rule in rules for title in rule.others))
        return RuleTable(rules, fields, bounds, (), default)

    names, skipped = _input_names(above + skipped, columns, rules[0])
    titles_and_comments.check_skipped(skipped, rules, source)
    titles = dict.fromkeys(title for rule in rules for title, cell in rule.others.items() if cell)
    fields = field_titles(titles)
    if columns:
        used = fields.values() if n_features else [fields.get("prediction")]
        _notice_ignored([title for title in reversed(titles) if title not in used], source)
    return RuleTable(rules, fields, bounds, names, default)


def _rows(text: str, source: str) -> list[Row]:
    """The lines as rows, less blank ones, banners, and // and % comments."""
    rows = []
    for number, line in enumerate(map(without_comment, text.split("\n")), start=1):
        if not BLANK_OR_COMMENT.fullmatch(line.strip(f" {DELIMITERS}")):
            with at_line(source, number):
                rows.append(split_row(number, line))
    return rows


def _find_header(rows: Sequence[Row], n_features: int) -> tuple[int, Header | None]:
    """A learner's own header, or else the last one above the first rule, and its position."""
    for at, row in enumerate(rows):
        if n_features and (exported := exported_header(row, n_features)):
            return at, exported
    position, columns = 0, None
    for at, row in enumerate(rows):
        if found := handwritten_header(row):
            position, columns = at, found
            continue
        with suppress(KnowgenError):
            rule = read_rule(row, columns, n_features)
            if not titles_and_comments.may_be_title_or_comment(row, rule, at_top=True):
                break
    return position, columns


def _below_header(header: Row, rows: list[Row]) -> list[Row]:
    """The rows split like the header, less its repeats in files that were joined end to end."""
    mark = header.delimiter
    return [
        row if mark in (row.delimiter, " ") else split_row(row.number, row.line, mark + DELIMITERS)
        for row in rows
        if row.text.casefold() != header.text.casefold()
    ]


def _refuse_rules_above(above: list[Row], n_features: int, source: str) -> None:
    for row in above:
        rule = rule_or_none(row.text)
        if rule and rule.separator != " " and n_inputs(rule.condition) == n_features:
            raise line_error(source, row.number, "a rule comes before the header.")


def _read_rows(
    rows: list[Row], columns: Header | None, source: str, n_features: int
) -> tuple[list[WrittenRule], list[Row]]:
    """The rules, and the rows that are taken for titles or comments."""
    is_export = bool(columns and columns.is_export)
    certain: list[WrittenRule] = []
    doubtful: list[WrittenRule] = []
    after_else: list[WrittenRule] = []
    for at, row in enumerate(rows):
        try:
            rule = read_rule(row, columns, n_features)
        except KnowgenError as problem:
            rest = _ELSE.fullmatch(row.text)
            is_title = not (certain or doubtful or re.fullmatch(r"else \S+", row.text))
            if rest and not is_title:
                with at_line(source, row.number):
                    after_else.append(read_else(rest[1], row.number, columns, n_features))
                continue
            may_be_title = not certain and at < _MAX_TITLE_ROWS and not is_export
            if not titles_and_comments.can_be_skipped(row, may_be_title, is_export):
                message = f"{excerpt(row.text)} is not a rule: {problem}"
                message += "" if certain or at < _MAX_TITLE_ROWS else f" {DATA_HINT}"
                raise line_error(source, row.number, message) from None
        else:
            is_doubtful = not is_export and titles_and_comments.may_be_title_or_comment(
                row, rule, at_top=not certain
            )
            (doubtful if is_doubtful else certain).append(rule)
    rules = sorted(
        certain + after_else + titles_and_comments.consistent_rules(doubtful, certain, n_features)
    )
    numbers = {rule.number for rule in rules}
    return rules, [row for row in rows if row.number not in numbers]


def _no_rules(skipped: list[Row], columns: Header | None, source: str) -> KnowgenError:
    advice = "Write one a line, such as 01#0##:1."
    if skipped and len(skipped[-1].cells) > 2 and skipped[-1].delimiter != " ":
        try:
            read_rule(skipped[-1], columns)
        except KnowgenError as problem:
            advice = f"In line {skipped[-1].number}, {problem} {DATA_HINT}"
    return KnowgenError(f"{source} has no rules. {advice}")


def _input_names(
    skipped: list[Row], columns: Header | None, first: WrittenRule
) -> tuple[list[str], list[Row]]:
    """The inputs' names, and the rows that are still only titles or comments."""
    width = n_inputs(first.condition)
    if columns:
        names = [columns.names[at] for at in columns.inputs]
    else:  # a header that says nothing but the names is among the titles
        above = [row for row in skipped if row.number < first.number][-1:]
        if not (above and names_inputs(above[0], width)):
            return [], skipped
        names = [cell for cell in above[0].cells if cell][:-1]
        skipped = [row for row in skipped if row is not above[0]]
    are_names = len(set(names)) == len(names) == width and not "".join(names).isdigit()
    titles_condition = are_names and width == 1 and names[0].casefold() in CONDITION_TITLES
    return names if are_names and not titles_condition else [], skipped


def _notice_ignored(titles: list[str], source: str) -> None:
    names = first_few(repr(title) if title else "without a title" for title in titles)
    if titles:
        subject = f"the columns {names} are" if titles[1:] else f"the column {names} is"
        logger.warning(f"{source}: {subject} ignored, and read as neither input nor class.")
