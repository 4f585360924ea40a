"""A report of real runs, as Chromium shows and prints it, and its tables through pdflatex."""

import re
import shutil
import subprocess

import pytest

from knowgen.report import Comparison, write_report
from knowgen.report.tables import inference, results
from knowgen.report.tables.latex import latex
from tests.report.fakes import Archive, replicates
from tests.report.page.test_benchmark import write
from tests.report.test_concepts import sweep

pytestmark = pytest.mark.slow

#: An A4 page less the report's margins, in CSS pixels.
PRINTED_WIDTH = 714
#: Runs whose report has each kind of table that `compare --out` writes.
EVERY_TABLE = "domain=monks learner=xcs learner.n_trials=500 n_train=30,60 tune=true influence=true"


def compile_latex(folder, tables):
    """Return pdflatex's log of an A4 article that holds these tables."""
    head = r"\documentclass[a4paper]{article}\usepackage{booktabs}\begin{document}"
    text = "\n\n".join([head, *tables, r"\end{document}"])
    (folder / "paper.tex").write_text(text, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def many_groups():
    """Sixty groups with long names and every headline metric: a long table, and a wide one."""
    scores = dict.fromkeys(("pct_recovered", "pct_optimal", "pct_optimal_strict"), 87.5)
    scores |= {"pct_best_action": 75, "pct_rules_optimal": 12, "test_accuracy": 0.9}
    runs = [
        run
        for sampler in ("ris", "a_sampler_of_the_users_own")
        for size in range(30)
        for run in replicates(
            f"sampler={sampler} learner.population_size={1000 + size}",
            [123_456 + 100 * len(sampler) * size * seed for seed in range(3)],
            "trials_to_optimal",
            n_trials=1e6,
            **scores,
        )
    ]
    return Comparison(runs, Archive())


def test_a_report_of_real_runs_opens_with_findings_and_shows_every_figure(cli, home, browser):
    cli("run -m domain=monks learner=tree,knn n_train=30,100 seed=0,1 n_test=100")
    cli("compare --out report")
    problems = []
    browser.on("requestfailed", problems.append)
    browser.goto((home / "report" / "index.html").as_uri())

    assert browser.title() == "knn and tree on monks"
    assert "To recover every rule" in browser.locator("section").first.inner_text()
    assert {"%[R]", "ris"} <= set(browser.locator("#terms dt").all_inner_texts())
    browser.get_by_role("link", name=re.compile("Which rules were missed")).click()
    first = browser.locator("section:target").inner_text()
    assert "a wrong answer" in first
    assert "if a1 = " in first
    widths = browser.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) >= 4
    assert all(widths)
    assert not problems


def test_a_long_and_wide_table_prints_whole(tmp_path, browser):
    sections = [{"kind": "table"}, {"kind": "tests", "between": "sampler"}]
    browser.goto(write_report(many_groups(), tmp_path, sections=sections).as_uri())
    browser.set_viewport_size({"width": PRINTED_WIDTH, "height": 1000})
    browser.emulate_media(media="print")

    assert browser.locator("table").first.locator("tbody tr:visible").count() == 60
    clipped = """[document.documentElement, ...document.querySelectorAll('.scroll')].filter(
        box => box.scrollWidth > box.clientWidth
            || box.className && box.scrollHeight > box.clientHeight + 1).length"""
    assert browser.evaluate(clipped) == 0
    smallest = """Math.min(...[...document.querySelectorAll('body *')].filter(
        e => e.checkVisibility()).map(e => parseFloat(getComputedStyle(e).fontSize)))"""
    assert browser.evaluate(smallest) * 72 / 96 > 6.99


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_tables_fit_an_a4_article(tmp_path):
    comparison = many_groups()
    tables = [
        results.summary_table(comparison, intervals=True),
        results.time_table(comparison, "trials_to_optimal"),
        inference.tests_table(comparison, comparison.tests(between="sampler")),
    ]
    texts = [latex(table) for table in tables]
    assert "Overfull" not in compile_latex(tmp_path, texts)
    assert texts[-1].count("3 (3+3)") == len(tables[-1].data) > 0


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_exported_table_compiles(cli, tmp_path):
    write(tmp_path / "benchmark")
    write_report(sweep(ripper=[2, 8, 10, 10], tree=[0, 0, 4, 6]), tmp_path / "sweep")
    cli(f"run -m {EVERY_TABLE} seed=0,1 n_test=50 label_noise=0.1 log_figures=false")
    cli(f"compare --out {tmp_path / 'real'}")
    texts = [path.read_text(encoding="utf-8") for path in tmp_path.glob("*/tables/*.tex")]
    assert r"\star" in "".join(texts)
    assert r"label\_noise=0.1" in "".join(texts)
    assert "Overfull" not in compile_latex(tmp_path, texts)


def test_on_a_phone_figures_stay_legible_and_rows_keep_their_names(tmp_path, browser):
    browser.set_viewport_size({"width": 390, "height": 800})
    browser.goto(write_report(sweep(ripper=[2, 8, 10, 10], tree=[0, 0, 4, 6]), tmp_path).as_uri())
    assert browser.evaluate("document.documentElement.scrollWidth") == 390
    # Figures are saved at 200 dots an inch, and their ticks have 8 points.
    scale = browser.evaluate("Math.min(...[...document.images].map(i => i.width / i.naturalWidth))")
    assert 8 / 72 * 200 * scale > 8
    browser.evaluate("document.querySelectorAll('.scroll').forEach(box => box.scrollLeft = 999)")
    lefts = "[...document.querySelectorAll('td:first-child')].map(c => c.getBoundingClientRect().x)"
    assert min(browser.evaluate(lefts)) >= 0
    size = "cell => getComputedStyle(cell, '::after').content"
    assert browser.locator("table").nth(1).locator("td").first.evaluate(size) == '"250"'
    headings = (
        "[...document.querySelectorAll('.heading span')].map(h => h.getBoundingClientRect().x)"
    )
    assert min(browser.evaluate(headings)) >= 0
    assert browser.locator("#contents").bounding_box()["y"] < 800
