"""Reading any data file as a table of text. The content tells the format, whatever the name."""

from __future__ import annotations

import re
from typing import IO
from zipfile import BadZipFile

import pandas as pd
import pyarrow as pa

from knowgen.errors import KnowgenError, shortened
from knowgen.formats.data.arff_files import is_arff, read_arff
from knowgen.formats.data.delimited import read_delimited, read_rows
from knowgen.formats.data.options import ReadOptions
from knowgen.formats.data.text_table import (
    MISSING,
    WAS_QUOTED,
    TextRow,
    TextTable,
    check_size,
    cleaned,
)
from knowgen.formats.line_errors import line_error
from knowgen.formats.pla import is_pla, read_pla
from knowgen.formats.textfile import MAX_FILE_BYTES, FilePath, decoded, open_bytes

_HEAD_CHARACTERS = 2**20
_C45_ATTRIBUTE = re.compile(r"[^:,]+:\s*(continuous|ignore|label|discrete \d+)\.?|[^:,]+:.*,.*\.")


def read_text_table(path: FilePath, options: ReadOptions) -> TextTable:
    """Every cell of the file as text, without its titles, comments and blank rows."""
    source = str(path)
    with open_bytes(path) as file:
        signature = file.read(4)
        file.seek(0)
        if signature == b"PAR1":
            table = _read_parquet(file, source)
        elif signature == b"PK\x03\x04":
            table = _read_workbook(file, source, options)
        else:
            table = _read_text(decoded(file, source), source, options)
    if table.lines.empty:
        raise KnowgenError(f"{source} has no rows of data.")
    return table


def _read_text(file: IO[str], source: str, options: ReadOptions) -> TextTable:
    head = file.read(_HEAD_CHARACTERS)
    file.seek(0)
    if head.startswith("version https://git-lfs"):
        raise KnowgenError(f"{source} is a Git LFS pointer. Fetch the data with `git lfs pull`.")
    if head.startswith("{\\rtf"):
        raise KnowgenError(f"{source} is a document in rich text. Save it as plain text.")
    if is_arff(head):
        return read_arff(file, source)
    if is_pla(head):
        return _read_pla(file.read(MAX_FILE_BYTES + 1), source)
    if _is_c45_names(head, source):
        raise KnowgenError(
            f"{source} is a C4.5 .names file, which describes the columns and holds no rows. "
            "Give the .data file that goes with it."
        )
    return read_delimited(file, source, options)


def _is_c45_names(head: str, source: str) -> bool:
    lines = [text for line in head.splitlines() if (text := line.partition("|")[0].strip())]
    declarations = [line for line in lines if ":" in line and _C45_ATTRIBUTE.fullmatch(line[:999])]
    starts_with_classes = bool(lines) and lines[0].endswith(".")
    return source.endswith(".names") or (
        starts_with_classes and 2 * len(declarations) >= len(lines)
    )


def _read_parquet(file: IO[bytes], source: str) -> TextTable:
    try:
        frame = pd.read_parquet(file, dtype_backend="pyarrow")
        frame = frame.reset_index(drop=frame.index.names == [None])
        check_size(source, *frame.shape)
        table, index = TextTable(source, {}, unit="row"), pd.RangeIndex(1, len(frame) + 1)
        for title in list(frame.columns):
            name, cells = cleaned(str(title)), pa.array(frame.pop(title))
            text = pd.Series(cells.cast(pa.large_string()).fill_null(""), index, dtype="str")
            if pa.types.is_dictionary(cells.type):
                table.nominal[name] = []
            if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
                table.numeric.add(name)
            else:  # Parquet has its own mark for a missing cell, so a word is a word.
                text = text.mask(text.isin(set(MISSING) - {"", "?"}), WAS_QUOTED + text)
            table.columns[name] = text
    except pa.ArrowException as error:
        reason = shortened(str(error), 200)
        raise KnowgenError(f"{source} is not a Parquet table of plain cells: {reason}") from None
    if not table.columns:
        raise KnowgenError(f"{source} has no columns.")
    return table


def _read_workbook(file: IO[bytes], source: str, options: ReadOptions) -> TextTable:
    try:
        frame = pd.read_excel(file, engine="openpyxl", header=None, dtype=object, na_filter=False)
    except (BadZipFile, KeyError, OSError, SyntaxError, ValueError):
        raise KnowgenError(
            f"{source} is a zip file, but not a readable .xlsx workbook. Unpack it, or save it as "
            ".xlsx or CSV."
        ) from None
    if min(frame.shape) < 2:
        raise KnowgenError(f"The first sheet of {source} has no rows of data. No other is read.")
    rows = (
        TextRow(at, list(map(str, cells))) for at, cells in enumerate(frame.to_numpy(), start=1)
    )
    table = read_rows(rows, source, options)
    table.unit = "row"
    return table


def _read_pla(text: str, source: str) -> TextTable:
    """A PLA as a table with a row for each input. By default the class is the first output."""
    if len(text) > MAX_FILE_BYTES:
        raise KnowgenError(f"{source} is larger than the limit of {MAX_FILE_BYTES / 2**20:g} MB.")
    pla = read_pla(text, source)
    check_size(source, len(pla.rows), pla.n_inputs + pla.n_outputs)
    for row in pla.rows:
        if "#" in row.condition:
            problem = "a row of data cannot have a don't care. Read a concept with domain=rules."
            raise line_error(source, row.number, problem)
    inputs = pla.names(".ilb") or [f"x{at}" for at in range(pla.n_inputs)]
    outputs = pla.names(".ob") or [f"output {at}" for at in range(pla.n_outputs)]
    rows = (
        TextRow(row.number, [*row.condition, *re.sub("[^01]", "?", row.label.replace("4", "1"))])
        for row in pla.rows
    )
    table = TextTable.from_rows(source, inputs + outputs, rows)
    table.target, table.unused = outputs[0], set(outputs)
    return table
