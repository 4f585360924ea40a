"""Weka's classifiers, through its command line. Weka exits with 0 even after an error."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from knowgen.errors import KnowgenError, NotInstalledError
from knowgen.formats.populations import rules_from_printed
from knowgen.learners.programs.base import Output, ProgramClassifier, as_words
from knowgen.learners.programs.jvm import run_main
from knowgen.rules.ruleset import Rules

_DEBIAN_JAR = "/usr/share/java/weka.jar"
_INSTALL = "On Debian or Ubuntu, run: apt install weka default-jre-headless"
_PACKAGE = "weka.classifiers."
_SUBPACKAGES = ("bayes", "functions", "lazy", "meta", "mi", "misc", "rules", "trees")
_WITH_RULES = ("rules.JRip", "rules.PART", "trees.J48")
_MIN_RANGE = 0.01
# An option in the help, and its text up to the next one.
_OPTION = re.compile(r"^\s*(-[A-Za-z]\S*)(.*(?:\n(?!\s*-[A-Za-z]).*)*)", re.M)
# Other options mention a seed too, such as ADTree's -E, which chooses the search.
_SEEDS = ("-S", "-Q", "-W", "-G", "-seed")
# A row's number, its unknown class, and the prediction as position:label.
_PREDICTION = re.compile(r"^ *\d+ +\S+ +(?:\d+:)?(\S+)", re.M)


class WekaClassifier(ProgramClassifier):
    """Any of Weka's classifiers. JRip, PART and J48 also give their rules.

    Parameters
    ----------
    classifier : str
        Its class, with or without `weka.classifiers.` in front.
    options : list of str
        Its options, as on Weka's command line, such as `["-N", 3]`.
    jar : str, optional
        The path of weka.jar. By default it is looked for on CLASSPATH, and then in Debian's place.
    random_state : int, optional
        Decides the classifier's seed, if it takes one.

    Attributes
    ----------
    output_ : str
        The model as Weka printed it.
    """

    format = "arff"

    def __init__(
        self,
        classifier: str = "rules.JRip",
        options: Sequence[Any] = (),
        jar: str | None = None,
        random_state: Any = None,
    ) -> None:
        self.classifier = classifier
        self.options = options
        self.jar = jar
        self.random_state = random_state

    def check_params(self) -> None:
        """Raise KnowgenError if Java, Weka or the classifier is missing, or a seed is set."""
        options = [*as_words("options", self.options), "--"]  # what follows is a base classifier's
        option = _seed_option(_class_path(self.jar), self._class_name)
        if option in options[: options.index("--")]:
            raise KnowgenError(
                f"learner.options cannot hold {option}: the run seeds the learner. Use seed or "
                "learner_seed."
            )

    def program_version(self) -> str:
        """A hash of Weka's jar, so that a run is not reused after an upgrade."""
        files = (Path(entry) for entry in _class_path(self.jar).split(os.pathsep))
        jars = b"".join(file.read_bytes() for file in files if file.is_file())
        return hashlib.sha256(jars).hexdigest()

    @available_if(lambda self: self._short_name in _WITH_RULES)  # type: ignore[untyped-decorator]
    def get_rules(self) -> Rules:
        """The rules that JRip, PART or J48 printed.

        Returns
        -------
        knowgen.Rules
        """
        check_is_fitted(self, "output_")
        source = f"The output of {self._short_name}"
        rules = rules_from_printed(self.output_, self._plain_schema, self._class_numbers, source)
        return self._in_own_terms(rules)

    @property
    def _short_name(self) -> str:
        return str(self.classifier).removeprefix(_PACKAGE)

    def _choose_scales(self, rows: NDArray[Any]) -> NDArray[np.float64]:
        """Rules are printed with six decimals, so a tiny range is widened, by a power of two."""
        ranges = np.fmax.reduce(rows) - np.fmin.reduce(rows)
        is_tiny = (ranges < _MIN_RANGE) & (self._short_name in _WITH_RULES)
        return np.where(is_tiny, 2.0 ** -np.frexp(ranges)[1], 1.0)

    @property
    def _class_name(self) -> str:
        name = str(self.classifier)
        return _PACKAGE + name if name.partition(".")[0] in _SUBPACKAGES else name

    def _fit_words(self) -> list[str]:
        option = _seed_option(_class_path(self.jar), self._class_name)
        words = [self._class_name, "-t", "{train}", "-d", "{model}", "-no-cv", "-v"]
        return [*words, *([option, "{seed}"] if option else []), *as_words("options", self.options)]

    def _predict_words(self) -> list[str]:
        return [self._class_name, "-l", "{model}", "-T", "{inputs}", "-p", "0"]

    def _answers(self, printed: str) -> list[str]:
        return _PREDICTION.findall(printed)

    def _execute(self, words: list[str], folder: Path) -> CompletedProcess[str]:
        ended = run_main(_class_path(self.jar), words, folder)
        # The help and the stack follow Weka's message.
        ended.stderr = re.sub(r"(?m)^\tat .*\n", "", ended.stderr.partition("General options:")[0])
        return ended


def _class_path(jar: str | None) -> str:
    """The jar, and then CLASSPATH, which may hold further classifiers."""
    if not shutil.which("java"):
        raise NotInstalledError(f"Weka needs Java, and no `java` is on the PATH. {_INSTALL}")
    entries = [each for each in os.environ.get("CLASSPATH", "").split(os.pathsep) if each]
    if jar is None and any("weka" in entry.lower() for entry in entries):
        return os.pathsep.join(entries)
    path = Path(jar or _DEBIAN_JAR).expanduser()
    if not path.is_file():
        raise NotInstalledError(
            f"Weka is not at {path}. Set learner.jar to the path of weka.jar, or put it on "
            f"CLASSPATH. {_INSTALL}"
        )
    return os.pathsep.join([str(path), *entries])


@cache
def _seed_option(class_path: str, classifier: str) -> str | None:
    """The classifier's option for its seed, from its help: -S for JRip, but -Q for J48."""
    ended = run_main(class_path, [classifier, "-h"], Path.cwd())
    sections = (ended.stdout + ended.stderr).split("Options specific to ")
    if ended.returncode or "General options:" not in sections[0]:
        problem = "found no classifier. Set learner.classifier to one such as rules.JRip"
        raise Output([classifier], ended.stdout, ended.stderr).error(problem)
    options = _OPTION.findall("".join(sections[1:2]))
    return next((name for name, text in options if name in _SEEDS and "seed" in text.lower()), None)
