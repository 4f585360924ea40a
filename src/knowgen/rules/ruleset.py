"""A set of rules: a concept, an optimal population, or what a learner holds."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from knowgen.rules import display
from knowgen.rules.building import convert
from knowgen.rules.conditions import Conditions
from knowgen.rules.schema import Schema

if TYPE_CHECKING:
    import pandas as pd

MAX_PAYOFF = 1000.0
STATISTICS = ("prediction", "error", "fitness", "numerosity", "experience")

_MOST_SHOWN = 40


@dataclass(frozen=True, eq=False, repr=False)
class Rules:
    """Rules, one a row of every array. A statistic that a learner does not keep is None.

    Parameters
    ----------
    conditions, action
        Each rule's condition, as `Ternary` or `Boxes`, and its class.
    prediction
        The payoff expected, from 0 to 1000. With it the rules are a complete action map, as in
        XCS. Without it each rule claims that its action is the right class, as in UCS or a tree.
    error, fitness, numerosity, experience
        As in XCS. `fitness` is the whole macroclassifier's weight in a vote.
    fallback
        The class of the inputs that no rule matches.
    ordered
        Whether the first rule that matches decides, in place of a vote.
    schema, class_names
        The attributes and the classes, which only serve to print the rules.
    """

    conditions: Conditions
    action: NDArray[Any]
    prediction: NDArray[np.float64] | None = None
    error: NDArray[np.float64] | None = None
    fitness: NDArray[np.float64] | None = None
    numerosity: NDArray[np.int64] | None = None
    experience: NDArray[np.int64] | None = None
    fallback: Any = None
    ordered: bool = False
    schema: Schema | None = None
    class_names: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.conditions)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Rules:
        columns: dict[str, Any] = {"conditions": self.conditions, "action": self.action}
        columns |= self._statistics()
        return replace(self, **{name: column[rows] for name, column in columns.items()})

    def __repr__(self) -> str:
        return display.to_text(self._caption(), self[:_MOST_SHOWN].to_frame())

    def _repr_html_(self) -> str:
        return display.to_html(self._caption(), self[:_MOST_SHOWN].to_frame())

    @property
    def is_weighted(self) -> bool:
        """Whether the rules have predictions or fitness, by which a vote weighs them."""
        return self.prediction is not None or self.fitness is not None

    @property
    def denies_action(self) -> NDArray[np.bool_]:
        """Whether each rule predicts a low payoff, and so says that its action is wrong."""
        if self.prediction is None:
            return np.zeros(len(self), dtype=bool)
        return self.prediction < MAX_PAYOFF / 2

    def to_frame(self) -> pd.DataFrame:
        """A row for each rule: its condition, its action, and the statistics that are kept.

        >>> from knowgen import Position
        >>> Position(bits=2).rules.to_frame().condition.tolist()
        ['00', '01', '1#']
        """
        import pandas as pd

        conditions, schema = self.conditions, self.schema
        texts = conditions.to_text(schema) if schema and schema.named else conditions.to_strings()
        actions = list(map(self._class_of, np.asarray(self.action).tolist()))
        return pd.DataFrame({"condition": texts, "action": actions, **self._statistics()})

    def over(self, schema: Schema) -> Rules:
        """The rules with the schema's own kind of condition, less those that it makes empty."""
        conditions, kept = convert(self.conditions, schema)
        return replace(self[kept], conditions=conditions, schema=schema)

    def _caption(self) -> str:
        caption = "1 rule." if len(self) == 1 else f"{len(self):,} rules."
        if self.ordered:
            caption += " The first that matches decides."
        if self.fallback is not None:
            caption += f" Where none matches, the class is {self._class_of(self.fallback)}."
        if len(self) > _MOST_SHOWN:
            caption += f" These are the first {_MOST_SHOWN}; to_frame() has them all."
        return caption

    def _class_of(self, action: Any) -> Any:
        names = self.class_names
        return names[int(action)] if names and action in range(len(names)) else action

    def _statistics(self) -> dict[str, NDArray[Any]]:
        return {name: values for name in STATISTICS if (values := getattr(self, name)) is not None}
