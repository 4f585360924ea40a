"""From overrides to the config of every run that they ask for.

Hydra takes a fifth of a second to compose a config. So it composes once for each choice of
config files, and the values that a sweep varies are set on the result.
"""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, cast

import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from knowgen.cli.config import catalogue, components, hydra_private, keys, overrides
from knowgen.cli.config.config import Config, look_up
from knowgen.cli.config.overrides import Override, Overrides, written
from knowgen.errors import KnowgenError, did_you_mean

_MOST_RUNS = 100_000
_EXTRAS = {"submitit_local": "slurm", "submitit_slurm": "slurm", "optuna": "optuna"}
_ABSENT = object()


class Composer:
    """Composes configs from the shipped files, and from those in the user's `config_dir`."""

    def __init__(self, config_dir: str | None = None, config_name: str | None = None) -> None:
        if config_dir is not None and not Path(config_dir).is_dir():
            raise KnowgenError(f"--config-dir {config_dir} is not a folder.")
        self._config_dir = config_dir
        own = None if config_dir is None else Path(config_dir).resolve()
        self.app = hydra_private.application(catalogue.CONF, own)
        self.config_name = config_name or "config"
        self._options = cache(self.app.config_loader.get_group_options)
        self.compose = cache(self._compose)
        _clear_optunas_direction()

    def one(self, typed: Overrides) -> Config:
        for override in typed.values():
            if override.is_sweep:
                raise KnowgenError(
                    f"{override.text} gives several values, and this command takes one."
                )
        return self.sweep(typed, multirun=False)[0]

    def sweep(
        self, typed: Overrides, *, multirun: bool, optional: Collection[str] = ()
    ) -> list[Config]:
        """A config for each combination. An `optional` key is dropped where it does not exist.

        Under a sweeper plugin, which chooses the combinations itself, it is the first alone.
        """
        configs: list[Config] = []
        structural = self._structural(typed)
        for picks in _product(structural):
            hydra = self.compose(*self._lines(structural, picks)).hydra
            is_sweep = multirun or hydra.mode == RunMode.MULTIRUN
            preset = hydra.sweeper.get("params") if is_sweep else None
            swept = overrides.parse(f"{key}={value}" for key, value in (preset or {}).items())
            swept |= typed
            for override in swept.values():
                _check_sweep(override, is_sweep, is_search(hydra))
            groups = {k: o for k, o in self._structural(swept).items() if k not in picks}
            settings = {k: o for k, o in swept.items() if k not in picks | groups}
            for override in settings.values():
                if override.glob:
                    raise KnowgenError(f"{override.text}: glob takes a group, such as sampler.")
            if is_search(hydra):
                groups, settings = _firsts(groups), _firsts(settings)
            for further in _product(groups):
                lines = self._lines(structural | groups, picks | further)
                configs += self._configs(lines, settings, optional, len(configs))
            if is_search(hydra):
                break
        return configs

    def is_structural(self, override: Override) -> bool:
        """Whether it is Hydra's to apply: it picks a file, deletes, or configures Hydra."""
        key = override.key
        if key.startswith(("~", "hydra.", "hydra/")):
            return True
        if any(isinstance(value, dict) for value in override.values):
            return False
        return key in catalogue.GROUPS or ("." not in key and bool(self._options(key)))

    def _compose(self, *lines: str) -> DictConfig:
        with translating_errors():
            composed = self.app.compose_config(self.config_name, list(lines), RunMode.RUN)
        if "tracking" not in composed:
            raise KnowgenError(
                f"The config {self.config_name} must build on knowgen's own. Begin it with "
                "`defaults: [config, _self_]`."
            )
        for group, name in choices_of(composed.hydra).items():
            catalogue.refuse_ambiguous(group, name, self._config_dir)
        return composed

    def _structural(self, typed: Overrides) -> Overrides:
        found = {key: each for key, each in typed.items() if self.is_structural(each)}
        for key, override in found.items():
            if override.glob is not None:
                files = [name for name in self._options(key) if "." not in name]
                if not (names := override.glob.filter(files)):
                    raise KnowgenError(f"{override.text} matches none. {did_you_mean('', files)}")
                found[key] = replace(override, values=tuple(names))
        return found

    def _lines(self, typed: Overrides, picks: Mapping[str, Any]) -> list[str]:
        return [
            self._line(typed[key], value)
            for key, value in picks.items()
            if not (key == "experiment" and value in (None, "none"))
        ]

    def _line(self, override: Override, value: Any) -> str:
        key, offered = override.key, self._options(override.key)
        if key.startswith(("~", "hydra.")):
            return override.text
        if key in catalogue.COMPONENTS and "." in str(value) and value not in offered:
            # As an option of the group, an import path is an override that any launcher takes.
            ConfigStore.instance().store(value, components.default_node(value), key)
        elif str(value) not in offered:
            if str(value) in _EXTRAS:
                raise catalogue.missing_extra(f"{key}={value}", _EXTRAS[value])
            hint = " Or give a class by its import path." if key in catalogue.COMPONENTS else ""
            raise KnowgenError(
                f"There is no {key} {value!r}. {did_you_mean(str(value), offered)}{hint}"
            )
        return f"{key if key in catalogue.GROUPS else override.text.partition('=')[0]}={value}"

    def _configs(
        self, lines: list[str], settings: Overrides, optional: Collection[str], n_before: int
    ) -> Iterator[Config]:
        composed = self.compose(*lines)
        base = _unresolved(composed)
        texts = repr([base.unresolved, *(each.values for each in settings.values())])
        settings = {
            slot: override
            for slot, override in settings.items()
            if keys.accepts(override, base, texts, or_refuse=slot not in optional)
        }
        config = None
        for number, picks in enumerate(_product(settings), start=n_before):
            pairs = [(settings[slot].key, value) for slot, value in picks.items()]
            own_lines = (*lines, *(setting_line(k, written(v), base) for k, v in pairs))
            # A dict is merged into what is there, so it must not meet the last run's.
            if config is None or any(isinstance(value, dict) for _, value in pairs):
                config = OmegaConf.create(base.unresolved)
            if "${hydra:" in texts:  # such values rest on the job's own overrides and number
                composed = self._compose(*own_lines)
                composed.hydra.job.num = composed.hydra.job.id = number
                HydraConfig.instance().set_config(composed)
            with translating_errors():
                for key, value in pairs:
                    OmegaConf.update(config, key, value, merge=True, force_add=True)
                values = plain(config, resolve=True)
            typed = dict(leaf for key, value in pairs for leaf in keys.leaves(key, value))
            yield replace(
                base, values=values, unresolved=plain(config), typed=typed, overrides=own_lines
            )


