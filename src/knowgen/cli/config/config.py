"""One run's composed settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from knowgen.cli.config.overrides import written
from knowgen.tracking.location import Location, public_uri


@dataclass(frozen=True)
class Config:
    """A run's config, with what the command line must know of how it came about."""

    #: What Hydra composes from `overrides`, resolved.
    values: dict[str, Any]
    #: The file or import path chosen for each group.
    choices: dict[str, str]
    #: The values with their ${...} left in.
    unresolved: dict[str, Any] = field(default_factory=dict)
    #: The values before any override set one.
    defaults: dict[str, Any] = field(default_factory=dict)
    #: The values that overrides set, by dotted key.
    typed: dict[str, Any] = field(default_factory=dict)
    #: The overrides of this run alone, as Hydra reads them.
    overrides: tuple[str, ...] = ()
    #: The `hydra` node, which says how to launch it.
    hydra: DictConfig | None = None
    #: Files to read in place of those that these keys name.
    file_copies: dict[str, Path] = field(default_factory=dict)

    @property
    def public_overrides(self) -> list[str]:
        """The overrides with no password for the store, since Hydra saves and shows them."""
        uri = str(look_up(self.unresolved, "tracking.uri"))
        if (public := public_uri(uri)) == uri or uri.startswith("${"):
            return list(self.overrides)
        lines = [line.replace(written(uri), written(public)) for line in self.overrides]
        if "tracking.uri" not in self.typed:
            lines.append(f"tracking.uri={written(public)}")
        return lines

    @property
    def location(self) -> Location:
        return Location.of(self.values["tracking"]["dir"] or ".", self.values["tracking"]["uri"])


def look_up(config: Any, key: str, otherwise: Any = None) -> Any:
    for part in key.split("."):
        if isinstance(config, list) and part.isdigit() and int(part) < len(config):
            config = config[int(part)]
        elif isinstance(config, Mapping) and part in config:
            config = config[part]
        else:
            return otherwise
    return config


def replaced(node: Any, key: str, value: Any) -> Any:
    """A copy of the node with another value at a dotted key that it has."""
    if not key:
        return value
    head, _, rest = key.partition(".")
    if isinstance(node, list):
        return [replaced(v, rest, value) if str(i) == head else v for i, v in enumerate(node)]
    return {k: replaced(v, rest, value) if str(k) == head else v for k, v in node.items()}
