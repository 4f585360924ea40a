"""What cannot work in a run whose rows come in rounds or in phases."""

from __future__ import annotations

from knowgen.domains.dataset import Dataset
from knowgen.errors import KnowgenError
from knowgen.learners.adapter import Adapter
from knowgen.run.checkpoints import schedule
from knowgen.run.data import RunData
from knowgen.sampling.current_model import check_has_confidence
from knowgen.settings import Settings


def check_batches(data: RunData, learner: Adapter, rows: Dataset, settings: Settings) -> None:
    """`rows` are a few, on which to try the learner."""
    if data.has_drift:
        _check_drift(data, learner, rows, settings)
    elif settings.drift_width or settings.window:
        key = "drift_width" if settings.drift_width else "window"
        raise KnowgenError(f"{key} needs a concept that changes, as with drift=[{{seed:1}}].")
    if data.asks_model:
        _check_can_ask(data, learner, settings)
    if data.has_drift or data.n_rounds:
        cause = "drift" if data.has_drift else "a sampler's rounds"
        if settings.tune:
            raise KnowgenError(
                f"tune=true cannot go with {cause}, since it would choose by rows that have not "
                "arrived yet. Sweep over the learner's settings instead."
            )
        if settings.stop_at_optimal:
            raise KnowgenError(f"stop_at_optimal=true cannot go with {cause}. Leave it false.")


def _check_drift(data: RunData, learner: Adapter, rows: Dataset, settings: Settings) -> None:
    if data.is_from_file:
        raise KnowgenError("drift draws the rows of each phase, so it cannot go with sampler=file.")
    if data.n_rounds:
        raise KnowgenError(
            "drift cannot go with a sampler that works in rounds. Its curves have n_checkpoints "
            "points in each phase."
        )
    if settings.drift_width > data.n_train:
        raise KnowgenError(
            f"drift_width={settings.drift_width:,} is more than the {data.n_train:,} rows of a "
            "phase. Lower it, or raise n_train."
        )
    schedule(data.n_train, settings.n_checkpoints)
    if learner.wrapper.learns_row_by_row:
        learner.with_params({}).start(rows.X, rows.y, first_phase=len(rows))
    elif settings.window:
        try:
            learner.wrapper.check_enough_rows(settings.window)
        except KnowgenError as error:
            raise KnowgenError(str(error).replace("n_train", "window")) from None


def _check_can_ask(data: RunData, learner: Adapter, settings: Settings) -> None:
    if data.is_from_file:
        raise KnowgenError(
            f"A sampler that asks the model draws new inputs, and {data.domain.name} has only the "
            "rows of its file. Leave the sampler out."
        )
    if settings.imbalance != 1:
        raise KnowgenError(
            "imbalance would throw away labels that the sampler has asked for. Leave it at 1."
        )
    if data.needs_confidence:
        check_has_confidence(learner)
