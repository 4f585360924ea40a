"""The files that another program reads and writes."""

from __future__ import annotations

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
    frame = schema.frame(X).astype({each.name: "Int8" for each in schema if each.kind == "bit"})
    is_arff = path.suffix == ".arff"
    if y is not None or is_arff:
        frame = pd.concat(
            [frame, pd.Series(np.nan if y is None else y, frame.index, name="class")], axis=1
        )
    with path.open("w", encoding="ascii", newline="") as file:
        if is_arff:
            file.write("@relation knowgen\n")
            for each in (*schema, Attribute.nominal("class", range(n_classes))):
                kind = "numeric" if each.is_real else f"{{{','.join(each.values)}}}"
                file.write(f"@attribute {each.name} {kind}\n")
            file.write("@data\n")
        missing = "?" if is_arff else ""
        frame.to_csv(file, header=not is_arff, index=False, na_rep=missing, lineterminator="\n")


def read_folder(folder: Path) -> dict[str, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def write_folder(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
