"""A rule that a model has not recovered, and why."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from knowgen.errors import first_few, shortened

_LONGEST_QUOTE = 160


@dataclass(frozen=True)
class MissedRule:
    """A rule of the concept that a model has not recovered, and an input that shows it.

    Attributes
    ----------
    rule
        The rule as text. A default class is `else CLASS`.
    status
        `broken` if the model does not obey the rule, and `overgeneral` if it ignores a condition.
    agreement
        The share of the rule's inputs on which the model answers the rule's class.
    ignored
        The attributes whose conditions do not matter to the model.
    example, example_class, example_prediction
        An input, its true class, and the model's answer, which is None if it has none.
    supported
        Whether the training rows support the rule. None for a default class, or without the rows.
    lacking
        What no training row shows, if they do not.
    """

    rule: str
    status: str
    agreement: float
    ignored: tuple[str, ...]
    example: str
    example_class: str
    example_prediction: str | None
    supported: bool | None = None
    lacking: str = ""

    @property
    def reason(self) -> str:
        """What the model does wrong."""
        if self.status == "broken":
            # Rounded down, so that a rule that is broken never reads 100%.
            percent = math.floor(self.agreement * 1000 + 1e-9) / 10
            return f"the model follows it on {percent:g}% of its inputs"
        if self.ignored:
            return f"the model ignores {first_few(self.ignored)}"
        return "the model gives this class to at least half of the other classes' inputs"

    @property
    def evidence(self) -> str:
        """Whether the training rows support the rule, as a sentence. Empty if that is unknown."""
        if self.supported is None:
            return ""
        if self.supported:
            return "The training rows support it."
        return f"The training rows do not support it: {self.lacking}."

    def __str__(self) -> str:
        answer = "no answer" if self.example_prediction is None else self.example_prediction
        return (
            f"{shortened(self.rule, _LONGEST_QUOTE)} is {self.status}: {self.reason}. For "
            f"{shortened(self.example, _LONGEST_QUOTE)} it gives {answer}, and the class is "
            f"{self.example_class}. {self.evidence}"
        ).rstrip()


def support_summary(missed: Sequence[MissedRule]) -> str:
    """How many missed rules the training rows support, as a sentence. Empty if none is known."""
    known = [rule.supported for rule in missed if rule.supported is not None]
    if not known:
        return ""
    beside = " beside the default" * (len(known) < len(missed))
    return (
        f"Of {len(known):,} missed rule{'s' * (len(known) > 1)}{beside}, the training rows support "
        f"{known.count(True):,} and lack evidence for {known.count(False):,}."
    )
