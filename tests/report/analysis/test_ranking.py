import numpy as np
import pytest
from scipy import stats

from knowgen.report.analysis.ranking import likely_ranks, rank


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
    assert ranking[["rank_low", "rank_high"]].to_numpy().tolist() == [[1, 3], [1, 2], [2, 3]]


def test_learners_with_equal_means_share_a_rank():
    scores = np.array([[0.1, 0.2, 0.3], [0.3, 0.2, 0.1], [0, 0, 0]])[..., None]
    assert rank(["a", "b", "c"], scores)["rank"].tolist() == [1, 1, 3]


def simulated_ranks(true_means, n_concepts, n_seeds, spreads):
    """The likely ranks in 1,000 suites, with effects of the concept, of the seed and of the run."""
    rng, k = np.random.default_rng(0), len(true_means)
    shapes = [(k, n_concepts, 1), (k, 1, n_seeds), (k, n_concepts, n_seeds)]
    for _ in range(1000):
        effects = (rng.normal(0, sd, shape) for sd, shape in zip(spreads, shapes, strict=True))
        yield likely_ranks(true_means[:, None, None] + sum(effects))


@pytest.mark.parametrize("spreads", [(10, 1, 5), (0, 5, 1), (3, 3, 10)])
@pytest.mark.parametrize(("n_concepts", "n_seeds"), [(12, 6), (3, 3)])
@pytest.mark.parametrize(("n_learners", "gap"), [(2, 0.01), (12, 0.01), (12, 3)])
def test_likely_ranks_cover_each_true_rank(n_learners, gap, n_concepts, n_seeds, spreads):
    truth = np.arange(1, n_learners + 1)
    found = simulated_ranks(-gap * truth, n_concepts, n_seeds, spreads)
    coverage = np.mean([(low <= truth) & (truth <= high) for low, high in found], axis=0)
    assert coverage.min() >= 0.95


def test_likely_ranks_narrow_to_one_where_the_gaps_are_wide():
    found = simulated_ranks(np.array([60.0, 30, 0]), 12, 6, (10, 1, 5))
    assert np.mean([low.tolist() == high.tolist() == [1, 2, 3] for low, high in found]) > 0.95


@pytest.mark.parametrize("shape", [(1, 6), (6, 1)])
def test_one_concept_or_one_seed_leaves_every_rank_open(shape):
    low, high = likely_ranks(np.array([np.full(shape, 90.0), np.zeros(shape)]))
    assert (low.tolist(), high.tolist()) == ([1, 1], [2, 2])
