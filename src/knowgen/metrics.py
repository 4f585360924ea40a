"""The table of metrics: each one's name, title, meaning, scale and good direction."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

NOTHING = "–"
ESTIMATE = "≈"

#: Where a metric is shown unless others are asked for: the rounded tables and their tests, a
#: report's findings, its plots of final scores and of mean curves, a run's `trajectory.png`, and
#: the subtitle of its `boundary.png`.
Place = Literal["table", "findings", "scores", "curves", "trajectory", "subtitle"]


class Metric(NamedTuple):
    """One row of the table."""

    #: As it is logged.
    name: str
    title: str
    #: A percent runs from 0 to 100, a share from 0 to 1, and the others from 0 up.
    scale: Literal["percent", "share", "count", "number"]
    #: The good direction. None for a fact about the concept or the data.
    better: Literal["higher", "lower"] | None = None
    #: The words that follow the value when a model's scores are listed. Without them it is not.
    meaning: str = ""
    #: For a time to 100%, the metric that must reach it.
    time_of: str | None = None
    #: For a metric that may be an estimate, the one that is 1 where it is exact.
    exact_if: str | None = None
    #: For a time to 100%, a metric that a run logs only if it looked for that time.
    timed_if: str | None = None
    #: A metric that is always shown beside this one, which alone could mislead.
    companion: str | None = None
    shown_in: tuple[Place, ...] = ()


RECOVERED = Metric(
    "pct_recovered",
    "%[R]",
    "percent",
    "higher",
    "of the concept's rules are followed by the model's answers",
    exact_if="recovered_exact",
    shown_in=("table", "findings", "scores", "curves", "trajectory", "subtitle"),
)

# In the order that tables show them.
_TABLE = (
    RECOVERED,
    Metric(
        "pct_optimal",
        "%[O]",
        "percent",
        "higher",
        "of [O] is written in the model",
        companion="pct_optimal_strict",
        shown_in=("table", "curves", "trajectory"),
    ),
    Metric(
        "pct_optimal_strict",
        "strict %[O]",
        "percent",
        "higher",
        "of [O] is written in rules that are experienced and right",
        shown_in=("trajectory",),
    ),
    Metric(
        "pct_best_action",
        "%[B]",
        "percent",
        "higher",
        "of [B] is written in the model",
        shown_in=("table", "findings", "scores", "curves", "trajectory"),
    ),
    Metric(
        "pct_rules_optimal",
        "precision (%)",
        "percent",
        "higher",
        "of the model's rules are optimal",
        shown_in=("scores",),
    ),
    Metric("pct_population_optimal", "% of population in [O]", "percent", "higher"),
    Metric(
        "pct_supported",
        "supported (%)",
        "percent",
        None,
        "of the concept's rules are supported by the training rows",
    ),
    Metric(
        "pct_stale",
        "stale rules (%)",
        "percent",
        "lower",
        "of the former concept's rules that are now false are still followed",
        exact_if="recovered_exact",
        shown_in=("curves", "trajectory"),
    ),
    Metric("mean_best_overlap", "mean best overlap", "share", "higher"),
    Metric(
        "train_accuracy",
        "training accuracy",
        "share",
        "higher",
        "on the training set",
        shown_in=("trajectory",),
    ),
    Metric(
        "test_accuracy",
        "test accuracy",
        "share",
        "higher",
        "on the test set",
        shown_in=("table", "findings", "scores", "curves", "trajectory", "subtitle"),
    ),
    Metric("exact_accuracy", "exact accuracy", "share", "higher", "on every input"),
    Metric("balanced_accuracy", "balanced accuracy", "share", "higher"),
    Metric("unseen_accuracy", "accuracy on unseen inputs", "share", "higher"),
    Metric("bayes_accuracy", "Bayes accuracy", "share"),
    Metric("majority_accuracy", "majority accuracy", "share"),
    Metric(
        "trials_to_optimal",
        "trials to 100% [O]",
        "count",
        "lower",
        time_of="pct_optimal",
        timed_if="pct_optimal",
    ),
    Metric(
        "trials_to_best_action",
        "trials to 100% [B]",
        "count",
        "lower",
        time_of="pct_best_action",
        timed_if="pct_best_action",
    ),
    Metric(
        "trials_to_recovered",
        "trials to 100% [R]",
        "count",
        "lower",
        time_of=RECOVERED.name,
        timed_if="recovered_checkpoints",
    ),
    Metric(
        "irrelevant_influence",
        "influence of irrelevant features",
        "number",
        "lower",
        "is the sum over the features that the concept ignores",
        exact_if="influence_exact",
    ),
    Metric("n_rules", "rules", "count", "lower", "distinct rules in the model"),
    Metric("optimal_size", "size of [O]", "count"),
    Metric("llil", "LLIL", "count"),
    Metric(
        "train_loss",
        "training loss",
        "number",
        "lower",
        shown_in=("curves", "trajectory"),
    ),
    Metric("system_error", "system error", "share", "lower"),
    Metric("fit_seconds", "seconds to fit", "number", "lower"),
    Metric("fit_cpu_seconds", "CPU seconds to fit", "number", "lower"),
    Metric("n_trials", "trials", "count"),
    Metric("n_phases", "phases", "count"),
    Metric("n_rounds", "rounds", "count"),
    Metric("n_niches", "niches", "count"),
    Metric("niches_covered", "niches covered", "count"),
    Metric("inputs_covered", "inputs covered", "count"),
    Metric("label_agreement", "label agreement", "share"),
    Metric("test_share", "test share", "share"),
)
METRICS = {metric.name: metric for metric in _TABLE}
#: Each time to 100%, with the metric that must reach it.
TIMES = {metric.name: metric.time_of for metric in _TABLE if metric.time_of}
#: The last columns of a default table without %[O], which a narrow terminal leaves out.
IF_THERE_IS_ROOM = ("trials_to_best_action", "n_rules")

#: Followed by the number of a phase of a drift, from 1.
ROWS_TO_RECOVER = "rows_to_recover_phase_"

_RANKS = {name: rank for rank, name in enumerate(METRICS)}
# These are logged once for each class, as NAME_class_0 and so on.
_OF_CLASS = {
    "recall": Metric("recall", "recall", "share", "higher"),
    "pct_best_action": METRICS["pct_best_action"],
}


def look_up(name: str) -> Metric | None:
    """The row for a logged name; None for a metric that a user's own learner reports.

    >>> look_up("recall_class_1").better, look_up("complexity_f1").title
    ('higher', 'F1')
    """
    if name.startswith("complexity_"):
        return Metric(name, name.removeprefix("complexity_").upper(), "number")
    if is_recovery_time(name):
        title = f"rows to recover in phase {name.removeprefix(ROWS_TO_RECOVER)}"
        return Metric(name, title, "count", "lower", time_of=RECOVERED.name)
    stem, _, index = name.partition("_class_")
    return _OF_CLASS.get(stem) if index.isdecimal() else METRICS.get(name)


def label(metric: str, class_names: Sequence[str] = ()) -> str:
    """The title of a logged metric.

    >>> label("recall_class_1", ["raw", "ripe"]), label("recall_class_1")
    ('recall of class ripe', 'recall of 2nd class')
    """
    if (row := look_up(metric)) is None:
        return metric.replace("_", " ")
    if row.name == metric:
        return row.title
    if (index := int(metric.rpartition("_")[2])) < len(class_names):
        return f"{row.title} of class {class_names[index]}"
    # The metric counts from 0, and a bare number would read as the class's name.
    return f"{row.title} of {_ordinal(index + 1)} class"


def is_recovery_time(metric: str) -> bool:
    return metric.startswith(ROWS_TO_RECOVER) and metric.removeprefix(ROWS_TO_RECOVER).isdecimal()


def is_time(metric: str) -> bool:
    """Whether it is a time to 100%, which a run that never got there does not log."""
    return metric in TIMES or is_recovery_time(metric)


def goal(time: str) -> str:
    """What a time to 100% waits for, such as `100% [O]`."""
    time = "trials_to_recovered" if is_recovery_time(time) else time
    return METRICS[time].title.removeprefix("trials to ")


def is_estimate(metric: str, logged: Mapping[str, float]) -> bool:
    """Whether a run, which logged these metrics, estimated this one from random draws."""
    row = METRICS.get(metric)
    return row is not None and row.exact_if is not None and logged.get(row.exact_if) == 0


def shown_in(place: Place) -> list[str]:
    """The metrics that a place shows by default."""
    return [metric.name for metric in _TABLE if place in metric.shown_in]


def in_order(metrics: Iterable[str]) -> list[str]:
    """The metrics in the order of the table, and then any others."""
    return sorted(
        metrics, key=lambda metric: (_RANKS.get(metric, len(_RANKS)), len(metric), metric)
    )


def with_companions(metrics: Iterable[str], *, precision: bool = False) -> list[str]:
    """The metrics, each followed by its companion. With `precision`, that follows %[B]."""
    companions = {metric.name: metric.companion for metric in _TABLE if metric.companion}
    companions |= {"pct_best_action": "pct_rules_optimal"} if precision else {}
    return list(dict.fromkeys(name for m in metrics for name in (m, companions.get(m, m))))


def headline(available: Iterable[str]) -> list[str]:
    """The metrics of a default table: the main scores, and more where there is room."""
    present = set(available)
    wanted = shown_in("table")
    if "n_phases" in present:
        wanted = [RECOVERED.name, "test_accuracy", "pct_stale"]
        wanted += in_order(filter(is_recovery_time, present))
    elif "pct_optimal" in present:
        wanted += ["trials_to_optimal"]
    elif "pct_best_action" in present:
        wanted += IF_THERE_IS_ROOM
    else:
        wanted = in_order([*wanted, "train_accuracy"])
    return [m for m in with_companions(wanted) if m in present] or in_order(present)[:4]


def limits(metric: str) -> tuple[float, float]:
    """The values that a metric can take."""
    if (row := look_up(metric)) is None:
        return -math.inf, math.inf
    return 0.0, {"percent": 100.0, "share": 1.0}.get(row.scale, math.inf)


def show(metric: str, value: float) -> str:
    """A value, rounded as suits its metric."""
    if math.isnan(value):
        return NOTHING
    if abs(value) >= 1e12:
        return f"{value:.3g}"
    scale = getattr(look_up(metric), "scale", "number")
    if scale == "percent":
        return f"{value:z.1f}"
    if scale == "count" or abs(value) >= 1000:
        return f"{value:z,.1f}".removesuffix(".0") if abs(value) < 100 else f"{value:,.0f}"
    return f"{value:z.3f}"


def interval(metric: str, low: float, high: float) -> str:
    """An interval in brackets; empty if it has no width."""
    return f"[{show(metric, low)}, {show(metric, high)}]" if high > low else ""


def _ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"
