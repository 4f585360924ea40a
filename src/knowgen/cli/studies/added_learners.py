"""The learners that `--add-learner` enters in a study."""

import logging
from collections.abc import Collection, Sequence

from knowgen.cli.config import overrides
from knowgen.cli.config.composing import Composer
from knowgen.cli.config.config import Config
from knowgen.cli.config.overrides import Overrides
from knowgen.cli.studies.sweep_lines import configs_by_line, selected
from knowgen.errors import KnowgenError

logger = logging.getLogger(__name__)

_OF_LEARNER = ("learner.", "grid.")


def check_names(added: Sequence[str], present: Collection[str]) -> None:
    """Refuse a name that the study has, or that is a list of names."""
    for name in added:
        if name in present:
            raise KnowgenError(
                f"{name} is in this study already. To enter it with other settings, add it by "
                "its import path, or by the name of your own YAML file in --config-dir."
            )
        if overrides.parse([f"learner={name}"])["learner"].values != (name,):
            raise KnowgenError("--add-learner takes one name. Give it again for another learner.")


def own_keys(added: Sequence[str], typed: Overrides) -> list[str]:
    """The typed keys that are the added learners' alone, so that the others' runs are reused."""
    return [key for key in typed if added and key.lstrip("~").startswith(_OF_LEARNER)]


def study_configs(
    lines: Sequence[str],
    added: Sequence[str],
    composer: Composer,
    presets: Overrides,
    typed: Overrides,
) -> list[Config]:
    """The configs of a study's lines, and then the added learners' on the same tasks.

    They join the lines that name several learners or, if no line does, all the lines.
    """
    if not added:
        return [c for sweep in configs_by_line(lines, composer, presets, typed) for c in sweep]
    own = own_keys(added, typed)
    rest = {key: each for key, each in typed.items() if key not in ("learner", *own)}
    sweeps = configs_by_line(lines, composer, presets, rest)
    by_line = [{config.choices["learner"] for config in sweep} for sweep in sweeps]
    if len(present := set[str]().union(*by_line)) < 2:
        raise KnowgenError("--add-learner is for a study that compares learners, as this does not.")
    check_names(added, present)
    wanted = selected(typed["learner"], {*present, *added}) if "learner" in typed else present
    configs = [
        config for sweep in sweeps for config in sweep if config.choices["learner"] in wanted
    ]

    joined = [sweep for sweep, names in zip(sweeps, by_line, strict=True) if len(names) > 1]
    tasks = dict.fromkeys(_task(config) for sweep in joined or sweeps for config in sweep)
    for name in dict.fromkeys(added):
        learner = [f"learner={name}", *(typed[key].text for key in own)]
        entered = [composer.one(overrides.parse([*task, *learner])) for task in tasks]
        if any(map(lacks_grid, entered)):
            notice_untuned(name)
        configs += [
            composer.one(overrides.parse([*task, *learner, "tune=false"]))
            if lacks_grid(config)
            else config
            for task, config in zip(tasks, entered, strict=True)
        ]
    return configs


def lacks_grid(config: Config) -> bool:
    return bool(config.values["tune"]) and not config.values["grid"]


def notice_untuned(name: str) -> None:
    logger.warning(f"{name} has no grid, so it runs untuned. To tune it, add grid.SETTING=[A,B].")


def _task(config: Config) -> tuple[str, ...]:
    """A run's overrides, less its learner's."""
    theirs = ("learner=", *_OF_LEARNER)
    return tuple(
        sorted(line for line in config.overrides if not line.lstrip("+~").startswith(theirs))
    )
