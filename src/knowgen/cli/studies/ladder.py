"""Each learner climbs the ladder of training sizes on each concept, until it has solved it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from knowgen.cli import terminal
from knowgen.cli.config.composing import Composer
from knowgen.cli.config.config import Config
from knowgen.cli.launching.launcher import Launcher
from knowgen.cli.sweeping import SweepResult, sweep
from knowgen.errors import KnowgenError
from knowgen.metrics import RECOVERED
from knowgen.records.benchmark import TIMED_OUT, Attempt
from knowgen.records.stored_run import CONFIG_TAG
from knowgen.sweep.job import Job


@dataclass
class Climb:
    """One learner on one concept."""

    family: str
    learner: str
    #: One for each size, the smallest first.
    configs: Sequence[Config]
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def has_ended(self) -> bool:
        """At the top, after two runs in a row at 100% [R], or once a run has timed out."""
        last_two = [attempt.metrics.get(RECOVERED.name) for attempt in self.attempts[-2:]]
        is_slow = any(attempt.error == TIMED_OUT for attempt in self.attempts)
        return len(self.attempts) == len(self.configs) or last_two == [100, 100] or is_slow


def run_rungs(
    climbs: Sequence[Climb], composer: Composer, typed: Collection[str]
) -> list[SweepResult]:
    """Fill in the climbs' attempts, with a sweep for each rung."""
    sweeps: list[SweepResult] = []
    while going := [climb for climb in climbs if not climb.has_ended]:
        configs = [climb.configs[len(sweeps)] for climb in going]
        with Launcher(composer, configs) as launcher:
            jobs = launcher.prepare(typed)
            for number in set(range(len(going))) - {job.number for job in jobs}:
                raise KnowgenError(
                    f"With these settings, {going[number].learner} on “{going[number].family}” is "
                    "the same as an earlier learner or family."
                )
            jobs = list(map(_named, jobs, going))
            terminal.say(f"Runs on rung {len(sweeps) + 1} of the ladder: {len(jobs):,}.")
            sweeps.append(swept := sweep(jobs, launcher.execute))
        runs = {run.tags[CONFIG_TAG]: run for run in swept.failed + swept.finished}
        for climb, config, job in zip(going, configs, jobs, strict=True):
            place = (climb.family, climb.learner, config.values["seed"], config.values["n_train"])
            climb.attempts.append(Attempt(*place, runs.get(job.tags[CONFIG_TAG])))
    return sweeps


def _named(job: Job, climb: Climb) -> Job:
    """The usual title would spell out every setting in which the families and learners differ."""
    settings = job.settings
    title = f"{climb.learner} on {climb.family} n_train={settings.n_train} seed={settings.seed}"
    return replace(job, title=title, name=title)
