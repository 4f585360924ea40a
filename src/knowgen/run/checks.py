"""Everything that can be known to fail before a run trains."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NoReturn

from knowgen.domains.base import Dataset, Domain
from knowgen.errors import KnowgenError, did_you_mean, first_few
from knowgen.learners.adapter import Adapter, reading, traits
from knowgen.run.checkpoints import schedule
from knowgen.run.data import RunData
from knowgen.run.memory import check_memory
from knowgen.run.tuning import MAX_CANDIDATES, N_FOLDS, candidates
from knowgen.sampling.corruption import rare_class
from knowgen.scoring.behaviour import check_influence
from knowgen.settings import Settings, Stream

_DEFAULTS = Settings()
_REHEARSAL_ROWS = 32


def check(domain: Domain, sampler: Any, learner: Any, settings: Settings = _DEFAULTS) -> None:
    """Raise `KnowgenError` for whatever can be known to fail before training. It is quick."""
    check_on(RunData(domain, sampler, settings), domain, learner, settings)


def check_on(data: RunData, domain: Domain, learner: Any, settings: Settings) -> None:
    n_rows = {"n_train": data.n_train, "n_test": data.n_test}
    unpacked = not traits.takes_packed_bits(learner) or settings.missing_rate > 0
    check_memory(domain, n_rows, unpacked=unpacked)
    check_influence(domain, settings)
    rare_class(domain, settings.imbalance_class)
    rows = data.preview(_REHEARSAL_ROWS)
    _check_is_classifier(learner)
    _check_classes(domain, learner)
    seeds = settings.seed_sequence(Stream.LEARNER)
    adapter = Adapter.untrained(learner, domain.schema, domain.class_names, seeds)
    if settings.stop_at_optimal:
        _check_can_stop(domain, adapter.model)
    if settings.tune:
        _check_grid(adapter.model, settings, data.n_train)
        _check_candidates(adapter, rows, settings, data.n_train)
    else:
        _check_parameters(adapter, rows, settings)
        _check_enough_rows(adapter.model, data.n_train)


def _check_is_classifier(learner: Any) -> None:
    if isinstance(learner, type):
        raise KnowgenError(f"The learner must be an instance: write {learner.__name__}().")
    name = type(learner).__name__
    for method in ("fit", "predict", "get_params", "set_params"):
        if not hasattr(learner, method):
            raise KnowgenError(
                f"{name} is not a scikit-learn classifier: it has no {method}. A learner needs "
                "fit and predict, and inherits the rest from sklearn.base.BaseEstimator."
            )
    kind = getattr(traits.tags_of(learner), "estimator_type", None)
    if kind not in (None, "classifier"):
        raise KnowgenError(f"{name} is not a classifier: scikit-learn lists it as {kind!r}.")


def _check_classes(domain: Domain, learner: Any) -> None:
    if len(domain.class_names) > 2 and traits.takes_two_classes_only(learner):
        raise KnowgenError(
            f"{type(traits.steps_of(learner)[-1]).__name__} learns two classes only, and "
            f"{domain.name} has {len(domain.class_names):,}. Choose another learner or domain."
        )


def _check_grid(model: Any, settings: Settings, n_train: int) -> None:
    names = [name for name in model.get_params() if not name.endswith("random_state")]
    if not settings.grid:
        raise KnowgenError(
            "tune=true needs values to try, and this learner's grid is empty. Add "
            f"grid.NAME=[a,b,c], where NAME is one of: {first_few(names, 40)}."
        )
    for key in settings.grid:
        if key not in names:
            raise KnowgenError(
                f"grid.{key} is not a parameter that {type(model).__name__} can tune. "
                f"{did_you_mean(f'grid.{key}', [f'grid.{name}' for name in names])}"
            )
    if (n_candidates := math.prod(map(len, settings.grid.values()))) > MAX_CANDIDATES:
        raise KnowgenError(
            f"The grid has {n_candidates:,} candidates, each to be trained {N_FOLDS} times, and "
            f"the limit is {MAX_CANDIDATES:,}. Give it fewer values."
        )
    if n_train < N_FOLDS:
        raise KnowgenError(
            f"tune=true needs a row for each of {N_FOLDS} folds, and n_train is {n_train}."
        )


def _check_candidates(learner: Adapter, rows: Dataset, settings: Settings, n_train: int) -> None:
    """Each value must be valid in some candidate, and some candidate must have rows enough."""
    n_rows = n_train * (N_FOLDS - 1) // N_FOLDS
    valid: set[tuple[str, str]] = set()
    invalid: dict[tuple[str, str], KnowgenError] = {}
    too_large: list[KnowgenError] = []
    any_fits = False
    for params in candidates(settings.grid):
        values = [(key, repr(value)) for key, value in params.items()]
        if any_fits and valid.issuperset(values):
            continue
        candidate = learner.with_params(params)
        try:
            _check_parameters(candidate, rows, settings)
        except KnowgenError as error:
            invalid = dict.fromkeys(values, error) | invalid
            continue
        valid.update(values)
        try:
            _check_enough_rows(candidate.model, n_rows)
        except KnowgenError as error:
            too_large.append(error)
        else:
            any_fits = True
    if not any_fits:
        first = next(iter(too_large or invalid.values()))
        raise KnowgenError(f"No candidate in the grid can be fitted. {first}")
    for (key, value), problem in invalid.items():
        if (key, value) not in valid:
            raise KnowgenError(f"grid.{key} cannot hold {value}. {problem}")


def _check_can_stop(domain: Domain, model: Any) -> None:
    name = type(model).__name__
    if not reading.offers_rules(model):
        reason = f"{name} yields no rules"
    elif not traits.is_online(model):
        reason = f"{name} trains in one go"
    elif domain.optimal is None:
        reason = f"{domain.name} has no known [O]"
    elif not domain.optimal.unique:
        reason = (
            f"{domain.name} has several minimum covers, and the final rules decide which counts"
        )
    else:
        return
    raise KnowgenError(f"stop_at_optimal=true cannot work here: {reason}. Leave it false.")


class _Started(Exception):
    """The learner has accepted its parameters, and would now begin to train."""


@dataclass
class _StopAtStart:
    n_checkpoints: int

    def start(self, n_steps: int) -> Iterable[int]:
        schedule(n_steps, self.n_checkpoints)
        raise _Started

    def checkpoint(self, step: int) -> NoReturn:
        raise _Started


@contextmanager
def _without_learners_notices() -> Iterator[None]:
    """They would describe the rehearsal's few rows. The real training gives its own."""
    learners = logging.getLogger("knowgen.learners")
    level = learners.level
    learners.setLevel(logging.ERROR)
    try:
        yield
    finally:
        learners.setLevel(level)


def _check_parameters(learner: Adapter, rows: Dataset, settings: Settings) -> None:
    model = learner.model
    params = model.get_params()
    try:
        if traits.takes_monitor(model):
            with suppress(_Started), _without_learners_notices():
                learner.fit(rows.X, rows.y, _StopAtStart(settings.n_checkpoints))
        for part in (model, *params.values()):
            if hasattr(part, "check_params"):
                part.check_params()
            # scikit-learn has no public way to validate parameters short of fitting.
            elif hasattr(part, "_parameter_constraints") and hasattr(part, "_validate_params"):
                part._validate_params()
    except ValueError as error:
        raise KnowgenError(str(error)) from error


def _check_enough_rows(model: Any, n_rows: int) -> None:
    for key, value in model.get_params().items():
        if key.rpartition("__")[2] == "n_neighbors" and isinstance(value, int) and value > n_rows:
            raise KnowgenError(
                f"learner.{key}={value} is more than the {n_rows:,} rows that it would be trained "
                "on. Lower it, or raise n_train."
            )
