"""`knowgen.load_run`: a stored run's metrics, curves, rules and predictor."""

import csv
import io
import json
import math
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.cli.config import components
from knowgen.cli.config.stored import artifact, stored_config
from knowgen.domains.base import Domain
from knowgen.domains.files import from_rules
from knowgen.errors import KnowgenError
from knowgen.formats.if_then_notation.statements import read_attributes
from knowgen.formats.populations import read_population
from knowgen.learners.adapter import Predictor
from knowgen.records.stored_run import CLASSES_TAG, CONCEPT_TAG, StoredRun
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Attribute, Schema
from knowgen.rules.voting import vote
from knowgen.scoring import display
from knowgen.settings import Settings, Stream
from knowgen.sweep import notices
from knowgen.sweep.job_record import ATTRIBUTES
from knowgen.tracking.location import Location, uri_or_environment
from knowgen.tracking.model import stored_predictor
from knowgen.tracking.store import Store


def load_run(
    run_id: str, *, dir: str | os.PathLike[str] = ".", uri: str | None = None
) -> "LoadedRun":
    """Load a finished run from the store.

    Its rules and its predictor may import the code that the run names, so load only runs that you
    would trust as code.

    Parameters
    ----------
    run_id
        The run's id, or the start of it.
    dir, uri
        The `tracking.*` keys. `uri=""` ignores MLFLOW_TRACKING_URI.

    Returns
    -------
    LoadedRun
        Its `params`, `metrics`, `curves`, `rules` and `predictor`.
    """
    store = Store(Location.of(dir, uri_or_environment(uri)))
    run = store.find_run(str(run_id))
    if run.status != "FINISHED":
        raise KnowgenError(f"Run {run.run_id} is {run.status}, so it has no result to load.")
    return LoadedRun(store, run)


class LoadedRun:
    """A stored run. All but its params and its metrics is read from the store on first use."""

    def __init__(self, store: Store, run: StoredRun) -> None:
        self._store, self._run = store, run
        self.run_id, self.name = run.run_id, run.name
        self.params, self.metrics = run.params, run.metrics

    @cached_property
    def curves(self) -> dict[str, list[tuple[int, float]]]:
        """Points `(training examples presented, value)`, as in `Result.curves`."""
        if (table := self._store.read_artifact(self._run, "curves.csv")) is None:
            found = {name: self._store.read_curve(self._run, name) for name in self.metrics}
            return {name: points for name, points in found.items() if len(points) > 1}
        (_, *names), *rows = csv.reader(io.StringIO(table.decode()))
        return {
            name: [(int(row[0]), float(row[column])) for row in rows if row[column]]
            for column, name in enumerate(names, start=1)
        }

    @cached_property
    def rules(self) -> Rules | None:
        """The model's rules, or None if the learner has none."""
        if (table := self._store.read_artifact(self._run, "rules.csv")) is None:
            if "n_rules" in self.metrics:
                raise KnowgenError(f"Run {self.run_id} has lost its artifact rules.csv.")
            return None
        schema, class_names = self._attributes
        with tempfile.TemporaryDirectory() as scratch:
            (file := Path(scratch, "rules.csv")).write_bytes(table)
            rules = read_population(file, schema, class_names)
        return replace(rules, schema=schema, class_names=class_names)

    @cached_property
    def predictor(self) -> Predictor:
        """The model that `log_model=true` stored, or else the rules, if they answer as it did."""
        if (stored := stored_predictor(self._store, self._run)) is not None:
            return stored
        if self.rules is not None and self._rules_reproduce_model(self.rules):
            return Predictor.of_rules(self.rules, *self._attributes)
        why = "it has no rules" if self.rules is None else "its rules do not answer as it did"
        raise KnowgenError(
            f"Run {self.run_id} did not store its model, and {why}. Run it with log_model=true."
        )

    def predict(self, X: Any) -> NDArray[np.object_]:
        """The class name of each row. `X` is a DataFrame of the attributes, or an array."""
        return self.predictor.predict(X)

    def __repr__(self) -> str:
        return display.as_text(f"Run {self.run_id[:8]}: {self.name}", self.metrics, ())

    def _repr_html_(self) -> str:
        return display.as_html(f"Run {self.run_id[:8]}: {self.name}", self.metrics, ())

    @cached_property
    def _attributes(self) -> tuple[Schema, tuple[str, ...]]:
        if (text := self._store.read_artifact(self._run, ATTRIBUTES)) is None:
            return self._attributes_of_older_run()
        stored = json.loads(text)
        attributes = (
            Attribute(each["name"], tuple(each["values"]), tuple(each["bounds"]))
            for each in stored["attributes"]
        )
        return Schema(tuple(attributes), stored["named"]), tuple(stored["class_names"])

    def _attributes_of_older_run(self) -> tuple[Schema, tuple[str, ...]]:
        if self._domain is not None:
            return self._domain.schema, self._domain.class_names
        if self.params["domain._target_"] != "knowgen.from_data":
            raise KnowgenError(f"The domain of run {self.run_id} is no longer the one that it had.")
        # The file is read otherwise today, but concept.txt declares the attributes that it had.
        schema = read_attributes(self._concept_text(), "concept.txt")
        return schema, tuple(json.loads(self._run.tags[CLASSES_TAG]))

    @cached_property
    def _domain(self) -> Domain | None:
        """The very domain of the run: from its config, or else from the rules that it stored."""
        with tempfile.TemporaryDirectory() as scratch, notices.sent_to(lambda notice: None):
            config = stored_config(self._store, self._run, Path(scratch))
            makers: list[Callable[[], Domain]] = [
                lambda: components.build(config, "domain"),
                lambda: from_rules(rules=self._concept_text().splitlines(), partial=True),
            ]
            for make in makers:
                with suppress(KnowgenError):
                    if (domain := make()).fingerprint == self._run.tags[CONCEPT_TAG]:
                        return domain
        return None

    def _concept_text(self) -> str:
        return artifact(self._store, self._run, "concept.txt").decode()

    def _rules_reproduce_model(self, rules: Rules) -> bool:
        if "rules_reproduce_model" in self.metrics:
            return bool(self.metrics["rules_reproduce_model"])
        # The first release did not check that, so its rules must earn the stored accuracy.
        if (domain := self._domain) is None:
            return False
        settings = Settings(n_test=int(self.params["n_test"]), seed=int(self.params["data_seed"]))
        test = domain.sample(settings.n_test, settings.rng(Stream.TEST))
        answers = vote(rules, test.X, n_classes=len(domain.class_names))
        return math.isclose(np.mean(answers == test.y), self.metrics["test_accuracy"])
