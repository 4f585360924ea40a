"""Writing a learner's rules, and a run's other tables, as CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from knowgen.formats.formula_escaping import spreadsheet_text
from knowgen.rules.building import from_tests
from knowgen.rules.covers.optimal import Optimal
from knowgen.rules.phrases import quoted
from knowgen.rules.ruleset import STATISTICS, Rules
from knowgen.rules.schema import Schema


def rules_csv(
    rules: Rules,
    class_names: Sequence[str],
    statuses: Sequence[str] | None = None,
    *,
    schema: Schema | None = None,
    reproduces: bool = True,
) -> str:
    """The rules in their own order and to every digit, so that read back they answer the same.

    `reproduces` is False if they only describe a model, and do not give all of its predictions.
    """
    if schema and not len(rules) and rules.fallback is not None:  # the fallback needs a row
        everything, _ = from_tests(schema, [{}])
        rules = Rules(everything, np.array([rules.fallback]), fallback=rules.fallback)
        statuses = None if statuses is None else [""]
    columns = _conditions_and_actions(rules, class_names)
    for name in STATISTICS:
        if (values := getattr(rules, name)) is not None:
            columns[name] = values.tolist()
    if statuses is not None:
        columns["status"] = statuses
    fallback = None if rules.fallback is None else class_names[int(rules.fallback)]
    columns["fallback"] = [fallback] * len(rules)
    if rules.ordered:
        columns["order"] = range(1, len(rules) + 1)
    if not reproduces:
        columns["reproduces_model"] = ["false"] * len(rules)
    return table_csv(columns | _in_words(rules, columns["action"], schema))


def optimal_csv(optimal: Optimal, class_names: Sequence[str], schema: Schema | None = None) -> str:
    """One minimum cover, in the columns `condition,action,prediction`."""
    rules = optimal.rules
    assert rules.prediction is not None
    columns = _conditions_and_actions(rules, class_names)
    columns["prediction"] = rules.prediction.astype(int).tolist()
    return table_csv(columns | _in_words(rules, columns["action"], schema))


def _conditions_and_actions(rules: Rules, class_names: Sequence[str]) -> dict[str, Sequence[Any]]:
    return {
        "condition": rules.conditions.to_strings(),
        "action": [class_names[int(action)] for action in rules.action.tolist()],
    }


def _in_words(
    rules: Rules, actions: Sequence[str], schema: Schema | None
) -> dict[str, Sequence[Any]]:
    """The column `rule`, with each rule in words, if the attributes have names."""
    if schema is None or not schema.named:
        return {}
    rows = zip(rules.conditions.to_text(schema), rules.denies_action, actions, strict=True)
    texts = [f"if {text} then {'not ' if no else ''}{quoted(name)}" for text, no, name in rows]
    return {"rule": texts}


def table_csv(columns: Mapping[str, Sequence[Any]]) -> str:
    """The columns as CSV. None is an empty cell, and text that looks like a formula is escaped."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(spreadsheet_text, columns))
    writer.writerows(map(spreadsheet_text, row) for row in zip(*columns.values(), strict=True))
    return out.getvalue()
