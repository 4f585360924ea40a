import pytest

from knowgen.errors import KnowgenError
from knowgen.formats.textfile import read_text

TEXT = "0#:café\n1#:thé\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_endings_read_alike(tmp_path, encoding, ending):
    path = tmp_path / "rules"
    path.write_bytes(TEXT.replace("\n", ending).encode(encoding))
    assert read_text(path) == TEXT


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"PK\x03\x04\x14\0\0\0", "workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (b"\xff\xfe0\x00#", "not readable as text"),
        (b"0" * 101, "larger than the limit"),
    ],
)
def test_other_content_is_refused_with_its_cause(tmp_path, content, words):
    (tmp_path / "rules").write_bytes(content)
    with pytest.raises(KnowgenError, match=words):
        read_text(tmp_path / "rules", max_bytes=100)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(KnowgenError, match=r"no file .*absent\.txt"):
        read_text(tmp_path / "absent.txt")
    with pytest.raises(KnowgenError, match="is a folder"):
        read_text(tmp_path)


def test_colour_codes_and_a_last_ctrl_z_are_text(tmp_path):
    text = f"\x1b[1mMy rules\x1b[0m\n{TEXT}"
    (path := tmp_path / "rules").write_bytes(f"{text}\x1a".encode())
    assert read_text(path) == text
