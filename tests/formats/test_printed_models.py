"""Printed models answer as the tools that printed them do."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import wittgenstein
from sklearn.tree import DecisionTreeClassifier, export_text

from knowgen import KnowgenError, Multiplexer, from_rules
from knowgen.formats.populations import read_population, rules_from_printed
from knowgen.rules.voting import vote

WEKA = Path("/usr/share/java/weka.jar")
ATTRIBUTES = """\
attribute colour: red, "sky blue", "<=5"
attribute doors: 2, 4, 5
attribute wet: 0, 1
attribute "stalk length": -5..5
"""
DOMAIN = from_rules(
    rules=f"""{ATTRIBUTES}if colour = "sky blue" and "stalk length" < 1 then "very ripe"
else if colour = "<=5" and wet then "very ripe"
else if doors = 4 and "stalk length" > -2 then "<=raw"
else rotten""".split("\n")
)
SCHEMA, NAMES = DOMAIN.schema, np.array(DOMAIN.class_names)
TRAIN, TEST = (DOMAIN.sample(400, np.random.default_rng(seed)) for seed in (0, 1))


def answers(text, names=NAMES):
    rules = rules_from_printed(text, SCHEMA, list(names))
    found = vote(rules, TEST.X, len(names))
    assert (found >= 0).all()
    return np.array(names)[found].tolist()


def answers_as_concept(text):
    domain = from_rules(rules=(ATTRIBUTES + text).split("\n"))
    return [domain.class_names[index] for index in domain.classify(TEST.X)]


def write_arff(path, rows):
    def kind(values):
        return "{" + ",".join(f"'{value}'" for value in values) + "}" if len(values) else "numeric"

    head = [f"@attribute '{a.name}' {kind(a.values)}" for a in SCHEMA]
    frame = SCHEMA.frame(rows.X).assign(y=NAMES[rows.y])
    data = frame.to_csv(header=False, index=False, quotechar="'", quoting=2)
    path.write_text("\n".join(["@relation r", *head, f"@attribute y {kind(NAMES)}", "@data", data]))
    return path


@pytest.mark.skipif(not WEKA.exists(), reason="needs Debian's weka")
@pytest.mark.parametrize("words", ["rules.JRip", "rules.PART", "trees.J48", "trees.J48 -B -U"])
def test_weka(words, tmp_path):
    name, *options = words.split()

    def weka(*arguments):
        command = ["java", "-cp", WEKA, f"weka.classifiers.{name}", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    train, test = write_arff(tmp_path / "a.arff", TRAIN), write_arff(tmp_path / "b.arff", TEST)
    printed = weka("-t", train, "-x", "2", "-d", tmp_path / "model", *options)
    predictions = weka("-l", tmp_path / "model", "-T", test, "-p", "0")
    expected = [NAMES[int(n) - 1] for n in re.findall(r"\d:.*? (\d):", predictions)]
    assert answers(printed) == answers_as_concept(printed) == expected


@pytest.mark.parametrize("show_weights", [False, True])
@pytest.mark.parametrize("joint", "_=")
def test_a_scikit_learn_tree_on_one_hot_columns(show_weights, joint):
    train, test = (
        pd.get_dummies(SCHEMA.frame(rows.X).astype({"doors": int}), prefix_sep=joint)
        for rows in (TRAIN, TEST)
    )
    tree = DecisionTreeClassifier(random_state=0).fit(train, NAMES[TRAIN.y])
    text = export_text(tree, feature_names=train.columns, decimals=6, show_weights=show_weights)
    assert answers(text) == answers_as_concept(text) == tree.predict(test).tolist()
    with pytest.raises(KnowgenError, match="columns' names"):
        answers(export_text(tree))


def test_a_scikit_learn_tree_without_names(tmp_path):
    inputs = Multiplexer(6).enumerate(64)
    tree = DecisionTreeClassifier(random_state=0).fit(np.asarray(inputs.X), inputs.y)
    (path := tmp_path / "tree.txt").write_text(export_text(tree, spacing=1))
    assert (
        vote(read_population(path, Multiplexer(6).schema, ["0", "1"]), inputs.X, 2) == inputs.y
    ).all()
    path.write_text(export_text(tree, max_depth=2))
    with pytest.raises(KnowgenError, match=r"line 4: the tree is truncated.*max_depth"):
        read_population(path, Multiplexer(6).schema, ["0", "1"])


def test_wittgenstein(capsys):
    train, test = (
        SCHEMA.frame(rows.X).astype({"colour": str, "doors": int}) for rows in (TRAIN, TEST)
    )
    model = wittgenstein.RIPPER(random_state=0, k=1)
    model.fit(train, (NAMES[TRAIN.y] == "very ripe").astype(int), pos_class=1)
    expected = [str(int(answer)) for answer in model.predict(test)]
    model.out_model()
    for text in (capsys.readouterr().out, str(model.ruleset_), repr(model.ruleset_)):
        assert "stalklength=" in text
        assert answers(text, ["0", "1"]) == answers_as_concept(text) == expected


def test_a_row_on_the_edge_of_a_wittgenstein_bin():
    domain = from_rules(
        rules=["attribute a: 0..20", "attribute b: 0..20", "if a > 12 then 1", "else 0"]
    )
    rows = pd.DataFrame(np.random.default_rng(0).integers(20, size=(400, 2)), columns=["a", "b"])
    model = wittgenstein.RIPPER(random_state=0)
    model.fit(rows, (rows["a"] > 12).astype(int), pos_class=1)
    rules = rules_from_printed(str(model.ruleset_), domain.schema, ["0", "1"])
    assert vote(rules, rows.to_numpy(float), 2).tolist() == list(map(int, model.predict(rows)))


LISTS = {
    "corels": """writing logs to: log.txt

