import numpy as np
import pytest

from knowgen.domains.files import from_rules
from knowgen.errors import KnowgenError

ROWS = "00 1~\n01 01\n10 -1\n"
INPUTS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


def read(text, **settings):
    return from_rules(rules=text.split("\n"), **settings)


@pytest.mark.parametrize(
    ("kind", "classes"),
    [
        ("", [1, 0, -1, 0]),
        (".type f", [1, 0, 0, 0]),
        (".type fd", [1, 0, -1, 0]),
        (".type fr", [1, 0, -1, -1]),
        (".type fdr", [1, 0, -1, -1]),
    ],
)
def test_the_type_says_what_each_symbol_means(kind, classes):
    assert (
        read(f".i 2\n.o 2\n{kind}\n{ROWS}", output=0, partial=True).classify(INPUTS).tolist()
        == classes
    )


def test_dont_care_wins_over_on():
    assert read(".i 2\n.o 1\n0- 1\n01 -").classify(INPUTS).tolist() == [1, -1, 0, 0]


def test_default_class_takes_what_an_fr_file_leaves_out():
    domain = read(f".i 2\n.o 2\n.type fr\n{ROWS}", output=0, default_class=1)
    assert domain.classify(INPUTS).tolist() == [1, 0, 1, 1]


def test_an_output_is_chosen_by_position_or_name(caplog):
    text = f".i 2\n.o 2\n.ob sum carry\n{ROWS}"
    for output in (1, "1", "carry", "CARRY"):
        assert read(text, output=output).classify(INPUTS).tolist() == [0, 1, 1, 0]
    assert not caplog.text
    assert read(text).fingerprint == read(text, output=0).fingerprint
    assert "has 2 outputs" in caplog.text
    with pytest.raises(KnowgenError, match="Choose 0 to 1, or sum, carry"):
        read(text, output=2)


@pytest.mark.parametrize(
    "text",
    [
        "My circuit\n\n.I 3\n.O 1\n.P 99\n-11|1\n10-|1\n.END\nignored",
        "# made by hand\n.i 3 # inputs\n.o 1\n# 1111\n#111 1\n####\n-11 1 # first\n10- 1\n",
        ".i 3\n.o 1\n.ilb a b c\n2 1 1 4\n1 0 2 4",
        ".i 3\n.o 1\n#11 1\n10# 1",
        ".i;3\n.o;1\nX11;1\n10*;1\n;",
        ".i 3\n.o 1\n21\n1 1\n10- 1",
        ".i\t3\n.o\t1\n-111\n10-1",
    ],
)
def test_layouts_read_alike(text):
    assert read(text).fingerprint == read(".i 3\n.o 1\n-11 1\n10- 1\n.e").fingerprint


def test_long_rows_may_wrap():
    domain = read(f".i 70\n.o 1\n1{'-' * 39}\n{'-' * 30} 1")
    assert domain.niche_names == (f"1{'#' * 69}:1", f"0{'#' * 69}:0")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (".i 2\n.o 1\n.phase 0\n00 1", r"line 3: the keyword \.phase is not supported"),
        (".mv 3 1 4 2", r"line 1: the keyword \.mv"),
        (".i 2\n.o 1\n.type r\n00 1", r"line 3: \.type r is not supported"),
        (".i two\n.o 1", r"line 1: \.i needs a whole number"),
        (".i 2\n00 1", "line 2: a row comes before"),
        (".i 2", r"needs the lines \.i and \.o"),
        (".i 3\n.o 1\n1 1\n1 1", "line 3: the row has 2 symbols.*leading zeros"),
        (".i 3\n.o 1\n11\n11\n1101", "line 3: the row has 2 symbols of 4.*leading zeros"),
        (".i 2\n.o 1\n0a 1", "line 3: an input is 0, 1 or -, not 'a'"),
        (".i 2\n.o 1\n00 y", "line 3: an output .* not 'y'"),
        (".i 2\n.o 1\n00 0", "No row .* sets output 0"),
        (".i 2\n.o 1\n.type fr\n0- 1\n-0 0", "line 5: .*conflicts.*line 4"),
    ],
)
def test_mistakes_name_their_line_and_cause(text, message):
    with pytest.raises(KnowgenError, match=message):
        read(text)
