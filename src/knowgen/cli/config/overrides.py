"""The `key=value` overrides of a command line, read by Hydra's grammar and as users mean them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from hydra.core.override_parser import types as grammar
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from knowgen.errors import KnowgenError, did_you_mean
from knowgen.records.identity import is_file_key
from knowgen.tracking.location import Location, public_uri

TRACKING_KEYS = ("tracking.dir", "tracking.uri", "tracking.experiment")
_CLASS_KEYS = ("domain.default_class", "imbalance_class")
_OVERRIDE = re.compile(r"(\+{0,2})([^=\s]+)=(.*)", re.DOTALL)
_PLAIN_WORD = re.compile(r"(?!(?i:null|true|false|inf|nan)$)[A-Za-z_][\w.-]*", re.ASCII)
_MOST_VALUES = 100_000


@dataclass(frozen=True)
class Override:
    key: str
    #: Several, if it sweeps. For an interval, which only a search can sweep, its two ends.
    values: tuple[Any, ...]
    text: str
    is_interval: bool = False
    #: A pattern such as `glob(*)`, whose values are the files of a config group.
    glob: grammar.Glob | None = None

    @property
    def is_sweep(self) -> bool:
        return len(self.values) > 1 or self.glob is not None

    @property
    def is_addition(self) -> bool:
        return self.text.startswith("+")


#: In the order in which they apply, by key. One whose value is a dict goes by its whole text.
Overrides: TypeAlias = dict[str, Override]


def parse(texts: Iterable[str]) -> Overrides:
    """Of two overrides with one key the later counts, but dicts are merged, as in Hydra."""
    parsed: Overrides = {}
    for override in map(_parse, texts):
        is_merged = any(isinstance(value, dict) for value in override.values)
        slot = override.text if is_merged else override.key
        parsed.pop(slot.removeprefix("~"), None)
        parsed[slot] = override
    return parsed


def written(value: Any) -> str:
    """A value in Hydra's grammar.

    >>> written({"a": [1.0, None, "01#", "gini"]})
    "{a:[1.0,null,'01#',gini]}"
    """
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{written(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(written, value))}]"
    if isinstance(value, str):
        quoted = grammar.QuotedString(value, grammar.Quote.single).with_quotes()
        return value if _PLAIN_WORD.fullmatch(value) else quoted
    return "null" if value is None else repr(value).lower()


def take(overrides: Overrides, key: str) -> str | None:
    """Remove an override that names one thing, and return its value."""
    value = overrides.pop(key).values[0] if key in overrides else None
    return None if value is None else str(value)


def take_store(overrides: Overrides) -> tuple[Location, str | None]:
    """Remove the `tracking.*` overrides, and return the store and the experiment that they name."""
    is_uri_typed = "tracking.uri" in overrides
    folder, uri, experiment = (take(overrides, key) for key in TRACKING_KEYS)
    for key in overrides:
        if key.startswith("tracking."):
            raise KnowgenError(f"There is no setting {key}. {did_you_mean(key, TRACKING_KEYS)}")
    if not is_uri_typed:
        uri = os.environ.get("MLFLOW_TRACKING_URI")
    return Location.of(folder or ".", uri), experiment


def refuse_rest(overrides: Overrides, command: str) -> None:
    for override in overrides.values():
        raise KnowgenError(
            f"{override.text} has no effect on `{command}`, which takes tracking.* only."
        )


def _parse(text: str) -> Override:
    if text.startswith("~"):
        if not text.startswith(("~domain.", "~sampler.", "~learner.", "~grid.", "~hydra")):
            raise KnowgenError(f"{text} would remove a key that every run needs. Give it a value.")
        return Override(text, (None,), text)
    if not (match := _OVERRIDE.fullmatch(text)):
        raise KnowgenError(
            f"{public_uri(text)!r} is not of the form key=value, such as learner=xcs."
        )
    _, key, value = match.groups()
    if key in (*TRACKING_KEYS, *_CLASS_KEYS, "out", "rules") or is_file_key(key):
        return Override(key, tuple(_names(key, value)), text)
    try:
        parsed = OverridesParser.create().parse_override(f"{key}={value}")
    except HydraException:
        if value.startswith("("):
            raise KnowgenError(f"Write a list in square brackets: {key}=[{value[1:-1]}].") from None
        raise KnowgenError(
            f"Cannot read {text}. A value with #, =, brackets or letters outside ASCII needs "
            f"quotes inside the shell's own: \"{key}='{value}'\"."
        ) from None
    sweep = parsed.value()
    if isinstance(sweep, grammar.Glob):
        return Override(key, (), text, glob=sweep)
    if isinstance(sweep, grammar.IntervalSweep):
        return Override(key, (sweep.start, sweep.end), text, is_interval=True)
    values = [_plain_value(each) for each in islice(_values(parsed), _MOST_VALUES + 1)]
    if not 0 < len(values) <= _MOST_VALUES:
        raise KnowgenError(f"{text} must have from 1 to {_MOST_VALUES:,} values.")
    if key.startswith("grid.") and not any(isinstance(each, list) for each in values):
        return Override(key, (values,), text)  # a grid is a list, with or without its brackets
    return Override(key, tuple(values), text)


def _values(parsed: grammar.Override) -> Iterator[Any]:
    sweep = parsed.value()
    if not parsed.is_sweep_override():
        yield sweep
    elif isinstance(sweep, grammar.RangeSweep) and isinstance(sweep.range(), grammar.FloatRange):
        # From binary floats, range(0.1,0.4,0.2) would give 0.30000000000000004.
        ends = (Decimal(str(number)) for number in (sweep.start, sweep.stop, sweep.step))
        yield from grammar.FloatRange(*ends)
    else:
        yield from parsed.sweep_iterator()


def _names(key: str, value: str) -> Sequence[str | None]:
    """Paths, URIs and names are taken as typed, since Hydra's grammar refuses many."""
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return [value[1:-1]]
    if value in ("", "null", "None"):
        return ["." if key == "tracking.dir" else None]
    is_sweep = key in _CLASS_KEYS or (is_file_key(key) and not Path(value).exists())
    return value.split(",") if is_sweep else [value]


def _plain_value(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain_value(item) for item in value]
    if isinstance(value, dict):
        return {_plain_value(key): _plain_value(item) for key, item in value.items()}
    if isinstance(value, grammar.QuotedString):
        value = value.text
    return None if value == "None" else value
