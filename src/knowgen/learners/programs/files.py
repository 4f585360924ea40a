"""The files that another program reads and writes."""

from __future__ import annotations

import csv
import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knowgen.rules.schema import Attribute, Schema


def schema_of(frame: pd.DataFrame) -> Schema:
    """Categories and text are nominal, and numbers are real, even if all are 0 or 1 so far."""
    schema = Schema.of_frame(frame)
    is_number = map(pd.api.types.is_numeric_dtype, frame.dtypes)
    pairs = zip(schema, is_number, strict=True)
    return Schema(tuple(Attribute.real(a.name) if real else a for a, real in pairs), schema.named)


def with_plain_names(schema: Schema) -> Schema:
    """Attributes x0, x1, ... with nominal values v0, v1, ..., which any program can read."""
    attributes = (
        Attribute.nominal(each.name, (f"v{at}" for at in range(len(each.values))))
        if each.kind == "nominal"
        else each
        for each in schema
    )
    return Schema(tuple(attributes)).with_names([f"x{at}" for at in range(len(schema))])


def write_rows(
    path: Path, schema: Schema, X: NDArray[Any], y: NDArray[Any] | None, n_classes: int
) -> None:
    """Write CSV or ARFF, as the suffix says. Without `y`, ARFF has `?` for each class."""
    is_arff = path.suffix == ".arff"
    attributes, columns = list(schema), list(X.T)
    if y is not None or is_arff:
        attributes.append(Attribute.nominal("class", range(n_classes)))
        columns.append(np.full(len(X), np.nan) if y is None else y)
    with path.open("w", encoding="ascii", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        if is_arff:
            file.write("@relation knowgen\n")
            for each in attributes:
                kind = "numeric" if each.is_real else f"{{{','.join(each.values)}}}"
                file.write(f"@attribute {each.name} {kind}\n")
            file.write("@data\n")
        else:
            writer.writerow(each.name for each in attributes)
        cells = map(partial(_cells, missing="?" if is_arff else ""), attributes, columns)
        writer.writerows(zip(*cells, strict=True))


def _cells(attribute: Attribute, column: NDArray[Any], missing: str) -> list[Any]:
    if attribute.is_real:
        return [missing if math.isnan(cell) else cell for cell in column.tolist()]
    texts = np.array([*attribute.values, missing], dtype=object)
    return list(texts[np.nan_to_num(column, nan=-1).astype(np.intp)])


def read_folder(folder: Path) -> dict[str, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def write_folder(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
