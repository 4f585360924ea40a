"""Which runs are the same run, and which are replicates of one setting."""

import hashlib
import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from knowgen.records.stored_run import INPUT_TAG_PREFIX

SEED_KEYS = ("data_seed", "learner_seed")
#: With `seed`, which is only their default.
ALL_SEED_KEYS = ("seed", *SEED_KEYS)
#: These say what becomes of a result, and cannot change it.
BOOKKEEPING_KEYS = ("resume", "time_limit", "objective", "log_figures", "log_model", "tracking")

# A key added after stored format 1 goes here with its default as logged, so that at that default
# it does not part new runs from old ones. A test holds conf/ to this. A parameter that another
# learner or domain had before goes by its class.
LATER_DEFAULTS = {
    "influence": "false",
    "missing_rate": "0.0",
    "min_agreement": "0.99",
    "max_predictions": "1000000",
    "drift": "[]",
    "drift_width": "0",
    "window": "None",
    "tune_folds": "5",
    "sampler.rounds": "None",
    "domain.ordered": "false",
    "domain.header": "None",
    "domain.decimal": "None",
    "sampler.header": "None",
    "sampler.decimal": "None",
    "sampler.min_label_agreement": "None",
    "learner.feature_weights": "None",
    "learner.absumption": "false",
    "learner.accuracy": "power",
    "knowgen.UCSClassifier.action_set_subsumption": "false",
    "domain.inputs": "None",
    "knowgen.from_rules.test_share": "0.25",
    "knowgen.from_rules.ignore": "None",
    "knowgen.from_rules.nominal": "None",
}

_LONGEST_PARAM = 6000
_WHOLE_FLOAT = re.compile(r"(?<![^\[(, ])(-?\d+)\.0(?![^\]), }])")
_COUNT_OR_SHARE = re.compile(r"(max|min|n)_\w+|\w+_(size|fraction)|k|step|subsample")


def param_text(value: object) -> str:
    """A setting as it is logged. MLflow cuts long ones, so those end in a hash of the whole."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if len(text) <= _LONGEST_PARAM:
        return text
    return f"{text[:200]}... ({_hash({'value': text})})"


def as_params(node: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """A nested config as it is logged: a text for each dotted key."""
    params = {}
    for name, value in node.items():
        if isinstance(value, Mapping):
            params.update(as_params(value, f"{prefix}{name}."))
        else:
            params[f"{prefix}{name}"] = param_text(value)
    return params


def identity(
    params: Mapping[str, str], concept: str, inputs: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The params that decide a run's result, its concept, and the content of its `inputs`."""
    deciding = {key: value for key, value in params.items() if _decides_result(key, params)}
    for key, digest in (inputs or {}).items():
        if not is_concept_file(key, params):
            deciding[key if is_file_key(key) else f"{key}.content"] = f"sha256:{digest}"
    return deciding | {"concept": concept}


def group(
    params: Mapping[str, str], concept: str, inputs: Mapping[str, str] | None = None
) -> dict[str, str]:
    """An identity without its seeds, and without its concept if the data seed drew that."""
    varying = (*SEED_KEYS, "concept") if is_random_family(params) else SEED_KEYS
    return {k: v for k, v in identity(params, concept, inputs).items() if k not in varying}


def is_random_family(params: Mapping[str, str]) -> bool:
    """Whether each data seed draws a concept of its own."""
    return params.get("domain.seed") == "None"


def inputs_of(tags: Mapping[str, str]) -> dict[str, str]:
    """The hash of each of a run's input files, by the key that names the file."""
    return {
        tag.removeprefix(INPUT_TAG_PREFIX): digest
        for tag, digest in tags.items()
        if tag.startswith(INPUT_TAG_PREFIX)
    }


def comparable(settings: Mapping[str, str]) -> frozenset[tuple[str, str]]:
    """Equal for settings that mean the same, however their numbers are spelled."""
    return frozenset((key, canonical(key, value)) for key, value in settings.items())


def fingerprint(settings: Mapping[str, str]) -> str:
    return _hash(dict(comparable(settings)))


@lru_cache(maxsize=65_536)
def canonical(key: str, value: str) -> str:
    """One spelling of a logged value.

    >>> canonical("learner.C", "1.0"), canonical("grid.max_features", "[1, 1.0, 2.0]")
    ('1', '[1, 1.0, 2]')
    """
    if key.endswith("_class"):  # a name, even if it looks like a number
        return value
    keeps_one = is_count_or_share(key)
    return _WHOLE_FLOAT.sub(lambda n: n[0] if keeps_one and n[1] == "1" else n[1], value)


def is_count_or_share(key: str) -> bool:
    """Whether 1 may mean "one" and 1.0 "all", as they do for scikit-learn's `max_features`."""
    name = re.split(r"\.|__", key)[-1]
    return "." in key and name != "tournament_size" and bool(_COUNT_OR_SHARE.fullmatch(name))


def is_file_key(key: str) -> bool:
    return key.endswith((".path", "_path", "domain.inputs"))


def is_concept_file(key: str, params: Mapping[str, str]) -> bool:
    """Such a file counts by the rules that it holds, whatever its comments and layout."""
    return key == "domain.path" and params.get("domain._target_") == "knowgen.from_rules"


def _decides_result(key: str, params: Mapping[str, str]) -> bool:
    owner, _, name = key.partition(".")
    value, by_class = params[key], f"{params.get(f'{owner}._target_')}.{name}"
    later_default = LATER_DEFAULTS.get(key, LATER_DEFAULTS.get(by_class))
    return not (
        owner in ("seed", "experiment", "tuned", *BOOKKEEPING_KEYS)
        or key in ("domain.path", "domain.partial")  # the second only lets a file be read
        or (is_file_key(key) and value == "None")
        or (later_default is not None and canonical(key, later_default) == canonical(key, value))
    )


def _hash(texts: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(dict(texts), sort_keys=True).encode()).hexdigest()[:16]
