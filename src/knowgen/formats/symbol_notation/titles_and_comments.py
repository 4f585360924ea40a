"""Telling titles and comments from rules. A line that might be a mistyped rule is refused."""

from __future__ import annotations

import logging
import re

from knowgen.errors import KnowgenError
from knowgen.formats.labels import class_name
from knowgen.formats.line_errors import excerpt, line_error
from knowgen.formats.rule_file_cells import DELIMITERS, INTERVAL, Row
from knowgen.formats.symbol_notation.conditions import (
    SPREADSHEET_DAMAGE,
    SYMBOLS,
    is_condition,
    n_inputs,
)
from knowgen.formats.symbol_notation.rule_line import read_rule, rule_or_none
from knowgen.formats.written_rule import WrittenRule

logger = logging.getLogger(__name__)

# A word with this share of symbols is taken for a mistyped condition.
_MOSTLY = 0.65
_WORD_BREAK = re.compile(r'[\s,;|:"]+')
_RULE_LABEL = re.compile(r"(?:[^\W\d]+[ #]*)?[(\[]?\d{1,3}[.:)\]\s,;|]+|[^\W\d]+[.:)]\s*")
_IF_THEN = re.compile(r"(else )?if .* then ", re.I)
_RULE_IN_WORDS = re.compile(r"(else )?if .*[<>=].* then \S+", re.I)
_MAX_LABEL_LENGTH = 40


def may_be_title_or_comment(row: Row, rule: WrittenRule, at_top: bool) -> bool:
    """Whether a row that reads as a rule also reads as a comment (`# 1 bit`) or a title."""
    is_title = at_top and rule.separator == " " and re.match(r"1\d* \w+ \w", row.text)
    return bool(is_title or re.match(r"#+ ", row.text)) and not INTERVAL.search(row.text)


def consistent_rules(
    doubtful: list[WrittenRule], certain: list[WrittenRule], n_features: int
) -> list[WrittenRule]:
    """The doubtful rules that are written like the others, or are as long as they are."""
    if n_features:  # a population, which may hold a rule that is all don't care
        return [rule for rule in doubtful if len(rule.condition) == n_features]
    styles = {(rule.separator, rule.part_lengths) for rule in certain}
    lengths = {len(rule.condition) for rule in certain}
    return [
        rule
        for rule in doubtful
        if rule.condition.strip("#")
        and (
            (rule.separator, rule.part_lengths) in styles
            or (rule.separator != " " and len(rule.condition) in lengths)
            or (not certain and rule.part_lengths == {1})
        )
    ]


def can_be_skipped(row: Row, may_be_title: bool, is_export: bool) -> bool:
    """Whether a row that does not read as a rule is plainly a title or a comment."""
    is_comment = re.match(
        r'"?#+\s*(?![xX]+\b|[xX]+[01])[^\W\d_]' if is_export else r'"?#', row.text
    )
    return bool(may_be_title or is_comment) and not _resembles_rule(row.text)


def check_skipped(skipped: list[Row], rules: list[WrittenRule], source: str) -> None:
    """Raise if a skipped row is nearly one of the rules, and give notice if it comments one out."""
    labels = {rule.label for rule in rules}
    commented_out = []
    for row in skipped:
        problem = _label_before_rule(row.text, rules[0], labels)
        if not problem and (
            _is_mistyped_rule(row.text, len(rules[0].condition), labels)
            or _could_be_rule(row, rules[0], labels)
        ):
            problem = f"is nearly a rule{_parse_problem(row)}. Mend it"
        if _RULE_IN_WORDS.fullmatch(row.text):
            problem = "is a rule in words, above rules in symbols. Write it like those"
        if problem:
            advice = "or start the line with // if it is a comment."
            raise line_error(source, row.number, f"{excerpt(row.text)} {problem}, {advice}")
        if _as_rule(re.sub("^#+ +", "", row.text), rules[0]) or _IF_THEN.match(row.text):
            commented_out.append(row)
    notice_commented_out([(row.number, row.text) for row in commented_out], source)


def notice_commented_out(lines: list[tuple[int, str]], source: str) -> None:
    """Give one notice for the comments and titles that hold a whole rule."""
    for number, line in lines[:1]:
        more = f", as are {len(lines) - 1} more like it" if lines[1:] else ""
        logger.warning(
            f"{source}, line {number}: {excerpt(line)} looks like a rule, but is skipped as a "
            f"comment or title{more}. Start a comment with // to leave no doubt."
        )


