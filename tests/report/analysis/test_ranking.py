import numpy as np
import pytest
from scipy import stats

from knowgen.report.analysis.ranking import rank


def test_intervals_are_students_over_the_seeds():
    scores = np.random.default_rng(0).uniform(20, 60, (2, 5, 6)) + np.array([[[0]], [[30]]])
    first, second = rank(["low", "high"], scores).to_dict("records")
    low, high = scores.mean(axis=1)
    assert (first["learner"], first["rank"], second["rank"]) == ("high", 1, 2)
    own = stats.ttest_1samp(high, 0).confidence_interval()
    paired = stats.ttest_rel(high, low).confidence_interval()
    assert (first["ci_low"], first["ci_high"]) == pytest.approx(own)
    assert (first["lead_low"], first["lead_high"]) == pytest.approx(paired)
    assert np.isnan(second["lead"])


def test_a_lead_that_rests_on_one_concept_is_sure_over_seeds_but_not_over_concepts():
    by_concept = np.array([[100, 40, 40, 40], [50, 50, 50, 50], [0, 0, 0, 0]], dtype=float)
    ranking = rank(["uneven", "even", "last"], by_concept[..., None].repeat(6, axis=2))
    assert ranking[["lead_low", "lead_high"]].iloc[0].tolist() == [5, 5]
    assert ranking[["rank_low", "rank_high"]].to_numpy().tolist() == [[1, 2], [1, 2], [3, 3]]


def test_learners_with_equal_means_share_a_rank():
    scores = np.array([[0.1, 0.2, 0.3], [0.3, 0.2, 0.1], [0, 0, 0]])[..., None]
    assert rank(["a", "b", "c"], scores)["rank"].tolist() == [1, 1, 3]
