import json

import numpy as np
import pytest

from knowgen import KnowgenError
from knowgen.formats.populations import read_population
from knowgen.rules.schema import Schema
from tests.formats.test_symbol_notation import LAYOUTS, RULES

XCS_TAIL = (
    "Fitness,Prediction,Prediction Error,Accuracy,Numerosity,Avg Action Set Size,TimeStamp GA,"
    "Iteration Initialized,Specificity,Deletion Probability,Experience,Match Count\n"
)
XCS_ROWS = ("0.5,1000.0,0.0,1.0,2,28.3,9,4,0.6,0.1,30,61\n", "0.25,250.0,125.0,0,7,9,9,4,1,0,5,9\n")
EXSTRACS_TAIL = (
    "Fitness,Accuracy,Numerosity,Avg Match Set Size,TimeStamp GA,Iteration Initialized,"
    "Specificity,Deletion Probability,Correct Count,Match Count,Epoch Complete\n"
)
EXSTRACS_ROWS = ("0.5,1.0,2,9.5,9,4,0.6,None,30,30,True\n", "0.25,0.8,7,9,9,4,1,0.1,4,5,False\n")
DCAL = "Specified Values,Specified Attribute Names,"
OURS = (
    "condition,action,prediction,error,fitness,numerosity,experience\n"
    "00#,0,1000.0,0.0,0.5,2,30\n#11,1,250.0,125.0,0.25,7,5\n"
)


def scikit(header, first, second, tail=XCS_TAIL, rows=XCS_ROWS):
    return f"{header},{tail}{first},{rows[0]}{second},{rows[1]}"


def xcsf(*classifiers):
    return json.dumps({"classifiers": classifiers}, indent=1)


def classifier(condition, action=0, prediction=1.0, **statistics):
    if isinstance(condition, str):
        condition = {"type": "ternary", "string": condition}
    if not isinstance(prediction, dict):
        prediction = {"type": "constant", "prediction": [prediction]}
    parts = {"condition": condition, "action": {"action": action}, "prediction": prediction}
    return parts | statistics


@pytest.fixture
def read(tmp_path):
    def read(text, n_features=3, names=("0", "1"), encoding="utf-8", **settings):
        (tmp_path / "rules").write_bytes(text.encode(encoding))
        return read_population(tmp_path / "rules", Schema.of_bits(n_features), names, **settings)

    return read


