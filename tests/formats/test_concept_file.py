import gzip
import itertools
import random

import numpy as np
import pytest

from knowgen import KnowgenError, Ternary, from_rules
from knowgen.formats.concept_file import read_concept
from knowgen.formats.csv_writer import optimal_csv
from knowgen.formats.symbol_notation.conditions import format_rules

FLU = ["1,1,#,flu", "0,#,#,well", "1,0,#,well"]


def read(text, **settings):
    return from_rules(rules=text.split("\n"), **settings)


@pytest.mark.parametrize(
    "header", ["fever,cough,rash,class", "fever,cough,rash,illness", "fever cough rash class"]
)
def test_a_header_names_the_attributes_and_keeps_the_fingerprint(header):
    rows = [row.replace(",", " ") for row in FLU] if " " in header else FLU
    domain = from_rules(rules=[header, *rows])
    assert domain.niche_names[0] == "if fever = 1 and cough = 1 then flu"
    assert domain.fingerprint == from_rules(rules=FLU).fingerprint
    assert read(domain.describe()).fingerprint == domain.fingerprint


def test_a_pla_names_its_inputs_unless_a_name_recurs():
    assert read(".i 2\n.o 1\n.ilb a\nb\n11 1").schema.names == ("a", "b")
    assert not read(".i 2\n.o 1\n.ilb a a\n11 1").schema.named


def test_names_come_after_the_usual_columns_of_optimal_csv():
    named, plain = from_rules(rules=["fever,cough,rash,class", *FLU]), from_rules(rules=FLU)
    with_names, without = (optimal_csv(d.optimal, d.class_names, d.schema) for d in (named, plain))
    assert [line.rpartition(",")[0] for line in with_names.splitlines()] == without.splitlines()
    assert "11#,well,0,if fever = 1 and cough = 1 then not well" in with_names
    assert read(with_names).fingerprint == read(without).fingerprint


def test_generate_names_the_columns_as_the_header_does(cli, home):
    (home / "flu.csv").write_text("\n".join(["fever,cough,rash,class", *FLU]))
    command = "generate domain=rules n_train=2 domain.path="
    assert cli(f"{command}flu.csv").out.startswith("fever,cough,rash,class\n")
    cli(f"{command}flu.csv out=flu.arff")
    assert "@attribute cough {0,1}" in (home / "flu.arff").read_text()


def test_in_an_ordered_list_the_first_match_decides():
    rng, inputs = random.Random(0), list(itertools.product("01", repeat=5))
    for _ in range(20):
        rules = [("".join(rng.choices("01##", k=5)), rng.choice("abc")) for _ in range(6)]
        rules = [("11111", "d"), *rules, ("#####", "a")]
        domain = from_rules(rules=[":".join(rule) for rule in rules], ordered=True)
        expected = [
            next(c for r, c in rules if all(s in ("#", b) for s, b in zip(r, bits, strict=True)))
            for bits in inputs
        ]
        found = domain.classify(np.array(inputs, dtype=int))
        assert [domain.class_names[index] for index in found] == expected


def test_a_list_that_is_not_declared_ordered_is_refused_with_the_remedy():
    with pytest.raises(KnowgenError, match=r"line 2: .*domain\.ordered=true"):
        read("11:a\n##:b")


def test_a_rule_that_never_decides_gets_a_notice(caplog):
    read("[0,0.5] #:a\n[0,0.2] #:b\n[0,1] #:c", ordered=True)
    assert "line 2: the rule is left out" in caplog.text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (".i 8\n.o 1\n.type fr\n00001111 1\n10101010 0", "lists 2 of the 256 inputs"),
        ("a,b,c,class\n0,1,1,y\n1,1,1,n\n0,1,1,y", "lists 2 of the 8 inputs"),
        (f"{'0' * 4000}:y\n{'1' * 4000}:n", "lists 2 of the 2^4000 inputs"),
    ],
    ids=["pla", "table", "wide"],
)
def test_a_sample_of_data_is_refused_unless_a_partial_table_is_meant(text, words):
    with pytest.raises(KnowgenError, match=r"domain=data.*domain\.partial=true") as refusal:
        read(text, n_irrelevant=2)
    assert words in str(refusal.value)
    assert len(str(refusal.value)) < 400
    assert len(read(text, partial=True).class_names) == 2


