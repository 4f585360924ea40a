import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from sklearn.dummy import DummyClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import knowgen
from knowgen.report.figures.run import classes, draw, draw_figures
from knowgen.report.figures.run.input_map import InputMap
from knowgen.report.figures.run.surface import SIDE, Plane
from knowgen.run import Settings, run


def trained(domain, learner=None):
    learner = DecisionTreeClassifier() if learner is None else learner
    return run(domain, knowgen.RIS(), learner, Settings(n_train=300, n_test=100))


def boundary(domain, learner=None):
    png = draw(trained(domain, learner), r"a title with $\dollars$")["boundary.png"]
    return np.asarray(Image.open(io.BytesIO(png))) / 255


def area(pixels, colour):
    return np.count_nonzero(np.abs(pixels - colour).max(axis=-1) < 0.01)


def test_the_map_holds_each_input_once_and_neighbours_differ_in_one_bit():
    domain = knowgen.Parity(7)
    cells = np.asarray(InputMap.of(domain).inputs(domain), int).reshape(8, 16, 7)
    assert len(np.unique(cells.reshape(-1, 7), axis=0)) == 2**7
    for axis in (0, 1):
        assert (np.abs(np.diff(cells, axis=axis)).sum(axis=-1) == 1).all()


def test_a_slice_varies_the_bits_that_matter_and_lies_in_the_domain():
    domain = knowgen.from_rules(rules=["#" * 68 + "00:a", "#" * 68 + "11:b"])
    inputs = InputMap.of(domain).inputs(domain)
    assert len(inputs) == 2**10
    assert set(domain.classify(inputs)) == {-1, 0, 1}
    assert InputMap.of(domain).note().startswith("A slice, 10 of 70 bits")


def test_the_map_shows_the_concept_beside_the_prediction():
    # A stump cannot hold position-3's smallest classes, and calls half of the inputs class 2.
    result = trained(knowgen.Position(3), DecisionTreeClassifier(max_depth=1))
    panels = [axes.images[0].get_array() / 255 for axes in draw_figures(result)["boundary"].axes]
    shares = [[area(panel, fill) for fill in classes.fills(4)[:4]] for panel in panels]
    np.testing.assert_allclose(
        shares / np.sum(shares, axis=1, keepdims=True),
        [[1 / 8, 1 / 8, 1 / 4, 1 / 2], [0, 0, 1 / 2, 1 / 2]],
        atol=0.01,
    )


