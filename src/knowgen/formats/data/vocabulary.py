"""The words of a column as codes. Looking up known words is quicker than `pd.factorize`."""

from __future__ import annotations

import threading
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

_SLOT_BITS = 16
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # for Knuth's multiplicative hash
_FIRST_BYTES = np.array([256**n_bytes - 1 for n_bytes in range(9)], np.uint64)


class Vocabulary:
    """It grows with the cells that it is shown, from any thread."""

    def __init__(self, missing: str) -> None:
        self._missing = missing
        self._words = pa.array([], pa.large_string())
        self._lock = threading.Lock()

    @property
    def words(self) -> list[str]:
        return list(self._words.to_pylist())

    def codes(self, cells: Any) -> NDArray[Any]:
        """Each cell's place in `words`. A cell that is null is the word for a missing one."""
        text = _filled(pa.chunked_array(pa.array(cells, self._words.type)), self._missing)
        if (codes := _places(text, self._words)).min() < 0:
            new = text.filter(codes < 0).unique()
            with self._lock:
                self._words = pa.concat_arrays([self._words, new]).unique()
            codes = _places(text, self._words)
        return codes


def _places(text: pa.ChunkedArray, words: pa.Array) -> NDArray[Any]:
    """-1 for a cell that is none of the words."""
    smallest = np.min_scalar_type(-1 - len(words))
    # Short words are found as integers, in at most half the time that `index_in` takes.
    if (known := _as_integers([words])) is not None:
        cells = _as_integers(text.chunks)
        if cells is not None and (found := _by_table(cells, known, smallest)) is not None:
            return found
    places = _filled(pc.index_in(text, words), -1)
    return np.concatenate(places.chunks, dtype=smallest, casting="unsafe")


def _filled(cells: pa.ChunkedArray, value: str | int) -> pa.ChunkedArray:
    return cells.fill_null(value) if cells.null_count else cells  # which spares a copy


def _by_table(cells: NDArray[Any], known: NDArray[Any], dtype: DTypeLike) -> NDArray[Any] | None:
    """The places by a hash table. None if a cell is new, or two of `known` share its slot."""
    table = np.full(2**_SLOT_BITS, -1, dtype)
    if cells.dtype == known.dtype == np.uint8:  # A letter is its own slot.
        table[known] = np.arange(len(known))
        return table.take(cells, mode="wrap")  # which spares the check of the bounds
    table[_slots(known)] = np.arange(len(known))
    places = table.take(_slots(cells), mode="wrap")
    return places if np.array_equal(known.take(places, mode="wrap"), cells) else None


def _slots(numbers: NDArray[Any]) -> NDArray[np.int64]:
    hashes = numbers.astype(np.uint64, copy=False) * _GOLDEN_RATIO
    hashes >>= np.uint64(64 - _SLOT_BITS)
    return hashes.view(np.int64)


def _as_integers(chunks: list[pa.Array]) -> NDArray[Any] | None:
    """Each word's bytes as one number, if there are words and none has more than 8."""
    padded = pa.concat_arrays([*chunks, pa.array([" " * 8], pa.large_string())])
    _, offsets, data = padded.buffers()
    starts = np.frombuffer(offsets, np.int64, len(padded))
    lengths = np.diff(starts)
    if not len(lengths) or (longest := lengths.max()) > 8:
        return None
    if longest == 1 and starts[-1] == len(lengths):
        return np.frombuffer(data, np.uint8, len(lengths))
    from_each_byte = np.ndarray(starts[-1] + 1, "<u8", data, strides=(1,))
    numbers: NDArray[np.uint64] = from_each_byte.take(starts[:-1], mode="wrap")
    numbers &= _FIRST_BYTES.take(lengths, mode="wrap")
    return numbers
