import random
import tracemalloc

import numpy as np
import pytest

from knowgen.domains.families import Multiplexer, Position
from knowgen.domains.files import from_rules
from knowgen.domains.gaussians import Gaussians
from knowgen.errors import KnowgenError
from knowgen.run import Settings, training_set
from knowgen.sampling import corruption
from knowgen.sampling.corruption import corrupt, sample_imbalanced
from knowgen.sampling.samplers import RIS, RRS, SIS, SRS
from tests.rules.small_spaces import SCHEMAS, random_domain


def rng():
    return np.random.default_rng(0)


def clean_and_corrupt(domain, n_rows=40_000, **noise):
    clean = domain.sample(n_rows, np.random.default_rng(1))
    return clean, corrupt(clean, domain, rng(), **noise)


def test_label_noise_is_the_chance_of_another_class():
    clean, noisy = clean_and_corrupt(Position(3), label_noise=0.3)
    shifts = np.bincount((noisy.y - clean.y) % 4) / len(clean)
    assert shifts == pytest.approx([0.7, 0.1, 0.1, 0.1], abs=0.01)


def test_labels_are_random_at_k_minus_one_over_k():
    clean, noisy = clean_and_corrupt(Position(2), label_noise=2 / 3)
    for label in range(3):
        given = noisy.y[clean.y == label]
        assert np.bincount(given) / len(given) == pytest.approx([1 / 3] * 3, abs=0.02)


def test_each_kind_of_corruption_leaves_the_others_as_they_were():
    def corrupted(**noise):
        settings = {"label_noise": 0.2, "attribute_noise": 0.1, "shuffle": True} | noise
        return clean_and_corrupt(Multiplexer(6), 500, **settings)[1]

    assert np.array_equal(corrupted().X, corrupted(label_noise=0).X)
    assert np.array_equal(corrupted().y, corrupted(attribute_noise=0).y)


def test_attribute_noise_flips_bits_or_adds_a_deviation():
    clean, noisy = clean_and_corrupt(Multiplexer(70), attribute_noise=0.1)
    flips = np.asarray(clean.X) != np.asarray(noisy.X)
    assert flips.mean(axis=0) == pytest.approx(np.full(70, 0.1), abs=0.01)
    assert noisy.X.words[:, 1].max() < 2**6
    clean, noisy = clean_and_corrupt(Gaussians(), attribute_noise=2)
    assert (noisy.X - clean.X).std() == pytest.approx(2, abs=0.02)


def test_shuffling_keeps_rows_whole():
    domain = Position(5)
    ordered = SIS().sample(domain, 32, rng())
    shuffled = corrupt(ordered, domain, rng(), shuffle=True)
    assert not np.array_equal(shuffled.y, ordered.y)
    assert sorted(shuffled.X.words[:, 0]) == sorted(ordered.X.words[:, 0])
    assert (domain.classify(shuffled.X) == shuffled.y).all()
    assert (shuffled.niche == shuffled.y).all()


@pytest.mark.parametrize("sampler", [RIS(), RRS(), SRS(), SIS()])
def test_imbalance_thins_every_niche_of_the_class_alike(sampler):
    data = sample_imbalanced(sampler, Multiplexer(6), 90_000, rng(), imbalance=8)
    assert len(data) == 90_000
    assert np.bincount(data.niche) == pytest.approx(np.array([20_000, 2500] * 4), rel=0.07)


@pytest.mark.parametrize("sampler", [SRS(), SIS()])
def test_sequential_samplers_keep_their_order(sampler):
    domain = Multiplexer(6)
    data = sample_imbalanced(sampler, domain, 300, rng(), imbalance=5, imbalance_class=0)
    plain = sampler.sample(domain, 1000, rng())
    common = data.niche[data.y == 1]
    assert (common == plain.niche[plain.y == 1][: len(common)]).all()
    remaining = iter(plain.niche.tolist())
    assert all(niche in remaining for niche in data.niche.tolist())


def test_without_imbalance_the_sampler_is_untouched():
    balanced = sample_imbalanced(RIS(), Position(5), 100, rng())
    assert np.array_equal(balanced.X, RIS().sample(Position(5), 100, rng()).X)


def test_a_sampler_that_yields_only_the_rare_class_is_stopped(monkeypatch):
    monkeypatch.setattr(corruption, "_MAX_SPARE_BYTES", 10_000)
    with pytest.raises(KnowgenError, match="nearly all are of class 0"):
        sample_imbalanced(SIS(), Multiplexer(37), 100, rng(), imbalance=1e6, imbalance_class="0")


def test_mistakes_are_refused():
    domain = from_rules(rules=["0:no", "1:yes"])
    with pytest.raises(KnowgenError, match="Choose from: no, yes"):
        sample_imbalanced(RIS(), domain, 10, rng(), imbalance=2, imbalance_class="maybe")
    mistakes = {"imbalance": 0.5, "label_noise": 1.5, "attribute_noise": 1.5, "missing_rate": 1.5}
    for key, value in mistakes.items():
        with pytest.raises(KnowgenError, match=f"{key}.*{value}"):
            training_set(domain, RIS(), Settings(**{key: value}))


def test_rows_are_never_unpacked_all_at_once():
    domain, n_rows = Multiplexer(264), 200_000
    tracemalloc.start()
    try:
        data = sample_imbalanced(RIS(), domain, n_rows, rng(), imbalance=2)
        corrupt(data, domain, rng(), label_noise=0.1, attribute_noise=0.1, shuffle=True)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < n_rows * domain.n_features


def test_attribute_noise_gives_a_nominal_cell_another_value_and_moves_a_real_one():
    domain, _ = random_domain(SCHEMAS["mixed"], random.Random(0))
    clean, noisy = clean_and_corrupt(domain, attribute_noise=0.3)
    change = noisy.X - clean.X
    assert np.bincount(change[:, 0].astype(int) % 3) / 40_000 == pytest.approx(
        [0.7, 0.15, 0.15], abs=0.01
    )
    assert change[:, 1].std() == pytest.approx(0.3, abs=0.01)
    assert np.abs(change[:, 2]).mean() == pytest.approx(0.3, abs=0.01)
    assert set(noisy.X[:, 0]) == {0, 1, 2}


@pytest.mark.parametrize("domain", [Multiplexer(6), Gaussians()], ids=repr)
def test_missing_rate_blanks_cells_and_changes_nothing_else(domain):
    others = {"label_noise": 0.1, "attribute_noise": 0.1, "shuffle": True}
    _, whole = clean_and_corrupt(domain, **others)
    _, holed = clean_and_corrupt(domain, missing_rate=0.2, **others)
    is_missing = np.isnan(holed.X)
    assert is_missing.mean(axis=0) == pytest.approx(0.2, abs=0.01)
    assert np.array_equal(holed.X[~is_missing], np.asarray(whole.X)[~is_missing])
    assert np.array_equal(holed.y, whole.y)
