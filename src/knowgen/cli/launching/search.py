"""A sweep whose jobs a sweeper plugin, such as Optuna's, chooses by their `objective`."""

import logging
import pickle
from contextlib import chdir
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from omegaconf import DictConfig

from knowgen.cli import sweeping, terminal
from knowgen.cli.config import keys, overrides, planning
from knowgen.cli.config.composing import (
    Composer,
    choices_of,
    plain,
    setting_line,
    translating_errors,
)
from knowgen.cli.config.config import Config
from knowgen.cli.config.overrides import Overrides
from knowgen.cli.launching import through_hydra
from knowgen.errors import KnowgenError, did_you_mean
from knowgen.metrics import METRICS, look_up
from knowgen.records.identity import ALL_SEED_KEYS


def search(composer: Composer, first: Config, typed: Overrides) -> None:
    """Run the search and print its best trial. `first` has the first value of each sweep."""
    _check(first, typed)
    first = _with_direction(first)
    arguments = {
        line.partition("=")[0].lstrip("+"): line
        for line in through_hydra.task_overrides(first.public_overrides)
    }
    assert first.hydra is not None
    preset = first.hydra.sweeper.get("params") or {}
    for override in (overrides.parse(f"{k}={v}" for k, v in preset.items()) | typed).values():
        if override.is_sweep:
            is_group, values = composer.is_structural(override), override.text.partition("=")[2]
            arguments[override.key] = (
                f"{override.key}={values}"
                if is_group
                else setting_line(override.key, values, first)
            )
    with through_hydra.multirun(composer, first) as (master, context, job_folder):
        (job_folder / "tracking.pickle").write_bytes(pickle.dumps(first.values["tracking"]))
        sweeper = Plugins.instance().instantiate_sweeper(
            hydra_context=context,
            task_function=partial(_trial, job_folder, first.defaults),
            config=master,
        )
        # Each trial prints its own line or error, so the plugins need not.
        logging.getLogger("hydra_plugins").addHandler(logging.NullHandler())
        logging.getLogger("optuna").setLevel(logging.WARNING)
        sweeper.sweep(arguments=list(arguments.values()))
    _show_best(Path(master.hydra.sweep.dir, "optimization_results.yaml"), first.values["objective"])


def _check(first: Config, typed: Overrides) -> None:
    if not first.values["objective"]:
        raise KnowgenError(
            "A search needs a metric to optimise. Add objective=pct_recovered, or another metric."
        )
    for key in ALL_SEED_KEYS:
        if key in typed and typed[key].is_sweep:
            raise KnowgenError(
                f"{typed[key].text} would have the search pick the luckiest seed. Search on one "
                "seed, then sweep the best settings over fresh ones."
            )
    first.location.check_reachable()
    keys.refuse_overruled(typed, [first])
    planning.plan([first])


def _with_direction(first: Config) -> Config:
    """Unless the user gave a direction, each objective goes in its metric's good one."""
    assert first.hydra is not None
    if "direction" not in first.hydra.sweeper or first.hydra.sweeper.direction is not None:
        return first
    objective, directions = first.values["objective"], []
    for name in objective if isinstance(objective, list) else [objective]:
        if (metric := look_up(str(name))) is None or metric.better is None:
            hint = (
                "" if metric else did_you_mean(str(name), (m for m in METRICS if METRICS[m].better))
            )
            raise KnowgenError(
                f"knowgen does not know whether a high or a low {name} is better. Add "
                f"hydra.sweeper.direction=maximize or minimize. {hint}".strip()
            )
        directions.append("maximize" if metric.better == "higher" else "minimize")
    value = overrides.written(directions if isinstance(objective, list) else directions[0])
    return replace(first, overrides=(*first.overrides, f"hydra.sweeper.direction={value}"))


def _trial(job_folder: Path, defaults: dict[str, Any], composed: DictConfig) -> float | list[float]:
    hydra = HydraConfig.get()
    with translating_errors():
        values = plain(composed, resolve=True)
    values["tracking"] = pickle.loads((job_folder / "tracking.pickle").read_bytes())
    lines = tuple(hydra.overrides.task)
    chosen = {each.key: each.values[0] for each in overrides.parse(lines).values()}
    choices = choices_of(hydra)
    typed = {key: value for key, value in chosen.items() if key not in choices}
    config = Config(values, choices, plain(composed), defaults, typed, lines)
    with through_hydra.as_job():
        with chdir(hydra.runtime.cwd):  # files are named from the launch folder
            [job] = planning.plan([config])
        swept = sweeping.sweep([replace(job, number=hydra.job.num)])
    objective, metrics = values["objective"], swept.finished[0].metrics if swept.finished else {}
    names = objective if isinstance(objective, list) else [objective]
    if missing := [str(name) for name in names if name not in metrics]:
        if metrics:
            terminal.error(f"It has no metric {missing[0]}. {did_you_mean(missing[0], metrics)}")
        raise KnowgenError(
            "The search stopped at a trial without a score. To go on past such trials, add "
            "hydra.sweeper.max_failure_rate=1."
        )
    return [metrics[name] for name in names] if names is objective else metrics[objective]


def _show_best(file: Path, objective: str | list[str]) -> None:
    if not file.is_file():  # not every sweeper writes one
        return
    found = yaml.safe_load(file.read_bytes())
    if "best_params" in found:
        best = " ".join(f"{key.lstrip('+')}={value}" for key, value in found["best_params"].items())
        terminal.say(f"\nBest: {objective} = {found['best_value']:g} with {best}", is_result=True)
    else:
        terminal.say(f"\n{file.read_text().rstrip()}", is_result=True)
    terminal.say("The search saw the concept, so confirm its winner on fresh seeds.")
