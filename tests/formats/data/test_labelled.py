import gzip
import io

import numpy as np
import pandas as pd
import pytest

from knowgen import KnowgenError, Multiplexer, from_data, from_rules
from knowgen.formats.data import text_table
from knowgen.formats.data.labelled import read_inputs, read_labelled
from knowgen.formats.data.options import ReadOptions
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
ORANGE = "colour\tsize\tripe\tkind\tnote\nd\tc\tc\tno yes\ts\n\t\t\tclass\tmeta\n" + (
    BODY.replace("\n", ",seen\n").replace(",", "\t")
)
SPARSE = "{0 red, 1 1.5, 2 1}\n{1 ?, 3 no}\n"
SPARSE += "{0 ?, 1 1250.25, 2 1, 3 'no'}\n{0 red,1 -3,2 ?}\n{0 thé,1 .5}"
FRAME = pd.read_csv(io.StringIO(CSV), na_values="?")


def workbook(**options):
    content = io.BytesIO()
    FRAME.to_excel(content, **options)
    return content.getvalue()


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
    "comments": CSV.replace("red,-3", "# a, remark, right, here\n# red,2,1,no\n// more\nred,-3"),
    "control-character": CSV.replace("thé", "thé\x1f") + "\n" * 200 + "\x1a",
    "units": CSV.replace("class\n", "class\n-,cm,0/1,-\n"),
    "numpy": "# colour size ripe class\n" + BODY.replace(",", " "),
    "total": f"{CSV}Total,1249.25,2,\n",
    "truth-values": CSV.replace(",1,", ",TRUE,").replace(",0,", ",False,"),
    "utf-16": CSV.replace("\n", "\r\n").encode("utf-16"),
    "cp1252": CSV.encode("cp1252"),
    "gzip": gzip.compress(CSV.encode("utf-8-sig")),
    "arff": ARFF,
    "arff-comments": ARFF.replace("yes\n", "yes % it's sweet\n").replace("REAL", "REAL % in g"),
    "arff-tabs": ARFF.replace(",", "\t"),
    "arff-wide-spaces": ARFF.replace(",", "   ").replace("@attribute ", "@attribute \t "),
    "arff-wrapped": ARFF.replace("{blue,red,", "\n  {blue, % dark\n  'red',\n\n"),
    "arff-ranges": ARFF.replace("REAL", "real [-3,1251]").replace(",no\n", ",'no'\n", 1),
    "arff-sparse": ARFF.replace(BODY, SPARSE),
    "keel": KEEL,
    "keel-trailing-comma": KEEL.replace("size, ripe", "size, ripe,"),
    "keel-unlabeled": f"{KEEL}red, 1.5, 1, unlabeled\n",
    "orange": ORANGE,
    "orange-as-csv": "Fruit\n\n" + ORANGE.replace("\t", ","),
    "parquet": FRAME.to_parquet(),
    "xlsx": workbook(index=False),
    "xlsx-with-margins": workbook(startrow=2, startcol=1, index=False),
    "xlsx-with-index": workbook(),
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
        ('"a" "kind"\n' + rows('"{n}" {code}.5 "c{bit}"'), 30, ("a",)),
        ("unit,a,class\n" + rows("# of boxes,{code},x\n% of stock,{bit},y"), 60, ("unit", "a")),
        ("a,b,class\n" + rows("v{code},{bit},{bit}") + "Total,15,15\n", 30, ("a", "b")),
        ("a,b,class\n" + rows("v{code},{bit},{bit}") + "total,1,1\n", 31, ("a", "b")),
        (rows("#ff000{code},{code},{bit}"), 30, ("x0", "x1")),
        ("a,class\n" + rows("v{code},c{bit}") + "# a note, in two parts\n", 30, ("a",)),
        (".i 2\n.o 1\n.ilb p q\n.type fr\n01 1\n11 0\n00 0\n.e", 3, ("p", "q")),
    ],
)
def test_no_row_is_lost_to_the_header_or_gained_from_it(file, text, n_rows, names):
    domain = from_data(file(text))
    assert (len(domain.rows), domain.schema.names) == (n_rows, names)


def test_the_header_setting_overrules_the_cells(file):
    assert len(from_data(file("u,v,w\n" + rows("v{code},w{bit},c{bit}")), header=False).rows) == 31
    assert from_data(file("7,3,1\n" + rows("{code},{bit},{bit}")), header=True).schema.names == (
        "7",
        "3",
    )


