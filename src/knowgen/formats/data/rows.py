"""Which lines of a delimited file are rows. pandas would fill up a short one, in silence."""

from __future__ import annotations

import csv
import io
import logging
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import pack
from knowgen.formats.data.layout import Layout
from knowgen.formats.data.sheet import check_size
from knowgen.formats.table import DECORATION, excerpt, line_error

logger = logging.getLogger(__name__)

_COMMENT = re.compile(r"#+(\s|$)|%|//|```")
_INDENTED_COMMENT = re.compile(r"\n[ \t\ufeff]+[#%/]")
_BLOCK_CHARACTERS = 2**19  # A block stays in the cache while it is checked.
_PART_ROWS, _PART_CELLS = 2**13, 2**23


class _Block(NamedTuple):
    text: bytes
    #: The line in which each row starts.
    lines: NDArray[np.int64]


class Rows(io.RawIOBase):
    """Blocks of rows as one file, without the copy that joining them would take."""

    def __init__(self, blocks: list[_Block]) -> None:
        self.lines = np.concatenate([block.lines for block in blocks])
        self._texts = deque(io.BytesIO(block.text) for block in blocks)

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1, /) -> bytes:
        if size < 0:
            return self.readall()
        while self._texts:
            if text := self._texts[0].read(size):
                return text
            self._texts.popleft()
        return b""


