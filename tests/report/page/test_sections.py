from pathlib import Path

import pytest
import yaml

from knowgen.errors import KnowgenError
from knowgen.report.page.sections import check_sections

STUDIES = sorted((Path(__file__).parents[3] / "conf" / "study").glob("*.yaml"))


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_every_study_declares_a_valid_report(path):
    report = yaml.safe_load(path.read_bytes()).get("report", [])
    assert [section.kind for section in check_sections(report)] == [s["kind"] for s in report]


def test_a_single_value_stands_for_a_list():
    (section,) = check_sections([{"kind": "curves", "panels": "n_train", "select": {"n": 1e6}}])
    assert (section.panels, section.select) == (["n_train"], {"n": ["1000000.0"]})


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"kind": "curve", "title": "T"}, r"section 2 \(T\).*Did you mean curves"),
        ({"title": "T"}, "needs a kind"),
        ("table", "not a mapping"),
        ({"kind": "table", "panels": "n_train"}, "takes no panels"),
        ({"kind": "scatter", "metrics": ["n_rules"]}, "needs versus"),
        ({"kind": "tests", "baseline": "ris"}, "between"),
        ({"kind": "table", "select": "learner=xcs"}, "select=.* must be"),
        ({"kind": "table", "select": {"learner": {"beta": 1}}}, "with dots"),
        ({"kind": "table", "metrics": ["test_acuracy"]}, "Did you mean test_accuracy"),
        ({"kind": "time_to_100", "metrics": ["n_rules"]}, "trials_to_optimal"),
    ],
)
def test_a_mistake_is_named(section, message):
    with pytest.raises(KnowgenError, match=message):
        check_sections([{"kind": "table"}, section])
