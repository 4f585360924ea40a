"""Rule files over named and nominal attributes, ordered lists, and other tools' conventions."""

import gzip
from dataclasses import replace

import numpy as np
import pytest

from knowgen import Decoder, KnowgenError, Multiplexer, Rules, from_rules
from knowgen.formats.csv_writer import rules_csv
from knowgen.formats.populations import read_population
from knowgen.rules.building import from_tests
from knowgen.rules.voting import vote

MIXED = from_rules(
    rules=[
        "attribute a: 1, 2, 3",
        'attribute "-b, c": red, "x;y", "p // q"',
        "attribute size: 0..10",
        "if a = 1 and size < 4 then yes",
        "else no",
    ]
)
ROWS = MIXED.sample(500, np.random.default_rng(0)).X
MUX = Multiplexer(3)


@pytest.fixture
def read(tmp_path):
    def read(text, domain=MIXED, **settings):
        (tmp_path / "rules").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_population(tmp_path / "rules", domain.schema, domain.class_names, **settings)

    return read


def learned(**fields):
    tests = [{0: [0, 2], 2: (-np.inf, 4.000000000000001)}, {1: [1, 2], 2: (1 / 3, 10.0)}, {}]
    return Rules(from_tests(MIXED.schema, tests)[0], np.array([1, 0, 1]), **fields)


@pytest.mark.parametrize(
    "fields",
    [{"ordered": True}, {"fitness": np.array([3.0, 2, 1]), "prediction": np.array([9.0, 900, 5])}],
    ids=["list", "map"],
)
def test_stored_rules_in_words_read_back_exactly(read, fields):
    rules = learned(**fields)
    again = read(rules_csv(rules, MIXED.class_names, schema=MIXED.schema))
    assert again.conditions.to_strings() == rules.conditions.to_strings()
    assert (vote(again, ROWS, 2) == vote(rules, ROWS, 2)).all()


def test_a_stored_list_keeps_its_order_when_its_rows_are_sorted(read):
    header, *rows = rules_csv(learned(ordered=True), MIXED.class_names).splitlines()
    again = read("\n".join([header, *rows[::-1]]))
    assert again.ordered
    assert again.conditions.to_strings() == learned().conditions.to_strings()


def test_a_model_with_no_rules_keeps_its_fallback(read):
    rules = replace(learned()[:0], fallback=1)
    assert (
        vote(read(rules_csv(rules, MIXED.class_names, schema=MIXED.schema)), ROWS, 2) == 1
    ).all()


def test_rules_that_cannot_stand_in_for_their_model_say_so(read, caplog):
    read(rules_csv(learned(), MIXED.class_names, reproduces=False))
    assert "did not give all the predictions" in caplog.text


def test_a_concept_in_words_can_be_scored_as_it_is(read, caplog):
    listed = "if size >= 4 then no\nelse if a = 1 then yes\nelse no"
    for text in (MIXED.describe(), listed):
        assert (vote(read(text), ROWS, 2) == MIXED.classify(ROWS)).all()
    assert not caplog.records


@pytest.mark.parametrize(
    "text",
    [
        'a,b,size,Class,Fitness,Numerosity\n2.0,#,"1.5,3",yes,1,1',
        'condition,action\n"2 # [1.5,3]",yes',
        "[1.5,2.5] # [1.5,3]:yes",
        "Condition Indexes,Condition Values,Action,Numerosity,Fitness\n"
        '"[0, 2]","[2, (1.5, 3)]",yes,1,1',
    ],
    ids=["columns", "condition", "interval", "heros"],
)
def test_a_nominal_cell_is_a_value_and_not_its_position(read, text):
    assert read(text).conditions.to_strings() == ["a = 2 and size >= 1.5 and size <= 3"]


def test_a_value_that_the_domain_lacks_is_refused_with_its_line(read):
    with pytest.raises(KnowgenError, match=r"line 3: '4' is not a value of a.*1, 2, 3"):
        read("condition,action\na = 1,yes\na = 4,no")


@pytest.mark.parametrize("more", ["", "#" * 30], ids=["enumerated", "wide"])
def test_what_may_be_a_list_is_refused_until_its_order_is_given(read, more):
    domain = from_rules(rules=[f"0##{more}:0", f"1##{more}:1"])
    text, inputs = (
        f"01#{more}:1\n1#1{more}:1\n###{more}:0",
        domain.sample(99, np.random.default_rng(0)),
    )
    with pytest.raises(KnowgenError, match=r"ordered=true.* ordered=false"):
        read(text, domain)
    assert not vote(read(text, domain, ordered=False), inputs.X, 2).any()
    bits = np.asarray(inputs.X).T
    for rules in (read(text, domain, ordered=True), read(text.replace("\n", "\nelse "), domain)):
        assert (vote(rules, inputs.X, 2) == np.where(bits[0], bits[2], bits[1])).all()


def test_the_order_is_not_asked_for_where_it_decides_nothing(read):
    assert not read("1#0:0\n1##:1", MUX).ordered  # a tie goes to class 0
    assert not read("if size <= 4 then yes\nif size >= 4 then no").ordered
    assert read("01#:1\n1#1:1\nelse 0", MUX).fallback == 0


def test_a_complete_action_map_is_no_list(read):
    with pytest.raises(KnowgenError, match="not an ordered list"):
        read("00#:0:1000\n00#:1:0", MUX, ordered=True)


def test_xcslib_is_gzipped_and_writes_actions_in_binary(read):
    rows = [f"{n}\t{n:02b}\t{n:02b}\t1.0e+03\t0\t1\t9\t50\t4" for n in range(4)]
    assert read(gzip.compress("\n".join(rows).encode()), Decoder(2)).action.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "text",
    [
        "condition,action,prediction\n0#1,True,1.0\n0#1,False,0",
        "condition,action,prediction\n0#1,1,0\n0#1,0,-1",
        'id,cond,act,pred,fit,num\n1,"0#1",1,100.0,1,4\n2,"0#1",0,0,1,4',
    ],
    ids=["truth-values", "negative-payoffs", "xcs-rc"],
)
def test_other_conventions_give_the_same_map(read, text):
    rules = read(text, MUX)
    assert (rules.action.tolist(), rules.prediction.tolist()) == ([1, 0], [1000, 0])
