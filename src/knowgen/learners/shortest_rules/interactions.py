"""Which conditions tell of the class in pairs, as a multiplexer's address bits do.

Growing a rule one condition at a time cannot see them, so some new rules start from them.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from knowgen.bits import n_words, pack, unpack
from knowgen.learners.shortest_rules.counting import ConditionTable, Indices

#: Pairs grow with the square of the conditions, so only the best so many are paired.
MAX_PAIRED = 1200
_SAMPLE_SIZE = 1024
_ROWS_AT_ONCE = 4096


def sample_interacting(
    table: ConditionTable, is_positive: NDArray[np.bool_], rng: np.random.Generator
) -> Indices:
    """Conditions and their negations, drawn by how surely they interact with others."""
    candidates = 2 * np.argsort(-_scores_alone(table, is_positive), kind="stable")[:MAX_PAIRED]
    scores = pair_scores(table, candidates, is_positive).sum(axis=1)
    deviations = (scores - np.median(scores)) / np.sqrt(2 * len(scores))
    # All that are clearly beyond the highest that chance would give weigh the same.
    beyond_chance = deviations - np.sqrt(2 * np.log(len(scores)))
    chances = softmax(-np.logaddexp(0, -3 * beyond_chance))
    drawn = rng.choice(candidates, _SAMPLE_SIZE, p=chances) + rng.integers(2, size=_SAMPLE_SIZE)
    return np.asarray(drawn, np.int32)


def pair_scores(
    table: ConditionTable, conditions: NDArray[np.intp], is_positive: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """For each two conditions, the χ² of their centred product against the class."""
    n_rows, share = len(is_positive), is_positive.mean()
    positives, negatives = np.zeros((2, len(conditions), len(conditions)))
    for start in range(0, n_rows, _ROWS_AT_ONCE):
        labels = is_positive[start : start + _ROWS_AT_ONCE]
        words = table.by_condition[conditions, start // 64 : start // 64 + n_words(len(labels))]
        meets = np.ascontiguousarray(unpack(words, len(labels)).T)
        for counts, rows in ((positives, labels), (negatives, ~labels)):
            block = meets[rows].astype(np.float32)
            counts += block.T @ block
    means = (positives.diagonal() + negatives.diagonal()) / n_rows
    excess = (1 - share) * positives - share * negatives
    explained = np.outer(means, excess.diagonal())
    variances = means * (1 - means) + 1 / n_rows
    expected = n_rows * share * (1 - share) * np.outer(variances, variances)
    scores: NDArray[np.float64] = (excess - explained - explained.T) ** 2 / expected
    np.fill_diagonal(scores, 0)
    return scores


def _scores_alone(table: ConditionTable, is_positive: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each condition that is not a negation, a multiple of its χ² against the class."""
    meets = table.by_condition[::2]
    rows = np.bitwise_count(meets).sum(axis=1)
    excess = np.bitwise_count(meets & pack([is_positive])).sum(axis=1) - is_positive.mean() * rows
    return np.asarray(excess**2 / (rows * (1 - rows / len(is_positive)) + 1))
