"""Opening users' files: gzipped or not, and text in any usual encoding and line ending."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

import chardet

from knowgen.errors import KnowgenError

FilePath: TypeAlias = str | os.PathLike[str]

MAX_FILE_BYTES = 256 * 2**20

_SAMPLE_BYTES = 32 * 2**20
# Among all the encodings that it knows, chardet takes a short file for an exotic one.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "cp1252"]
_ENCODINGS += [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]


def read_text(path: FilePath, max_bytes: int = MAX_FILE_BYTES) -> str:
    """The file's text, without byte-order marks and with "\\n" for every line ending."""
    with open_bytes(path) as file:
        text = decoded(file, str(path)).read(max_bytes + 1)
    if len(text) > max_bytes:
        raise KnowgenError(f"{path} is larger than the limit of {max_bytes / 2**20:g} MB.")
    return text.rstrip("\x1a").replace("\ufeff", "")  # DOS tools end a file with Ctrl-Z


@contextmanager
def open_bytes(path: FilePath) -> Iterator[IO[bytes]]:
    """The file, unzipped and seekable. A failure to read it becomes a KnowgenError."""
    try:
        with Path(path).expanduser().open("rb") as raw:
            file: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
            yield file if raw.seekable() else io.BytesIO(file.read())
    except FileNotFoundError:
        raise KnowgenError(f"There is no file {path}.") from None
    except IsADirectoryError:
        raise KnowgenError(f"{path} is a folder, not a file.") from None
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise KnowgenError(f"Cannot read {path}: {str(reason).rstrip('.')}.") from None
    except UnicodeDecodeError as error:
        raise KnowgenError(
            f"{path} is not readable as text ({error.reason}). Save it as UTF-8."
        ) from None


def decoded(file: IO[bytes], source: str) -> IO[str]:
    """The file as text, in the encoding that its first bytes show."""
    # chardet takes a terminal's colour codes, and the Ctrl-Z of DOS, for binary data.
    sample = re.sub(rb"\x1b\[[\d;]*m", b"", file.read(_SAMPLE_BYTES).rstrip(b"\x1a"))
    found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise KnowgenError(
            f"{source} is not a text file. If it is a workbook or a document, save it as CSV or "
            "as plain text."
        )
    file.seek(0)
    # More than ASCII may follow the sample.
    return io.TextIOWrapper(file, found["encoding"].replace("ascii", "utf-8"))
