"""A rule as a file writes it, in any notation."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class WrittenRule(NamedTuple):
    """A rule as a file has it. A ternary condition is spelled with 0, 1 and #; others are text."""

    number: int
    condition: str
    label: str
    #: The row's other cells, by title.
    others: Mapping[str, str] = {}
    #: What parts the class from the condition. Any arrow counts as a colon.
    separator: str = ":"
    #: The lengths of the condition's parts, as it is written: {1} for `0 1 #`, and {3} for `01#`.
    part_lengths: frozenset[int] = frozenset()
    #: A population's condition as it is written, where only the domain's attributes can tell what
    #: it means: as one text, or as a cell for each input.
    cells: Sequence[str] = ()
    #: The line starts with `else`, so the rule applies only where no line above it does.
    has_else: bool = False

    @property
    def is_default(self) -> bool:
        """Whether the line is `else CLASS`."""
        return self.has_else and not (self.condition or self.cells)
