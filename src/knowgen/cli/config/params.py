"""A config's values as a run uses them, and as they are logged."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from knowgen.cli.config.config import Config, look_up, replaced
from knowgen.errors import KnowgenError
from knowgen.records import identity, inputs
from knowgen.settings import Settings
from knowgen.tracking.location import public_uri


def normalised(config: Config) -> Config:
    """Numbers get the type of what they replace, and keys that only served as ${...} go."""
    drift = config.values["drift"] or []
    if not isinstance(drift, list) or not all(isinstance(entry, dict) for entry in drift):
        raise KnowgenError(
            "drift must be a list of changes to the domain's settings, as in "
            "'drift=[{seed:1},{seed:2}]'."
        )
    values = config.values | {"drift": drift}
    texts = (text for top in values for text in inputs.texts_in(config.unresolved.get(top), top))
    for key in {*config.typed, *(key for key, text in texts if text.startswith("${"))}:
        if look_up(config.unresolved, key) == "${n_train}" and values["n_train"] is None:
            raise KnowgenError(f"{key}=${{n_train}} needs a number of rows. Add n_train=1000.")
        is_imported = "." in config.choices.get(key.partition(".")[0], "")  # so it has no YAML
        default = None if is_imported else look_up(config.defaults, key)
        values = replaced(values, key, _like(look_up(values, key), default, key))
    own = values.keys() - (config.defaults or values).keys()
    return replace(config, values={key: value for key, value in values.items() if key not in own})


def settings_of(config: Config) -> Settings:
    values = config.values if config.values["tune"] else config.values | {"grid": {}}
    return Settings(**{f.name: values[f.name] for f in fields(Settings) if f.name in values})


def public_values(config: Config, settings: Settings) -> dict[str, Any]:
    """Without credentials, and with one spelling for values such as seed=1.0 and shuffle=0."""
    used = {
        name: value
        for name, value in vars(settings).items()
        if name != "grid" and config.values.get(name) is not None
    }
    for key in identity.SEED_KEYS:
        used[key] = settings.seed if getattr(settings, key) is None else getattr(settings, key)
    tracking = config.values["tracking"]
    uri = tracking["uri"] and public_uri(tracking["uri"])
    return config.values | used | {"tracking": tracking | {"uri": uri}}


def params_of(values: Mapping[str, Any], choices: Mapping[str, str]) -> dict[str, str]:
    """The config under the keys that a user types, less what the run does not use."""
    if values["tune"]:
        learner = {k: v for k, v in values["learner"].items() if k not in (values["grid"] or ())}
        used = {**values, "learner": learner}
    else:
        used = {key: value for key, value in values.items() if key != "grid"}
    texts = inputs.texts_in(values.get("drift"), "drift")
    later_files = {key: text for key, text in texts if identity.is_file_key(key)}
    return dict(choices) | identity.as_params(used) | later_files


def _like(value: Any, default: Any, key: str) -> Any:
    """1e6 rows is 1000000, and a noise of 0 is 0.0. But max_features=1 is not 1.0, nor 1.0 1."""
    if isinstance(value, list):
        first = default[0] if isinstance(default, list) and default else None
        return [_like(item, first, key) for item in value]
    if isinstance(value, float) and not isinstance(default, float):
        return int(value) if value.is_integer() and abs(value) > 1 else value
    is_real = isinstance(default, float) and not identity.is_count_or_share(key)
    return float(value) if type(value) is int and is_real else value