def test_inputs_outside_the_domain_are_blank_on_both_sides():
    whole = boundary(knowgen.from_rules(rules=["0##:a", "1##:b"]))
    partial = boundary(knowgen.from_rules(rules=["0##:a", "11#:b"]))
    fill = classes.fills(2)[1]
    assert area(partial, fill) / area(whole, fill) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("domain", "learner", "has_boxes"),
    [
        (knowgen.Gaussians(n_irrelevant=3), None, False),
        (knowgen.Gaussians(n_classes=3), LinearSVC(), False),
        (knowgen.Gaussians(n_classes=12), None, False),
        (knowgen.Checkerboard(), None, True),
        (knowgen.Checkerboard(n_dimensions=1), None, True),
        (knowgen.RealMultiplexer(3), None, True),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_every_real_domain_draws_and_boxes_get_a_panel(domain, learner, has_boxes):
    pixels = boundary(domain, learner)
    height, width, _ = pixels.shape
    assert (width > 1.5 * height) == has_boxes
    assert np.mean(np.ptp(pixels, axis=-1) > 0.1) > 0.2


def test_nominal_and_real_attributes_are_named_on_the_map(tmp_path):
    (file := tmp_path / "fruit.txt").write_text(
        "attribute colour: red, green\nattribute size: 0..10\n"
        "if colour = red and size < 4 then ripe\nelse raw\n"
    )
    figure = draw_figures(trained(knowgen.from_rules(file)))["boundary"]
    concept = figure.axes[0]
    assert (concept.get_ylabel(), concept.get_xlabel()) == ("colour", "size from 0 to 10")
    assert [label.get_text() for label in concept.get_yticklabels()] == ["red", "green"]
    names = [text.get_text() for text in figure.legends[0].texts]
    ripe = classes.fills(2)[names.index("ripe")]
    is_ripe = np.isclose(concept.images[0].get_array().reshape(-1, 3) / 255, ripe, atol=0.01).all(
        axis=1
    )
    assert is_ripe.tolist() == [True] * 8 + [False] * 32


def test_data_without_a_concept_gets_its_test_rows_and_their_confusion(tmp_path):
    rows = [f"{'ab'[i % 2]},{i if i % 5 else '?'},{'yes' if i % 4 else 'no'}" for i in range(80)]
    (file := tmp_path / "data.csv").write_text("\n".join(["kind,size,class", *rows]))
    domain = knowgen.from_data(file)
    result = run(domain, knowgen.RIS(), DummyClassifier(), Settings(n_train=None))
    points, confusion = draw_figures(result)["boundary"].axes
    assert len(points.lines[-1].get_xdata()) == 5
    answers = [label.get_text() for label in confusion.get_xticklabels()]
    counts = np.reshape([int(text.get_text()) for text in confusion.texts], (2, 2))
    by_class = dict(zip(answers, counts[:, answers.index("yes")], strict=True))
    assert (by_class, counts.sum()) == ({"no": 5, "yes": 15}, 20)


def test_the_influence_figure_has_the_concept_beside_the_model():
    domain, tree = knowgen.from_rules(rules=["0##:a", "1##:b"]), DecisionTreeClassifier()
    result = run(domain, knowgen.RIS(), tree, Settings(n_train=50, influence=True))
    (axes,) = draw_figures(result)["influence"].axes
    widths = [bar.get_width() for bar in axes.patches]
    assert widths == [0.5, 0, 0, 0.5, 0, 0]


def test_a_run_leaves_no_trace_on_the_next_ones_figure():
    for domain in (knowgen.Multiplexer(6), knowgen.Checkerboard()):
        first, other = trained(domain), trained(domain, DecisionTreeClassifier(max_depth=1))
        before, between, after = (draw(result, "t") for result in (first, other, first))
        assert before == after != between


def test_a_refined_grid_equals_a_full_grid_at_a_fraction_of_the_cost():
    plane, asked = Plane((-1, 1), (-2, 2), (), 2, True), []

    def answer(X):
        asked.append(len(X))
        return np.column_stack([np.hypot(*X.T) < 0.7, X[:, 0] / 2])

    refined = plane.evaluate(answer)
    assert sum(asked) < SIDE**2 / 10
    full = answer(plane.at(*np.indices((SIDE, SIDE)).reshape(2, -1)))
    np.testing.assert_allclose(refined.reshape(-1, 2), full, atol=1e-6)


def test_a_trajectory_needs_a_curve_and_survives_a_loss_that_diverges():
    result = trained(knowgen.Multiplexer(3))
    assert list(draw(replace(result, curves={"test_accuracy": [(10, 0.5)]}), "t")) == [
        "boundary.png"
    ]
    diverged = replace(result, curves={"train_loss": [(1, 0.5), (2, np.inf), (3, np.nan)]})
    assert Image.open(io.BytesIO(draw(diverged, "t")["trajectory.png"])).format == "PNG"


def test_a_figure_that_cannot_be_drawn_is_named_and_the_others_are_kept(caplog):
    class Fussy(DecisionTreeClassifier):
        def predict_proba(self, X):
            raise RuntimeError("no\nprobabilities" * 1000)

    result = trained(knowgen.Gaussians(), Fussy())
    result = replace(result, curves={"test_accuracy": [(1, 0.5), (2, 0.6)]})
    assert list(draw(result, "t")) == ["trajectory.png"]
    (notice,) = caplog.messages
    assert "no boundary.png, which could not be drawn (RuntimeError: no probabilities" in notice
    assert len(notice) < 300


def test_a_notebooks_figure_is_its_own_and_looks_like_the_stored_one():
    result = trained(knowgen.Checkerboard())
    figure = draw_figures(result, "t")["boundary"]
    stored = draw(result, "t")["boundary.png"]
    pixels = [
        np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), int)
        for png in (figure._repr_png_(), stored)
    ]
    assert np.abs(pixels[0] - pixels[1]).mean() < 1
    figure.clear()
    assert draw(result, "t")["boundary.png"] == stored
