from itertools import product

import numpy as np
import pytest

from knowgen.domains.continuous import Checkerboard, RealMultiplexer
from knowgen.domains.families import Multiplexer
from knowgen.domains.files import from_rules
from knowgen.errors import KnowgenError
from knowgen.rules.conditions import Boxes

OVERLAPPING = ["bounds: [0,4] [0,2]", "[0,2] #:a", "[1,3] [0,1]:a", "[3,4] [1,2]:b"]


def test_real_multiplexer_is_the_multiplexer_of_thresholded_values():
    X = np.random.default_rng(0).random((2000, 6))
    domain = RealMultiplexer(6, threshold=0.7)
    assert (domain.classify(X) == Multiplexer(6).classify(X >= 0.7)).all()
    assert domain.niche_weights[0] == pytest.approx(0.7**3)


def test_checkerboard_alternates():
    X = np.random.default_rng(0).random((2000, 3))
    assert (Checkerboard(3, 5).classify(X) == np.floor(5 * X).sum(axis=1) % 2).all()


def test_a_shared_face_belongs_to_the_upper_box():
    X = np.array([[0.0], [0.5], [1.0], [1.1], [-0.1]])
    assert Checkerboard(1, 2).classify(X).tolist() == [0, 1, 1, -1, -1]


def test_ris_is_uniform_by_volume_where_boxes_overlap():
    domain = from_rules(rules=OVERLAPPING)
    assert domain.niche_weights == pytest.approx(np.array([4, 1, 1]) / 6)
    X = domain.sample(60_000, np.random.default_rng(0)).X
    counts, _, _ = np.histogram2d(*X.T, bins=[range(5), range(3)])
    assert counts / 10_000 == pytest.approx(np.array([[1, 1], [1, 1], [1, 0], [0, 1]]), abs=0.04)


def test_sis_walks_the_grid_once_a_pass_in_order_of_niche():
    data = from_rules(rules=OVERLAPPING, default_class="c", resolution=4).enumerate(40)
    grid = product([0.5, 1.5, 2.5, 3.5], [0.25, 0.75, 1.25, 1.75])
    assert sorted(map(tuple, data.X[:16].tolist())) == list(grid)
    assert (np.diff(data.niche[:16]) >= 0).all()
    assert (data.X[16:] == data.X[:24]).all()


def test_sis_builds_only_what_is_asked_of_a_huge_grid():
    X = RealMultiplexer(70, resolution=100).enumerate(3).X
    assert X[:, -1].tolist() == pytest.approx([0.005, 0.015, 0.025])


def test_a_grid_that_misses_niches_says_so(caplog):
    Checkerboard(2, 4, resolution=2).enumerate(10)
    assert "no point in 12 of the niches" in caplog.text
    with pytest.raises(KnowgenError, match=r"domain\.resolution=1 "):
        from_rules(rules=["[0,0.1]:a", "[0.9,1]:b"], resolution=1).enumerate(10)


def test_bounds_are_the_unit_interval_or_the_span_of_the_numbers():
    domain = from_rules(rules=["[0.2,0.4] [-3,0] #:a", "[0.4,0.6] [0,7] #:b"])
    assert domain.bounds.tolist() == [[0, -3, 0], [1, 7, 1]]


def test_touching_another_class_does_not_make_a_box_overgeneral():
    boxes = Boxes(np.array([[-np.inf], [0.0], [2.0]]), np.array([[0.5], [0.51], [3.0]]))
    right, wrong = Checkerboard(1, 2).concept.payoffs(boxes, [0, 0, 0])
    assert (right.tolist(), wrong.tolist()) == ([True, True, False], [False, True, False])
