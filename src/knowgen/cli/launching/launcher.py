"""The choice of where a sweep runs. It imports little, so that workers can start early."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from joblib import effective_n_jobs
from omegaconf import DictConfig, OmegaConf

from knowgen.cli.config import keys
from knowgen.cli.config.composing import Composer
from knowgen.cli.config.config import Config
from knowgen.errors import KnowgenError
from knowgen.sweep.job import Job, Listener, Outcome
from knowgen.sweep.process_pool import ProcessPool

#: The launchers whose work knowgen does itself, unless a job needs more of Hydra.
_OWN_KINDS = ("BasicLauncher", "JoblibLauncher")


@dataclass
class Launcher:
    """Checks and runs the jobs of these configs. Leaving its `with` block ends its workers."""

    composer: Composer
    configs: Sequence[Config]
    is_multirun: bool = True
    _pool: ProcessPool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.close()

    def prepare(self, typed: Collection[str]) -> list[Job]:
        """The checked jobs. The slow imports wait for the server, and run beside the workers'."""
        self.configs[0].location.check_reachable()
        keys.refuse_overruled(typed, self.configs)
        if n_workers := min(self._n_workers, len(self.configs)):
            self._pool = ProcessPool(n_workers)
        from knowgen.cli.config.planning import plan

        return plan(self.configs)

    def execute(self, jobs: Sequence[Job], listener: Listener) -> Iterator[Outcome]:
        from knowgen.cli.launching import through_hydra
        from knowgen.sweep.run_job import run_in_sequence

        if self._needs_hydra:
            configs = [self.configs[job.number] for job in jobs]
            is_single = not self.is_multirun and _kind(self._nodes[0]) in _OWN_KINDS
            return through_hydra.launch(self.composer, configs, jobs, is_single=is_single)
        return (self._pool.run if self._pool else run_in_sequence)(jobs, listener)

    @property
    def _nodes(self) -> list[DictConfig]:
        """The distinct `hydra` nodes: each overlay may have its own."""
        return list({id(c.hydra): c.hydra for c in self.configs if c.hydra is not None}.values())

    @property
    def _needs_hydra(self) -> bool:
        """Hydra's own launchers compose every job again and show no progress: a last resort."""
        return any(
            any([hydra.job.chdir, hydra.job.env_set, hydra.output_subdir, hydra.callbacks])
            or _kind(hydra) not in _OWN_KINDS
            or (_kind(hydra) == "JoblibLauncher" and _is_customised(hydra.launcher))
            for hydra in self._nodes
        )

    @property
    def _n_workers(self) -> int:
        """Zero if the jobs run in this process, or Hydra launches them."""
        if len({_kind(hydra) for hydra in self._nodes}) > 1:
            raise KnowgenError(
                "The overlays of this sweep choose different launchers. Choose one for all with "
                "hydra/launcher=NAME."
            )
        if self._needs_hydra:
            return 0
        wanted = self._nodes[0].launcher.n_jobs if _kind(self._nodes[0]) == "JoblibLauncher" else 1
        if not isinstance(wanted, int) or wanted == 0:
            raise KnowgenError("hydra.launcher.n_jobs is a number of processes, or -1 for all.")
        if wanted == 1 or len(self.configs) == 1:
            return int(any(config.values["time_limit"] for config in self.configs))
        return int(effective_n_jobs(wanted))


def _is_customised(joblib: DictConfig) -> bool:
    usual = OmegaConf.structured(OmegaConf.get_type(joblib))
    return any(joblib[key] != usual[key] for key in usual if key != "n_jobs")


def _kind(hydra: DictConfig) -> str:
    return str(hydra.launcher._target_).rpartition(".")[2]
