"""The quick ways through a large file, against the obvious ones."""

import io
import itertools

import numpy as np
import pandas as pd
import pytest

from knowgen import KnowgenError
from knowgen.formats.data import rows, vocabulary
from knowgen.formats.data.columns import Column, Columns
from knowgen.formats.data.delimited import read_rows
from knowgen.formats.data.layout import Layout
from knowgen.formats.data.threads import in_threads

POOLS = [
    ["a", "b", "?"],
    ["", "a", "ab", "ba"],
    ["a", "é", "thé", None],
    ["12345678", "12345679", "1234567", "1"],
    ["123456789", "123456780", "12345678"],
    [f"v{at}" for at in range(300)],
]


@pytest.mark.parametrize("slot_bits", [8, 16])
@pytest.mark.parametrize(("first", "later"), list(itertools.product(POOLS, repeat=2)))
def test_codes_spell_the_cells(monkeypatch, first, later, slot_bits):
    monkeypatch.setattr(vocabulary, "_SLOT_BITS", slot_bits)
    rng, known = np.random.default_rng(0), vocabulary.Vocabulary("?")
    parts = [rng.choice(np.array(pool, object), 500) for pool in (first, first, later, first)]
    codes = [known.codes(pd.array(part, "string[pyarrow]")[3:]) for part in parts]
    for part, found in zip(parts, codes, strict=True):
        assert [known.words[at] for at in found] == ["?" if c is None else c for c in part[3:]]


ODD_LINES = [
    *["", "a,b,c", " a,b,c", "\ufeffa,b,c", ",,", "# a,b,c", "  # a,b,c", "% a,b,c", "---"],
    *["1,2", "1,2,3,4", "1,2\n1,2,3,4", '"1,2",3', '"1,2",3,4', '"1\n2",3,4', '"1,2,3'],
    *[" 1, 2,3", "\ufeff1,2,3", "#1,2,3", "1,2,\x013", "1,é,3"],
]


def outcome(text, delimiter):
    header = delimiter.join("abc")
    layout = Layout(delimiter, list("abc"), header, 2)
    try:
        sheet = read_rows(io.StringIO(f"{header}\n{text}"), "file", layout)
    except KnowgenError as error:
        return str(error)
    return sheet.lines.tolist(), [list(map(str, cells)) for cells in sheet.columns.values()]


@pytest.mark.parametrize("delimiter", [",", "\t", " "])
@pytest.mark.parametrize("odd", ODD_LINES)
def test_blocks_give_what_single_lines_give(monkeypatch, delimiter, odd):
    text = f"1,x,2\n3,y,4\n{odd}\n5,x,6\n".replace(",", delimiter)
    found = [outcome(text, delimiter)]
    for constant in ("_PART_ROWS", "_PART_CELLS", "_BLOCK_CHARACTERS"):
        monkeypatch.setattr(rows, constant, 1)
    found.append(outcome(text, delimiter))
    monkeypatch.undo()
    monkeypatch.setattr(rows._Checker, "_n_plain_rows", lambda *_: 0)
    assert found == [outcome(text, delimiter)] * 2


def test_words_may_begin_after_a_part_without_any(monkeypatch):
    monkeypatch.setattr(rows, "_BLOCK_CHARACTERS", 1)
    _, columns = outcome("1,,\n2,x,\n3,?,\n", ",")
    assert columns == [["1", "2", "3"], ["nan", "x", "nan"], ["nan"] * 3]


def test_quotation_marks_that_join_rows_get_a_notice(caplog):
    assert outcome('1,"x\ny",2\n3,z,4\n', ",")[0] == [2, 4]
    assert not caplog.text
    assert outcome('1,x,2\n3,",4\n5,y,6\n7,",8\n', ",")[0] == [2, 3]
    assert "join lines 3 to 5 into one row" in caplog.text


def test_threads_keep_the_order_and_do_not_read_far_ahead():
    items = itertools.count()
    assert list(itertools.islice(in_threads(lambda n: n * n, items), 4)) == [0, 1, 4, 9]
    assert next(items) <= 8


@pytest.mark.parametrize("chosen", [slice(None), np.arange(9000) % 3 > 0, np.array([8999, 0, 0])])
def test_compact_columns_give_the_rows_of_the_matrix(chosen):
    rng = np.random.default_rng(0)
    codes, reals = rng.integers(-1, 2, 9000, np.int8), rng.random(9000)
    matrix = np.column_stack([np.where(codes < 0, np.nan, 1 - codes), reals, codes])
    columns = Columns([Column(codes, np.array([1, 0, np.nan])), Column(reals), Column(codes)])
    np.testing.assert_array_equal(columns[chosen], matrix[chosen], strict=True)
    assert columns[chosen].flags.c_contiguous
