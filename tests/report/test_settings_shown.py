"""A copied table or figure names every setting that could explain its numbers."""

import csv
import html
import io

import pytest

from knowgen.cli.config import catalogue, overrides, params
from knowgen.cli.config.composing import Composer
from knowgen.report import Comparison, render, write_report
from knowgen.report.figures import scores, trends
from knowgen.report.tables import results, settings
from tests.report.fakes import Archive, replicates, stored


def compare(*lines):
    return Comparison([run for line in lines for run in replicates(line, [0.5, 0.7])], Archive())


def logged(*words):
    config = params.normalised(Composer().one(overrides.parse([*words, "n_train=9"])))
    return params.params_of(
        params.public_values(config, params.settings_of(config)), config.choices
    )


@pytest.mark.parametrize("learner", [*catalogue.files("learner"), "sklearn.svm.SVC"])
def test_no_default_is_named(learner):
    run = stored(logged(f"learner={learner}", "shuffle=false"))
    assert settings.context(Comparison([run], Archive())) == (
        f"domain=multiplexer domain.bits=6 learner={learner} sampler=ris n_train=9"
    )


@pytest.mark.parametrize(
    ("learner", "word"),
    [
        ("xcs", "min_agreement=0.9"),
        ("xcs", "n_test=50"),
        ("xcs", "learner.beta=0.1"),
        ("xcs", "domain.n_irrelevant=3"),
        ("gradient_boosting", "learner.max_depth=null"),
        ("sklearn.svm.SVC", "learner.C=10"),
    ],
)
def test_any_other_value_is_named(learner, word):
    run = stored(logged(f"learner={learner}", word))
    assert word in settings.context(Comparison([run], Archive())).split()


def test_a_shared_setting_is_in_captions_latex_and_csv(tmp_path):
    comparison = compare("learner=xcs learner.beta=0.1 n_test=50", "learner=tree n_test=50")
    page = html.unescape(write_report(comparison, tmp_path).read_text(encoding="utf-8"))
    assert page.count("n_test=50 learner.beta=0.1 (xcs)") == page.count("<figcaption>") > 1
    for text in (render(comparison, "latex"), *(f.read_text() for f in tmp_path.rglob("*.tex"))):
        assert any(r"n\_test=50" in line for line in text.splitlines() if line[:1] != "%")
    for text in (render(comparison, "csv"), *(f.read_text() for f in tmp_path.rglob("*.csv"))):
        assert {row["n_test"] for row in csv.DictReader(io.StringIO(text))} == {"50"}
    rows = csv.DictReader(io.StringIO(render(comparison, "csv")))
    assert {row["learner"]: row["learner.beta"] for row in rows} == {"tree": "", "xcs": "0.1"}


def test_an_ablations_labels_hold_every_key_that_differs():
    comparison = compare(
        *(f"learner.a={on} learner.absumption={on} n_train=9" for on in ("false", "true"))
    )
    names = ["a=false, absumption=false", "a=true, absumption=true"]
    assert results.summary_table(comparison).header[:2] == ["a", "absumption"]
    assert comparison.tests()[["a", "b"]].to_numpy().tolist() == [names]
    (chart,) = scores.scores(comparison, ["test_accuracy"])
    assert [text.get_text() for text in chart.figure.axes[0].get_yticklabels()] == names
    (chart,) = trends.against(comparison, comparison.summary(), "n_train", None, {})
    assert [text.get_text() for text in chart.figure.legends[0].texts] == names


def test_a_legend_names_a_class_without_its_module():
    comparison = compare(*(f"learner={x} n_train=9" for x in ("sklearn.svm.SVC", "a.T", "b.T")))
    (chart,) = trends.against(comparison, comparison.summary(), "n_train", None, {})
    assert [text.get_text() for text in chart.figure.legends[0].texts] == ["a.T", "b.T", "SVC"]


@pytest.mark.parametrize(("sources", "is_said"), [("aabb", False), ("abbb", True)])
def test_mixed_versions_are_named_under_pooling(sources, is_said):
    lines = [f"learner={name} seed={seed}" for name in ("knn", "tree") for seed in range(2)]
    runs = [stored(line, source=source) for line, source in zip(lines, sources, strict=True)]
    notices = Comparison(runs, Archive(), pool=["learner"]).notices
    assert any("different versions" in notice for notice in notices) == is_said
