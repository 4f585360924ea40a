import gzip

import numpy as np
import pandas as pd
import pytest

from knowgen import KnowgenError, Multiplexer, from_data, from_rules
from knowgen.formats.data import sheet
from knowgen.formats.data.labelled import read_labelled
from knowgen.formats.data.reader import read_sheet
from knowgen.formats.data.writer import write_dataset

NAN = np.nan
CSV = """\
colour,size,ripe,class
red,1.5,1,yes
blue,?,0,no
,1250.25,1,no
red,-3,NA,yes
thé,0.5,0,yes
"""
X = [[1, 1.5, 1], [0, NAN, 0], [NAN, 1250.25, 1], [1, -3, NAN], [2, 0.5, 0]]
Y = [1, 0, 0, 1, 1]
BODY = CSV.partition("\n")[2].replace("\n,", "\n?,").replace("NA", "?")
ARFF = (
    "% a comment\n@RELATION r\n@attribute 'colour' {blue,red,thé}\n@attribute size REAL\n"
    f"@attribute ripe numeric\n@attribute class {{yes, no}}\n@data\n{BODY}"
)
KEEL = (
    "@relation r\n@attribute colour{red, blue, thé}\n@attribute size real[-3.0, 1250.25]\n"
    "@attribute ripe integer [0, 1]\n@attribute kind {yes, no}\n@inputs colour, size, ripe\n"
    f"@outputs kind\n@data\n{BODY.replace(',', ', ').replace('?', '<null>')}"
)
LAYOUTS = {
    "clean": CSV,
    "tabs": CSV.replace(",", "\t"),
    "spaces": " colour size ripe class\n" + BODY.replace(",", "  "),
    "padded": CSV.replace(",", " , "),
    "decimal-commas": CSV.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
    "thousands": CSV.replace("1250.25", '"1,250.25"'),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CSV.splitlines()),
    "title": f"Fruit, weighed in May\n\n# by hand\n{CSV}",
    "blank-rows": CSV.replace("no\n", "no\n\n,,,\n"),
    "empty-column": CSV.replace("\n", ",\n"),
    "repeated-header": CSV.replace("red,-3", "colour,size,ripe,class\nred,-3"),
    "index": "".join(f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(CSV.splitlines())),
    "total": f"{CSV}Total,1249.25,2,\n",
    "truth-values": CSV.replace(",1,", ",TRUE,").replace(",0,", ",False,"),
    "utf-16": CSV.replace("\n", "\r\n").encode("utf-16"),
    "cp1252": CSV.encode("cp1252"),
    "gzip": gzip.compress(CSV.encode("utf-8-sig")),
    "arff": ARFF,
    "keel": KEEL,
}


