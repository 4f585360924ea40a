"""What a study's YAML file may hold."""

import shlex
from collections import Counter
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveInt, model_validator

from knowgen.errors import did_you_mean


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


class Family(_Node):
    """Concepts of one kind, of which each seed names one."""

    name: str
    overrides: _Overrides
    #: The ladder: the sizes of the training sets.
    rows: Annotated[list[PositiveInt], AfterValidator(lambda rows: sorted(set(rows)))] = Field(
        min_length=1
    )


class Suite(_Node):
    """A benchmark."""

    version: str
    shared: _Overrides = ""
    #: In each family. Their seeds count from 0.
    n_concepts: PositiveInt
    max_candidates: PositiveInt | None = None
    #: Each learner's overrides, as a Jinja template in which `width` is the number of attributes.
    learners: dict[str, _Overrides | None] = Field(min_length=1)
    families: list[Family] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_distinct_names(self) -> Self:
        counts = Counter(family.name for family in self.families)
        for name in (name for name, count in counts.items() if count > 1):
            raise ValueError(f"{name} is listed twice.")
        return self


class Study(_Node):
    """Either `sweeps` and their `report`, or a `benchmark`."""

    title: str = ""
    description: str = ""
    sweeps: list[_Overrides] = Field(default_factory=list)
    report: list[Any] | None = None
    benchmark: Suite | None = None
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
