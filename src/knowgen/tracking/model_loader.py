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

import numpy as np
import pandas as pd

PREDICTOR, SOURCE = "predictor.pkl", "knowgen.zip"
_WORDS = {"": None, "?": None, "false": 0, "true": 1}


class Model:
    """A `Predictor` that takes its rows as MLflow has parsed them, from CSV or JSON."""

    def __init__(self, predictor: Any) -> None:
        self._predictor = predictor

    def predict(self, rows: Any) -> Any:
        table, schema = _as_table(rows), self._predictor.schema
        is_by_name = all(name in table for name in schema.names)
        for attribute, column in zip(schema, schema.names if is_by_name else table, strict=False):
            if is_by_name or not isinstance(column, str):
                restore = cache(partial(_as_written, values=attribute.values))
                table[column] = table[column].map(restore)
        return self._predictor.predict(table)

    def get_raw_model(self) -> Any:
        return self._predictor


def _as_table(rows: Any) -> pd.DataFrame:
    """Rows as a new DataFrame. MLflow parses JSON into lists and dicts of arrays."""
    if isinstance(rows, pd.DataFrame):
        return rows.copy()
    rows = _without_arrays(rows)
    is_one_row = isinstance(rows, dict) and not any(isinstance(v, list) for v in rows.values())
    return pd.DataFrame([rows] if is_one_row else rows)


def _without_arrays(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _without_arrays(each) for key, each in value.items()}
    return [_without_arrays(each) for each in value] if isinstance(value, list) else value


def _as_written(cell: Any, values: Sequence[str]) -> Any:
    """The attribute's value for a cell. pandas reads 007 as 7, true as True, and ? as text."""
    if isinstance(cell, str):
        return cell if cell in values else _WORDS.get(cell.lower(), cell)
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