SAME_POPULATION = {
    "ours": OURS,
    "semicolons and decimal commas": OURS.replace(",", ";").replace(".", ","),
    "mixed marks": OURS.replace(",", ";").replace("0.5", "0,5").replace("0.25", "0,25"),
    **{name: OURS.replace("prediction", name) for name in ("payoff", "pred", "Reward", "p")},
    "a column an input": OURS.replace("condition", "a,b,c")
    .replace("numerosity", "num")
    .replace("00#", "0,0,#")
    .replace("#11", "#,1,1"),
    "joined files": OURS.replace("\n#11", "\n" + OURS.partition("\n")[0] + "\n#11"),
    "thousands": OURS.replace(",", ";").replace("1000.0", "1,000"),
    "titles and blank rows": "Run 3\n\n,,,\n" + OURS.replace("\n", "\r\n\r\n") + "# the end\n",
    "an index column": "".join(f"{i or ''},{row}\n" for i, row in enumerate(OURS.splitlines())),
    "scikit-XCS": scikit("N0,N1,N2,Action", "0.0,0.0,#,0.0", "#,1.0,1.0,1.0"),
    "scikit-XCS, own names": scikit("F,N,Error,Out", "0,0,#,0", "#,1,1,1"),
    "scikit-XCS, lists": scikit(DCAL + "Action", '"0, 0","N0, N1",0', '"1, 1","N1, N2",1'),
    "scikit-XCS, lists from 1": scikit(DCAL + "y", '"0, 0","x1, x2",0', '"1, 1","x2, x3",1'),
    "scikit-XCS, named lists": scikit(DCAL + "y", '"0, 0","sel, b",0', '"1, 1","b, a",1'),
    "xcspp": "Condition,Action,prediction,epsilon,F,exp,ts,as,n,acc\n"
    "0 0 #,0,1000,0,0.5,30,99,4.5,2,1\n# 1 1,1,250,125,0.25,5,99,4.5,7,1e-09\n",
    "xcslib": "81\t00#\t0\t1.0e+03\t0.0e+00\t5.0e-01\t3.0e+01\t30\t2\n"
    "7\t#11\t1\t2.5e+02\t1.25e+02\t2.5e-01\t3.0e+01\t5\t7\n",
    "xcsf": xcsf(
        classifier("00#", 0, 1, error=0, fitness=0.5, numerosity=2, experience=30),
        classifier("#11", 1, 0.25, error=0.125, fitness=0.25, numerosity=7, experience=5),
    ),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("form", SAME_POPULATION)
def test_every_form_reads_as_the_same_population(read, form, encoding):
    rules = read(SAME_POPULATION[form], encoding=encoding)
    assert rules.conditions.to_strings() == ["00#", "#11"]
    columns = "action", "prediction", "error", "fitness", "numerosity", "experience"
    values = [getattr(rules, name).tolist() for name in columns]
    assert values == [[0, 1], [1000, 250], [0, 125], [0.5, 0.25], [2, 7], [30, 5]]


@pytest.mark.parametrize(
    "cells",
    [
        ("N0,N1,N2,phenotype", "0.0,0.0,#,0.0", "#,1.0,#,1.0"),
        (DCAL + "phenotype", '"0.0, 0.0","N0, N1",0.0', "1.0,N1,1.0"),
    ],
)
def test_exstracs_has_no_prediction_and_votes_with_every_copy(read, cells):
    rules = read(scikit(*cells, EXSTRACS_TAIL, EXSTRACS_ROWS))
    assert rules.conditions.to_strings() == ["00#", "#1#"]
    assert rules.prediction is None
    assert rules.fitness.tolist() == [1, 1.75]


@pytest.mark.parametrize(
    "text",
    [
        "[0.25,0.75] [0,1]:1",
        scikit("N0,N1,Action", '"0.25,0.75","0.0,1.0",1', "#,#,0"),
        scikit(DCAL + "Action", '"[0.25,0.75], [0.0,1.0]","N0, N1",1', ",,0"),
        "3\t[0.25,0.75];[0,1]\t1\t1000\t0\t0.5\t9\t30\t2",
        xcsf(classifier({"type": "hyperrectangle_ubr", "bound1": [0.75, 0], "bound2": [0.25, 1]})),
        xcsf(
            classifier({"type": "hyperrectangle_csr", "center": [0.5] * 2, "spread": [0.25, 0.5]})
        ),
    ],
)
def test_intervals(read, text):
    assert read(text, 2).conditions.to_strings()[0] == "[0.25,0.75] [0.0,1.0]"


def test_an_interval_that_exstracs_wrote_backwards_matches_nothing(read):
    boxes = read("[0.7,0.1]:1", 1).conditions
    assert not boxes.matches(np.linspace(0, 1, 11)[:, None]).any()


def test_a_plain_list_with_words_for_classes(read):
    text = "Rules found\n# one comment\n0*-: Yes\n### no\nx1x,no\n"
    rules = read(text, names=("no", "yes"), ordered=False)
    assert rules.conditions.to_strings() == ["0##", "###", "#1#"]
    assert rules.action.tolist() == [1, 0, 0]


@pytest.mark.parametrize("text", [*LAYOUTS, "?00:0\n?01:1\n01?:0\n11?:1"])
def test_whatever_reads_as_a_concept_reads_as_a_population(read, text):
    rules = read(text)
    assert list(zip(rules.conditions.to_strings(), map(str, rules.action), strict=True)) == RULES
    assert rules.prediction is None


@pytest.mark.parametrize("condition", ["1#", "1#0#1#0#"])
def test_a_cell_for_each_input_is_not_taken_for_statistics(read, condition):
    rules = read(",".join(condition + "1"), len(condition))
    assert (rules.conditions.to_strings(), rules.prediction) == ([condition], None)


def test_a_titled_third_column_is_not_taken_for_the_prediction(read, caplog):
    assert read("pattern,label,weight\n00#,0,1").prediction is None
    assert "'weight' is ignored" in caplog.text


def test_a_list_with_predictions_may_have_arrows_and_remarks(read):
    assert read("0?# -> 1 -> 1000  # why\n0##:0:0 // why").prediction.tolist() == [1000, 0]


def test_a_map_whose_payoffs_went_unread_is_refused(read):
    read("00#:0\n00#:0\n01#:1")
    read("condition,action,fallback\n00#,0,1\n00#,1,1")
    text = "condition,action,worth\n00#,0,1000\n00#,1,0"
    with pytest.raises(KnowgenError, match=r"line 3: 00# appears with several .* ordered=false"):
        read(text)
    assert len(read(text, ordered=False)) == 2


@pytest.mark.parametrize(
    ("wrong", "right", "expected"),
    [(0, 1, [0, 1000]), (0, 100, [0, 1000]), (0, 990, [0, 990]), (-9, 0, [100, 1000])],
)
def test_a_usual_payoff_scale_is_recognised(read, wrong, right, expected, caplog):
    assert read(f"00#:1:{wrong}\n00#:0:{right}").prediction.tolist() == expected
    assert read(f"00#:0:{right or 1}").prediction[0] == expected[1]
    assert not caplog.text


@pytest.mark.parametrize(
    "payoffs", [(0, 0.5), (0, 200), (0, 500), (0, 5000), (100, 400), (600, 1000), (-1, 1), (-5, 0)]
)
def test_any_other_payoff_scale_is_refused_until_it_is_given(read, payoffs):
    text = "00#:1:{}\n00#:0:{}".format(*payoffs)
    with pytest.raises(KnowgenError, match=r"payoffs=\[0,1000\]"):
        read(text)
    assert read(text, payoffs=payoffs).prediction.tolist() == pytest.approx([0, 1000])


def test_numbers_stand_for_words_only_as_classes_says(read):
    with pytest.raises(KnowgenError, match=r"line 1: '1' is not a class.* classes=\[no,yes\]"):
        read("00#:1", names=("no", "yes"))
    assert read("00#:1", names=("no", "yes"), classes=["yes", "no"]).action.tolist() == [0]
    assert read("00#:1", names=("1", "2"), classes=[1, 2]).action.tolist() == [1]
    assert read("00#:1", names=("False", "True")).action.tolist() == [1]


def test_a_linear_prediction_is_taken_at_the_centre_only_on_request(read):
    linear = {"type": "nlms_linear", "weights": [0.25, 0.5, 9, 0.25]}
    text = xcsf(classifier("10#", prediction=linear))
    with pytest.raises(KnowgenError, match="linear_at_centre=true"):
        read(text)
    assert read(text, linear_at_centre=True).prediction.tolist() == [875]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("00#:1", {"payoffs": [0, 1]}, "payoffs has no effect"),
        ("00#:1:1", {"payoffs": [1, 0]}, "wrong answer, and then the higher"),
        ("00#:1:1", {"payoffs": 5}, "payoffs=5 must be"),
        ("00#:1", {"classes": ["0"]}, "no class for the number 1"),
        ("00#:1", {"classes": "01"}, "classes='01' must be"),
        ("00#:1", {"ordered": "no"}, "ordered='no' must be true or false"),
    ],
)
def test_a_bad_setting_is_refused(read, text, settings, message):
    with pytest.raises(KnowgenError, match=message):
        read(text, **settings)


