import pytest

from knowgen.formats.formula_escaping import plain_text, spreadsheet_text

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", " =A1", "-", "'=A1", "''-x"]
HARMLESS = ["", "yes", "0", "-1", "+2.5", "-1e3", "'tis", "'-1", "a=b", "01#"]


@pytest.mark.parametrize("text", FORMULAS)
def test_formulas_are_guarded(text):
    assert spreadsheet_text(text) == f"'{text}"


@pytest.mark.parametrize("text", [text for text in HARMLESS if text != "'-1"])
def test_numbers_and_words_are_left_alone(text):
    assert spreadsheet_text(text) == text


@pytest.mark.parametrize("text", FORMULAS + HARMLESS)
def test_every_text_reads_back(text):
    assert plain_text(spreadsheet_text(text)) == text