OPTIMAL RULE LIST
if ({colour:sky blue,wet:1}) then ({label:1})
else if ({doors=4}) then ({label:0}) (12/3)
else if ({stalk length>2.5}) then ({label:1})
else ({label:0})

final accuracy: 0.9
""",
    "corels in Python": """RULELIST:
if [colour_sky blue && wet]:
  ripe = True
else if [not doors=2 && not doors=5]:
  ripe = False
else if [stalk length>2.5]:
  ripe = True
else\x20
  ripe = False
""",
    "cn2": """**RULE FILE**
*ORDERED-RULE-LIST*

IF    colour = "sky blue"
  AND wet = 1
THEN  class = 1  [0 31]
ELSE
IF    doors = 4
THEN  class = 0  [50.50 2]
ELSE
IF    2.50 < stalk length < 9.00
THEN  class = 1  [0 12]
ELSE
(DEFAULT) class = 0  [70 1]
""",
    "orange": """IF colour==sky blue AND wet!=0 THEN y=1  [0, 31]
IF doors==4 THEN y=0 [50, 2]
IF stalk length>=2.5 THEN y=1\x20
IF TRUE THEN y=0 [120, 46]
""",
    "orange, counts first": """[0, 31] IF colour==sky blue AND wet!=0 THEN y=1  -0.0
[50, 2] IF doors==4 THEN y=0 -0.2
[0, 12] IF stalk length>=2.5 THEN y=1  -0.0
[120, 46] IF TRUE THEN y=0  -0.9
""",
}


@pytest.mark.parametrize("tool", LISTS)
def test_lists_of_corels_and_cn2(tool):
    expected = [
        str(int((colour == 1 and wet == 1) or (doors != 1 and length > 2.5)))
        for colour, doors, wet, length in TEST.X
    ]
    assert answers(LISTS[tool], ["0", "1"]) == expected
    as_concept = answers_as_concept(LISTS[tool])
    assert [{"True": "1", "False": "0"}.get(name, name) for name in as_concept] == expected


@pytest.mark.parametrize(
    "text",
    [
        "J48 pruned tree\n---\n: 0 (9.0/1.0)\n\nNumber of Leaves  : 1",
        "JRIP rules:\n===\n\n => y=0 (9.0/1.0)\n\nNumber of Rules : 1",
        "PART decision list\n---\n\n: 0 (9.0)\n\nNumber of Rules : 1",
        "|--- class: 0",
        "<Ruleset []>",
        "OPTIMAL RULE LIST\nif (1) then ({label=0})",
        "RULELIST:\nripe = False",
        "IF TRUE THEN y=0",
    ],
)
def test_a_model_with_one_answer(text):
    assert set(answers(text, ["0", "1"])) == {"0"}


TREE = "|--- wet <= 0.50\n|   |--- class: 0\n|--- wet >  0.50\n|   |--- class: 1\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wet = 1: 0 (3.0)\nwet = 0: 1 (4.0/1.0)", "not the whole output of Weka's"),
        ("J48 pruned tree\n---\nwet = 1: 0 (3.0)", "not the whole output"),
        ("JRIP rules:\n===\n(wet = 1) => y=0\nNumber of Rules", "line 3: .* not a rule as Weka"),
        (TREE.replace("wet", "dry"), "line 1: 'dry <= 0.50' tests none of the attributes"),
        (TREE.replace("wet", "doors"), "line 1: no value of doors .* not on codes"),
        (TREE.replace("class: 0", "value: [0.5]"), "line 2: the tree predicts a number"),
        ("[[stalklength=0.1-0.1]]", "line 1: no input can meet .* more decimals"),
        (TREE * 2, "line 5: a second tree"),
        (TREE[:-18], "ends before the tree does"),
        ("[[wet=1] V\n[doors=3]]", "line 2: '3' is not a value of doors"),
        pytest.param("[[wet=1]" + " V [doors=4]" * 99, "ends before the rule set does", id="cut"),
        (LISTS["corels"].replace("else ({label:0})", ""), "line 9: a rule or the default"),
        (LISTS["corels"] * 2, "several rule lists"),
        (LISTS["orange"] * 2, "line 5: no rule can follow the default"),
        (LISTS["cn2"].replace("*ORDERED", "*UNORDERED"), "unordered rules"),
        ("IF wet==1 THEN y=1 [0, 9]\nIF doors==4 THEN y=0\nIF TRUE THEN y=0", "ordered=true"),
        ("01#:1", "is not what Weka's"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, message):
    with pytest.raises(KnowgenError, match=message):
        answers(text, ["0", "1"])
