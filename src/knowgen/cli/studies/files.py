"""A study's YAML file, found and checked."""

from pathlib import Path

import yaml
from pydantic import ValidationError

from knowgen.cli.config import catalogue
from knowgen.errors import KnowgenError, did_you_mean
from knowgen.records.study import Study
from knowgen.report import check_sections


def load(name: str, config_dir: str | None = None) -> Study:
    """The study that is given by its name, or by its file's path."""
    file = _find(name, config_dir)
    try:
        study = Study.model_validate(yaml.safe_load(file.read_bytes()))
    except yaml.YAMLError as error:
        raise KnowgenError(f"{file} is not valid YAML: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ", ".join(filter(None, [str(file), ".".join(map(str, first["loc"]))]))
        raise KnowgenError(f"{place}: {first['msg'].removeprefix('Value error, ')}") from None
    if study.report:
        check_sections(study.report)
    study._name, study.title = file.stem, study.title or file.stem
    return study


def _find(name: str, config_dir: str | None) -> Path:
    files = catalogue.files("study", config_dir)
    if name in files:
        catalogue.refuse_ambiguous("study", name, config_dir)
        return files[name]
    if (file := Path(name).expanduser()).is_file():
        return file
    raise KnowgenError(f"There is no study or file {name!r}. {did_you_mean(name, files)}")
