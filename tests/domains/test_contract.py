"""What every domain and sampler in conf/ must do, so that a new one is tested once it is there."""

import inspect
import pickle
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import yaml

from knowgen.bits import PackedBits
from knowgen.domains.files import from_rules
from knowgen.errors import KnowgenError
from knowgen.sampling.corruption import corrupt, sample_imbalanced

CONF = Path(__file__).parents[2] / "conf"
REQUIRED = {"rules": {"rules": ["0##:no", "#0#:no", "111:yes"]}}
# Data files have no niches to draw from, and tests of their own.
DOMAINS = sorted({path.stem for path in CONF.glob("domain/*.yaml")} - {"data"})
SAMPLERS = sorted({path.stem for path in CONF.glob("sampler/*.yaml")} - {"file"})


def load(group, name):
    settings = yaml.safe_load((CONF / group / f"{name}.yaml").read_text(encoding="utf-8"))
    module, _, attribute = settings.pop("_target_").rpartition(".")
    return getattr(import_module(module), attribute), settings


def build(group, name, **changes):
    target, settings = load(group, name)
    return target(**settings | REQUIRED.get(name, {}) | changes)


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.fixture(params=DOMAINS)
def domain(request):
    return build("domain", request.param)


@pytest.fixture(params=SAMPLERS)
def sampler(request, domain):
    sampler = build("sampler", request.param)
    try:
        sampler.sample(domain, 1, rng())
    except KnowgenError:
        assert (request.param, domain.name) in (("sis", "gaussians"), ("teacher", "gaussians"))
        pytest.skip("SIS needs a finite list of inputs, and the teacher needs rules")
    return sampler


@pytest.mark.parametrize("name", DOMAINS)
def test_the_config_lists_every_setting_and_checks_each(name):
    target, settings = load("domain", name)
    assert set(settings) == set(inspect.signature(target).parameters)
    for key, value in settings.items():
        if type(value) in (int, float):
            for wrong in (-1, "many", float("nan"), *[None] * (key not in ("seed", "n_values"))):
                with pytest.raises(KnowgenError, match=rf"domain\.{key}"):
                    build("domain", name, **{key: wrong})


@pytest.mark.parametrize("name", [name for name in DOMAINS if name != "shuffled"])
def test_irrelevant_features_leave_the_concept_alone(name):
    narrow, wide = (build("domain", name, n_irrelevant=n) for n in (0, 70))
    assert wide.n_features == narrow.n_features + 70
    assert wide.fingerprint != narrow.fingerprint
    X = np.asarray(wide.sample(200, rng()).X)
    assert X.std(axis=0).all()
    assert (wide.classify(X) == narrow.classify(X[:, : narrow.n_features])).all()


def test_niches_are_described_consistently(domain):
    assert len(domain.niche_names) == len(domain.niche_classes) == len(domain.niche_weights)
    assert set(domain.niche_classes) == set(range(len(domain.class_names)))
    assert domain.niche_weights.sum() == pytest.approx(1)
    assert domain.is_binary or domain.bounds.shape == (2, domain.n_features)


def test_optimal_is_lazy_and_the_domain_pickles(domain):
    assert "optimal" not in vars(domain.concept)
    optimal = domain.optimal
    copy = pickle.loads(pickle.dumps(domain))
    assert copy.fingerprint == domain.fingerprint
    assert optimal is None or vars(copy.concept)["optimal"].size == optimal.size


def test_a_rule_domain_reads_back_from_its_description(domain, tmp_path):
    if domain.concept.rules is None:
        assert domain.name == "gaussians"
        return
    (tmp_path / "concept").write_text(domain.describe(), encoding="utf-8")
    copy = from_rules(tmp_path / "concept")
    assert (copy.fingerprint, copy.class_names) == (domain.fingerprint, domain.class_names)
    assert np.array_equal(copy.sample(100, rng()).X, domain.sample(100, rng()).X)


@pytest.mark.parametrize("n_rows", [1, 3000])
def test_rows_are_true_to_the_domain(domain, sampler, n_rows):
    data = sampler.sample(domain, n_rows, rng())
    assert data.X.shape == (n_rows, domain.n_features)
    assert isinstance(data.X, PackedBits) == domain.is_binary
    assert (data.y == domain.niche_classes[data.niche]).all()
    assert np.array_equal(data.X, sampler.sample(domain, n_rows, rng()).X)
    if domain.bayes_accuracy == 1:
        assert (domain.classify(data.X) == data.y).all()
        assert domain.concept.conditions.matches(data.X)[data.niche, np.arange(n_rows)].all()


def test_every_pair_can_be_corrupted(domain, sampler):
    data = sample_imbalanced(sampler, domain, 500, rng(), imbalance=4)
    noisy = corrupt(data, domain, rng(), label_noise=0.1, attribute_noise=0.1, shuffle=True)
    assert noisy.X.shape == (500, domain.n_features)
    assert isinstance(noisy.X, PackedBits) == domain.is_binary
    assert set(noisy.y) <= set(range(len(domain.class_names)))