@pytest.fixture
def file(tmp_path):
    def file(content, name="data"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return file


def rows(pattern, n_rows=30):
    return "".join(pattern.format(n=n, bit=n % 2, code=n % 3) + "\n" for n in range(n_rows))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_read_alike(file, layout):
    domain = from_data(file(LAYOUTS[layout]))
    assert [(a.name, a.values) for a in domain.schema] == [
        ("colour", ("blue", "red", "thé")),
        ("size", ()),
        ("ripe", ("0", "1")),
    ]
    np.testing.assert_array_equal(domain.rows.X, X)
    assert (domain.class_names, domain.rows.y.tolist()) == (("no", "yes"), Y)


def test_the_notice_names_the_class_the_nominal_columns_and_the_missing_cells(file, caplog):
    from_data(file(CSV))
    [notice] = caplog.messages
    assert all(part in notice for part in ("is 'class'", "Nominal: colour.", "cells: 3."))


@pytest.mark.parametrize(
    ("text", "n_rows", "names"),
    [
        (BODY, 5, ("x0", "x1", "x2")),
        (rows("v{code},w{bit},c{bit}"), 30, ("x0", "x1")),
        ("u,v,w\n" + rows("v{code},w{bit},c{bit}"), 30, ("u", "v")),
        ("400,410,420,kind\n" + rows("0.{n},{code},1,c{bit}"), 30, ("400", "410", "420")),
        ("a,b,class\n+,-,+\n-,-,-\n+,+,+\n", 3, ("a", "b")),
        ('a,b,class\n"x,\ny",1,p\nz,2,q\n', 2, ("a", "b")),
        (".i 2\n.o 1\n.ilb p q\n.type fr\n01 1\n11 0\n00 0\n.e", 3, ("p", "q")),
    ],
    ids=["no-header", "words", "words-header", "numbers-header", "signs", "line-break", "pla"],
)
def test_no_row_is_lost_to_the_header_or_gained_from_it(file, text, n_rows, names):
    domain = from_data(file(text))
    assert (len(domain.rows), domain.schema.names) == (n_rows, names)


@pytest.mark.parametrize(
    ("text", "first", "has_notice"),
    [
        ("a;class\n1,234;x\n2,345;y", 1.234, True),
        ('a,class\n"1,234",x\n"2,345",y', 1234, True),
        ("a;class\n1.234;x\n2.345;y", 1.234, False),
        ("a;b;class\n1.234;0,5;x\n2.345;1;y", 1234, False),
    ],
)
def test_a_mark_before_three_digits_is_decided_by_the_file(file, caplog, text, first, has_notice):
    assert from_data(file(text)).rows.X[0, 0] == first
    assert ("is read as" in caplog.text) == has_notice


def test_columns_are_chosen_by_name_or_position(file):
    path = file("kind,A,b,note\n" + rows("k{bit},{code},{code}.5,n{bit}"))
    domain = from_data(path, target=0, ignore="NOTE", nominal=["a"])
    assert [attribute.values for attribute in domain.schema] == [("0", "1", "2"), ()]
    assert domain.class_names == ("k0", "k1")
    with pytest.raises(KnowgenError, match=r"domain\.target: .* Did you mean kind\?"):
        from_data(path, target="kinds")


@pytest.mark.parametrize(("title", "cell"), [("name", "p{n}"), ("patient_id", "1{n}7")])
def test_an_id_is_left_out_with_a_notice(file, caplog, title, cell):
    domain = from_data(file(f"{title},a,class\n" + rows(cell + ",{code},{bit}")))
    assert domain.schema.names == ("a",)
    assert f"left out {title} as an id" in caplog.text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CSV.replace("blue,?,0", "blue,0"), "line 3: the table has 4 columns, and this row has 3"),
        (CSV.replace("blue,?", '"blue,?"'), "line 3: the table has 4 columns, and this row has 3"),
        (CSV.replace("blue,?", "blue,1,5"), "line 3: the table has 4 columns, and this row has 5"),
        (CSV.replace("blue", '"blue'), "line 3"),
        (CSV.replace("?", "about 2"), "line 3: 'about 2' is among the numbers of the column size"),
        (CSV.replace("?", "inf"), "line 3: size is infinite"),
        (CSV.replace("yes", "").replace("no", ""), "No row .* has a class"),
        (CSV.replace("no", "yes"), "holds only the class yes"),
        (CSV.replace("ripe", "size"), "several columns named size"),
        ("a,price\n" + rows("{bit},{n}.5"), "a measurement or an id"),
        (rows("{bit} {code} row_{n}"), "last column .* is an id"),
        ("a,b,class\n", "no rows of data"),
        ("@relation r\n@attribute a real [0, 1]\n@attribute b {x, y}\n@data\n", "no rows of data"),
        ("", "no table of data"),
        (ARFF.replace("blue,?", "pink,?"), "line 9: .*pink"),
        (ARFF.replace("blue,?,", "blue,"), "line 9: .*one cell for each"),
        (".i 2\n.o 1\n1- 1\n00 0", "line 3: .*domain=rules"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(file, text, words):
    with pytest.raises(KnowgenError, match=words):
        from_data(file(text))


@pytest.mark.parametrize(
    ("odd", "n_rows"),
    [("", 0), ("# a, remark, here", 0), (",,", 0), ("a,b,class", 0), ('"x,\ny",1,c0', 1)],
)
def test_a_long_file_is_checked_as_closely_as_a_short_one(file, odd, n_rows):
    half = rows('"v{code}",{n}.5,c{bit}', 30_000)
    text = f"a,b,class\n{half}{odd}\n{half}"
    assert len(from_data(file(text)).rows) == 60_000 + n_rows
    with pytest.raises(KnowgenError, match=f"line {60_003 + n_rows}: .* this row has 2"):
        from_data(file(f"{text}v0,c0\nv0,1,2,c0\n{half}"))


@pytest.mark.parametrize("padding", ["", "  "])
@pytest.mark.parametrize("seed", range(8))
def test_a_file_read_in_parts_has_the_cells_that_were_written(file, monkeypatch, seed, padding):
    for constant in ("_PART_ROWS", "_PART_CELLS", "_BLOCK_CHARACTERS"):
        monkeypatch.setattr(f"knowgen.formats.data.rows.{constant}", 1 + 9 * seed)
    pools = {
        "word": ["red", "dark, red", "thé", "?", ""],
        "doors": ["02", "3.50", "4", "more", "NA"],
        "truth": ["TRUE", "FALSE", "TRUE", "FALSE", "maybe", "?"],
        "many": [f"v{at}" for at in range(200)],
        "size": ["1", "2", "2.5", "?"],
        "class": ["no", "yes"],
    }
    rng = np.random.default_rng(seed)
    written = {name: rng.choice(pool, 300).tolist() for name, pool in pools.items()}
    rows = [list(written), *zip(*written.values(), strict=True)]
    lines = (",".join(padding + (f'"{c}"' if "," in c else c) for c in row) for row in rows)
    columns = read_sheet(file("\n".join(lines))).columns
    assert columns["size"].dtype == float
    for name, cells in written.items():
        expected = [None if cell in sheet.MISSING else cell for cell in cells]
        found = [None if pd.isna(cell) else str(cell).removesuffix(".0") for cell in columns[name]]
        assert found == expected


@pytest.mark.parametrize("n_columns", [1, 100])
def test_a_late_thousands_mark_leaves_decimal_commas_as_they_were(file, n_columns):
    n_pairs, rest = 40_000 if n_columns == 1 else 5000, ";2" * (n_columns - 1)
    header = ";".join(f"a{at}" for at in range(n_columns))
    text = f"{header};class\n" + f"1,5{rest};x\n2,125{rest};y\n" * n_pairs + f"1.250,25{rest};x\n"
    assert np.asarray(from_data(file(text)).rows.X)[:, 0].tolist() == (
        [1.5, 2.125] * n_pairs + [1250.25]
    )


def test_a_quotation_left_open_does_not_swallow_the_last_rows(file):
    rows = "1,2,x\n2,3,y\n" * 200
    with pytest.raises(KnowgenError, match=r"line 402.*quotation mark is not closed"):
        read_sheet(file(f'a,b,class\n{rows}1,2,"x\n{rows}'))


def test_limits_are_named(file, monkeypatch):
    with pytest.raises(KnowgenError, match="5,001 columns"):
        from_data(file(rows("{bit}," * 5000 + "{bit}", 3)))
    monkeypatch.setattr(sheet, "MAX_CELLS", 10)
    for text in (CSV, ARFF):
        with pytest.raises(KnowgenError, match="limit of 10 cells"):
            from_data(file(text))


def test_a_test_file_is_matched_by_name_and_its_surprises_are_named(file, caplog):
    test = file("class,ripe,size,Colour\nyes,1,2,red\nmaybe,0,3,pink\n", "test")
    domain = from_data(file(CSV), test)
    _, test = domain.split(np.random.default_rng(0))
    colours = [domain.schema[0].values[int(code)] for code in test.X[:, 0]]
    assert (colours, test.X[:, 1].tolist()) == (["red", "pink"], [2, 3])
    assert "lacks: maybe" in caplog.text
    assert "lacks: colour = pink" in caplog.text


def test_a_column_has_one_kind_in_both_files(file):
    train, test = file(rows("{code},c{bit}")), file("2,c0\nmore,c1\nmore,c0\n", "test")
    for pair in ((train, test), (test, train)):
        assert from_data(*pair).schema[0].values == ("0", "1", "2", "more")


def test_a_concept_finds_its_columns_by_name_and_refuses_other_values(file):
    lines = ["attribute a: NA, 1, 2", "attribute b: 0..9", "if a = 1 then y", "else n"]
    domain = from_rules(rules=lines)
    arguments = domain.schema, domain.class_names, None, None, None
    found = read_labelled(file("B,a,class\n3,1.0,Y\n?,NA,n\n"), *arguments)
    np.testing.assert_array_equal(found.X[:], [[1, 3], [0, NAN]])
    assert found.y.tolist() == [1, 0]
    with pytest.raises(KnowgenError, match=r"line 3: '7' is not a value of a.* 1, 2, NA"):
        read_labelled(file("a,b,class\n1,1,y\n7,1,n\n"), *arguments)
    with pytest.raises(KnowgenError, match="line 2: 'z' is not a class of the domain"):
        read_labelled(file("a,b,class\n1,1,z\n"), *arguments)


AWKWARD = [
    'attribute "=a, b": "x y", "it\'s", "=1"',
    "attribute class: 0..1e-3",
    "attribute c: 0, 1",
]


@pytest.mark.parametrize("suffix", [".csv", ".arff"])
@pytest.mark.parametrize(
    "domain", [Multiplexer(70), from_rules(rules=[*AWKWARD, 'if c then "a;b"', "else @b"])]
)
def test_written_rows_read_back_exactly(tmp_path, domain, suffix):
    data, path = domain.sample(50, np.random.default_rng(0)), tmp_path / f"rows{suffix}"
    cells = np.array(data.X, dtype=float)
    cells[::7, :2] = NAN
    write_dataset(cells, data.y, domain.schema, domain.class_names, domain.name, path)
    found = read_labelled(path, domain.schema, domain.class_names, None, None, None)
    np.testing.assert_array_equal(found.X[:], cells)
    assert (found.y == data.y).all()