def test_an_unfit_outlier_does_not_set_the_payoff_scale(read):
    text = xcsf(classifier("00#", 0, 1, fitness=0.9), classifier("0##", 0, 12, fitness=0.001))
    assert read(text).prediction[0] == 1000


def test_our_own_predictions_are_never_rescaled(read):
    assert read("condition,action,prediction,fallback\n00#,0,10,1\n").prediction.tolist() == [10]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no rules"),
        (OURS.replace("#11", "11"), "line 3: .* leading zeros"),
        (OURS.replace("#11", "#110"), "line 3: .* over 4 inputs, and the domain has 3"),
        (OURS.replace("#11", "#NAME?"), "line 3: .* a spreadsheet has taken"),
        (OURS.replace("#11,1", "#11,2"), "line 3: '2' is not a class"),
        (OURS.replace("0.25", "n/a"), "line 3: the fitness must be a number"),
        (OURS.replace(",7,", ",-7,"), "line 3: the numerosity must be a whole number"),
        (OURS[:-9], "line 3: .* the header has 7 columns"),
        ("0!#:yes\n00#:0", "line 1: .* not '!'"),
        ("0!#:1:0\n00#:0:0", "line 1: .* not '!'"),
        ("rule 1: 01#:1\n00#:0", "line 1: .* before its rule"),
        ("00#:0\n0,1,1,1,0", "line 2: .* over 4 inputs"),
        ("00#:0\nstray words of prose", "line 2: .* not a rule"),
        ("Condition,Action\n0.1;0.4 0.2;0.3 0;1,1", "bounds, or centres"),
        (scikit("N0,N1,Action", "0,0,0", "#,1,1"), "over 2 inputs, and the domain has 3"),
        (scikit(DCAL + "y", '"0, 0","a, b",0', '"1, 1","a, c",1'), "DCAL=False"),
        (scikit(DCAL + "y", '"0, 0","N0, N5",0', "1,N1,1"), "6 inputs or more"),
        (SAME_POPULATION["xcsf"][:-20], r"line \d+: broken JSON"),
        ('{"rules": []}', "classifiers"),
        (xcsf({"condition": {"type": "ternary"}}), "classifier 1: it has no 'string'"),
        (xcsf(classifier({"type": "neural"})), "'neural' is not a rule"),
        (xcsf(7), "not laid out"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, text, message):
    with pytest.raises(KnowgenError, match=message):
        read(text)
