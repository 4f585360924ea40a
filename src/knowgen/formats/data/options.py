"""The settings that say how a data file is read."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import PlainValidator

from knowgen.formats.textfile import FilePath
from knowgen.validation import Flag


def _file_name(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | os.PathLike):
        raise ValueError("Input should be the name of a file")
    return str(value)


def _column(value: Any) -> str | int:
    if isinstance(value, bool) or not isinstance(value, str | float | int | np.integer):
        raise ValueError("Input should be a column's name, or its position from 0")
    return str(value) if isinstance(value, str | float) else int(value)


def _columns(value: Any) -> list[str | int]:
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return [_column(each) for each in (value if is_list else [value])]


FileName: TypeAlias = Annotated[FilePath, PlainValidator(_file_name)]
#: A column's name, or its position from 0.
ColumnKey: TypeAlias = Annotated[str | int, PlainValidator(_column)]
#: One key or several. Validation makes a list of them.
ColumnKeys: TypeAlias = Annotated[Any, PlainValidator(_columns)]
DecimalMark: TypeAlias = Literal["point", "comma"]


@dataclass(frozen=True)
class ReadOptions:
    """The validated settings of `from_data` or `FromFile`. None leaves a choice to the reader."""

    #: `domain` or `sampler`, with which messages name the settings.
    group: str = "domain"
    target: str | int | None = None
    ignore: list[str | int] | None = None
    nominal: list[str | int] | None = None
    header: Flag | None = None
    decimal: DecimalMark | None = None