@pytest.mark.parametrize(
    ("text", "decimal", "first"),
    [
        ("a;class\n1,125;x\n2,345;y", "comma", 1.125),
        ('a,class\n"1,125",x\n"2,345",y', "point", 1125),
        ("a;class\n1.125;x\n2.345;y", "comma", 1125),
        ("a;class\n1.125;x\n2.345;y", None, 1.125),
        ("a;b;class\n1.125;0,5;x\n2.345;1;y", None, 1125),
        ("a;class\n1,125;x\n1,000,000;y", None, 1125),
        ("a;class\n" + "1,125;x\n" * 500 + "1.250,25;y", None, 1.125),
        ("a;class\n0.125;x\n2,5;y", "comma", 0.125),
        ("a;class\n1234.567;x\n2,5;y", "comma", 1234.567),
    ],
    ids=range(9),
)
def test_the_file_or_a_setting_decides_a_mark_before_three_digits(file, text, decimal, first):
    assert from_data(file(text), decimal=decimal).rows.X[0, 0] == first


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("1.1 1.10 2.1", "1.1 1.10 2.1"),
        ("007 07 7", "007 07 7"),
        ("1.0 1.5 2.0", "1.0 1.5 2.0"),
        ("1e1 1e2 10", "10 1e1 1e2"),
        ("1.0 2.0 3.0", "1 2 3"),
        ('"1,000" "2,000" "3,000"', "1 2 3"),
        ('1 10 "1,000"', "1 10 1,000"),
        ("1 10 1.000", "1 1.000 10"),
        ('"NA" EU "null"', "EU NA null"),
    ],
)
def test_labels_are_not_parsed(file, written, read):
    text = "a,class\n" + "".join(f"{label},{label}\n" for label in written.split() * 3)
    domain = from_data(file(text), nominal="a")
    assert domain.class_names == domain.schema[0].values == tuple(read.split())
    assert domain.rows.X[:, 0].tolist() == domain.rows.y.tolist()


def test_bands_with_an_underscore_are_nominal(file):
    assert from_data(file(rows("1{code}_24,{bit}"))).schema[0].values == ("10_24", "11_24", "12_24")


def test_quotes_make_a_value_of_a_word_but_not_a_number_of_it(file):
    domain = from_data(file('a,b,class\n"NA","NA",x\nNA,"2",y\n"EU","3",y\n'))
    np.testing.assert_array_equal(domain.rows.X, [[1, NAN], [NAN, 2], [0, 3]])


def test_classes_that_look_alike_are_kept_apart_on_request(file):
    assert from_data(file("a,class\n1,A\n2,a\n"), nominal="class").class_names == ("A", "a")


def test_genotypes_differ_by_their_letter_case(file):
    assert from_data(file("a,class\nAA,x\nAa,x\naa,y\n")).schema[0].values == ("AA", "Aa", "aa")


def test_a_weight_in_arff_repeats_its_row(file):
    head = "@attribute a {false,true}\n@attribute class {x,y}\n@data\n"
    domain = from_data(file(head + "true,x,{2}\nfalse,y\n{0 true, 1 y}, {3.0} % thrice\n"))
    assert (domain.schema[0].values, domain.rows.y.tolist()) == (
        ("false", "true"),
        [0, 0, 1, 1, 1, 1],
    )


def test_columns_are_chosen_by_name_or_position(file):
    path = file("kind,A,b,note\n" + rows("k{bit},{code},{code}.5,n{bit}"))
    domain = from_data(path, target=0, ignore="NOTE", nominal=["a"])
    assert [attribute.values for attribute in domain.schema] == [("0", "1", "2"), ()]
    assert domain.class_names == ("k0", "k1")
    with pytest.raises(KnowgenError, match=r"domain\.target: .* Did you mean kind\?"):
        from_data(path, target="kinds")


@pytest.mark.parametrize(
    ("pattern", "target"), [("{bit},{code},c{bit}", None), ("c{bit},{bit},{code}", 0)]
)
def test_without_a_header_a_column_goes_by_the_name_that_is_printed(file, pattern, target):
    path = file(rows(pattern))
    printed = from_data(path, target=target).schema
    assert printed.names == ("x0", "x1")
    assert tuple(from_data(path, target=target, ignore="x0").schema) == (printed[1],)


