import pytest

from knowgen.domains.base import fingerprint_of
from knowgen.domains.files import from_rules
from knowgen.errors import KnowgenError

RULES = [("#00", "0"), ("#01", "1"), ("01#", "0"), ("11#", "1")]
CLEAN = "".join(f"{condition}:{label}\n" for condition, label in RULES)


def written(pattern, between="", dont_care="#"):
    lines = (pattern.format(between.join(c.replace("#", dont_care)), label) for c, label in RULES)
    return "\n".join(lines) + "\n"


def read(text, **settings):
    return from_rules(rules=text.split("\n"), **settings)


LAYOUTS = [
    *(
        written("{}" + s + "{}")
        for s in (":", " : ", ",", ", ", ";", "\t", " ", "   ", " -> ", "|")
    ),
    *(written("{}" + s + "{}", between=s) for s in (",", ";", "\t", " ", ", ")),
    *(written("{}:{}", dont_care=symbol) for symbol in "*-xX"),
    *(written("{},{}", between=",", dont_care=symbol) for symbol in "*-xX"),
    written("{} : {}", between=" "),
    written("{},{}", between=" "),
    written("  {}:{}  \n"),
    written('"{}","{}"'),
    written('"{}:{}"'),
    written("{}:{},,"),
    written(",{},{},,") + ",,,\n",
    written("'{},{}", dont_care="-"),
    written('="{}",{}'),
    written("{},{}.0", between=",").replace("0,", "0.0,"),
    written("{}:{}  # why, and: how"),
    written("{} {}  # why, and: how"),
    written("{},{} // why"),
    "condition,class\n" + written("{},{}"),
    "CONDITION\tCLASS\n" + written("{}\t{}"),
    "condition class\n" + written("{} {}"),
    "condition:class\n" + CLEAN,
    "x0,x1,x2,class\n" + written("{},{}", between=","),
    "x0,x1,x2,y\n" + written("{},{}", between=","),
    "a;b;c;out\n" + written("{};{}", between=";"),
    "0,1,2,class\n" + written("{},{}", between=","),
    "sep=;\nRule;Class\n" + written("{};{}"),
    "x0,x1,x2,class,checked by\n" + written("{},{},Ann", between=","),
    "x1,x0,x2,class\n" + "".join(f"{c[1]},{c[0]},{c[2]},{label}\n" for c, label in RULES),
    written("{},{}.000e+00", between=",").replace("1,", "1.000e+00,"),
    f"```\n{CLEAN}```",
    "class,condition\n" + written("{1},{0}"),
    "label,a,b,c\n" + written("{1},{0}", between=","),
    ",x0,x1,x2,class\n" + written("7,{},{}", between=","),
    "id,condition,class,note\n" + written("7,{},{},why"),
    "condition,class\n" + written("{},{}").replace("01#", "condition,class\n01#"),
]
ASIDES = [
    "# A comment",
    "#comment",
    "# 3 bits",
    "# 10 rules",
    "# 1 bit",
    "# 0 is no, 1 is yes",
    "# x: don't care",
    "# 01#:1",
    "### Rules",
    "### Rules ###",
    "########",
    "#-------",
    "--------",
    "// 01#:1",
    "% note",
]
TITLES = ["Multiplexer", "Table 1: the 3-bit multiplexer", "3-multiplexer", "10 rules to learn"]
TITLES += ["My rules,,,", "Exported 2024-01-01 10:00", "XOR", "Rules with class labels"]


@pytest.mark.parametrize("text", LAYOUTS)
def test_layouts_read_alike(text):
    assert read(text).fingerprint == fingerprint_of(CLEAN)


@pytest.mark.parametrize("layout", [CLEAN, written("{} {}"), written("{},{}", between=",")])
def test_titles_and_comments_are_skipped(layout):
    for aside in ASIDES:
        assert read(f"{aside}\n{layout}{aside}\n").fingerprint == fingerprint_of(CLEAN), aside
    for title in TITLES:
        assert read(f"{title}\n\n{layout}").fingerprint == fingerprint_of(CLEAN), title


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("000:a\n01:b\n111:c", r"line 2: .*length 2.*line 1 has length 3"),
        ("0,a\n1,b\n10,c\n1##,d", r"line 1: .*dropped its leading zeros"),
        ("000:a\n#111:b\n011:b", r"line 2: .*use // to comment"),
        ("0O0:a\n111:b\n011:b", r"line 1: .*not 'O'"),
        ("000:a\n#21:b\n011:b", r"line 2: .*not '2'"),
        ("0 0 0 a\n# 2 1 b\n0 1 1 b", r"line 2: .*not '2'"),
        ("0,0,0,a\n#,,1,b\n0,1,1,b", r"line 2: .*empty cell"),
        ("000\n111:b\n011:a", r"line 1: .*needs a condition and a class"),
        ("000:a\n##1\n010:b", r"line 2: .*needs a condition and a class"),
        ("000:a\n111:\n011:b", r"line 2: .*no class"),
        ("0 0 0 0 a\n# 1O 1 1 b\n0 1 0 0 b", r"line 2: .*nearly a rule"),
        ("20,0,0,0,a\n1,1,1,1,a\n0,1,0,0,b", r"line 1: .*nearly a rule"),
        pytest.param("5.1,3.5,setosa\n" * 300, r"line 201: .*holds '5.1'", id="another table"),
        ("0,0,1\n0,1,#", r"line 2: .*no class"),
        ("000:a\n#NAME?,b\n011:b", r"line 2: .*spreadsheet"),
        ("1.10E+11,a\n011,b", r"line 1: .*spreadsheet"),
        ("000:a 111:b\n011:b", r"line 1: .*one rule a line"),
        ("000 1 1000\n011 0 1000", r"line 1: .*unclear where the condition ends"),
        ("000:a\n111:b\nthe end", r"line 3: 'the end' is not a rule"),
        ("0##:a\n1##:b\n#1#:a", r"line 3: #1#:a conflicts with 1##:b on line 2. Both cover 11#"),
        ("rule 1: 01#:a\n1##:b\n00#:c", r"line 1: .*'rule 1:' before its rule"),
        ("Title\n1. 011:a\n1##:b\n00#:c", r"line 2: .*'1.' before its rule"),
        ("the first is 01#:a\n1##:b\n00#:c", r"line 1: .*before its rule"),
        ("R1 [0,1]:a\n[1,2]:b\n[2,3]:c", r"line 1: .*'R1' before its rule"),
        ("condition,class,prediction\n0#,a,0", "no rules but those whose prediction is 0"),
        ("if x0 = 1 then a\n01:b\n00:c", "line 1: .* a rule in words, above rules in symbols"),
        ("# nothing\n", "has no rules"),
        ("0#:a\n10:a", "fewer than two classes.*default_class"),
        ("[0,1] [0,1]:a\n[1,2]:b", r"line 2: 1 features, but line 1 has 2"),
        ("[0,0.5]:a\n[1,0.5]:b", r"line 2: .*is empty"),
        ("[0,0.5]:a\n[0.5,one]:b", r"line 2: .*not an interval"),
        ("[0,0.5] 1:a\n[0.5,1] 0:b", r"line 1: bits and intervals"),
        ("[-inf,5]:a\n[5,inf]:b", r"line 1: .*bounds: \[0,10\]"),
        ("[0,0.6]:a\n[0.5,1]:b", r"line 2: .*Both cover \[0.5,0.6\]"),
    ],
)
def test_mistakes_name_their_line_and_cause(text, message):
    with pytest.raises(KnowgenError, match=message):
        read(text)


