"""The manual's examples run, its commands are valid, and its links lead somewhere."""

import html
import re
import runpy
import shlex
from pathlib import Path

import pytest

from knowgen.cli import arguments
from knowgen.cli.commands import score
from knowgen.cli.config import overrides, planning
from knowgen.cli.config.composing import Composer
from knowgen.cli.studies import files
from knowgen.records.identity import is_file_key
from tests import stores

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def follow(page, cli):
    """Writes a page's files and runs its commands, which must print what the page shows.

    Returns the page's text and all that the commands printed.
    """
    page, printed, latest = (ROOT / "docs" / page).read_text(), "", ""
    for language, file, text in BLOCK.findall(page):
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(text)
        elif language == "sh":
            for line in text.replace("\\\n", "").splitlines():
                program, rest = line.split(maxsplit=1)
                if program == "python":
                    runpy.run_path(rest)
                    continue
                if " -m " in rest and "log_figures" not in rest:
                    rest += " log_figures=false"
                ended = cli(rest)
                latest = ended.out + ended.err
                printed += latest
        else:
            assert [line for line in text.splitlines() if line not in latest] == []
    return page, printed


def test_the_examples_of_extending_run(cli):
    follow("extending.md", cli)

    svc, tuned, bayes, one_bit, rings, _, rarest = stores.runs()
    assert svc.data.params["learner.C"] == "10"
    assert "tuned.C" in tuned.data.params
    assert len(stores.client().get_metric_history(bayes.info.run_id, "test_accuracy")) > 10
    assert one_bit.data.metrics["pct_best_action"] == 100
    assert rings.data.metrics["test_accuracy"] > 0.95
    assert rarest.data.params["sampler.power"] == "1.0"


def test_the_script_of_the_page_on_python_stores_its_run(cli):
    follow("notebooks.md", cli)

    [stored] = stores.runs()
    assert (stored.data.params["domain"], stored.data.params["sampler"]) == ("position", "srs")


@pytest.mark.slow
def test_the_tutorial_runs_and_gives_what_it_shows(cli):
    page, printed = follow("tutorial.md", cli)

    table = re.findall(r"^\| `(\w+)` \| (\S+) \| (\S+) \| (\d+) \|$", page, re.MULTILINE)
    assert len(table) == 3
    for learner, accuracy, recovered, rows in table:
        assert re.search(rf"^{learner} +100 +10 +{recovered} ± .* {accuracy} ± ", printed, re.M)
        assert re.search(rf"^{learner} +{rows} \[", printed, re.M)
    assert "Which rules were missed" in Path("reports/loans/index.html").read_text()


@pytest.mark.slow
def test_the_page_on_real_data_runs_and_gives_what_it_shows(cli):
    page, printed = follow("real-data.md", cli)

    table = re.findall(r"^\| `(\w+)` \| (\S+) \| (\S+) \| (.+) \|$", page, re.MULTILINE)
    assert len(table) == 3
    for learner, recovered, accuracy, missed in table:
        assert re.search(rf"^{learner} +10 +{recovered} ± .* {accuracy} ± ", printed, re.M)
        assert re.search(rf"^{learner} +{missed} ", printed, re.M)
    audit = html.unescape(
        re.sub(r"\s*(<[^>]+>\s*)+", " | ", Path("reports/audit/index.html").read_text())
    )
    first, second = re.findall(r"^\| (if .* \d+) \| (\S+) \|$", page, re.MULTILINE)
    for rule, precision in (first, second):
        assert re.search(rf"{re.escape(rule)} \| \S+ \| \S+ \| {precision} ", audit)
    assert "| 10 | 2 | 5 | 49 |" in audit


def commands_of(page):
    """The arguments of each knowgen command in a page's shell blocks, however it is called."""
    shell = "\n".join(text for kind, _, text in BLOCK.findall(page.read_text()) if kind == "sh")
    for line in shell.replace("\\\n", "").splitlines():
        line = re.sub(r"^(\.venv/bin/)?python -m src\.", "knowgen ", line.partition(" > ")[0])
        match shlex.split(line, comments=True):
            case ["knowgen" | ".venv/bin/knowgen", *words] if "--help" not in words:
                yield words
            case ["make", target, *_]:
                assert re.search(rf"^{target}:", (ROOT / "Makefile").read_text(), re.M), line
            case ["python", "-m", module, *_] if module.startswith("benchmarks."):
                assert (ROOT / module.replace(".", "/")).with_suffix(".py").exists(), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_their_settings_are_valid(page):
    for words in commands_of(page):
        options = arguments.parse(words)
        typed = overrides.parse(options.overrides)
        if options.command == "study" and not options.subject.endswith(".yaml"):
            assert files.load(options.subject)
        if options.command not in ("run", "generate", "optimal", "score"):
            continue
        # Their own tests write their files and run them.
        if page.stem in ("extending", "operators", "other-programs"):
            continue
        if page.stem == "choosing-rows" and options.config_dir:
            continue
        for key in ("out", "rules", *score._READING_KEYS):
            typed.pop(key, None)
        configs = Composer().sweep(typed, multirun=getattr(options, "multirun", False))
        if options.command == "run" and not any(map(is_file_key, typed)):
            assert planning.plan(configs[:2])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
