"""Learners in order of their mean score, and how sure that order is."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from knowgen.report.analysis import statistics
from knowgen.report.analysis.statistics import ALPHA, Floats

_N_RESAMPLES = 4000
# Means that are equal may still differ in their last bits.
_DECIMALS = 9


def rank(learners: Sequence[str], scores: Floats) -> pd.DataFrame:
    """A row per learner, the best first. `scores` is in percent, by learner, concept and seed.

    `ci_*` and `lead_*` take the concepts as given, and are Student's 95% intervals over the seeds;
    a lead is paired, and over the next learner. `rank_*` also allow for the choice of
    concepts: they hold the middle 95% of a bootstrap that draws both concepts and seeds.
    """
    order = np.argsort(-scores.mean(axis=(1, 2)).round(_DECIMALS), kind="stable")
    scores = scores[order]
    by_seed = scores.mean(axis=1)
    mean = by_seed.mean(axis=1)
    low, high = statistics.t_interval(mean, statistics.sample_std(by_seed.T), by_seed.shape[1])
    resampled, ends = _resampled_means(scores), [ALPHA / 2, 1 - ALPHA / 2]
    rank_low, rank_high = np.quantile(_ranks(resampled), ends, axis=0, method="nearest")
    leads = map(statistics.PairedDifference, by_seed, by_seed[1:])
    ranking = pd.DataFrame(
        {
            "rank": _ranks(mean),
            "learner": np.array(learners)[order],
            "score": mean,
            "ci_low": low.clip(0, 100),
            "ci_high": high.clip(0, 100),
            "rank_low": rank_low,
            "rank_high": rank_high,
        }
    )
    rows = [(lead.mean, lead.low, lead.high) for lead in leads]
    return ranking.join(pd.DataFrame(rows, columns=["lead", "lead_low", "lead_high"], dtype=float))


def _resampled_means(scores: Floats) -> Floats:
    """A row per resample. Every learner meets the same draw, as it met the same data."""
    rng = np.random.default_rng(0)
    concepts, seeds = (
        rng.multinomial(n, np.full(n, 1 / n), _N_RESAMPLES) / n for n in scores.shape[1:]
    )
    return np.asarray(np.einsum("lcs,rc,rs->rl", scores, concepts, seeds))


def _ranks(means: Floats) -> np.ndarray:
    """The ranks along the last axis. Learners that tie share the better rank."""
    rounded = means.round(_DECIMALS)
    return np.asarray(1 + (rounded[..., None, :] > rounded[..., None]).sum(axis=-1))