def _clear_optunas_direction() -> None:
    """Optuna minimises unless told. With no default, a direction that the user gave stands out."""
    store = ConfigStore.instance()
    if "optuna.yaml" in store.list("hydra/sweeper"):
        sweeper = store.load("hydra/sweeper/optuna.yaml")
        sweeper.node.direction = None
        store.store("optuna", sweeper.node, "hydra/sweeper", provider=sweeper.provider)


def _unresolved(composed: DictConfig) -> Config:
    """What Hydra has composed, with its values not yet resolved."""
    values = plain(OmegaConf.masked_copy(composed, [str(k) for k in composed if k != "hydra"]))
    for group in catalogue.COMPONENTS:
        if "_target_" not in values.get(group, {}):
            raise KnowgenError(f"The {group}'s config needs a `_target_`: the class to use.")
    return Config(values, choices_of(composed.hydra), values, values, hydra=composed.hydra)


def choices_of(hydra: Any) -> dict[str, str]:
    chosen = hydra.runtime.choices
    return {group: str(chosen[group]) for group in catalogue.GROUPS if chosen.get(group)}


def setting_line(key: str, value: str, config: Config) -> str:
    """Hydra wants a ++ before a key that the YAML lacks, and before a dict with such keys."""
    is_new = value.startswith("{") or look_up(config.defaults, key, _ABSENT) is _ABSENT
    return f"{'++' if is_new else ''}{key}={value}"


def is_search(hydra: DictConfig) -> bool:
    """Whether a sweeper plugin, such as Optuna's, chooses the jobs."""
    return not hydra.sweeper._target_.endswith(".BasicSweeper")


def plain(config: DictConfig, *, resolve: bool = False) -> dict[str, Any]:
    container = OmegaConf.to_container(config, resolve=resolve, throw_on_missing=resolve)
    return cast(dict[str, Any], container)


@contextmanager
def translating_errors() -> Iterator[None]:
    """Turn an error of Hydra, OmegaConf or YAML into a short `KnowgenError`."""
    try:
        yield
    except yaml.YAMLError as error:
        raise KnowgenError(f"A config file is not valid YAML: {error}") from None
    except (HydraException, OmegaConfBaseException) as error:
        told = str(error) or str(error.__cause__)
        if told.startswith("Missing mandatory value"):
            key = getattr(error, "full_key", "")
            raise KnowgenError(f"{key} has no default. Give it as {key}=...") from None
        raise KnowgenError(
            told.partition("\n    full_key")[0].partition("\nConfig search")[0].strip()
        ) from None


def _check_sweep(override: Override, is_sweep: bool, is_search: bool) -> None:
    if override.is_sweep and not is_sweep:
        raise KnowgenError(f"{override.text} gives several values. Add -m to sweep them.")
    if override.is_interval and not is_search:
        raise KnowgenError(
            f"{override.text} cannot be swept. List its values, use range(START,STOP), or search "
            "it with hydra/sweeper=optuna."
        )
    if override.is_sweep and override.key.startswith(("hydra.", "hydra/")):
        raise KnowgenError(f"{override.text}: Hydra's own settings cannot be swept.")


def _firsts(swept: Overrides) -> Overrides:
    return {key: replace(each, values=each.values[:1]) for key, each in swept.items()}


def _product(swept: Overrides) -> Iterator[dict[str, Any]]:
    if (n_runs := math.prod(len(each.values) for each in swept.values())) > _MOST_RUNS:
        raise KnowgenError(f"That is {n_runs:,} runs, and a sweep takes {_MOST_RUNS:,} at most.")
    for values in itertools.product(*(each.values for each in swept.values())):
        yield dict(zip(swept, values, strict=True))
