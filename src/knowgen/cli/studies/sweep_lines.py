"""From a study's lines of overrides to configs, with what the user typed applied to them all."""

import shlex
from collections.abc import Collection, Sequence

from knowgen.cli.config import catalogue, overrides
from knowgen.cli.config.composing import Composer, is_search
from knowgen.cli.config.config import Config
from knowgen.cli.config.overrides import Override, Overrides
from knowgen.errors import KnowgenError, did_you_mean


def configs_by_line(
    lines: Sequence[str], composer: Composer, presets: Overrides, typed: Overrides
) -> list[list[Config]]:
    """A typed setting applies wherever it exists. A typed domain, sampler or learner selects."""
    shared = presets | {k: each for k, each in typed.items() if k not in catalogue.COMPONENTS}
    sweeps = [
        composer.sweep(overrides.parse(shlex.split(line)) | shared, multirun=True, optional=typed)
        for line in lines
    ]
    for group in typed.keys() & catalogue.COMPONENTS:
        wanted = selected(typed[group], {c.choices[group] for sweep in sweeps for c in sweep})
        sweeps = [[c for c in sweep if c.choices[group] in wanted] for sweep in sweeps]
    configs = [config for sweep in sweeps for config in sweep]
    if any(config.hydra and is_search(config.hydra) for config in configs):
        raise KnowgenError("A study lists its runs, so it takes no sweeper. Use `knowgen run -m`.")
    for override in typed.values():
        key = override.key
        is_set = (f"{each}.".startswith(f"{key}.") for config in configs for each in config.typed)
        if not composer.is_structural(override) and not any(is_set):
            raise KnowgenError(f"No run of this study has a setting {key}.")
    return sweeps


def selected(override: Override, offered: Collection[str]) -> set[str]:
    """Those of a study's domains, samplers or learners that the override names."""
    glob = override.glob
    wanted = set(glob.filter(list(offered)) if glob else map(str, override.values))
    for value in wanted - set(offered) if wanted else [override.text.partition("=")[2]]:
        raise KnowgenError(
            f"The study has no {override.key} {value}. {did_you_mean(value, offered)}"
        )
    return wanted
