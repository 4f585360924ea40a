"""The config of a stored run, reading the copies of its input files."""

from pathlib import Path

import yaml

from knowgen.cli.config import catalogue
from knowgen.cli.config.composing import Composer
from knowgen.cli.config.config import Config
from knowgen.errors import KnowgenError
from knowgen.records import identity, inputs
from knowgen.records.corrections import is_version_0_1
from knowgen.records.stored_run import StoredRun
from knowgen.tracking.store import Store


def stored_config(store: Store, run: StoredRun, scratch: Path) -> Config:
    """The copies go to `scratch`. Keys that came after the run was stored take their defaults."""
    values = Composer().one({}).values | yaml.safe_load(artifact(store, run, "config.yaml"))
    if is_version_0_1(run) and identity.is_concept_file("domain.path", run.params):
        values["domain"]["partial"] = True  # which then needed no saying
    stored = identity.inputs_of(run.tags)
    file_copies = {}
    for group in catalogue.BUILT:
        for key, path in inputs.texts_in(values[group], group):
            if key in stored or identity.is_concept_file(key, run.params):
                copy = file_copies[key] = scratch / key / Path(path).name
                copy.parent.mkdir()
                copy.write_bytes(artifact(store, run, inputs.artifact_name(key, path)))
                copy.chmod(0o700)  # it may be a learner's program
    choices = {group: run.params[group] for group in catalogue.GROUPS if group in run.params}
    return Config(values, choices, file_copies=file_copies)


def artifact(store: Store, run: StoredRun, name: str) -> bytes:
    """The content of a file that the run must have."""
    content = store.read_artifact(run, name)
    if content is None:
        raise KnowgenError(
            f"Run {run.run_id} has lost its artifact {name}. Restore it from a copy of the "
            "store, or give `knowgen run` the params that the UI shows."
        )
    return content
