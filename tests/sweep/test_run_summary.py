import html
import re

from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier

import knowgen as k
from knowgen.run import run
from knowgen.sweep import run_summary


def test_the_summary_keeps_leading_zeros_and_says_what_was_found_and_missed():
    result = run(k.Position(), k.RIS(), DecisionTreeClassifier(max_depth=3))
    missed, _, found = run_summary.summary(result).partition("Recovered (3):")
    assert "  00001:1 is " in missed
    assert found.split()[:3] == ["001##:3", "01###:4", "1####:5"]
    assert "overgeneral if they ignore a condition" in " ".join(found.split())


def test_the_summary_lists_the_rules_that_matter_most():
    xcs = run(k.Multiplexer(11), k.RIS(), k.XCSClassifier(n_trials=500))
    listed = [int(n) for n in re.findall(r"numerosity (\d+)", run_summary.summary(xcs))]
    assert len(xcs.rules) > 100
    assert listed == sorted(xcs.rules.numerosity, reverse=True)[:100]

    tree = run(k.Position(), k.RIS(), DecisionTreeClassifier(max_depth=3))
    listing = run_summary.summary(tree).partition("test rows first (4):")[2]
    assert listing.split()[:2] == ["1####:5", "01###:4"]


def test_the_description_names_each_metric_and_keeps_the_users_names_from_being_markup():
    concept = k.from_rules(rules=["1#:<b>*yes*</b>", "0#:[no](x)"])
    text = run_summary.description(run(concept, k.RIS(), DummyClassifier()))
    assert "%&#91;R&#93; (`pct_recovered`): " in text  # [R] (...) would be a link
    assert not re.search(r"<b>|\*yes|\[no", text)
    assert "<b>*yes*</b>" in html.unescape(text)
