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


def test_the_description_shows_the_users_names_as_code():
    concept = k.from_rules(rules=["1#:<b>*yes*</b>", "0#:[no](x)"])
    lines = run_summary.description(run(concept, k.RIS(), DummyClassifier())).splitlines()
    quoting = [line for line in lines if "*yes*" in line or "[no]" in line]
    assert quoting
    assert all(line.startswith("    ") for line in quoting)
