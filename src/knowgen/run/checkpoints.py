"""The steps at which training pauses to be scored."""

from __future__ import annotations

import numpy as np

from knowgen.errors import KnowgenError

#: Each checkpoint scores the model, and adds a point to every curve.
MAX_CHECKPOINTS = 100_000


def schedule(n_steps: int, n_checkpoints: int) -> list[int]:
    """Rising steps that end at `n_steps`. Half of them fall in the first quarter."""
    count = min(n_checkpoints, n_steps)
    if count > MAX_CHECKPOINTS:
        raise KnowgenError(
            f"n_checkpoints={n_checkpoints:,} would pause this learner {count:,} times, and the "
            f"limit is {MAX_CHECKPOINTS:,}. Lower it."
        )
    ranks = np.arange(1, count + 1)
    steps = np.maximum(ranks, np.rint(n_steps * (ranks / count) ** 2)).astype(np.int64)
    return list(steps.tolist())
