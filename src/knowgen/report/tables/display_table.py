"""A table as a reader sees it: rounded, headed and annotated."""

from dataclasses import dataclass, field

import pandas as pd

from knowgen.metrics import NOTHING


@dataclass(frozen=True)
class DisplayTable:
    """Rows of text. The first `n_labels` columns name a row, and the others hold numbers."""

    header: list[str]
    rows: list[list[str]]
    n_labels: int
    #: The unrounded numbers, for CSV.
    data: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    #: Where width is short, the first column may become headings between the rows.
    has_headings: bool = False


def formatted(value: float, spec: str) -> str:
    """The value in a format such as `.0%`, or a dash for NaN."""
    return NOTHING if pd.isna(value) else format(value, spec)


def out_of(counts: pd.Series, totals: pd.Series) -> list[str]:
    """Cells such as `3 of 10`."""
    return [f"{count:,} of {total:,}" for count, total in zip(counts, totals, strict=True)]
