"""The sections that a study may declare for its report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import BeforeValidator

from knowgen.errors import KnowgenError, did_you_mean
from knowgen.metrics import METRICS, TIMES
from knowgen.validation import annotations_of, checked

_COMMON = ("kind", "title", "text", "select", "pool")
#: For each kind, the keys that it needs and the further keys that it takes.
KINDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "text": (("text",), ()),
    "findings": ((), ("metrics",)),
    "table": ((), ("metrics",)),
    "scores": ((), ("metrics",)),
    "curves": ((), ("metrics", "panels", "lines")),
    "tests": ((), ("metrics", "between", "baseline")),
    "time_to_100": ((), ("metrics", "panels")),
    "rows_needed": ((), ("panels",)),
    "recovery": ((), ()),
    "rules": ((), ()),
    "drift": ((), ()),
    "stability": ((), ()),
    "influence": ((), ()),
    "against": (("setting",), ("metrics", "panels", "lines")),
    "boundaries": ((), ()),
    "tuning": ((), ()),
    "scatter": (("metrics", "versus"), ("colour",)),
}


def _as_text(value: Any) -> Any:
    """YAML reads `10` as a number, where a logged setting is text."""
    return str(value) if isinstance(value, int | float | None) else value


def _as_list(value: Any) -> Any:
    if isinstance(value, Mapping):
        raise ValueError("Input should be a value or a list. Write keys in full, with dots")
    return value if isinstance(value, list | tuple) else [value]


Prose = Annotated[str, BeforeValidator(lambda value: "" if value is None else _as_text(value))]
Word = Annotated[str, BeforeValidator(_as_text)]
Words = Annotated[Sequence[Word], BeforeValidator(_as_list)]
Selection = Mapping[Word, Words]


@dataclass(frozen=True)
class Section:
    """One entry of a study's `report`."""

    kind: str
    title: Prose = ""
    text: Prose = ""
    select: Selection = field(default_factory=dict)
    pool: Words = ()
    metrics: Words = ()
    #: The settings that get a panel for each value. None leaves the choice to the report.
    panels: Words | None = None
    between: Prose = ""
    baseline: Word = ""
    setting: Prose = ""
    #: Named selections, each drawn as one line.
    lines: Mapping[Word, Selection] = field(default_factory=dict)
    versus: Prose = ""
    colour: Prose = ""

    @property
    def keys(self) -> list[str]:
        """The settings that the section arranges its runs by."""
        return [key for key in (*self.pool, *(self.panels or ()), self.setting, self.colour) if key]


def check_sections(sections: Sequence[Mapping[str, Any] | Section]) -> list[Section]:
    """The sections as objects, or a `KnowgenError` that names the first mistake."""
    if isinstance(sections, str) or not isinstance(sections, Sequence):
        raise KnowgenError("A report is a list of sections, such as `- {kind: table}`.")
    parsed = []
    for number, section in enumerate(sections, start=1):
        try:
            parsed.append(section if isinstance(section, Section) else _parse(section))
        except KnowgenError as error:
            title = section.get("title") if isinstance(section, Mapping) else None
            name = f"Report section {number}" + (f" ({title})" if title else "")
            raise KnowgenError(f"{name}: {error}") from None
    return parsed


def _parse(words: Mapping[str, Any]) -> Section:
    if not isinstance(words, Mapping):
        raise KnowgenError(f"{words!r} is not a mapping, such as `{{kind: table}}`.")
    kind = str(words.get("kind", ""))
    if kind not in KINDS:
        mistake = f"there is no kind {kind}" if kind else "it needs a kind"
        raise KnowgenError(f"{mistake}. {did_you_mean(kind, KINDS)}")
    needed, optional = KINDS[kind]
    for key in words:
        if key not in (allowed := (*_COMMON, *needed, *optional)):
            raise KnowgenError(f"kind {kind} takes no {key}. {did_you_mean(str(key), allowed)}")
    if missing := [key for key in needed if not words.get(key)]:
        raise KnowgenError(f"kind {kind} needs {' and '.join(missing)}.")
    if "baseline" in words and "between" not in words:
        raise KnowgenError("a baseline is a value of one setting: name that with `between`.")

    types = annotations_of(Section)
    section = Section(**{key: checked(key, value, types[key]) for key, value in words.items()})
    known = TIMES if kind == "time_to_100" else METRICS
    for metric in {*section.metrics, section.versus} - {"", *known}:
        # A user's learner may log metrics of its own, so only a near miss is surely a mistake.
        if kind == "time_to_100" or get_close_matches(metric, known, cutoff=0.9):
            raise KnowgenError(
                f"kind {kind} knows no metric {metric}. {did_you_mean(metric, known)}"
            )
    return section
