"""Rules as a table for people: plain text for a terminal, and HTML for a notebook."""

from __future__ import annotations

import html
import re
from typing import TYPE_CHECKING

from knowgen.errors import shortened

if TYPE_CHECKING:
    import pandas as pd

_WIDEST_CONDITION = 140
_LONG_NUMBER = re.compile(r"(?<![\w.])(\d+)\.\d{10,}")


def to_text(caption: str, rules: pd.DataFrame) -> str:
    if not len(rules):
        return caption
    shown = _shown(rules)
    conditions = [shortened(text, _WIDEST_CONDITION) for text in shown.pop("condition")]
    width = max(map(len, ["condition", *conditions]))
    shown.insert(0, "condition".ljust(width), [text.ljust(width) for text in conditions])
    return f"{caption}\n{shown.to_string(float_format=_number)}"


def to_html(caption: str, rules: pd.DataFrame) -> str:
    import pandas as pd

    with pd.option_context("display.max_colwidth", None):
        table = _shown(rules).to_html(float_format=_number, border=0, escape=True)
    style = (
        ".knowgen-rules tr > :nth-child(2) {text-align: left !important}"
        ".knowgen-rules td:first-of-type {font-family: monospace}"
    )
    # The last two classes keep MathJax from reading a name with dollar signs as a formula.
    return (
        f'<div class="knowgen-rules tex2jax_ignore mathjax_ignore"><style>{style}</style>'
        f"<p>{html.escape(caption)}</p>{table}</div>"
    )


def _shown(rules: pd.DataFrame) -> pd.DataFrame:
    """The rules, without the last dozen digits of a learner's thresholds."""
    frame = rules.copy()
    frame["condition"] = [
        _LONG_NUMBER.sub(lambda number: f"{float(number[0]):.{len(number[1]) + 4}g}", text)
        for text in frame["condition"]
    ]
    return frame


def _number(value: float) -> str:
    return f"{round(value, 9):.4g}"
