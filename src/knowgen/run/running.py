"""One run: take the next batch of rows, learn from it, and score the model."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, TypeAlias

from sklearn.base import clone

from knowgen.domains.base import Dataset, Domain
from knowgen.learners.adapter import Adapter
from knowgen.run import tuning
from knowgen.run.checkpoints import schedule
from knowgen.run.checks import checked_learner
from knowgen.run.data import Batch, RunData, fingerprint
from knowgen.run.result import Result
from knowgen.run.stopwatch import Stopwatch
from knowgen.sampling.corruption import rare_class
from knowgen.scoring.coverage import coverage_metrics, imbalance_metrics
from knowgen.scoring.training import TrainingScorer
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
        The source of the rows, with the concept to score against if it has one.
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

    for batch in data.batches():
        if settings.tune:
            rng, groups = settings.rng(Stream.FOLDS), data.copy_groups()
            scored = tuning.cross_validate(model, settings.grid, batch.train, rng, groups)
            tuned, tables["validation.csv"] = tuning.best(scored), tuning.validation_csv(scored)
            model = model.with_params(tuned)
        scorer, step, n_steps = _learn(model, batch, settings, stopwatch, observer)
        presented = batch.train[:step]
        found = scorer.finish(step, presented)

    metrics = found.metrics | data.metrics | _data_metrics(domain, batch.train, presented, settings)
    metrics |= {"fit_seconds": stopwatch.seconds, "fit_cpu_seconds": stopwatch.cpu_seconds}
    if scorer.has_curves:
        metrics["n_trials"], tables["curves.csv"] = float(step), scorer.curves_csv()
        if observer is not None:
            observer(step, n_steps, dict(scorer.points[step]))
    return Result(
        metrics=metrics,
        curves=scorer.curves() if scorer.has_curves else {},
        tuned=tuned,
        data_fingerprint=fingerprint(batch.train),
        model=model.model,
        domain=domain,
        train=batch.train,
        test=batch.test,
        rules=scorer.rules,
        tables=tables | found.tables,
        unrecovered=found.unrecovered,
        recovered=found.recovered,
        sampler=sampler,
        learner=clone(learner),
        settings=settings,
        started=started,
        _columns=model.columns,
    )


def _learn(
    model: Adapter,
    batch: Batch,
    settings: Settings,
    stopwatch: Stopwatch,
    observer: Observer | None,
) -> tuple[TrainingScorer, int, int]:
    """Train, with a pause at each checkpoint. Returns the steps taken, and those planned."""
    training = model.start(batch.train.X, batch.train.y)
    steps = schedule(training.n_steps, settings.n_checkpoints) if training.is_online else []
    scorer = TrainingScorer(batch.concept, model, batch.train, batch.test, settings, len(steps))
    with stopwatch.running():
        # The last point waits for `finish`, which may yet compact the rules.
        for step in (step for step in steps if step > training.step):
            if training.advance(step) == training.n_steps:
                break
            with stopwatch.paused():
                point = scorer.checkpoint(training.step)
                if settings.stop_at_optimal and _holds_optimal(point):
                    break
                if observer is not None:
                    observer(training.step, training.n_steps, dict(point))
        else:
            training.advance(training.n_steps)
        training.finish()
    return scorer, training.step, training.n_steps


def _holds_optimal(point: dict[str, float]) -> bool:
    return point.get("pct_optimal", point.get("pct_best_action")) == 100


def _data_metrics(
    domain: Domain, train: Dataset, presented: Dataset, settings: Settings
) -> dict[str, float]:
    rare = rare_class(domain, settings.imbalance_class)
    metrics = coverage_metrics(domain, presented)
    metrics |= imbalance_metrics(train, len(domain.class_names), rare)
    if settings.complexity:
        from knowgen.scoring.complexity import complexity_metrics

        rng = settings.rng(Stream.COMPLEXITY)
        metrics |= complexity_metrics(train.X, train.y, rng, domain.schema)
    return metrics
