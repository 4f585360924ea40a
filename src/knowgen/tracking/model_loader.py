"""Loads a stored model. A copy goes into each one, since knowgen may not be installed there."""

import pickle
import shutil
import sys
import tempfile
from collections.abc import Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

PREDICTOR, SOURCE = "predictor.pkl", "knowgen.zip"


class Model:
    """A `Predictor` that takes its rows as MLflow has parsed them, from CSV or JSON."""

    def __init__(self, predictor: Any) -> None:
        self._predictor = predictor

    def predict(self, rows: Any) -> Any:
        if isinstance(rows, dict | pd.DataFrame):
            rows = pd.DataFrame(rows).copy()
            for attribute in self._predictor.schema:
                if attribute.name in rows:
                    restore = cache(partial(_as_written, values=attribute.values))
                    rows[attribute.name] = rows[attribute.name].map(restore)
        return self._predictor.predict(rows)

    def get_raw_model(self) -> Any:
        return self._predictor


def _as_written(cell: Any, values: Sequence[str]) -> Any:
    """The attribute's value for a cell. pandas reads 007 as 7, true as True, and ? as text."""
    if isinstance(cell, str):
        return None if cell in ("?", "") and cell not in values else cell
    if pd.isna(cell):
        return cell
    if isinstance(cell, bool):
        same = [value for value in values if value.lower() == str(cell).lower()]
    else:
        same = [value for value in values if pd.to_numeric(value, errors="coerce") == cell]
    return same[0] if len(same) == 1 else cell


def _load_pyfunc(data_path: str) -> Model:
    if find_spec("knowgen") is None:
        sys.path.append(folder := tempfile.mkdtemp(prefix="knowgen-"))
        shutil.unpack_archive(Path(data_path, SOURCE), folder)
    return Model(pickle.loads(Path(data_path, PREDICTOR).read_bytes()))