def checked_rows(file: IO[str], source: str, layout: Layout) -> Iterator[Rows]:
    """The rows of data alone, in parts that are worth a call of the parser."""
    width, n_rows = len(layout.names), 0
    blocks: list[_Block] = []
    # A short first part shows early which columns hold words.
    part_end, part_size = 1, max(_PART_ROWS, _PART_CELLS // width)
    for block in _Checker(file, source, layout).blocks():
        n_rows += len(block.lines)
        check_size(source, n_rows, width)
        blocks.append(block)
        if n_rows >= part_end:
            yield Rows(blocks)
            blocks, part_end = [], n_rows + part_size
    if any(block.text for block in blocks):
        yield Rows(blocks)


class _Checker:
    def __init__(self, file: IO[str], source: str, layout: Layout) -> None:
        self._file, self._source, self._layout = file, source, layout
        self._width = len(layout.names)
        self._has_joined_rows = False
        self._n_lines = layout.first_line - 1
        # Some programs drop empty cells from the end of a row, where the header has no titles.
        titled = [at for at, name in enumerate(layout.names) if name != f"column {at}"]
        self._fewest_cells = max(titled) + 1 if titled else self._width
        file.seek(0)
        list(islice(iter(file.readline, ""), self._n_lines))

    def blocks(self) -> Iterator[_Block]:
        while text := self._file.read(_BLOCK_CHARACTERS) + self._file.readline():
            block = text.encode()
            if n_rows := self._n_plain_rows(text, block):
                yield _Block(self._without_padding(block), np.arange(n_rows) + self._n_lines + 1)
                self._n_lines += n_rows
            else:
                rows = dict(self._checked(io.StringIO(text)))
                yield _Block(b"".join(rows.values()), np.fromiter(rows, np.int64))

    def _without_padding(self, rows: bytes) -> bytes:
        """No space starts a cell. pandas' `skipinitialspace` would double its time on any file."""
        if self._layout.delimiter == " " or b" " not in rows:
            return rows
        for mark in (self._layout.delimiter.encode(), b"\n"):
            while len(shorter := rows.replace(mark + b" ", mark)) < len(rows):
                rows = shorter
        return rows.lstrip(b" ")

    def _n_plain_rows(self, text: str, block: bytes) -> int:
        """0 unless every line is plainly a full row, which numpy sees for all of them at once."""
        delimiter, n_marks = self._layout.delimiter, self._width - 1
        if not block.endswith(b"\n"):
            return 0
        codes = np.frombuffer(block, np.uint8)
        is_end = codes == ord("\n")
        starts = np.append(0, np.flatnonzero(is_end[:-1]) + 1)
        if self._may_hold_aside(text, set(codes[starts].tobytes())):
            return 0
        if delimiter == " ":
            is_mark = (codes == ord(" ")) | (codes == ord("\t")) | is_end
            is_counted, n_in_row = np.append(is_mark[:-1] < is_mark[1:], False), self._width
        else:
            is_mark = codes == ord(delimiter)
            is_counted, n_in_row = is_mark, n_marks
        if b'"' in block and _is_any_quoted(is_mark | is_end, codes == ord('"')):
            return 0
        in_rows = np.add.reduceat(is_counted.view(np.uint8), starts, dtype=np.uint8)  # modulo 256
        are_full = np.count_nonzero(is_counted) == n_in_row * len(starts)
        are_full &= bool((in_rows == n_in_row % 256).all())
        return len(starts) if are_full else 0

    def _may_hold_aside(self, text: str, first_bytes: set[int]) -> bool:
        """A comment, the header again or an empty row. How the lines start spares most searches."""
        is_padded = bool(first_bytes & set(" \t\ufeff".encode()))
        if first_bytes & set(b"#%/") or (is_padded and _INDENTED_COMMENT.search(f"\n{text}")):
            return True
        lines = filter(None, (self._layout.header, self._layout.delimiter * (self._width - 1)))
        return any(
            (is_padded or line.encode()[0] in first_bytes) and line in text for line in lines
        )

    def _checked(self, lines: Iterator[str]) -> Iterator[tuple[int, bytes]]:
        delimiter = self._layout.delimiter
        for line in lines:
            self._n_lines = number = self._n_lines + 1
            text = line.strip(" \n\ufeff\x1a")
            fits = self._fits(text)
            if text == self._layout.header or _is_aside(text, fits):
                continue
            if not fits or ('"' in text and _quotes_hide_cells(text, delimiter)):
                yield number, self._whole_row(line, chain(lines, iter(self._file.readline, "")))
            else:
                yield number, self._without_padding(line.rstrip("\x1a").encode())

    def _whole_row(self, line: str, following: Iterator[str]) -> bytes:
        """A row whose quoted cells hold delimiters or line breaks. Any other is refused."""
        delimiter, number = self._layout.delimiter, self._n_lines

        taken = [line]

        def lines() -> Iterator[str]:
            yield line.replace("\t", " ").strip() if delimiter == " " else line.rstrip("\x1a")
            for further in following:
                self._n_lines += 1
                taken.append(further)
                yield further.rstrip("\x1a")
            raise csv.Error  # csv would let the end of the file close a quotation

        try:
            cells = next(csv.reader(lines(), delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            raise line_error(self._source, number, "a quotation mark is not closed.") from None
        if len(cells) < self._fewest_cells or any(cell.strip() for cell in cells[self._width :]):
            problem = f"the table has {self._width} columns, and this row has {len(cells)}"
            raise line_error(self._source, number, f"{problem}: {excerpt(line.strip())}.")
        self._notice_joined_rows(number, taken)
        row = io.StringIO()
        csv.writer(row, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerow(cells)
        return row.getvalue().encode()

    def _notice_joined_rows(self, number: int, lines: list[str]) -> None:
        """Two stray quotation marks, such as ditto marks, make one cell of the rows between."""
        if not self._has_joined_rows and sum(map(self._fits, lines)) > 1:
            self._has_joined_rows = True
            logger.warning(
                f"{self._source}: quotation marks join lines {number} to {self._n_lines} into one "
                "row, though they look like several. If they are, remove the marks."
            )

    def _fits(self, line: str) -> bool:
        delimiter = self._layout.delimiter
        return self._width == (len(line.split()) if delimiter == " " else line.count(delimiter) + 1)


def _is_aside(text: str, fits: bool) -> bool:
    """A blank line, a comment or a banner. One that `fits` the table must plainly be that."""
    if fits:
        return not text.strip(' \t,;|"') or bool(re.match(r"(#+|%|//) +[^\W\d]", text))
    return bool(_COMMENT.match(text) or DECORATION.fullmatch(text))


def _quotes_hide_cells(text: str, delimiter: str) -> bool:
    parts = text.split('"')
    return len(parts) % 2 == 0 or delimiter in "".join(parts[1::2])


def _is_any_quoted(is_break: NDArray[np.bool_], is_quote: NDArray[np.bool_]) -> bool:
    """Whether some break follows an odd number of quotes, for 64 characters at a time."""
    is_odd, breaks = pack(is_quote[None])[0], pack(is_break[None])[0]
    for shift in (1, 2, 4, 8, 16, 32):
        is_odd ^= is_odd << shift
    is_odd[1:] ^= -np.bitwise_xor.accumulate(is_odd[:-1] >> 63)
    return bool((is_odd & breaks).any())
