"""Any program as a learner."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from typing import Any, Self

from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from knowgen.errors import KnowgenError, did_you_mean
from knowgen.formats.populations import rules_from_printed, rules_from_strings
from knowgen.formats.printed_models.reader import is_printed_model
from knowgen.learners.programs.base import PLACEHOLDER, ProgramClassifier, as_words
from knowgen.rules.ruleset import Rules

#: The files that each command is given.
_FILES = {"fit": ("train", "model"), "predict": ("model", "inputs"), "rules": ("model",)}


class CommandClassifier(ProgramClassifier):
    """A classifier that runs one command to fit and another to predict, with no shell.

    In the files, attributes are x0, x1, ..., nominal values v0, v1, ... and classes 0, 1, ...

    Parameters
    ----------
    fit : list of str
        The words of a command that reads the file `{train}` and writes `{model}`. Any command may
        also use `{seed}`.
    predict : list of str
        A command that reads `{model}`, and prints a line with the class of each row of `{inputs}`.
    rules : list of str, optional
        A command that prints the rules of `{model}`.
    format : {"csv", "arff"}
        The format of `{train}` and `{inputs}`.
    random_state : int, optional
        Decides `{seed}`.

    Attributes
    ----------
    output_ : str
        What the first command printed.
    """

    def __init__(
        self,
        fit: Sequence[Any] | None = None,
        predict: Sequence[Any] | None = None,
        rules: Sequence[Any] | None = None,
        format: str = "csv",
        random_state: Any = None,
    ) -> None:
        # As attributes, two of these would hide the methods of the same names.
        self._commands = {"fit": fit, "predict": predict, "rules": rules}
        self.format = format
        self.random_state = random_state

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        return self._commands | {"format": self.format, "random_state": self.random_state}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments."""
        self._commands = {key: params.pop(key, old) for key, old in self._commands.items()}
        super().set_params(**params)
        return self

    def check_params(self) -> None:
        """Raise KnowgenError for a parameter that `fit` would refuse, or a missing program."""
        if self.format not in ("csv", "arff"):
            choices = did_you_mean(str(self.format), ["csv", "arff"])
            raise KnowgenError(f"learner.format cannot be {self.format!r}. {choices}")
        for key, needed in _FILES.items():
            if key == "rules" and not self._commands[key]:
                continue
            words = self._words(key)
            if set(PLACEHOLDER.findall(" ".join(words))) - {"seed"} != set(needed):
                example = ",".join(f'"{{{name}}}"' for name in needed)
                raise KnowgenError(
                    f"learner.{key} must name the same files as this example, and no other "
                    f"placeholder but {{seed}}: 'learner.{key}=[python,{key}.py,{example}]'"
                )
            if not shutil.which(words[0]):
                raise KnowgenError(
                    f"learner.{key} begins with {words[0]!r}, which is neither a program on the "
                    "PATH nor an executable file. Give each word its own place in the list."
                )

    @available_if(lambda self: bool(self._commands["rules"]))  # type: ignore[untyped-decorator]
    def get_rules(self) -> Rules:
        """The rules that the command `rules` prints.

        Returns
        -------
        knowgen.Rules
        """
        check_is_fitted(self, "output_")
        with self._workspace() as places:
            text = self._call(self._words("rules"), places).stdout
        schema, classes = self._plain_schema, self._class_numbers
        source = "The output of learner.rules"
        if is_printed_model(text):
            return self._in_own_terms(rules_from_printed(text, schema, classes, source))
        lines = [line for line in text.splitlines() if line.strip()]
        rules = rules_from_strings(lines, len(schema), classes, source, schema=schema, ordered=None)
        return self._in_own_terms(rules)

    def _words(self, key: str) -> list[str]:
        return as_words(key, self._commands[key] or [])

    def _fit_words(self) -> list[str]:
        return self._words("fit")

    def _predict_words(self) -> list[str]:
        return self._words("predict")

    def _answers(self, printed: str) -> list[str]:
        """R quotes its labels, and numpy may print 1 as 1.0."""
        lines = (line.strip() for line in printed.splitlines())
        return [line.strip('"').removesuffix(".0") for line in lines if line]
