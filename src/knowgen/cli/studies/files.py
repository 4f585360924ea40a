"""A study's YAML file, found and checked."""

import shlex
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from knowgen.cli.config import catalogue
from knowgen.errors import KnowgenError, did_you_mean
from knowgen.records.benchmark import Suite, SuiteConcept
from knowgen.report import check_sections

_HEADINGS = ("title", "description")
_SUITE_KEYS = ("version", "shared", "learners", "concepts")
_CONCEPT_KEYS = ("name", "difficulty", "overrides")


@dataclass(frozen=True)
class Study:
    """It has either `sweeps` or a `suite`."""

    name: str
    title: str
    description: str
    sweeps: list[str]
    sections: list[dict[str, Any]] | None
    suite: Suite | None


def load(name: str, config_dir: str | None = None) -> Study:
    """The study that is given by its name, or by its file's path."""
    file = _find(name, config_dir)
    try:
        study = yaml.safe_load(file.read_bytes())
    except yaml.YAMLError as error:
        raise KnowgenError(f"{file} is not valid YAML: {error}") from None
    study, suite = study if isinstance(study, dict) else {}, None
    try:
        if "benchmark" in study:
            _check_keys("a benchmark study", study, (*_HEADINGS, "benchmark"))
            suite = _suite(study["benchmark"])
        elif _are_texts(study.get("sweeps")):
            _check_keys("a study", study, (*_HEADINGS, "sweeps", "report"))
            _check_quotes(*study["sweeps"])
        else:
            raise KnowgenError("a study needs `sweeps`: a list of lines of overrides.")
    except KnowgenError as error:
        raise KnowgenError(f"{file}: {error}") from None
    if study.get("report"):
        check_sections(study["report"])
    title, description = str(study.get("title") or file.stem), str(study.get("description") or "")
    return Study(file.stem, title, description, study.get("sweeps", []), study.get("report"), suite)


def _find(name: str, config_dir: str | None) -> Path:
    files = catalogue.files("study", config_dir)
    if name in files:
        return files[name]
    if (file := Path(name).expanduser()).is_file():
        return file
    raise KnowgenError(f"There is no study or file {name!r}. {did_you_mean(name, files)}")


def _suite(node: Any) -> Suite:
    _check_whole("`benchmark`", node, _SUITE_KEYS)
    if not isinstance(node["shared"], str):
        raise KnowgenError("`shared` is one line of overrides, such as n_train=100,1000 seed=0,1.")
    if not _are_texts(node["learners"]):
        raise KnowgenError("`learners` is a list of names or import paths, such as [tree, xcs].")
    if not (isinstance(node["concepts"], list) and node["concepts"]):
        raise KnowgenError("`concepts` is a list, with an entry for each concept.")
    for entry in node["concepts"]:
        _check_whole("a concept", entry, _CONCEPT_KEYS)
    concepts = [
        SuiteConcept(*(str(entry[key]) for key in _CONCEPT_KEYS)) for entry in node["concepts"]
    ]
    for names in (node["learners"], [concept.name for concept in concepts]):
        for name in (name for name, count in Counter(names).items() if count > 1):
            raise KnowgenError(f"{name} is listed twice.")
    _check_quotes(node["shared"], *(concept.overrides for concept in concepts))
    return Suite(str(node["version"]), node["shared"], node["learners"], concepts)


def _check_whole(owner: str, node: Any, keys: Collection[str]) -> None:
    node = node if isinstance(node, dict) else {}
    _check_keys(owner, node, keys)
    if missing := [f"`{key}`" for key in keys if node.get(key) is None]:
        raise KnowgenError(f"{owner} needs {', '.join(missing)}.")


def _check_keys(owner: str, node: dict[Any, Any], keys: Collection[str]) -> None:
    for key in node.keys() - set(keys):
        raise KnowgenError(f"{owner} has no `{key}`. {did_you_mean(str(key), keys)}")


def _check_quotes(*lines: str) -> None:
    for line in lines:
        try:
            shlex.split(line)
        except ValueError:
            raise KnowgenError(f"a quotation mark is not closed in: {line}") from None


def _are_texts(items: Any) -> bool:
    return bool(items) and isinstance(items, list) and all(isinstance(i, str) for i in items)
