"""A rule as a file writes it, in any notation."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from knowgen.formats.line_errors import line_error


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


def split_off_default(
    rules: list[WrittenRule], source: str
) -> tuple[list[WrittenRule], WrittenRule | None]:
    """The rules that have a condition, and the default. Raises if an `else` is out of place."""
    for earlier, later in pairwise(rules):
        if earlier.is_default:
            problem = f"no rule can follow the default, which is on line {earlier.number}."
            raise line_error(source, later.number, problem)
        if earlier.has_else and not later.has_else:
            problem = "the line above starts with `else`, so this one must too."
            raise line_error(source, later.number, problem)
    return (rules[:-1], rules[-1]) if rules and rules[-1].is_default else (rules, None)
