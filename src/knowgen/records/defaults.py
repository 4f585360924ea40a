"""The values that a stored run's settings would have had if nobody had set them."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import yaml

from knowgen.records.identity import as_params

_PACKAGE = Path(__file__).parents[1]
# A wheel has conf/ inside the package; a checkout has it at the top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
# A stored run must not make a report import any other code.
_KNOWN_LIBRARIES = ("knowgen.", "river.", "sklearn.")


def defaults(params: Mapping[str, str]) -> dict[str, str]:
    """The logged defaults for a run's domain, sampler and learner. A user's own class has none."""
    found = _read(CONF / "config.yaml") | {"shuffle": "false"}  # as a sampler resolves null
    for group in ("domain", "sampler", "learner"):
        found |= _of_choice(group, params.get(group, ""), params.get(f"{group}._target_", ""))
    return found


@cache
def _of_choice(group: str, choice: str, target: str) -> dict[str, str]:
    files = {file.stem: file for file in sorted((CONF / group).glob("*.yaml"))}
    if choice in files:
        return _read(files[choice], group)
    if target.startswith(_KNOWN_LIBRARIES):
        with suppress(ImportError, AttributeError, TypeError, ValueError):
            parameters = inspect.signature(resolve_name(target)).parameters
            return as_params({name: each.default for name, each in parameters.items()}, f"{group}.")
    return {}


@cache
def _read(file: Path, group: str = "") -> dict[str, str]:
    node = yaml.safe_load(file.read_bytes())
    return as_params(node, f"{group}." if "_target_" in node else "")