@pytest.mark.parametrize(
    "name", ["not sure", "a:b", "a,b", 'say "no"', "#1", "a // b", "=A1", "größer", "<=50K", "-1"]
)
def test_any_class_name_survives_describe(name):
    domain = from_rules(rules=["0#:other"], default_class=name)
    assert name in domain.class_names
    assert read(domain.describe()).class_names == domain.class_names


@pytest.mark.parametrize(
    "text",
    [
        "[0,0.5] #:a\n[0.5,1] [0,0.25]:b",
        "# boxes\n[0, 0.5] * : a\n[.5, inf) (-inf, 2.5e-1] : b",
        "[0,0.5] # a\n[0.5,1] [0,0.25] b",
        'condition,class\n"[0,0.5] #",a\n"[0.5,1] [0,0.25]",b',
        "x0,x1,class\n[0,0.5],#,a\n[0.5,1],[0,0.25],b",
        "[0;0,5];#;a\n[0,5;1];[0;0,25];b",
    ],
)
def test_layouts_of_boxes_read_alike(text):
    assert read(text).niche_names == ("[0.0,0.5] [0.0,1.0]:a", "[0.5,1.0] [0.0,0.25]:b")


@pytest.mark.parametrize(
    ("header", "row", "notice"),
    [
        ("x2,x1,x0,class", "{0},{1},{2},{3}", None),
        ("input,b,c,class", "{0},{1},{2},{3}", None),
        ("p,no,q,class", "{0},{1},{2},{3}", None),
        ("y,x0,x1,x2", "{3},{0},{1},{2}", None),
        ("x0,x1,class,x2", "{0},{1},{3},{2}", None),
        ("condition,action,prediction", "{0}{1}{2},{3},1000\n{0}{1}{2},9,0", None),
        ("condition,action,payoff", "{0}{1}{2},{3},1000\n{0}{1}{2},9,0", "read as the payoff"),
        ("x1,x0,x2,class", "{1},{0},{2},{3}", "are read as x0, x1, x2"),
        ("x0,x1,x2,class,weight", "{0},{1},{2},{3},1", "'weight' is ignored"),
        ("class,a,b,c,count", "{3},{0},{1},{2},1", "'count' is ignored"),
        ("a,b,c,class,seen", "{0},{1},{2},{3},1", "'seen' is ignored"),
        ("input,b,class", "{0}{1}{2},1,{3}", "'b' is ignored"),
        ("id,a,b,c,y", "1,{0},{1},{2},{3}", "'id' is ignored"),
        ("a,b,c,output1,output2", "{0},{1},{2},1,{3}", "'output1' is ignored"),
    ],
)
def test_columns_are_read_as_meant_and_none_is_moved_or_lost_silently(header, row, notice, caplog):
    rows = [row.format(*condition, label) for condition, label in RULES]
    assert read("\n".join([header, *rows])).fingerprint == fingerprint_of(CLEAN)
    assert [notice in message for message in caplog.messages] == ([True] if notice else [])


@pytest.mark.parametrize("label", ["no", "y", "name", "class 1"])
def test_a_first_rule_of_letters_is_not_a_header(label):
    assert read(f"x,0,{label}\nx,1,z").niche_names == (f"#0:{label}", "#1:z")


def test_a_comment_that_holds_a_whole_rule_gets_a_notice(caplog):
    assert len(read("# 4 bits\n// 11##:no\n0###:yes\n1###:no").niche_names) == 2
    assert not caplog.text
    assert len(read("01##:yes\n# #0##:no\n11##:no").niche_names) == 2
    assert "line 2: '# #0##:no' looks like a rule" in caplog.text


def test_a_box_may_start_with_dont_care():
    assert len(read("# [0,0.5]:a\n# [0.5,1]:b").niche_names) == 2
