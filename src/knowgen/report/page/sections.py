"""The vocabulary in which a study declares its report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from knowgen import metrics as metric_names
from knowgen.errors import KnowgenError, did_you_mean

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
    "influence": ((), ()),
    "against": (("setting",), ("metrics", "panels", "lines")),
    "boundaries": ((), ()),
    "tuning": ((), ()),
    "scatter": (("metrics", "versus"), ("colour",)),
}

Selection = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Section:
    kind: str
    title: str = ""
    text: str = ""
    select: Selection = field(default_factory=dict)
    pool: Sequence[str] = ()
    metrics: Sequence[str] = ()
    #: The settings that get a panel for each value. None leaves the choice to the report.
    panels: Sequence[str] | None = None
    between: str | None = None
    baseline: str | None = None
    setting: str = ""
    #: Named selections, each drawn as one line.
    lines: Mapping[str, Selection] = field(default_factory=dict)
    versus: str = ""
    colour: str | None = None
    #: Gives the exhibits, for a section that is written in code and not in a study's file.
    make: Callable[[], Sequence[Any]] | None = None

    @property
    def keys(self) -> list[str]:
        """The settings that the section arranges its runs by."""
        return [key for key in (*self.pool, *(self.panels or ()), self.setting, self.colour) if key]


def check_sections(sections: Sequence[Mapping[str, Any] | Section]) -> list[Section]:
    """The sections as objects, or a `KnowgenError` that names the first mistake."""
    if isinstance(sections, str) or not isinstance(sections, Sequence):
        raise KnowgenError("A report is a list of sections, such as `- {kind: table}`.")
    checked = []
    for number, section in enumerate(sections, start=1):
        try:
            checked.append(section if isinstance(section, Section) else _parse(section))
        except KnowgenError as error:
            title = section.get("title") if isinstance(section, Mapping) else None
            name = f"Report section {number}" + (f" ({title})" if title else "")
            raise KnowgenError(f"{name}: {error}") from None
    return checked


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

    fields: dict[str, Any] = {}
    for key, value in words.items():
        if key == "select":
            fields[key] = _selection(key, value)
        elif key == "lines":
            fields[key] = {name: _selection(name, v) for name, v in _mapping(key, value).items()}
        elif key in ("pool", "metrics", "panels"):
            fields[key] = _words(key, value)
        elif isinstance(value, str | int | float | None):
            fields[key] = "" if value is None and key != "baseline" else str(value)
        else:
            raise KnowgenError(f"{key} is a single value, not {value!r}.")
    section = Section(**fields)
    known = metric_names.TIMES if kind == "time_to_100" else metric_names.KNOWN
    for metric in (*section.metrics, *filter(None, [section.versus])):
        # A user's learner may log metrics of its own, so only a near miss is surely a mistake.
        if metric not in known and (kind == "time_to_100" or metric_names.is_misspelt(metric)):
            raise KnowgenError(
                f"kind {kind} knows no metric {metric}. {did_you_mean(metric, known)}"
            )
    return section


def _mapping(key: str, value: object) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise KnowgenError(f"{key} is a mapping, such as `{{learner: xcs}}`, not {value!r}.")
    return {str(name): item for name, item in value.items()}


def _selection(key: str, value: object) -> Selection:
    return {name: _words(name, values) for name, values in _mapping(key, value).items()}


def _words(key: str, value: object) -> list[str]:
    if isinstance(value, Mapping):
        raise KnowgenError(f"{key} is a value or a list of values. Write keys in full, with dots.")
    items = value if isinstance(value, Sequence) and not isinstance(value, str) else [value]
    return [str(item) for item in items]
