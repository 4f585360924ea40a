import numpy as np
import pytest
from scipy import stats

from knowgen.report.analysis.ranking import clearly_beats, rank


def test_intervals_are_students_and_tests_are_paired_and_corrected():
    scores = np.random.default_rng(0).uniform(20, 40, (5, 8)) + 6 * np.arange(5)[:, None]
    first = rank(list("abcde"), scores).iloc[0]
    assert first["learner"] == "e"
    own = stats.ttest_1samp(scores[4], 0).confidence_interval()
    assert (first["score_low"], first["score_high"]) == pytest.approx(own)
    expected = [
        [
            i != j and stats.ttest_rel(a, b, alternative="greater").pvalue < 0.025 / 4
            for j, b in enumerate(scores)
        ]
        for i, a in enumerate(scores)
    ]
    assert clearly_beats(scores).tolist() == expected
    assert 0 < np.sum(expected) < 10


def test_learners_with_equal_means_share_a_rank():
    scores = np.array([[0.1, 0.2, 0.3], [0.3, 0.2, 0.1], [0, 0, 0]])
    assert rank(["a", "b", "c"], scores)["rank"].tolist() == [1, 1, 3]


@pytest.mark.parametrize("n_concepts", [3, 16])
@pytest.mark.parametrize(("n_learners", "gap"), [(2, 0.01), (12, 0.01), (12, 3)])
def test_ranks_cover_each_true_rank(n_learners, gap, n_concepts):
    rng, truth, covered = np.random.default_rng(0), np.arange(1, n_learners + 1), []
    for _ in range(1000):
        beats = clearly_beats(rng.normal(-gap * truth[:, None], 5, (n_learners, n_concepts)))
        covered.append((1 + beats.sum(axis=0) <= truth) & (truth <= n_learners - beats.sum(axis=1)))
    assert np.mean(covered, axis=0).min() >= 0.95


def test_one_concept_leaves_every_rank_open():
    ranking = rank(["a", "b"], np.array([[90.0], [0.0]]))
    assert ranking[["rank_low", "rank_high"]].to_numpy().tolist() == [[1, 2], [1, 2]]
