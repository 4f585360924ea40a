"""Conditions as text: the paper's `01#0##:0`, and boxes such as `[0,0.5] #:0`."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from knowgen.errors import KnowgenError
from knowgen.formats.labels import TRUTH_VALUES, class_before_remark, class_name
from knowgen.formats.line_errors import excerpt
from knowgen.formats.rule_file_cells import INTERVAL
from knowgen.rules.conditions import Conditions
from knowgen.rules.phrases import in_quotes

SYMBOLS = re.compile(r"[01#*\-xX?–—−]+")
FILLER = re.compile(r"[\s,;|]+")
SPREADSHEET_DAMAGE = re.compile(
    r"#(?:NAME\?|VALUE!|REF!|NUM!|DIV/0!|N/A)|^\W?\d([.,]\d+)?E\+0*[1-9]", re.I
)
#: The interval that each symbol stands for.
SPANS = {"0": (0.0, 0.0), "1": (1.0, 1.0), "#": (-math.inf, math.inf)}

_TO_TERNARY = str.maketrans("*-xX?–—−", "########")
_TERM = re.compile(rf"{INTERVAL.pattern}|[^\s,;|]")


def format_rules(
    conditions: Conditions,
    classes: Sequence[str],
    ordered: bool = False,
    default: str | None = None,
) -> list[str]:
    """A line for each rule, as `read_concept` reads them back.

    >>> from knowgen import Ternary
    >>> format_rules(Ternary.from_strings(["11", "1#"]), ["a", "b"], ordered=True, default="c")
    ['11:a', 'else 1#:b', 'else c']
    """
    names = {*classes, *filter(None, [default])}
    labels = {name: name if _is_plain(name, names) else in_quotes(name) for name in names}
    rules = zip(conditions.to_strings(), classes, strict=True)
    lines = [f"{condition}:{labels[name]}" for condition, name in rules]
    if ordered:
        lines[1:] = [f"else {line}" for line in lines[1:]]
    if default is not None:  # `else 1 a` would be a rule
        lines.append(f"else {default if default.isalnum() else in_quotes(default)}")
    return lines


def _is_plain(name: str, names: set[str]) -> bool:
    """Whether a class name reads back without quotes."""
    is_words = re.fullmatch(r"[\w.+-]+( [\w.+-]+)*", name)
    return bool(is_words) and not class_before_remark(name, names)


def is_condition(text: str) -> bool:
    return bool(SYMBOLS.fullmatch(_symbols(text)))


def n_inputs(condition: str) -> int:
    return len(_symbols(condition))


def condition_text(cells: Sequence[str]) -> str:
    """The cells as one condition. A ternary one is spelled with 0, 1 and # alone."""
    text = " ".join(map(_as_typed, cells))
    symbols = _symbols(text)
    if not symbols:
        raise KnowgenError("it has no condition.")
    if stray := SYMBOLS.sub("", symbols):
        if re.search(r"\.\d+;-?\d", text):
            raise KnowgenError(
                "it does not say whether its pairs are bounds, or centres and spreads. "
                "Write each as [lower,upper]."
            )
        raise KnowgenError(
            f"a condition has 0, 1 and # (or *, -, x) or intervals, not {stray[0]!r}."
        )
    return text if INTERVAL.search(text) else symbols.translate(_TO_TERNARY)


def term_text(cell: str, bare_intervals: bool = False) -> str:
    """What a cell asks of one input. Only some tools write an interval without its brackets."""
    if len(cell) == 1:
        return cell
    term = class_name(_as_typed(cell))
    term = TRUTH_VALUES.get(term.casefold(), term)
    if not term:
        raise KnowgenError("it has an empty cell. Write # for don't care.")
    if len(term) == 1 or INTERVAL.fullmatch(term):
        return term
    if bare_intervals and re.search("[,;]", term):
        return f"[{term}]"
    raise KnowgenError(f"a cell holds {excerpt(cell)}, where 0, 1 or # is expected.")


def intervals_of(condition: str) -> list[tuple[float, float]]:
    """The two ends of each term of a condition, in the order in which they are written."""
    return [
        SPANS[term[0].translate(_TO_TERNARY)] if term[1] is None else _ends(term[0])
        for term in _TERM.finditer(condition)
    ]


def _ends(interval: str) -> tuple[float, float]:
    ends = interval[1:-1].replace("−", "-").replace("∞", "inf")
    if ";" in ends:  # as in [0,25;0,5], where the comma is the decimal mark
        ends = ends.replace(",", ".")
    try:
        low, high = map(float, re.split(r"\s*[,;]\s*|\s+", ends.strip()))
    except ValueError:
        low = high = math.nan
    if math.isnan(low) or math.isnan(high):
        raise KnowgenError(
            f"{excerpt(interval)} is not an interval of two numbers, such as [0.25,0.5]."
        )
    return low, high


def _symbols(text: str) -> str:
    return FILLER.sub("", INTERVAL.sub("#", text))


def _as_typed(cell: str) -> str:
    """The cell without the marks that make a spreadsheet keep it as text: `'001` and `="001"`."""
    return cell.strip().removeprefix('="').strip("'\"")