@pytest.mark.parametrize("rows", ["1,,,y\n,1,,y", "1,,0,y", "l,0,0,y", "1,O,1,y", "1;0;0;yes!,2"])
@pytest.mark.parametrize("header", ["", "a,b,c,class\n"])
def test_a_first_line_that_could_be_a_rule_is_not_skipped_as_a_title(header, rows):
    with pytest.raises(KnowgenError, match=f"line {1 + bool(header)}"):
        read(f"{header}{rows}\n0,0,1,y\n0,0,0,n\n1,0,0,n", default_class="n")


def test_a_first_rule_with_empty_cells_is_refused_for_them():
    with pytest.raises(KnowgenError, match=r"line 2: .* empty cell"):
        read("p,q,r,class\n,0,,y\n0,1,1,y\n1,1,1,n")


def test_true_and_false_are_bits():
    domain = read("p,q,class\nFALSE,False,n\nfalse,True,y\nTrue,#,y")
    assert domain.fingerprint == read("00:n\n01:y\n1#:y").fingerprint


def test_in_a_pla_a_hash_starts_a_comment(caplog):
    domain = read(".i 3\n.o 1\n#011\n1-0 1")
    assert domain.class_priors[1] == 0.25
    assert "line 3: '#011' looks like a rule" in caplog.text


def test_a_pla_may_have_unknown_keywords_wrapped_names_and_split_rows(caplog):
    domain = read(".i 3\n.o 2\n.olb u v\n.ob p\nq\n1-\n0 01\n111\n10", output="q")
    assert (domain.name, domain.niche_names[0]) == ("rules-q", "1#0:1")
    assert "skipped .olb" in caplog.text


def test_a_gzipped_concept_reads_alike(tmp_path):
    (tmp_path / "flu.gz").write_bytes(gzip.compress("\n".join(FLU).encode("utf-16")))
    assert from_rules(tmp_path / "flu.gz").fingerprint == from_rules(rules=FLU).fingerprint


@pytest.mark.parametrize(
    ("text", "inputs"),
    [
        ("11:a\nelse 1#:b\nelse c", [[1, 1], [1, 0], [0, 1]]),
        ("p,q,class\n1,1,a\nElse 1,#,b\nelse,c,  // the rest", [[1, 1], [1, 0], [0, 1]]),
        ("1 1 a\nelse # 0 b\nelse: c  # the rest", [[1, 1], [1, 0], [0, 1]]),
        ("# [0,0.5]:a\nelse [0,0.5] #:b\nelse c", [[0.1, 0.1], [0.1, 0.9], [0.9, 0.9]]),
    ],
)
def test_else_gives_symbols_an_order_and_a_default(text, inputs):
    domain = read(text)
    assert [domain.class_names[at] for at in domain.classify(np.array(inputs))] == ["a", "b", "c"]


@pytest.mark.parametrize("name", ["1", "10", "x", "1 a", "0:1", "not sure", "##", 'a "b"', "a # b"])
def test_any_default_class_reads_back(name):
    lines = format_rules(Ternary.from_strings(["11", "1#"]), ["p", "q"], True, name)
    found = read_concept("\n".join(lines), "rules", None, lambda *_: None)
    assert (found.default, found.n_unordered, len(found.rules)) == (name, 1, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("11:a\nelse b\n00:c", "line 3: no rule can follow the default, which is on line 2"),
        ("else b\n00:c", "line 2: no rule can follow"),
        ("11:a\nelse 1#:b\n00:c", "line 3: the line above starts with `else`"),
        ("11:a\nelse 1#", "line 2: it has no class"),
        ("11:a\nelse 1O:b", "line 2: .*not 'O'"),
    ],
)
def test_a_misplaced_else_is_refused(text, message):
    with pytest.raises(KnowgenError, match=message):
        read(text)


@pytest.mark.parametrize(
    "form", ["0#:{}\n10:ripe\n11:raw", "attribute b: 0, 1\nif b then {}\nelse ripe"]
)
def test_words_after_a_class_are_refused_unless_quoted(form):
    for name in ("ripe - 12 cases", "green - 12 cases", "ripe 80%", "ripe 12 cases", "green [12]"):
        with pytest.raises(KnowgenError, match=r"line \d: .* follows the class"):
            read(form.format(name))
        domain = read(form.format(f'"{name}"'))
        assert name in read(domain.describe()).class_names
    for name in ("ripe enough", "ripe 2", "type 2 diabetes", "18 - 24 years", "low - risk"):
        assert name in read(form.format(name)).class_names
