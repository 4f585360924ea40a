import io
import re

import pytest
from matplotlib.text import Text
from PIL import Image

from knowgen.errors import KnowgenError
from knowgen.report import Comparison, check_sections, write_report
from knowgen.report.figures import boundaries, trends
from knowgen.report.figures.layout import PAGE_WIDTH, Chart
from knowgen.report.figures.style import house_style
from knowgen.report.page.contents import contents
from tests.report.fakes import Archive, replicates, stored

AWKWARD = r"<script>$\nope$&"
EVERY_KIND = [
    {"kind": "text", "title": AWKWARD, "text": f"`{AWKWARD}`"},
    {"kind": "table"},
    {"kind": "curves", "metrics": ["pct_optimal"]},
    {"kind": "tests"},
    {"kind": "time_to_100"},
    {"kind": "rules"},
    {"kind": "against", "setting": "sampler", "metrics": ["trials_to_optimal"]},
    {"kind": "boundaries"},
    {"kind": "tuning"},
    {"kind": "scatter", "metrics": ["n_rules"], "versus": "trials_to_optimal"},
]


def whole_runs():
    archive, runs, png = Archive(), [], io.BytesIO()
    Image.new("RGB", (400, 400), "grey").save(png, "png")
    for sampler in ("ris", AWKWARD):
        for seed in range(6):
            scores = dict.fromkeys(("pct_optimal", "pct_optimal_strict", "pct_best_action"), 50)
            each = stored(
                {"sampler": sampler, "seed": str(seed), "tuned.nu": "5"},
                trials_to_optimal=10 * seed or None,
                n_trials=100,
                n_rules=seed,
                **scores,
            )
            for name, content in {
                "curves.csv": f"step,pct_optimal,pct_optimal_strict\n10,{seed},0\n100,50,40\n",
                "rule_history.csv": "condition,action,prediction,first_found,lost_again,"
                f"held_at_end,train_share\n1#,{AWKWARD},1000,10,1,1,0.5\n0#,b,0,,0,0,0.5\n",
                "validation.csv": "nu,mean_accuracy,std_accuracy\n5,0.9,0\n10,0.8,0\n",
                "boundary.png": png.getvalue(),
            }.items():
                archive.add(each, name, content)
            runs.append(each)
    return Comparison(runs, archive)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    return write_report(whole_runs(), folder, title=AWKWARD, sections=EVERY_KIND)


def small():
    return Comparison(replicates("", [0.5, 0.7]), Archive())


def test_each_figure_is_png_and_pdf_and_each_table_csv_and_latex(page):
    text = page.read_text(encoding="utf-8")
    assert 'class="notice"' not in text
    counts = {s: len(list(page.parent.glob(f"*/[0-9]*.{s}"))) for s in ("png", "pdf", "csv", "tex")}
    assert counts == {"png": 7, "pdf": 7, "csv": 6, "tex": 6}
    for link in re.findall(r'href="((?:figures|tables)/[^"]+)"', text):
        assert (page.parent / link).stat().st_size


def test_the_page_is_self_contained_and_links_to_every_run(page):
    text = page.read_text(encoding="utf-8")
    assert re.findall(r'src="([a-z]+):', text) == ["data"] * 7
    assert len(set(re.findall(r'href="http://127.0.0.1:5000/[^"]+"', text))) == 12


def test_names_stay_text(page):
    text = page.read_text(encoding="utf-8")
    assert "<script" not in text
    assert r"<h1>&lt;script&gt;$\nope$&amp;</h1>" in text
    assert r"<p><code>&lt;script&gt;$\nope$&amp;</code></p>" in text


def test_curves_draw_the_means_with_strict_beside_pct_optimal():
    comparison = whole_runs()
    (chart,) = trends.curves(comparison, comparison.curves(["pct_optimal"]), None, {})
    drawn = {a.get_ylabel(): a.lines[0].get_ydata().tolist() for a in chart.figure.axes}
    assert drawn == {"%[O]": [2.5, 50], "strict %[O]": [0, 40]}
    assert "95% interval over 6 data seeds" in chart.caption


def test_no_figure_has_small_type_or_raw_mathtext():
    comparison = whole_runs()
    with house_style():
        found = [e for s in check_sections(EVERY_KIND) for e in contents(comparison, s)]
        for figure in (item.figure for item in found if isinstance(item, Chart)):
            figure.draw_without_rendering()
            texts = [text for text in figure.findobj(Text) if text.get_text()]
            assert figure.get_figwidth() <= PAGE_WIDTH
            assert all(t.get_size() >= 7 and "mathdefault" not in t.get_text() for t in texts)


def test_boundaries_are_shown_whole_and_a_missing_one_is_named():
    archive, runs = Archive(), [stored(f"learner.max_depth={depth}") for depth in (1, 2, 3)]
    for each, shade in zip(runs, (10, 20), strict=False):
        png = io.BytesIO()
        Image.new("RGB", (40, 30), (shade,) * 3).save(png, "png")
        archive.add(each, "boundary.png", png.getvalue())
    comparison = Comparison(runs, archive)
    (chart,) = boundaries.boundaries(comparison)
    shown = {axes.get_title(): axes.images[0].get_array().sum() for axes in chart.figure.axes}
    assert shown == {"max_depth=1": 10 * 3600, "max_depth=2": 20 * 3600}
    assert "1 group whose boundary.png is missing" in comparison.notices[0]


def test_the_default_report_holds_only_what_applies(tmp_path):
    text = write_report(small(), tmp_path, title="T").read_text(encoding="utf-8")
    assert re.findall("<h2>(.*)</h2>", text) == ["Findings", "Results", "The runs"]
    assert 'class="notice"' not in text


def test_a_section_without_runs_says_so_and_the_rest_is_written(tmp_path):
    sections = [
        {"kind": "table", "select": {"sampler": "sis"}},
        {"kind": "table", "pool": "samplr"},
        {"kind": "table"},
    ]
    text = write_report(small(), tmp_path, title="T", sections=sections).read_text(encoding="utf-8")
    assert "No run matches sampler=sis" in text
    assert "Did you mean sampler?" in text
    assert "0.600 ± 0.141" in text


def test_a_new_report_replaces_the_old_and_touches_nothing_else(tmp_path):
    write_report(small(), tmp_path, title="T", sections=[{"kind": "table", "title": "Old"}])
    (tmp_path / "tables" / "mine.csv").write_text("kept")
    write_report(small(), tmp_path, title="T", sections=[{"kind": "table", "title": "New"}])
    names = {path.name for path in (tmp_path / "tables").iterdir()}
    assert names == {"01-new.csv", "01-new.tex", "summary.csv", "mine.csv"}


def test_someone_elses_page_and_an_impossible_folder_are_refused(tmp_path):
    (tmp_path / "index.html").write_text("my site")
    with pytest.raises(KnowgenError, match="not a knowgen report"):
        write_report(small(), tmp_path, title="T")
    with pytest.raises(KnowgenError, match="Cannot write"):
        write_report(small(), tmp_path / "index.html", title="T")
    assert (tmp_path / "index.html").read_text() == "my site"
