"""A table as a reader sees it: rounded, headed and annotated."""

from dataclasses import dataclass, field

import pandas as pd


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
