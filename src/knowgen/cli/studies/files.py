"""A study's YAML file, found and checked."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from knowgen.cli.config import catalogue
from knowgen.errors import KnowgenError, did_you_mean
from knowgen.records.benchmark import Suite, SuiteConcept
from knowgen.report import check_sections


def _with_closed_quotes(line: str) -> str:
    try:
        shlex.split(line)
    except ValueError:
        raise ValueError(f"a quotation mark is not closed in: {line}") from None
    return line


_Overrides = Annotated[str, AfterValidator(_with_closed_quotes)]


class _Node(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, node: Any) -> Any:
        if not isinstance(node, dict):
            raise ValueError(f"it should have the keys {', '.join(cls.model_fields)}.")
        for key in node.keys() - cls.model_fields.keys():
            raise ValueError(f"there is no `{key}`. {did_you_mean(str(key), cls.model_fields)}")
        return {key: value for key, value in node.items() if value is not None}


class _Concept(_Node):
    name: str
    difficulty: str
    overrides: _Overrides


class _Benchmark(_Node):
    version: str
    shared: _Overrides
    learners: list[str] = Field(min_length=1)
    concepts: list[_Concept] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_distinct_names(self) -> Self:
        for names in (self.learners, [concept.name for concept in self.concepts]):
            for name in (name for name, count in Counter(names).items() if count > 1):
                raise ValueError(f"{name} is listed twice.")
        return self


class Study(_Node):
    """The content of a study's file: either `sweeps` and their `report`, or a `benchmark`."""

    title: str = ""
    description: str = ""
    sweeps: list[_Overrides] = Field(default_factory=list)
    report: list[Any] | None = None
    benchmark: _Benchmark | None = None
    _name: str

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if self.benchmark and (self.sweeps or self.report):
            raise ValueError("a benchmark takes neither `sweeps` nor `report`.")
        if not (self.benchmark or self.sweeps):
            raise ValueError("a study needs `sweeps`: a list of lines of overrides.")
        return self

    @property
    def name(self) -> str:
        return self._name

    @property
    def suite(self) -> Suite | None:
        if (node := self.benchmark) is None:
            return None
        concepts = [SuiteConcept(**concept.model_dump()) for concept in node.concepts]
        return Suite(node.version, node.shared, node.learners, concepts)


def load(name: str, config_dir: str | None = None) -> Study:
    """The study that is given by its name, or by its file's path."""
    file = _find(name, config_dir)
    try:
        study = Study.model_validate(yaml.safe_load(file.read_bytes()))
    except yaml.YAMLError as error:
        raise KnowgenError(f"{file} is not valid YAML: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ", ".join(filter(None, [str(file), ".".join(map(str, first["loc"]))]))
        raise KnowgenError(f"{place}: {first['msg'].removeprefix('Value error, ')}") from None
    if study.report:
        check_sections(study.report)
    study._name, study.title = file.stem, study.title or file.stem
    return study


def _find(name: str, config_dir: str | None) -> Path:
    files = catalogue.files("study", config_dir)
    if name in files:
        catalogue.refuse_ambiguous("study", name, config_dir)
        return files[name]
    if (file := Path(name).expanduser()).is_file():
        return file
    raise KnowgenError(f"There is no study or file {name!r}. {did_you_mean(name, files)}")
