import itertools
import random

import numpy as np
import pytest

from knowgen import KnowgenError, from_rules

FRUIT = """\
attribute colour: red, green, blue
attribute stalk-shape: thin, thick
attribute size: 0..10
if colour in {red, green} and size < 4 then ripe
if colour = blue and stalk-shape != thin then ripe
else raw
"""
HEAD = "attribute a: 1, 2, 3\nattribute b: 0, 1\nattribute c: p, q, r\nattribute s: 0..4\n"
GRID = list(itertools.product(range(3), range(2), range(3), [0.5, 1.5, 2.5, 3.5]))


def read(text, **settings):
    return from_rules(rules=text.split("\n"), **settings)


def classes(domain, rows):
    return [domain.class_names[index] for index in domain.classify(np.array(rows, dtype=float))]


def test_rules_and_their_default_give_the_classes():
    domain = read(FRUIT)
    assert [attribute.kind for attribute in domain.schema] == ["nominal", "nominal", "real"]
    rows = [[0, 0, 3.9], [1, 1, 4], [2, 1, 10], [2, 0, 0]]
    assert classes(domain, rows) == ["ripe", "raw", "ripe", "raw"]
    assert domain.class_priors[1] == pytest.approx(2 / 3 * 0.4 + 1 / 6)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "  // a remark\n\n# a comment\n"),
        ("\n", "  // n = 2: as in (2.0)\n# IF a THEN b=c [1, 2]\n"),
        ("\n", ";;\n"),
        ("if colour in {red, green}", "IF Colour IN {Red,green}"),
        ("colour in {red, green}", "colour not in {blue}"),
        ("colour in {red, green}", "not colour == blue"),
        ("size < 4", "4>size"),
        ("size < 4", "0 ≤ size < 4.0"),
        ("!= thin", "≠ “thin”"),
        ("0..10", "0 .. 1e1"),
        ("red, green, blue", "{red, green, blue}"),
        ("then ripe", "then class = ripe"),
        ("else raw", '"else ""raw""",,'),
        ("then ripe", "then ripe (12.0/3.0)"),
        ("else raw", "else raw [4, 0]"),
    ],
)
def test_spellings_read_alike(old, new):
    assert read(FRUIT.replace(old, new)).fingerprint == read(FRUIT).fingerprint


def random_condition(rng, depth=0):
    """The same condition in the notation and in Python."""
    if depth < 3 and rng.random() < 0.6:
        (one, first), (other, second) = (random_condition(rng, depth + 1) for _ in range(2))
        shape = rng.choice(["{} and {}", "({} or {})", "not ({} and {})", "{} or {}"])
        return shape.format(one, other), shape.format(first, second)
    sign, number = rng.choice(["<", ">="]), rng.randint(1, 3)
    return rng.choice(
        [
            (f"a {sign} {number}", f"a + 1 {sign} {number}"),
            (f"a != {number}", f"a + 1 != {number}"),
            (f"s {sign} {number}", f"s {sign} {number}"),
            ("not 1 <= s < 3", "not 1 <= s < 3"),
            ("b", "b == 1"),
            ("c in {p, r}", "c != 1"),
        ]
    )


def test_lists_of_random_conditions_answer_as_python_does():
    rng, n_checked = random.Random(0), 0
    for _ in range(60):
        (one, first), (other, second) = random_condition(rng), random_condition(rng)
        program = f"'x' if ({first}) else 'y' if ({second}) else 'z'"
        expected = [eval(program, dict(zip("abcs", row, strict=True))) for row in GRID]
        if len(set(expected)) == 3:
            domain = read(f"{HEAD}if {one} then x\nelse if {other} then y\nelse z")
            assert classes(domain, GRID) == expected, program
            assert read(domain.describe()).fingerprint == domain.fingerprint
            n_checked += 1
    assert n_checked > 20


