"""Learners in order of their mean score, and how sure that order is."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from knowgen.report.analysis import statistics
from knowgen.report.analysis.statistics import ALPHA, Floats

# Means that are equal may still differ in their last bits.
_DECIMALS = 9


def rank(learners: Sequence[str], scores: Floats) -> pd.DataFrame:
    """A row per learner, the best first. `scores` is in percent, by learner, concept and seed.

    `ci_*` and `lead_*` take the concepts as given, and are Student's 95% intervals over the seeds;
    a lead is paired, and over the next learner. `rank_*` also allow for the choice of concepts.
    """
    order = np.argsort(-scores.mean(axis=(1, 2)).round(_DECIMALS), kind="stable")
    scores = scores[order]
    by_seed = scores.mean(axis=1)
    mean = by_seed.mean(axis=1)
    rounded = mean.round(_DECIMALS)
    low, high = statistics.t_interval(mean, statistics.sample_std(by_seed.T), by_seed.shape[1])
    rank_low, rank_high = likely_ranks(scores)
    leads = map(statistics.PairedDifference, by_seed, by_seed[1:])
    ranking = pd.DataFrame(
        {
            "rank": 1 + (rounded > rounded[:, None]).sum(axis=1),  # ties share the better rank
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


def likely_ranks(scores: Floats) -> tuple[np.ndarray, np.ndarray]:
    """The ends of a 95% interval for each learner's rank on further concepts and seeds like these.

    A learner ranks below those that clearly beat it and above those that it clearly beats, with
    Bonferroni's correction for its rivals. The margin of a gap joins Student's over the concepts
    and Student's over the seeds, so it is never less than either.

    A percentile bootstrap would be too narrow. It takes the variance with n for n - 1, and normal
    tails for Student's, which on six seeds leaves 70% of the width. And it resamples around the
    observed order, which is mostly chance where learners nearly tie.
    """
    from scipy.special import stdtrit

    gaps = scores[:, None] - scores[None, :]
    tail = ALPHA / 2 / max(len(scores) - 1, 1)
    margins = []
    for means in (gaps.mean(axis=3), gaps.mean(axis=2)):
        n = means.shape[-1]
        spread = statistics.sample_std(np.moveaxis(means, -1, 0))
        margins.append(stdtrit(n - 1, 1 - tail) * spread / np.sqrt(n))
    beats = gaps.mean(axis=(2, 3)).round(_DECIMALS) > np.hypot(*margins)
    return 1 + beats.sum(axis=0), len(scores) - beats.sum(axis=1)
