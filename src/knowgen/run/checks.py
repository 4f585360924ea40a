"""Everything that can be known to fail before a run trains."""

from __future__ import annotations

import math
from typing import Any

from knowgen.domains.base import Dataset, Domain
from knowgen.domains.data import DataDomain
from knowgen.errors import KnowgenError, did_you_mean, first_few
from knowgen.learners.adapter import Adapter
from knowgen.run.batch_checks import check_batches
from knowgen.run.checkpoints import schedule
from knowgen.run.data import RunData
from knowgen.run.memory import check_memory
from knowgen.run.tuning import MAX_CANDIDATES, candidates
from knowgen.sampling.corruption import rare_class
from knowgen.settings import N_FOLDS, Settings, Stream

_DEFAULTS = Settings()
_TRIAL_ROWS = 32


def check(domain: Domain, sampler: Any, learner: Any, settings: Settings = _DEFAULTS) -> None:
    """Refuse whatever can be known to fail before training. It is quick.

    Parameters
    ----------
    domain, sampler, learner, settings
        As for `run`.

    Raises
    ------
    KnowgenError
    """
    checked_learner(RunData(domain, sampler, settings), learner, settings)


def checked_learner(data: RunData, learner: Any, settings: Settings) -> Adapter:
    """The learner, seeded and untrained, once the run has passed every check."""
    domain, seeds = data.domain, settings.seed_sequence(Stream.LEARNER)
    adapter = Adapter.untrained(
        learner, domain.schema, domain.class_names, seeds, from_file=isinstance(domain, DataDomain)
    )
    is_packed = adapter.wrapper.takes_packed_bits and not settings.missing_rate
    n_rows = {"n_train": data.n_rows, "n_test": data.n_test * len(data.phases)}
    check_memory(domain, n_rows, None if is_packed else adapter.columns.row_bytes)
    if settings.influence and domain.concept is None:
        raise KnowgenError(
            f"influence=true compares the model with the concept, and {domain.name} is data "
            "without a known concept. Leave it false."
        )
    rare_class(domain, settings.imbalance_class)
    rows = data.preview(_TRIAL_ROWS)
    check_batches(data, adapter, rows, settings)
    if len(domain.class_names) > 2 and adapter.wrapper.two_classes_only:
        raise KnowgenError(
            f"{adapter.wrapper.classifier_name} learns two classes only, and {domain.name} has "
            f"{len(domain.class_names):,}. Choose another learner or domain."
        )
    if settings.stop_at_optimal:
        _check_can_stop(domain, adapter)
    if settings.tune:
        _check_grid(adapter.model, settings, data.n_train)
        _check_candidates(adapter, rows, settings, data.n_train)
    else:
        _check_parameters(adapter, rows, settings)
        adapter.wrapper.check_enough_rows(data.n_train)
    return adapter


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
            f"The grid has {n_candidates:,} candidates, and the limit "
            f"is {MAX_CANDIDATES:,}. Give it fewer values."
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
            candidate.wrapper.check_enough_rows(n_rows)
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


def _check_can_stop(domain: Domain, learner: Adapter) -> None:
    name = learner.name
    if not learner.wrapper.offers_rules:
        reason = f"{name} yields no rules"
    elif not learner.wrapper.is_online:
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


def _check_parameters(learner: Adapter, rows: Dataset, settings: Settings) -> None:
    if (n_steps := learner.check_parameters(rows.X, rows.y)) is not None:
        schedule(n_steps, settings.n_checkpoints)
