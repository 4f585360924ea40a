"""One run: take the next batch of rows, learn from it, and score the model."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from sklearn.base import clone

from knowgen.domains.base import Dataset, Domain
from knowgen.domains.data import DataDomain
from knowgen.domains.drift import Drift
from knowgen.learners.adapter import Adapter
from knowgen.learners.training import Training
from knowgen.run import tuning
from knowgen.run.checks import checked_learner
from knowgen.run.data import Batch, RunData, fingerprint
from knowgen.run.result import Result
from knowgen.run.stopwatch import Stopwatch
from knowgen.run.trainers import trainer_for
from knowgen.sampling.corruption import rare_class
from knowgen.scoring.audit import audit_tables
from knowgen.scoring.checkpoint_scores import TrainingScorer, curves, curves_csv
from knowgen.scoring.drift import DriftScorer
from knowgen.scoring.training_coverage import coverage_metrics, imbalance_metrics
from knowgen.settings import Settings, Stream

#: Told `(step, n_steps, metrics)` at each checkpoint.
Observer: TypeAlias = Callable[[int, int, dict[str, float]], object]

_DEFAULTS = Settings()


def run(
    domain: Domain,
    sampler: Any,
    learner: Any,
    settings: Settings = _DEFAULTS,
    observer: Observer | None = None,
) -> Result:
    """Train a copy of a learner on rows from a domain, and score it. Nothing is written.

    Parameters
    ----------
    domain
        The source of the rows, with the concept to score against if it has one, or a `Drift`.
    sampler
        What chooses the training rows, such as `RIS()`.
    learner
        Any scikit-learn classifier, unfitted.
    settings
        The numbers of rows, the seeds, noise, tuning and so on.
    observer
        Told `(step, n_steps, metrics)` at each checkpoint, while the clock is stopped.

    Returns
    -------
    Result

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from knowgen import RIS, Position
    >>> result = run(Position(bits=5), RIS(), DecisionTreeClassifier(), Settings(seed=1))
    >>> result.metrics["exact_accuracy"], result.metrics["pct_recovered"]
    (1.0, 100.0)
    """
    started, stopwatch = time.time(), Stopwatch()
    data = RunData(domain, sampler, settings)
    domain, model = data.domain, checked_learner(data, learner, settings)
    tables, tuned = {"concept.txt": domain.describe()}, {}
    if settings.tune:
        rng, groups = settings.rng(Stream.FOLDS), data.copy_groups()
        scored = tuning.cross_validate(
            model, settings.grid, data.train, rng, groups, settings.tune_folds
        )
        tuned, tables["validation.csv"] = tuning.best(scored), tuning.validation_csv(scored)
        model = model.with_params(tuned)
    trainer, scorer = trainer_for(model, data, settings), _scorer_for(model, data, settings)

    for batch in data.batches(trainer.current_model):
        training = trainer.start(batch)
        n_steps = training.n_steps + batch.n_later
        checkpoints = trainer.checkpoints(training)
        scorer.expect(len(checkpoints))
        with stopwatch.running():
            for step in _steps_reached(training, checkpoints):
                if step == n_steps:  # this point waits for `finish`, which may compact the rules
                    break
                with stopwatch.paused():
                    point = scorer.checkpoint(step, trainer.model)
                    if settings.stop_at_optimal and _holds_optimal(point):
                        break
                    if observer is not None:
                        observer(step, n_steps, dict(point))
            training.finish()

    presented = trainer.presented(batch, step)
    found = scorer.finish(step, trainer.model, presented)
    tables |= found.tables
    if isinstance(domain, DataDomain) and scorer.rules is not None:
        tables |= audit_tables(domain, scorer.rules, data.tests[0], tables["rules.csv"])
    metrics = found.metrics | data.metrics | _data_metrics(data, batch, presented, settings)
    metrics |= {"fit_seconds": stopwatch.seconds, "fit_cpu_seconds": stopwatch.cpu_seconds}
    if checkpoints:
        metrics["n_trials"], tables["curves.csv"] = float(step), curves_csv(scorer.points)
        if observer is not None:
            observer(step, n_steps, dict(scorer.points[step]))
    return Result(
        metrics=metrics,
        curves=curves(scorer.points) if checkpoints else {},
        tuned=tuned,
        data_fingerprint=fingerprint(batch.rows),
        model=model.model,
        domain=domain,
        train=batch.rows,
        test=data.tests[-1],
        rules=scorer.rules,
        tables=tables,
        unrecovered=found.unrecovered,
        recovered=found.recovered,
        untestable=found.untestable,
        sampler=sampler,
        learner=clone(learner, safe=False),
        settings=settings,
        started=started,
        _columns=model.columns,
    )


def _scorer_for(model: Adapter, data: RunData, settings: Settings) -> TrainingScorer | DriftScorer:
    if isinstance(data.domain, Drift):
        return DriftScorer(data.domain, model, data.train, data.tests, settings)
    train = None if data.n_rounds else data.train
    return TrainingScorer(data.domain.concept, model, train, data.tests[0], settings)


def _steps_reached(training: Training, checkpoints: list[int]) -> Iterator[int]:
    """Train to each checkpoint in turn, and then to the end. An epoch may pass over several."""
    for step in checkpoints:
        if training.step < step < training.n_steps and training.advance(step) < training.n_steps:
            yield training.step
    yield training.advance(training.n_steps)


def _holds_optimal(point: dict[str, float]) -> bool:
    return point.get("pct_optimal", point.get("pct_best_action")) == 100


def _data_metrics(
    data: RunData, last: Batch, presented: Dataset, settings: Settings
) -> dict[str, float]:
    domain, train = data.phases[-1], last.rows[last.start :] if data.has_drift else last.rows
    rare = rare_class(domain, settings.imbalance_class)
    metrics = coverage_metrics(domain, presented)
    metrics |= imbalance_metrics(train, len(domain.class_names), rare)
    if data.n_rounds:
        metrics["n_rounds"] = float(data.n_rounds)
    if settings.complexity:
        from knowgen.scoring.data_complexity import complexity_metrics

        rng = settings.rng(Stream.COMPLEXITY)
        metrics |= complexity_metrics(train.X, train.y, rng, domain.schema)
    return metrics
