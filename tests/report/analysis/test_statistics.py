from collections import Counter

import numpy as np
import pytest
from scipy import stats

from knowgen.report.analysis import statistics

# Student's sleep data, for which R's t.test(paired=TRUE) gives 0.7001142 to 2.4598858.
DRUG_1 = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
DRUG_2 = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]


def every_flip_p(counts):
    """In whole numbers, where a tie is a tie."""
    sums = Counter([0])
    for count in counts.tolist():
        sums = Counter({s + count: n for s, n in sums.items()}) + Counter(
            {s - count: n for s, n in sums.items()}
        )
    return sum(n for s, n in sums.items() if abs(s) >= abs(counts.sum())) / sums.total()


def test_paired_difference_gives_students_published_interval():
    paired = statistics.PairedDifference(DRUG_2, DRUG_1)
    assert (paired.mean, paired.low, paired.high) == pytest.approx((1.58, 0.7001142, 2.4598858))
    assert paired.effect_size == pytest.approx(4.0621277 / np.sqrt(10))


def test_rounding_error_is_no_difference():
    paired = statistics.PairedDifference([0.1 + 0.2] * 3, [0.3] * 3)
    assert not paired.differences.any()
    assert np.isnan(paired.effect_size)


def test_a_single_value_has_no_interval():
    assert np.isnan(statistics.t_interval(1.0, np.nan, 1)).all()


def test_ties_between_accuracies_count():
    a = np.array([1865, 1844, 1791, 1793, 1784, 1840, 1844]) / 2000
    b = np.array([1863, 1843, 1790, 1791, 1783, 1841, 1843]) / 2000
    assert statistics.PairedDifference(a, b).p_value() == 12 / 128


@pytest.mark.parametrize("out_of", [0.26, 3, 2000, 1e6])
def test_p_equals_enumeration_in_whole_numbers(out_of):
    rng = np.random.default_rng(0)
    for n_pairs in [*rng.integers(1, 15, 100), 20, 31, 32]:
        b = rng.integers(int(0.8 * out_of), int(out_of) + 26, n_pairs)
        gains = rng.integers(-2, 4, n_pairs)
        paired = statistics.PairedDifference((b + gains) / out_of, b / out_of)
        assert paired.p_value() == every_flip_p(gains)


def test_a_drawn_p_counts_ties_too_and_repeats():
    rng = np.random.default_rng(0)
    b, gains = rng.integers(1700, 1900, 40), np.repeat([1, -1], [25, 15])
    paired = statistics.PairedDifference((b + gains) / 2000, b / 2000)
    assert paired.p_value() == paired.p_value() == pytest.approx(every_flip_p(gains), abs=0.01)


def test_overlapping_splits_get_nadeau_and_bengios_variance():
    paired = statistics.PairedDifference(DRUG_2, DRUG_1, overlap=1 / 4)
    error = np.sqrt((1 / 10 + 1 / 4) * np.var(np.subtract(DRUG_2, DRUG_1), ddof=1))
    assert paired.p_value() == pytest.approx(2 * stats.t.sf(1.58 / error, 9))
    assert (paired.low, paired.high) == pytest.approx(stats.t.interval(0.95, 9, 1.58, error))


def test_holm_on_a_case_worked_by_hand():
    adjusted = statistics.holm([0.01, np.nan, 0.04, 0.03, 0.005, 0.7, 0.6])
    np.testing.assert_allclose(adjusted, [0.05, np.nan, 0.12, 0.12, 0.03, 1, 1])


@pytest.mark.parametrize("seed", range(4))
def test_share_solved_equals_scipys_kaplan_meier(seed):
    rng = np.random.default_rng(seed)
    spent, solved = rng.integers(1, 12, 30), rng.random(30) < 0.6
    trials, share = statistics.share_solved(spent, solved)
    reference = stats.ecdf(stats.CensoredData.right_censored(spent, ~solved))
    np.testing.assert_allclose(share, reference.cdf.evaluate(trials), atol=1e-12)


def test_the_median_needs_half_of_the_runs():
    assert statistics.median_trials([10, 20, 99, 99], [True, True, False, False]) == 20
    assert np.isnan(statistics.median_trials([10, 99, 99], [True, False, False]))


def test_times_are_capped_where_the_first_unsolved_run_ended():
    capped = statistics.capped_trials([10, 50, 80, 100], [True, False, True, False])
    assert capped.tolist() == [10, 50, 50, 50]


def test_curves_of_other_checkpoints_and_lengths_are_aligned():
    short, long = np.array([[1, 5.0], [4, 100]]), np.array([[2, 10.0], [6, 20], [9, 30]])
    steps, values = statistics.align_curves([short, long])
    assert steps.tolist() == [2, 4, 6, 9]
    assert values.tolist() == [[5, 100, 100, 100], [10, 10, 20, 30]]


def test_rank_correlation_equals_scipys_with_ties():
    x, y = np.random.default_rng(0).integers(0, 6, (2, 40))
    assert statistics.rank_correlation(x, x + y) == pytest.approx(stats.spearmanr(x, x + y)[0])
    assert np.isnan(statistics.rank_correlation(x, np.ones(40)))


def test_correlation_within_strata_undoes_simpsons_paradox():
    x, y, strata = [1, 2, 3, 11, 12, 13], [3, 2, 1, 13, 12, 11], [0, 0, 0, 1, 1, 1]
    assert statistics.rank_correlation(x, y) > 0.5
    assert statistics.rank_correlation(x, y, strata) == pytest.approx(-1)


def test_copies_of_a_unit_do_not_narrow_the_correlations_interval():
    x, noise = np.random.default_rng(0).normal(size=(2, 40))
    y, units = x + noise, np.arange(40)
    low, high = statistics.rank_correlation_interval(x, y, units)
    copied = statistics.rank_correlation_interval(*(np.tile(a, 5) for a in (x, y, units)))
    assert copied == pytest.approx((low, high))
    # Fieller, Hartley and Pearson's variance for Spearman's ρ on Fisher's scale.
    expected_width = 2 * 1.96 * np.sqrt(1.06 / 37)
    assert np.arctanh(high) - np.arctanh(low) == pytest.approx(expected_width, rel=0.25)
