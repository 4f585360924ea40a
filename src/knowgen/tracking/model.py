"""A run's predictor as an MLflow model, with its signature, its requirements and its code."""

import re
import shutil
import tempfile
import zipfile
import zlib
from importlib import metadata
from pathlib import Path

import cloudpickle
import mlflow.pyfunc
import numpy as np
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema

from knowgen.learners.adapter import Predictor
from knowgen.records import source
from knowgen.records.provenance import PACKAGE
from knowgen.records.stored_run import StoredRun
from knowgen.rules.schema import Attribute
from knowgen.tracking import model_loader
from knowgen.tracking.run_writer import MODEL
from knowgen.tracking.store import Store

#: Python imports a module once, so each version of the loader needs a name of its own.
_LOADER = f"knowgen_model_{zlib.crc32(Path(model_loader.__file__).read_bytes()):08x}"
#: What a library imports without declaring it.
_UNDECLARED = {"imodels": "six"}


def model_files(predictor: Predictor, learner: object) -> dict[str, bytes]:
    """The artifacts that make up `runs:/RUN_ID/model`."""
    with tempfile.TemporaryDirectory() as scratch:
        data, code, model = (Path(scratch, name) for name in ("data", "code", MODEL))
        data.mkdir()
        (data / model_loader.PREDICTOR).write_bytes(cloudpickle.dumps(predictor))
        with zipfile.ZipFile(data / model_loader.SOURCE, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in PACKAGE.rglob("*.py"):
                archive.write(file, file.relative_to(PACKAGE.parent))
        _copy_modules({_LOADER: Path(model_loader.__file__)} | source.own_modules(learner), code)
        mlflow.pyfunc.save_model(
            model,
            loader_module=_LOADER,
            data_path=str(data),
            code_paths=[str(path) for path in code.iterdir()],
            # Input types would make MLflow refuse whole numbers for a real attribute, and floats
            # for a bit, which is how pandas reads a column with a gap. The predictor checks them.
            signature=ModelSignature(outputs=Schema([ColSpec("string")])),
            metadata={"attributes": {a.name: list(a.values) or "real" for a in predictor.schema}},
            input_example=pd.DataFrame([{a.name: _some_value(a) for a in predictor.schema}]),
            pip_requirements=_requirements(source.libraries(learner)),
        )
        files = (file for file in model.rglob("*") if file.is_file())
        return {file.relative_to(scratch).as_posix(): file.read_bytes() for file in files}


def stored_predictor(store: Store, run: StoredRun) -> Predictor | None:
    if store.read_artifact(run, f"{MODEL}/MLmodel") is None:
        return None
    with tempfile.TemporaryDirectory() as scratch, store.translating_errors():
        folder = store.client.download_artifacts(run.run_id, MODEL, scratch)
        predictor: Predictor = mlflow.pyfunc.load_model(folder).get_raw_model()
    return predictor


def _copy_modules(modules: dict[str, Path], folder: Path) -> None:
    for name, file in modules.items():
        packages = name.split(".") if file.stem == "__init__" else name.split(".")[:-1]
        copy = folder.joinpath(*packages, f"{name}.py" if name == _LOADER else file.name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def _some_value(attribute: Attribute) -> float | str:
    if attribute.is_real:
        return float(np.clip(0.0, *attribute.bounds))
    return attribute.values[0]


def _requirements(modules: set[str]) -> list[str]:
    """The installed versions of what knowgen needs, and of the learner's libraries."""
    ours = (line for line in metadata.requires("knowgen") or () if "extra ==" not in line)
    names = {re.split(r"[^\w.-]", line)[0] for line in ours}
    names.update(_UNDECLARED[module] for module in modules & _UNDECLARED.keys())
    pinned = {f"{name.lower()}=={metadata.version(name)}" for name in names}
    return sorted(pinned.union(source.pinned_versions(modules)))
