from itertools import product

import numpy as np
import pytest

from knowgen.domains.families import Carry, Decoder, Majority, Multiplexer, Parity, Position
from knowgen.domains.random_rules import RandomRules
from knowgen.errors import KnowgenError


def multiplexer(bits):
    k = len(bits).bit_length() - 1
    return int(bits[k + int(bits[:k], 2)])


def carry(bits):
    half = len(bits) // 2
    return (int(bits[:half], 2) + int(bits[half:], 2)) >> half


@pytest.mark.parametrize(
    ("family", "sizes", "definition"),
    [
        (Multiplexer, (3, 6, 11, 70, 135, 264), multiplexer),
        (Position, (1, 5, 64, 130), lambda bits: int(bits, 2).bit_length()),
        (Decoder, (1, 4), lambda bits: int(bits, 2)),
        (Parity, (1, 5, 12), lambda bits: bits.count("1") % 2),
        (Carry, (2, 6, 14), carry),
        (Majority, (1, 4, 5, 11), lambda bits: int(2 * bits.count("1") > len(bits))),
    ],
)
def test_each_family_is_its_definition(family, sizes, definition):
    for bits in sizes:
        domain = family(bits)
        X = np.random.default_rng(0).integers(0, 2, (3000, bits))
        expected = [definition("".join(map(str, row))) for row in X.tolist()]
        assert domain.classify(X).tolist() == expected
        assert domain.n_inputs == 2**bits


def test_the_papers_niches_in_the_papers_order():
    assert " ".join(Multiplexer(6).niche_names) == (
        "000###:0 001###:1 01#0##:0 01#1##:1 10##0#:0 10##1#:1 11###0:0 11###1:1"
    )
    assert " ".join(Position(5).niche_names) == "00000:0 00001:1 0001#:2 001##:3 01###:4 1####:5"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Multiplexer(7), "Choose from 3, 6, 11, 20, 37, 70, 135"),
        (lambda: Carry(5), "even number"),
        (lambda: Parity(40), "bits=40 .* 16"),
        (lambda: Position(2.5), "bits=2.5 .* integer"),
        (lambda: Position(4000, n_irrelevant=100), "4,100 features"),
        (lambda: RandomRules(bits=3, n_rules=9), "n_rules=9 .* 8"),
        (lambda: RandomRules(n_rules=4, n_classes=5), "n_classes=5 .* 4"),
    ],
)
def test_impossible_sizes_are_refused_with_the_possible_ones(make, message):
    with pytest.raises(KnowgenError, match=message):
        make()


@pytest.mark.parametrize("spread", [0, 0.3, 0.5, 1])
@pytest.mark.parametrize(("n_rules", "n_classes"), [(2, 2), (20, 5), (64, 64)])
def test_random_rules_part_the_space_as_asked(n_rules, n_classes, spread):
    domain = RandomRules(6, n_rules, n_classes, spread, seed=n_rules)
    matches = domain.rules.conditions.matches(list(product((0, 1), repeat=6)))
    assert matches.shape == (n_rules, 64)
    assert (matches.sum(axis=0) == 1).all()
    assert set(domain.niche_classes) == set(range(n_classes))


def test_spread_widens_the_range_of_generality():
    def deviation(spread):
        domains = (RandomRules(40, 32, spread=spread, seed=seed) for seed in range(10))
        return np.mean([np.log2(domain.niche_weights).std() for domain in domains])

    assert 0 == deviation(0) < deviation(0.25) < deviation(0.5) < deviation(0.75) < deviation(1)


def test_a_seed_names_one_concept_for_good():
    assert RandomRules(seed=0).fingerprint == "0f61c5cc0b5fcbcb"
    assert RandomRules(seed=1).fingerprint != RandomRules(seed=0).fingerprint
