"""A data set as a file for other tools: CSV, or Weka's ARFF."""

from __future__ import annotations

import math
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits
from knowgen.errors import KnowgenError
from knowgen.formats.data.text_table import MISSING
from knowgen.formats.formula_escaping import spreadsheet_text
from knowgen.formats.textfile import FilePath
from knowgen.rules.phrases import in_quotes
from knowgen.rules.schema import Attribute, Schema

Classes: TypeAlias = NDArray[np.integer[Any]]

_CELLS_AT_ONCE = 2**20


def write_dataset(
    X: Inputs,
    y: Classes,
    schema: Schema,
    class_names: Sequence[str],
    name: str,
    path: FilePath | None,
) -> None:
    """Write CSV or ARFF, as the suffix says; with no path, CSV to standard output.

    A file that is already there is replaced only once the new one is complete.
    """
    title = "class"
    while title in schema.names:
        title += "_"
    classes = Attribute.nominal(title, class_names)
    formats = {".csv": _csv(X, y, schema, classes), ".arff": _arff(X, y, schema, classes, name)}
    if path is None:
        sys.stdout.writelines(formats[".csv"])
        return
    target = Path(path)
    if target.suffix.lower() not in formats:
        raise KnowgenError(f"Cannot tell the format of {path}. End its name in .csv or .arff.")
    target = target.resolve()
    unfinished = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with unfinished.open("w", encoding="utf-8", newline="") as file:
                file.writelines(formats[Path(path).suffix.lower()])
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise KnowgenError(f"Cannot write {path}: {error.strerror}.") from None


def _csv(X: Inputs, y: Classes, schema: Schema, target: Attribute) -> Iterator[str]:
    yield ",".join(_csv_cell(attribute.name) for attribute in (*schema, target)) + "\n"
    yield from _rows(X, y, schema, target, _csv_cell)


def _arff(X: Inputs, y: Classes, schema: Schema, target: Attribute, name: str) -> Iterator[str]:
    yield f"@relation {_arff_word(name)}\n\n"
    for attribute in (*schema, target):
        values = ",".join(map(_arff_word, attribute.values))
        kind = "numeric" if attribute.is_real else f"{{{values}}}"
        yield f"@attribute {_arff_word(attribute.name)} {kind}\n"
    yield "\n@data\n"
    yield from _rows(X, y, schema, target, _arff_word)


def _rows(
    X: Inputs, y: Classes, schema: Schema, target: Attribute, spelled: Callable[[str], str]
) -> Iterator[str]:
    labels = list(map(spelled, target.values))
    values = [list(map(spelled, attribute.values)) for attribute in schema]
    step = max(1, _CELLS_AT_ONCE // len(schema))
    for start in range(0, len(y), step):
        chunk = slice(start, start + step)
        rows = zip(_cells(X[chunk], values), y[chunk].tolist(), strict=True)
        yield "".join([f"{cells},{labels[index]}\n" for cells, index in rows])


def _cells(X: Inputs, values: list[list[str]]) -> list[str]:
    """Each row's cells, with commas between them."""
    if isinstance(X, PackedBits):
        characters = np.full((len(X), 2 * X.n_bits), ord(","), dtype=np.uint8)
        characters[:, ::2] = np.asarray(X) + ord("0")
        characters[:, -1] = ord("\n")
        return characters.tobytes().decode().splitlines()
    columns = (
        ["?" if math.isnan(x) else names[int(x)] if names else repr(x) for x in column]
        for column, names in zip(X.T.tolist(), values, strict=True)
    )
    return list(map(",".join, zip(*columns, strict=True)))


def _csv_cell(text: str) -> str:
    text = spreadsheet_text(text)
    return in_quotes(text) if text in MISSING or re.search(r'[",;\t\r\n]', text) else text


def _arff_word(text: str) -> str:
    if re.fullmatch(r"[\w.+-]+", text):
        return text
    return "'" + re.sub(r"(['\\])", r"\\\1", text).replace("\n", r"\n") + "'"
