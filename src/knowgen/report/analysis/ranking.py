"""Learners in order of their mean score, and how sure that order is.

`scores` are in percent, with a row per learner and a column per independent draw of concepts.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from knowgen.report.analysis import statistics
from knowgen.report.analysis.statistics import ALPHA, Floats

# Means that are equal may still differ in their last bits.
_DECIMALS = 9


def rank(learners: Sequence[str], scores: Floats) -> pd.DataFrame:
    """A row per learner, the best first, with 95% intervals for its score and its rank.

    A learner ranks below those that clearly beat it, and above those that it clearly beats.
    """
    mean, beats = scores.mean(axis=1), clearly_beats(scores)
    low, high = statistics.t_interval(mean, statistics.sample_std(scores.T), scores.shape[1])
    columns = {
        "rank": places(scores),
        "learner": learners,
        "score": mean,
        "score_low": low.clip(0, 100),
        "score_high": high.clip(0, 100),
        "rank_low": 1 + beats.sum(axis=0),
        "rank_high": len(scores) - beats.sum(axis=1),
    }
    return pd.DataFrame(columns).sort_values("rank", kind="stable", ignore_index=True)


def places(scores: Floats) -> np.ndarray:
    """Each learner's rank. Those that tie share the better one."""
    mean = scores.mean(axis=1).round(_DECIMALS)
    return np.asarray(1 + (mean > mean[:, None]).sum(axis=1))


def clearly_beats(scores: Floats) -> np.ndarray:
    """Whether the row's learner beats the column's, by a paired t-test corrected for its rivals.

    The correction is Bonferroni's. A percentile bootstrap of the ranks would be too narrow, since
    it resamples around the observed order, which is mostly chance where learners nearly tie.
    """
    from scipy.special import stdtrit

    gaps, (n_learners, n) = scores[:, None] - scores[None, :], scores.shape
    error = statistics.sample_std(np.moveaxis(gaps, -1, 0)) / np.sqrt(n)
    margin = stdtrit(n - 1, 1 - ALPHA / 2 / max(n_learners - 1, 1)) * error
    return np.asarray(gaps.mean(axis=2).round(_DECIMALS) > margin)
