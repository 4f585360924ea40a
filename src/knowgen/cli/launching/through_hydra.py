"""Jobs through Hydra itself, for a cluster, callbacks, or a folder or environment of their own."""

import os
import pickle
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf

from knowgen.cli import signals, terminal
from knowgen.cli.config.composing import Composer, translating_errors
from knowgen.cli.config.config import Config
from knowgen.cli.config.hydra_private import Callbacks
from knowgen.cli.config.overrides import written
from knowgen.errors import KnowgenError
from knowgen.sweep import notices
from knowgen.sweep.job import Job, Outcome
from knowgen.sweep.run_job import run_in_sequence

#: By default, Slurm refuses a longer array of jobs.
_LONGEST_ARRAY = 1000


def launch(
    composer: Composer, configs: Sequence[Config], jobs: Sequence[Job], *, is_single: bool
) -> Iterator[Outcome]:
    if is_single:
        lines = [*configs[0].public_overrides, "hydra.mode=RUN"]
        with translating_errors():
            ended = composer.app.run(composer.config_name, lambda _: _run(jobs[0]), lines)
        yield ended.return_value
        return
    with multirun(composer, configs[0]) as (master, context, job_folder):
        for position, job in enumerate(jobs):
            (job_folder / f"{position}.pickle").write_bytes(pickle.dumps(job))
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=context,
            task_function=partial(_run_pickled_job, job_folder),
            config=master,
        )
        tasks = [task_overrides(config.public_overrides) for config in configs]
        outcomes = [
            ended.return_value
            for start in range(0, len(tasks), _LONGEST_ARRAY)
            for ended in launcher.launch(
                tasks[start : start + _LONGEST_ARRAY], initial_job_idx=start
            )
        ]
    yield from outcomes


@contextmanager
def multirun(composer: Composer, config: Config) -> Iterator[tuple[DictConfig, HydraContext, Path]]:
    """The sweep's config, its callbacks, and a private folder that its jobs can read."""
    lines = [*config.public_overrides, "hydra.mode=MULTIRUN"]
    with translating_errors():
        folder = Path(composer.compose(*lines).hydra.sweep.dir).expanduser().absolute()
        # Every job composes its config again, and they must agree on the folder.
        master = composer.compose(*lines, f"hydra.sweep.dir={written(str(folder))}")
        callbacks = Callbacks(master)
    folder.mkdir(parents=True, exist_ok=True)
    OmegaConf.save(master, folder / "multirun.yaml")
    # Another machine must find the user's own classes where this one did.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    # What is handed over holds the server's password, so the folder is private and is removed.
    with tempfile.TemporaryDirectory(prefix="jobs-", dir=folder) as job_folder:
        callbacks.on_multirun_start(config=master, config_name=composer.config_name)
        try:
            yield master, HydraContext(composer.app.config_loader, callbacks), Path(job_folder)
        except KnowgenError:
            raise
        except Exception as error:  # each plugin has its own kinds
            raise KnowgenError(
                f"The launcher or sweeper failed: {str(error).strip()}\nIts files are in "
                f"{folder}. Finished runs are stored, and resume=true runs the rest."
            ) from None
        callbacks.on_multirun_end(config=master, config_name=composer.config_name)


@contextmanager
def as_job() -> Iterator[None]:
    """Within a launcher's task, which may be in a process of its own."""
    with signals.stopping_on_signal(), notices.sent_to(terminal.notify):
        yield


def task_overrides(lines: Sequence[str]) -> list[str]:
    """A launcher adds the `hydra` overrides itself."""
    return [line for line in lines if not line.lstrip("+~").startswith(("hydra.", "hydra/"))]


def _run_pickled_job(job_folder: Path, _config: Any) -> Outcome:
    job = pickle.loads((job_folder / f"{HydraConfig.get().job.num}.pickle").read_bytes())
    with as_job():
        return _run(job)


def _run(job: Job) -> Outcome:
    [outcome] = run_in_sequence([job])
    return outcome
