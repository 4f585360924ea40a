"""From a config's `_target_` nodes to the domain, the sampler and the learner."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from omegaconf.errors import OmegaConfBaseException

from knowgen.cli.config import catalogue
from knowgen.cli.config.config import Config, replaced
from knowgen.errors import KnowgenError, did_you_mean
from knowgen.records import inputs
from knowgen.records.identity import is_file_key

_METHODS = {
    "domain": ("draw", "classify", "sample"),
    "sampler": ("sample",),
    "learner": ("fit", "predict", "get_params"),
}
#: The extra that installs each module.
_EXTRAS = dict.fromkeys(["imodels", "pystreed", "six", "wittgenstein"], "learners")
_EXTRAS["river"] = "river"
_ANY_KEYWORD = {"keywords": inspect.Parameter("keywords", inspect.Parameter.VAR_KEYWORD)}


def build(config: Config, group: str) -> Any:
    """The domain, sampler or learner. With `drift`, the domain is a `Drift` of its phases."""
    node = _with_absolute_paths(config, group)
    component = _made(node, group, config.choices)
    if group != "domain" or not config.values["drift"]:
        return component
    from knowgen.domains.drift import Drift  # a slow import

    phases = [component]
    for number, entry in enumerate(_with_absolute_paths(config, "drift"), start=1):
        try:
            changed = entry if "_target_" in entry else node | entry
            for key in entry:
                _check_takes(changed, key, f"domain={config.choices[group]}")
            phases.append(_made(changed, group, config.choices))
        except KnowgenError as error:
            raise KnowgenError(f"Phase {number} of drift: {error}") from None
    return Drift(phases)


def _check_takes(node: Mapping[str, Any], key: str, label: str, origin: str = "") -> None:
    if not key.startswith("_") and not takes(node["_target_"], key):
        raise KnowgenError(
            f"{label} has no setting {key}{origin}. "
            f"{did_you_mean(key, parameters(node['_target_']))}"
        )


def _made(node: dict[str, Any], group: str, choices: Mapping[str, str]) -> Any:
    label = f"{group}={choices[group]}"
    _target(node["_target_"])  # which explains a failed import better than Hydra does
    origin = f"experiment={choices['experiment']}" if "experiment" in choices else "YAML"
    for key in node:
        _check_takes(node, key, label, f", which the {origin} file sets")
    try:
        component = instantiate(node, _convert_="all")
    except (InstantiationException, OmegaConfBaseException) as error:
        if isinstance(cause := error.__cause__ or error, KnowgenError):
            raise cause from None
        raise KnowgenError(f"{label} could not be made: {cause}") from None
    if group == "learner":
        from knowgen.learners.river_classifier import as_estimator  # a slow import

        component = as_estimator(component)
    for method in _METHODS[group]:
        if not hasattr(component, method):
            raise KnowgenError(f"{label} is not a {group}: it has no method `{method}`.")
    return component


def default_node(target: str, maker: Callable[..., Any] | None = None) -> dict[str, Any]:
    """An import path with its class's plain defaults written out, as a YAML file would be."""
    defaults = {
        name: default
        for name, default in defaults_of(maker or _target(target)).items()
        if type(default) in (bool, int, float, str, type(None)) and name != "random_state"
    }
    return {"_target_": target, **defaults}


def defaults_of(maker: Callable[..., Any]) -> dict[str, Any]:
    found = signature_of(maker).items()
    return {name: each.default for name, each in found if each.default is not each.empty}


def takes(target: str, name: str) -> bool:
    kinds = (parameter.kind for parameter in parameters(target).values())
    return name in parameters(target) or inspect.Parameter.VAR_KEYWORD in kinds


@cache
def parameters(target: str) -> Mapping[str, inspect.Parameter]:
    return signature_of(_target(target))


def signature_of(maker: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(maker).parameters
    except ValueError:  # a class written in C or C++ may have no signature
        return _ANY_KEYWORD


def _with_absolute_paths(config: Config, group: str) -> Any:
    """A job may run in another folder, or on a stored copy of a file."""
    node = config.values[group]
    for key, text in inputs.texts_in(config.values[group], group):
        if key in config.file_copies or is_file_key(key):
            path = config.file_copies.get(key) or Path(text).expanduser().absolute()
            node = replaced(node, key.partition(".")[2], str(path))
    return node


def _target(path: str) -> Callable[..., Any]:
    try:
        target: Callable[..., Any] = resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        if extra := _EXTRAS.get(getattr(error, "name", "")):
            raise catalogue.missing_extra(path, extra) from None
        raise KnowgenError(
            f"Cannot import {path}: {error}. An import path is MODULE.CLASS, with the module "
            "installed, in the launch folder or in the --config-dir."
        ) from None
    if not callable(target):
        raise KnowgenError(f"{path} is not a class. An import path is MODULE.CLASS.")
    return target
