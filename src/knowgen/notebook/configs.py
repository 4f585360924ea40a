"""From a result's objects back to the config that would make them."""

import inspect
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import cache
from typing import Any

import cloudpickle
import yaml

from knowgen.cli.config import catalogue, components, overrides
from knowgen.cli.config.composing import Composer
from knowgen.cli.config.config import Config
from knowgen.domains.base import Domain
from knowgen.domains.drift import Drift
from knowgen.domains.files import from_rules
from knowgen.domains.planted import PlantedDomain
from knowgen.domains.recipes import Recipe
from knowgen.errors import KnowgenError
from knowgen.records.inputs import digest_of
from knowgen.settings import Settings

DESCRIBED = "the-concept-of-this-run.txt"
ROWS = "the-inputs-of-this-run.csv"

_composer = cache(Composer)


def config_of(domain: Domain, sampler: Any, learner: Any, settings: Settings) -> Config:
    """Each object takes the built-in choice that is nearest to it, or else its import path."""
    first, *later = domain.phases if isinstance(domain, Drift) else [domain]
    recipes: dict[str, Recipe] = {
        "domain": _recipe_of(first),
        "sampler": (type(sampler), _arguments_of(sampler)),
        "learner": (type(learner), _arguments_of(learner)),
    }
    chosen = {group: _nearest(group, *recipe) for group, recipe in recipes.items()}
    choices = {group: choice for group, (choice, _, _) in chosen.items()}
    files = [f"{group}={choice}" for group, choice in choices.items() if "." not in choice]
    config = _composer().one(overrides.parse(files))

    values = {field.name: _plain(getattr(settings, field.name)) for field in fields(settings)}
    typed = {key: value for key, value in values.items() if value != config.values.get(key, value)}
    for group, (_, node, changed) in chosen.items():
        values[group] = node | changed
        typed |= {f"{group}.{key}": value for key, value in changed.items()}
    if later:
        values["drift"] = typed["drift"] = [_drift_entry(p, values["domain"]) for p in later]
    return replace(config, values=config.values | values, choices=choices, typed=typed)


def _drift_entry(phase: Domain, first: dict[str, Any]) -> dict[str, Any]:
    """The settings in which a phase departs from the first, or all if it is of another family."""
    _, node, changed = _nearest("domain", *_recipe_of(phase))
    node = node | changed
    if DESCRIBED in (node.get("path"), first.get("path")):
        raise KnowgenError("track needs each phase of a Drift to come from a family or from_rules.")
    if node["_target_"] != first["_target_"]:
        return node
    return {key: value for key, value in node.items() if not _same(value, first.get(key))}


def _recipe_of(domain: Domain) -> Recipe:
    """Rules that came from no file and no list count as the file that `describe` gives."""
    if isinstance(domain, PlantedDomain) and domain.recipe is None:
        return from_rules, {"path": DESCRIBED, "inputs": ROWS, "test_share": domain.test_share}
    has_rules = domain.concept is not None and domain.concept.rules is not None
    maker, arguments = domain.recipe or (from_rules if has_rules else type(domain), {})
    if maker is from_rules and not (arguments.get("path") or arguments.get("rules")):
        return maker, arguments | {"path": DESCRIBED}
    return maker, arguments


def _nearest(
    group: str, maker: Callable[..., Any], arguments: Mapping[str, Any]
) -> tuple[str, dict[str, Any], dict[str, Any]]:
    """The choice, its config node, and the arguments that depart from that node."""
    path = _import_path(maker)
    nodes = {name: node for name, node in _built_in(group).items() if node["_target_"] == path}
    defaults = components.defaults_of(maker)
    actual = _plain({k: v for k, v in (defaults | dict(arguments)).items() if k != "random_state"})
    candidates = []
    for choice, node in (nodes or {path: components.default_node(path, maker)}).items():
        usual = _plain(defaults) | node
        changed = {k: v for k, v in actual.items() if k not in usual or not _same(v, usual[k])}
        candidates.append((choice, node, changed))
    return min(candidates, key=lambda candidate: len(candidate[2]))


@cache
def _built_in(group: str) -> dict[str, dict[str, Any]]:
    files = catalogue.files(group).items()
    documents = {name: yaml.safe_load(file.read_bytes()) for name, file in files}
    return {name: document.get(group, document) for name, document in documents.items()}


def _same(value: Any, other: Any) -> bool:
    return type(value) is type(other) and repr(value) == repr(other)


def _arguments_of(component: Any) -> dict[str, Any]:
    if hasattr(component, "get_params"):
        return dict(component.get_params(deep=False))
    names = components.signature_of(type(component))
    if all(hasattr(component, name) for name in names):
        return {name: getattr(component, name) for name in names}
    return {"state": _content(component)}


def _plain(value: Any) -> Any:
    """As YAML holds it. What has no such form counts by its content."""
    if hasattr(value, "tolist") and not isinstance(value, type):
        value = value.tolist()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(each) for each in value]
    if inspect.isroutine(value) or isinstance(value, type):
        path = _import_path(value)
        return _content(value) if "<" in path or path.startswith("__main__") else path
    if hasattr(value, "get_params"):
        _, node, changed = _nearest("learner", type(value), _arguments_of(value))
        return node | changed
    return _content(value)


def _content(value: object) -> str:
    name = getattr(value, "__name__", type(value).__name__)
    return f"{name} ({digest_of(cloudpickle.dumps(value))})"


def _import_path(maker: Any) -> str:
    """The shortest, which is the public one: sklearn.svm.SVC, not sklearn.svm._classes.SVC."""
    parts, name = str(maker.__module__).split("."), maker.__name__
    for module in (".".join(parts[:end]) for end in range(1, len(parts))):
        if getattr(sys.modules.get(module), name, None) is maker:
            return f"{module}.{name}"
    return f"{maker.__module__}.{maker.__qualname__}"
