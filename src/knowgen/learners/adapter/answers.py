"""A model's predictions, checked and turned into class indices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.errors import KnowgenError, first_few


def index_labels(n_classes: int) -> tuple[str, ...]:
    """How a model that was trained on class indices writes each class."""
    return tuple(map(str, range(n_classes)))


def label_text(label: Any) -> str:
    """One spelling for 1, 1.0, True and "1"."""
    is_whole = isinstance(label, int) or (isinstance(label, float) and label.is_integer())
    return str(int(label)) if is_whole else str(label)


def labels_of(known: list[Any], class_names: Sequence[str], source: str) -> Sequence[str] | None:
    """The class names if the `known` answers of a model are names, and None if they are indices."""
    indices = index_labels(len(class_names))
    are_names = all(str(each) in class_names or label_text(each) in class_names for each in known)
    are_indices = all(label_text(each) in indices for each in known)
    if not are_indices and (are_names or isinstance(known[0], str)):
        return class_names
    if are_names and all(isinstance(each, str | bool) for each in known):
        return class_names
    if are_names and any(class_names[int(each)] != label_text(each) for each in known):
        raise KnowgenError(
            f"The answers of {source} could be class indices, from 0, or the class names "
            f"{first_few(class_names)}. Make it answer with the names, as strings."
        )
    return None


def answers_as_indices(
    predictions: Any, n_rows: int, n_classes: int, labels: Sequence[str] | None, source: str
) -> NDArray[np.int64]:
    """The class index of each answer. `labels` is each class's answer, or None for its index."""
    try:
        answers = np.asarray(predictions)
    except ValueError:
        raise KnowgenError(f"{source} must return one class for each row, not lists.") from None
    if answers.shape not in ((n_rows,), (n_rows, 1)):
        raise KnowgenError(
            f"{source} must return one class for each row. For {n_rows:,} rows it returned "
            f"{type(predictions).__name__} of shape {answers.shape}."
        )
    answers = answers.ravel()
    is_whole = labels is None and answers.dtype.kind in "biu"
    if is_whole and answers.min(initial=0) >= 0 and answers.max(initial=0) < n_classes:
        return answers.astype(np.int64, copy=False)
    if answers.dtype.kind == "O":
        answers = np.array([label_text(answer) for answer in answers.tolist()])
    distinct, places = np.unique(answers, return_inverse=True)
    known = {label: index for index, label in enumerate(labels or index_labels(n_classes))}
    indices = [known.get(str(each), known.get(label_text(each))) for each in distinct.tolist()]
    if None in indices:
        strays = [each for each, at in zip(distinct.tolist(), indices, strict=True) if at is None]
        raise KnowgenError(
            f"{source} returned {first_few(map(repr, strays), 3)}, and the classes are "
            f"{first_few(known)}. It must return one of these for each row, as `fit` gets them in "
            "y, and not a probability, a score or a sign."
        )
    return np.array(indices, dtype=np.int64)[places]