@pytest.mark.parametrize(("sign", "at_two"), [("<", "n"), ("<=", "y"), (">", "n"), (">=", "y")])
def test_a_threshold_itself_falls_on_the_side_that_is_written(sign, at_two):
    domain = read(f"attribute s: 0..4\nif s {sign} 2 then y\nelse n")
    assert classes(domain, [[2]]) == [at_two]
    assert domain.niche_names[0] == f"if s {sign} 2 then y"


def test_a_single_number_is_never_left_as_a_niche(caplog):
    domain = read("attribute s: 0..4\nif s < 2 then a\nif s > 2 and s <= 4 then b\nelse c")
    assert domain.niche_names == ("if s < 2 then a", "if s >= 2 then b")
    assert "set apart s = 2," in caplog.text


def test_awkward_names_read_back():
    text = 'attribute "a <b>, ""c""": "x y", "if", ">=5"\nif "a <b>, ""c""" = ">=5" then "=1, 2"\n'
    domain = read(text + "else not so")
    assert domain.schema[0].name == 'a <b>, "c"'
    assert domain.class_names == ("=1, 2", "not so")
    assert read(domain.describe()).describe() == domain.describe()


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("if cc = p then x", "line 5: 'cc' is not an attribute. .*a, b, c, s"),
        ("if c = t then x", "line 5: 't' is not a value of c. .*p, q, r"),
        ("if c < 2 then x", "line 5: the values of c .* are not all numbers"),
        ("if s = 2 then x", "line 5: s is real"),
        ("if s < big then x", "line 5: s is compared with 'big'"),
        ("if s > 7 then x", "line 5: the condition leaves no room"),
        ("if c = p and c = q then x", "line 5: no input can meet"),
        ("if c = p x", "line 5: .*`then` is expected where 'x'"),
        ("if c = p then", "line 5: the class is missing"),
        ("if c in {p, q then x", "line 5: a comma or `}` is expected"),
        ('if c = "p then x', "line 5: a quotation mark is not closed"),
        ("if b then x else y", "line 5: 'else' follows the class"),
        ("if b then x\nf c = p then y", "line 6: .* does not start with"),
        ("if b then x\n01#1:y", "line 6: .* does not start with"),
        ("if b then x\nif c = p then y", "line 6: .* line 5. Both cover b = 1 and c = p.*else if"),
        ("if b then x\nelse y\nif a = 1 then x", "line 7: no rule can follow"),
        ("if b then x\nelif a = 1 then y\nif a = 2 then z", "line 7: .* this one must too"),
        ("attribute a: 1, 2\nelse x", "line 5: the attribute a is declared twice"),
        ("attribute d: 5..1\nelse x", "line 5: '5..1' is neither"),
        ("attribute d: real\nelse x", "line 5: 'real' is neither"),
        ("attribute d: 0..inf\nif b then x", "finite ends for d"),
        ("attribute d e: 0, 1\nelse x", "line 5: .* double quotes"),
        ("if " + "(" * 500 + "b then x", "nested more than"),
        ("if " + " and ".join(["(b or b)"] * 20) + " then x", "more than 10,000 rules"),
        ("", "has no rules"),
    ],
)
def test_a_mistake_is_refused_with_its_line(lines, words):
    with pytest.raises(KnowgenError, match=words):
        read(HEAD + lines)


def test_rules_need_their_attributes():
    with pytest.raises(KnowgenError, match="declares no attributes"):
        read("if fever then flu\nelse well")


def test_a_title_that_starts_with_if_leaves_a_file_of_symbols_as_it_was(caplog):
    domain = read("If it rains then take a coat\n1:coat\n0:none")
    assert domain.niche_names == ("1:coat", "0:none")
    assert "looks like a rule" in caplog.text


def test_twenty_two_attributes_and_a_default_class_stay_a_few_niches():
    head = "".join(f"attribute a{at}: u, v, w, x, y, z\n" for at in range(22))
    rules = "".join(f"if a{at} in {{u, v}} and a{at + 9} != z then bad\n" for at in range(5))
    domain = read(f"{head}{rules}else good")
    assert domain.class_priors[1] == pytest.approx((1 - 2 / 6 * 5 / 6) ** 5)
    assert len(domain.niche_names) <= 5 + 2**5
