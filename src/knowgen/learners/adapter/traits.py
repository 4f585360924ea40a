"""The wrappers' facts as functions, for callers that have yet to ask an `Adapter`."""

from typing import Any

from knowgen.learners.adapter.libraries import wrap
from knowgen.learners.adapter.wrapper import tags_of as tags_of


def steps_of(model: Any) -> list[Any]:
    return wrap(model).steps


def takes_packed_bits(model: Any) -> bool:
    return wrap(model).takes_packed_bits


def takes_two_classes_only(model: Any) -> bool:
    return wrap(model).two_classes_only


def takes_monitor(model: Any) -> bool:
    return hasattr(model, "start_fit")


def is_online(model: Any) -> bool:
    return wrap(_bare(model)).is_online


def has_epochs(model: Any) -> bool:
    return wrap(_bare(model)).has_epochs


def _bare(model: Any) -> Any:
    steps = steps_of(model)
    return steps[-1] if type(steps[0]).__name__ == "Standardiser" else model
