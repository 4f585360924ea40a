"""What every learner that is another program shares."""

from __future__ import annotations

import math
import re
import shlex
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from knowgen.errors import KnowgenError, first_few, shortened
from knowgen.learners.input_checks import class_indices
from knowgen.learners.parameters import generator_from
from knowgen.learners.programs import files
from knowgen.rules.building import from_columns
from knowgen.rules.ruleset import Rules

PLACEHOLDER = re.compile(r"\{(train|model|inputs|seed)\}")
#: Up to so many possible inputs, one call of the program predicts them all.
_MAX_TABLE_ROWS = 2**13
_LINES_SHOWN = 10


@dataclass(frozen=True)
class Output:
    """What a program printed."""

    words: Sequence[str]
    stdout: str
    stderr: str

    def error(self, problem: str) -> KnowgenError:
        """The problem, with the program's last lines."""
        lines = (self.stderr.strip() or self.stdout.strip()).splitlines()[-_LINES_SHOWN:]
        shown = "".join(f"\n  {shortened(line, 300)}" for line in lines)
        ending = f"Its last lines were:{shown}" if lines else "It printed nothing."
        return KnowgenError(f"`{shortened(shlex.join(self.words), 200)}` {problem}. {ending}")


class ProgramClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Runs one command to fit and another to predict, and keeps the model's files in between."""

    format: str
    random_state: Any

    def fit(self, X: Any, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Write the rows to a temporary file, and run the program on it.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The training rows. Columns of categories or text are nominal.
        y : array-like of shape (n_samples,)
            Their labels.
        classes : array-like, optional
            Every class, for a `y` that lacks some.

        Returns
        -------
        self
        """
        self.check_params()
        validate_data(self, frame := pd.DataFrame(X), skip_check_array=True)
        self.classes_ = np.unique(y if classes is None else classes)
        self._schema = files.schema_of(frame)
        self._plain_schema = files.with_plain_names(self._schema)
        self._seed = int(generator_from(self.random_state).integers(2**31))
        self._launch_folder = Path.cwd()
        self._model_files: dict[str, bytes] = {}
        self._table: NDArray[np.int64] | None = None
        rows, labels = self._schema.encode(frame), class_indices(np.asarray(y), self.classes_)
        self._scales = self._choose_scales(rows)
        with self._workspace() as places:
            self._write(places["train"], rows, labels)
            output = self._call(self._fit_words(), places)
            self._model_files = files.read_folder(Path(places["model"]).parent)
        if not self._model_files:
            raise output.error("wrote no model")
        self.output_ = output.stdout
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The program's class for each row.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            Rows with the columns of the training data.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        check_is_fitted(self, "output_")
        rows, shape = self._schema.encode(pd.DataFrame(X)), self._schema.n_values.tolist()
        if not 0 < math.prod(shape) <= _MAX_TABLE_ROWS or np.isnan(rows).any():
            return np.asarray(self.classes_[self._ask(rows)])
        if self._table is None:
            self._table = self._ask(np.argwhere(np.ones(shape))).reshape(shape)
        return np.asarray(self.classes_[self._table[tuple(rows.astype(np.int64).T)]])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @abstractmethod
    def check_params(self) -> None:
        """Raise KnowgenError for a parameter that `fit` would refuse, or a missing program."""

    @abstractmethod
    def _fit_words(self) -> list[str]: ...

    @abstractmethod
    def _predict_words(self) -> list[str]: ...

    @abstractmethod
    def _answers(self, printed: str) -> list[str]:
        """The class of each row, from what the second command printed."""

    @property
    def _class_numbers(self) -> list[str]:
        return [str(at) for at in range(len(self.classes_))]

    def _in_own_terms(self, rules: Rules) -> Rules:
        """The program's rules, with the names and labels that `fit` was given."""
        columns = (rules.conditions.column(at, each) for at, each in enumerate(self._plain_schema))
        pairs = zip(columns, self._scales, strict=True)
        unscaled = (column if scale == 1 else column / scale for column, scale in pairs)
        conditions, kept = from_columns(self._schema, unscaled)
        return replace(
            rules[kept],
            conditions=conditions,
            action=self.classes_[rules.action[kept]],
            fallback=None if rules.fallback is None else self.classes_[rules.fallback],
            schema=self._schema,
            class_names=None,
        )

    def _choose_scales(self, rows: NDArray[Any]) -> NDArray[np.float64]:
        """What each column is multiplied by in the files."""
        return np.ones(rows.shape[1])

    def _ask(self, rows: NDArray[Any]) -> NDArray[np.int64]:
        with self._workspace() as places:
            self._write(places["inputs"], rows, None)
            output = self._call(self._predict_words(), places)
        answers = self._answers(output.stdout)
        if len(answers) != len(rows):
            raise output.error(f"printed {len(answers):,} answers for {len(rows):,} rows")
        if strays := sorted(set(answers) - set(self._class_numbers)):
            raise output.error(
                f"answered {first_few(map(repr, strays), 3)}, and the classes are "
                f"{first_few(self._class_numbers)}"
            )
        return np.array(answers, dtype=np.int64)

    def _write(self, path: str, rows: NDArray[Any], labels: NDArray[Any] | None) -> None:
        scaled = rows * self._scales
        files.write_rows(Path(path), self._plain_schema, scaled, labels, len(self.classes_))

    @contextmanager
    def _workspace(self) -> Iterator[dict[str, str]]:
        """What each placeholder stands for, in a temporary folder that holds the model."""
        with TemporaryDirectory(prefix="knowgen-program-") as folder:
            files.write_folder(Path(folder, "model"), self._model_files)
            yield {
                "train": str(Path(folder, f"train.{self.format}")),
                "inputs": str(Path(folder, f"inputs.{self.format}")),
                "model": str(Path(folder, "model", "model")),
                "seed": str(self._seed),
            }

    def _call(self, words: list[str], places: dict[str, str]) -> Output:
        """Relative paths start where the model was fitted, if that folder is still there."""
        folder = self._launch_folder if self._launch_folder.is_dir() else Path.cwd()
        filled = [PLACEHOLDER.sub(lambda found: places[found[1]], word) for word in words]
        ended = self._execute(filled, folder)
        output = Output(words, ended.stdout, ended.stderr)
        if (code := ended.returncode) != 0:
            raise output.error(
                f"exited with {code}" if code > 0 else f"was ended by signal {-code}"
            )
        return output

    def _execute(self, words: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                words,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise KnowgenError(f"Cannot run {words[0]}: {error.strerror}.") from None


def as_words(key: str, value: Any) -> list[str]:
    """A list of words, of which YAML and Hydra may have made numbers."""
    if not isinstance(value, list | tuple):
        raise KnowgenError(f"learner.{key} must be a list of words, such as [-N,3], not {value!r}.")
    for word in value:
        if isinstance(word, bool) or not isinstance(word, str | int | float | Path):
            raise KnowgenError(
                f"learner.{key} holds {word!r}, which is not a word. Put quotes around words such "
                'as "{train}", "true" and "null".'
            )
    return list(map(str, value))