def _parse_problem(row: Row) -> str:
    try:
        read_rule(row)
    except KnowgenError as problem:
        return f", but {str(problem).rstrip('.')}"
    return ""


def _resembles_rule(line: str) -> bool:
    """Whether a line that could be a title or a comment is more likely a rule with a slip in it."""
    if SPREADSHEET_DAMAGE.search(line):
        return True
    if re.match(r"#+\s+(?!\S(?:[\s,;|:]|$)|[\[(])", line):  # `# word`, unlike `# 1` or `# [0,1]`
        return False
    words = [word for word in _WORD_BREAK.split(INTERVAL.sub("# ", line)) if word]
    # A header, `x0 x1 y`, or a title that starts with a number, `100 random rules`.
    if not words or re.match(r"#*x_?\d+ \S+ |\d\d+ \S+ [^\W\d]", " ".join(words), re.I):
        return False
    if len(words[0]) > 1 and words[0].strip("#*=-"):
        return len("".join(SYMBOLS.findall(words[0]))) >= _MOSTLY * len(words[0])
    n_symbols = sum(len(word) == 1 and bool(SYMBOLS.match(word)) for word in words[:-1])
    return len(words) > 2 and n_symbols >= _MOSTLY * (len(words) - 1)


def _is_mistyped_rule(line: str, length: int, labels: set[str]) -> bool:
    """Whether the line has about as many symbols as a rule, and little else."""
    *words, last = _WORD_BREAK.split(line)
    symbols = "".join(SYMBOLS.findall("".join(words)))
    n_stray = len("".join(words)) - len(symbols)
    is_close = abs(len(symbols) - length) <= 1 and n_stray <= min(2, length // 3)
    is_commented_out = re.match(rf"#+ +[^\s:,;|]{{{length}}}", line)
    return is_close and (last in labels or len(words) > 3) and not is_commented_out


def _could_be_rule(title: Row, like: WrittenRule, labels: set[str]) -> bool:
    """Whether a title has a cell of a condition, or is laid out like the rules and has a class."""
    if title.text.lstrip('"').startswith("#"):
        return False
    length, cells = n_inputs(like.condition), [cell for cell in title.cells if cell]
    is_like_rules = title.delimiter == like.separator or abs(len(title.cells) - 1 - length) <= 1
    if title.delimiter != " " and is_like_rules and any(map(_is_term, cells[:-1])):
        return True
    for gap in _WORD_BREAK.finditer(title.line):
        head, label = title.line[: gap.start()], title.line[gap.end() :].strip(f'" {DELIMITERS}')
        if class_name(label) in labels:
            has_words = title.delimiter == " " and re.search(r"[^\W\d]{3}", head)
            has_cell_for_each = len(title.cells) > length > 1 and title.delimiter == like.separator
            is_as_long = abs(n_inputs(head) - length) <= 1 and re.search("[01#]", head)
            if (has_cell_for_each or is_as_long) and not has_words:
                return True
    return False


def _is_term(cell: str) -> bool:
    return is_condition(cell) and bool(re.search(r"[01#]", cell))


def _label_before_rule(line: str, like: WrittenRule, labels: set[str]) -> str | None:
    """What is wrong with a title that is a label and then a rule: `rule 1: 01#:a`."""
    if line.lstrip('"').startswith("#"):
        return None
    for gap in re.finditer(r"[\s.:)\],;|]+", line[:_MAX_LABEL_LENGTH]):
        label, rest = line[: gap.end()], line[gap.end() :]
        rule = _as_rule(rest, like)
        if rule and (_RULE_LABEL.fullmatch(label) or "#" in rest or rule.label in labels):
            return f"has {label.strip()!r} before its rule. Remove that"
    return None


def _as_rule(text: str, like: WrittenRule) -> WrittenRule | None:
    """The text's rule, if it is as long as the other, and is not just a number and words."""
    rule = rule_or_none(text)
    if rule and n_inputs(rule.condition) == n_inputs(like.condition):
        return rule if rule.separator != " " or like.separator == " " else None
    return None
