"""The wrappers' facts as functions, for callers that have yet to ask an `Adapter`."""

from typing import Any

from knowgen.learners.adapter.libraries import wrap


def offers_rules(model: Any) -> bool:
    return wrap(model).offers_rules


def is_read_exactly(model: Any) -> bool:
    return wrap(model).rules_are_exact
