"""What each run of a sweep is called."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from knowgen.cli.config.config import Config
from knowgen.errors import shortened
from knowgen.records import identity

_LONGEST_NAME = 200
_FEW_SETTINGS = 2
_SEEDS = "seed"


def parts(config: Config, domain_name: str, params: Mapping[str, str]) -> dict[str, str]:
    """The pieces of a run's name, by the key that each stands for."""
    learner, sampler = (config.choices[g].rpartition(".")[2] for g in ("learner", "sampler"))
    pieces = {"learner": learner, "domain": domain_name, "sampler": sampler}
    if params["domain._target_"] == "knowgen.from_data":  # which trains on its own rows
        del pieces["sampler"]
    for key in config.typed:
        is_in_domains_name = key == "domain.path" or (
            key in ("domain.bits", "domain.n_irrelevant")
            and params["domain._target_"].startswith("knowgen.")
        )
        is_left_out = key.partition(".")[0] in identity.ALL_SEED_KEYS + identity.BOOKKEEPING_KEYS
        if key in params and not is_left_out and not is_in_domains_name:
            short = key.rpartition(".")[2]
            is_ambiguous = key.startswith("grid.") or short in params
            value = PurePath(params[key]).name if identity.is_file_key(key) else params[key]
            pieces[key] = f"{key if is_ambiguous else short}={shortened(value)}"
    data, learner = (params[key] for key in identity.SEED_KEYS)
    return pieces | {_SEEDS: f"seed={data}" if data == learner else f"seeds={data}/{learner}"}


def titles_and_names(
    configs: Sequence[Config], all_parts: Sequence[Mapping[str, str]]
) -> list[tuple[str, str]]:
    """A title has the usual order. A name begins with what varies, and then what was typed."""
    keys = {key for pieces in all_parts for key in pieces}
    varying = {key for key in keys if len({pieces.get(key) for pieces in all_parts}) > 1}
    basic = {"learner", "domain", "sampler", _SEEDS}
    in_title = keys if len(keys - basic) <= _FEW_SETTINGS else basic | varying
    named = []
    for config, pieces in zip(configs, all_parts, strict=True):
        typed = {line.partition("=")[0].partition(".")[0] for line in config.overrides}
        typed |= {*config.typed, *([_SEEDS] if typed & set(identity.SEED_KEYS) else [])}
        order = sorted(pieces, key=lambda key: (key not in varying, key not in typed))
        title = " ".join(piece for key, piece in pieces.items() if key in in_title)
        name = " ".join(pieces[key] for key in order)
        named.append((title[:_LONGEST_NAME], name[:_LONGEST_NAME]))
    return named
