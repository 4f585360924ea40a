"""Rules as the text that tables and messages show."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from knowgen.rules.phrases import rule_phrase
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema


class _Names(Protocol):
    @property
    def schema(self) -> Schema: ...

    @property
    def class_names(self) -> Sequence[str]: ...


def rule_names(owner: _Names, rules: Rules, in_words: bool = False) -> list[str]:
    """`01#:1`, or `if a = 1 then yes` where the attributes of a concept or domain have names."""
    names = [owner.class_names[action] for action in rules.action.tolist()]
    if in_words or owner.schema.named:
        return list(map(rule_phrase, rules.conditions.to_text(owner.schema), names))
    return list(map("{}:{}".format, rules.conditions.to_strings(), names))
