"""How the MLflow UI shows knowgen's runs: columns, charts, colours and descriptions."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any

from knowgen.errors import shortened
from knowgen.metrics import METRICS, headline
from knowgen.records import identity
from knowgen.records.stored_run import ERROR_TAG, StoredRun
from knowgen.tracking.location import redact

#: A run's page lists its charts by name, but puts those with a prefix first. So the main curves
#: are stored a second time under this one.
CURVES_PREFIX = "Curves/"
DESCRIPTION_TAG = "mlflow.note.content"
_HEADLINES = dict.fromkeys([*headline(METRICS.keys() - {"n_phases"}), *headline(METRICS)])
#: The headline scores of a fixed concept and of a drifting one, without the counts and the times.
MAIN_METRICS = tuple(name for name in _HEADLINES if METRICS[name].scale != "count")

# Paul Tol's vibrant and muted colours, which readers with colour blindness can tell apart.
COLOURS = (
    *("#0077bb", "#ee7733", "#009988", "#cc3311", "#33bbee", "#ee3377"),
    *("#332288", "#ddcc77", "#117733", "#882255", "#999933", "#888888"),
)
_COLOUR_TAG = "mlflow.runColor"
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~@$]|:(?=\S*[:/])|^[-+#=]|(?<=\d)\.(?= )|(?<=www)\.")
_LONG_WORD = re.compile(r"\S{40}(?=\S)")
_MOST_PARAMS = 8
_NAME_COLUMN = "attributes.`Run Name`"
_PIXELS_PER_LETTER, _PADDING, _WIDEST = 7, 50, 380


def colour_tags(newest_first: Sequence[StoredRun]) -> Iterator[dict[str, str]]:
    """A tag for each next run, starting with the colours that have gone unused for longest."""
    used = [run.tags.get(_COLOUR_TAG) for run in newest_first]
    ages = {colour: used.index(colour) if colour in used else len(used) for colour in COLOURS}
    return cycle({_COLOUR_TAG: colour} for colour in sorted(ages, key=lambda c: -ages[c]))


def as_markdown(line: str) -> str:
    """A line of text that a description shows as it is, and can wrap even within a long word."""
    breakable = _LONG_WORD.sub("\\g<0>\N{ZERO WIDTH SPACE}", line.strip())
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", breakable)


def failure_tags(cause: str, trace: str = "") -> dict[str, str]:
    """The tags of a failed run: its cause as the description, and again with the traceback."""
    lines = shortened(redact(cause), 1000).splitlines()
    return {
        ERROR_TAG: redact(f"{cause}\n{trace}".strip())[:5000],
        DESCRIPTION_TAG: "**Failed.** " + "  \n".join(map(as_markdown, lines)),
    }


def without_copies(metrics: Mapping[str, float]) -> dict[str, float]:
    return {name: value for name, value in metrics.items() if not name.startswith(CURVES_PREFIX)}


def list_view(runs: Sequence[StoredRun]) -> dict[str, Any]:
    """The UI's state for a list with the scores, and the settings in which runs differ."""
    # Runs that are under way have no scores yet.
    metrics = [m for m in MAIN_METRICS if any(m in run.metrics for run in runs)] or MAIN_METRICS
    widths = {_NAME_COLUMN: _width(run.name for run in runs)}
    widths |= {f"metrics.`{metric}`": _width([metric]) for metric in metrics}
    for key in _differing_keys(runs)[:_MOST_PARAMS]:
        widths[f"params.`{key}`"] = _width([key, *(run.params.get(key, "") for run in runs)])
    return {
        "selectedColumns": list(widths)[1:],
        "columnOrder": list(widths),
        "columnWidths": widths,
        "compareRunSections": [{"uuid": "scores", "name": "Scores", "display": True}],
        "compareRunCharts": [_chart(metric) for metric in metrics],
        "isAccordionReordered": True,
    }


def _differing_keys(runs: Sequence[StoredRun]) -> list[str]:
    """A component's own settings count only where they differ among the runs that have them."""
    values: dict[str, set[str]] = {}
    for run in runs:
        for key, value in run.params.items():
            owner = run.params.get(key.partition(".")[0], "") if "." in key else ""
            values.setdefault(f"{key} {owner}", set()).add(identity.canonical(key, value))
    keys = {name.partition(" ")[0] for name, found in values.items() if len(found) > 1}
    keys = {key for key in keys if key.partition(".")[0] not in identity.BOOKKEEPING_KEYS}
    if all(len({run.params.get(key) for key in identity.ALL_SEED_KEYS}) == 1 for run in runs):
        keys -= set(identity.SEED_KEYS)
    components = ("domain", "learner", "sampler")
    return sorted(keys, key=lambda key: (key not in components, "seed" not in key, key))


def _width(texts: Iterable[str]) -> int:
    return min(_PADDING + _PIXELS_PER_LETTER * max(map(len, texts), default=20), _WIDEST)


def _chart(metric: str) -> dict[str, Any]:
    return {
        "uuid": metric,
        "type": "LINE",
        "metricKey": metric,
        "metricSectionId": "scores",
        "runsCountToCompare": 10,
        "xAxisKey": "step",
        "yAxisKey": "metric",
        "lineSmoothness": 0,
    }