SCATTERED = [n * n + 7 for n in range(30)]


@pytest.mark.parametrize(
    ("title", "cells", "is_id"),
    [
        ("name", [f"p{n}" for n in range(30)], True),
        *[(title, SCATTERED, True) for title in ("patient_id", "CustomerID", "PassengerId", "No.")],
        ("n", range(30), True),
        ("n", range(300, 0, -10), True),
        ("n", [n * 7 % 31 for n in range(1, 31)], True),
        *[(title, SCATTERED, False) for title in ("paid", "Lipid", "income")],
        ("shop_id", [n % 5 for n in range(30)], False),
        ("NO", [n + 0.5 for n in SCATTERED], False),
    ],
)
def test_ids_are_left_out_unless_ignore_is_given(file, caplog, title, cells, is_id):
    lines = (f"{cell},{n % 3},{n % 4},{n % 2}\n" for n, cell in enumerate(cells))
    path = file(f"{title},a,b,class\n" + "".join(lines))
    assert (title not in from_data(path).schema.names) == is_id
    assert (f"left out {title} as an id" in caplog.text) == is_id
    assert from_data(path, ignore=[]).schema.names == (title, "a", "b")
    assert from_data(path, ignore="a").schema.names == (title, "b")


@pytest.mark.parametrize(
    "setting",
    [{"test_share": 1}, {"target": [0, 1]}, {"ignore": True}, {"decimal": ";"}, {"header": 3}],
)
def test_a_wrong_setting_is_named(file, setting):
    with pytest.raises(KnowgenError, match=rf"domain\.{next(iter(setting))}=.* must be"):
        from_data(file(CSV), **setting)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CSV.replace("blue,?,0", "blue,0"), "line 3: the table has 4 columns, and this row has 3"),
        (CSV.replace("blue,?", '"blue,?"'), "line 3: the table has 4 columns, and this row has 3"),
        (CSV.replace("blue,?", "blue,1,5"), "line 3: the table has 4 columns, and this row has 5"),
        (CSV.replace("blue", '"blue'), "line 3"),
        (CSV.replace("?", "about 2"), "line 3: 'about 2' is among the numbers of the column size"),
        (CSV.replace("?", '"0,125"'), "line 3: '0,125' is among the numbers of the column size"),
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
        (ARFF.replace("1,no", "1,no,{0.5}"), "line 10: the row has the weight 0.5"),
        (ARFF.replace("-3", "low"), "line 11: 'low' is among the numbers"),
        ("a,b,class\n" + rows('x,{code},p\n",{bit},q'), "line 3: a quotation mark"),
        ("a;class\n1,125;x\n2,345;y", r"line 2: the comma of 1,125 .*domain\.decimal=comma"),
        (CSV.replace("0,yes", "0,Yes"), r"'Yes' and 'yes'.*domain\.nominal"),
        (CSV.replace("thé", "RED"), r"'RED' and 'red'.*domain\.nominal"),
        ("a,class\n" + rows("{n}.5,x\n-,y"), "line 3: '-' is among the numbers"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0f\nsize 9\n", "Git LFS pointer"),
        ("| fruit\nyes, no.\n\nsize: continuous.\ncolour: red, blue.\n", r"C4\.5 \.names file"),
        (b"PK\x03\x04 and so on", "not a readable .xlsx"),
        ("a,b,class\n" + rows("${n}.50,{code},{bit}"), r"amounts such as '\$0.50'"),
        ("1,c0\n" + rows("{code},{bit},{code},c{bit}"), "line 1: .* this row has 2"),
        (b"PAR1 and so on", "not a Parquet table"),
        (".i 2\n.o 1\n1- 1\n00 0", "line 3: .*domain=rules"),
        (ARFF.replace("ripe", "size"), "line 5: the attribute size is declared twice"),
        (ARFF.replace("REAL", "big"), "line 4: 'big' is not a type"),
        (ORANGE.replace("meta", "weight"), "line 3: note holds weights"),
        (gzip.compress(CSV.encode(), mtime=0)[:-20], "Cannot read"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(file, text, words):
    with pytest.raises(KnowgenError, match=words):
        from_data(file(text))


def test_a_file_read_in_batches_has_the_cells_that_were_written(file, monkeypatch):
    monkeypatch.setattr(text_table, "_ROWS_AT_ONCE", 7)
    pools = {
        "word": ["red", "dark, red", "thé", None],
        "doors": ["02", "3.50", "4", "more", None],
        "truth": ["TRUE", "FALSE", "maybe"],
        "size": [1, 2, 1 / 3, None],
        "class": ["no", "yes"],
    }
    rng = np.random.default_rng(0)
    written = pd.DataFrame({name: rng.choice(np.array(pool), 300) for name, pool in pools.items()})
    text = written.to_csv(index=False)
    domain = from_data(file(text))
    np.testing.assert_array_equal(domain.rows.X, domain.schema.encode(written))
    with pytest.raises(KnowgenError, match=r"line 302: .* this row has 2"):
        from_data(file(f"{text}red,no\n"))


def test_a_quotation_left_open_does_not_swallow_the_last_rows(file):
    rows = "1,2,x\n2,3,y\n" * 200
    with pytest.raises(KnowgenError, match=r"line 402.*quotation mark is not closed"):
        from_data(file(f'a,b,class\n{rows}1,2,"x\n{rows}'))


def test_limits_are_named(file, monkeypatch):
    with pytest.raises(KnowgenError, match="5,001 columns"):
        from_data(file(rows("{bit}," * 5000 + "{bit}", 3)))
    monkeypatch.setattr(text_table, "MAX_CELLS", 10)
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
    with pytest.raises(KnowgenError, match=r"other, line 3: size is infinite"):
        from_data(file(CSV), file(CSV.replace("?", "inf"), "other"))


def test_a_column_has_one_kind_in_both_files(file):
    train, test = file(rows("{code},c{bit}")), file("2,c0\nmore,c1\nmore,c0\n", "test")
    for pair in ((train, test), (test, train)):
        assert from_data(*pair).schema[0].values == ("0", "1", "2", "more")


@pytest.mark.parametrize(
    ("train", "test", "names"),
    [("1.0 2.0", "1 2", "1 2"), ("1.0 2.0", "1.0 1.5", "1.0 1.5 2.0"), ("x y", "x. y.", "x y")],
)
def test_a_class_has_one_name_in_both_files(file, train, test, names):
    train = file("a,class\n1,{}\n2,{}\n".format(*train.split()))
    test = file("a,class\n3,{}\n4,{}\n".format(*test.split()), "test")
    assert from_data(train, test).class_names == tuple(names.split())


def test_a_concept_finds_its_columns_by_name_and_refuses_other_values(file):
    lines = ["attribute a: NA, 1, 2", "attribute b: 0..9", "if a = 1 then y", "else n"]
    domain = from_rules(rules=lines)
    arguments = domain.schema, domain.class_names, ReadOptions("sampler")
    found = read_labelled(file("B,a,class\n3,1.0,Y\n?,NA,n\n"), *arguments)
    np.testing.assert_array_equal(found.X, [[1, 3], [0, NAN]])
    assert found.y.tolist() == [1, 0]
    with pytest.raises(KnowgenError, match=r"line 3: '7' is not a value of a.* 1, 2, NA"):
        read_labelled(file("a,b,class\n1,1,y\n7,1,n\n"), *arguments)
    with pytest.raises(KnowgenError, match="has the columns p, q, and the domain's attributes"):
        read_labelled(file("p,q,class\n1,1,y\n"), *arguments)
    with pytest.raises(KnowgenError, match="line 2: 'z' is not a value of the class"):
        read_labelled(file("a,b,class\n1,1,z\n"), *arguments)


@pytest.mark.parametrize(
    "text", ["x2,x0,x1\n1,0,0\n0,1,1", "0,0,1\n1,1,0", "id,a,b,c,class\n7,0,0,1,p\n9,1,1,0,q"]
)
def test_inputs_are_read_without_a_class(file, text):
    X = read_inputs(file(text), Multiplexer(3).schema, ReadOptions())
    assert np.asarray(X).tolist() == [[0, 0, 1], [1, 1, 0]]


AWKWARD = [
    'attribute "=a, b": "x y", "it\'s", "=1", NA',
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
    found = read_labelled(path, domain.schema, domain.class_names, ReadOptions("sampler"))
    np.testing.assert_array_equal(found.X, cells)
    assert (found.y == data.y).all()
    assert set(from_data(path).schema[0].values) == set(domain.schema[0].values)
