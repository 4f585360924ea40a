"""XCS beside xcsf and scikit-XCS: explore trials per CPU second, and the cost of 100% accuracy.

Every library gets the same rows and settings. knowgen's time is that of a whole `fit`, with its
checks, over many seeds. The others run once, and scikit-XCS is cut short.
"""

import time
from dataclasses import dataclass

import numpy as np
from rich.console import Console
from rich.table import Table

from benchmarks.xcs_rivals import ScikitXcs, Xcsf
from knowgen import Multiplexer, RealMultiplexer, XCSClassifier

N_SEEDS = 9
N_LOOKS = 50
N_TEST_ROWS = 2000
MOST_SECONDS = {Xcsf: 120, ScikitXcs: 10}


@dataclass
class Problem:
    name: str
    domain: object
    population_size: int
    p_dont_care: float
    n_trials: int

    def __post_init__(self):
        rng = np.random.default_rng(0)
        self.train = self.domain.sample(self.n_trials, rng)
        self.test = self.domain.sample(N_TEST_ROWS, rng)
        self.stride = self.n_trials // N_LOOKS

    def is_solved_by(self, model):
        blocks = (self.test[at : at + 20] for at in range(0, N_TEST_ROWS, 20))
        return all(np.array_equal(model.predict(block.X), block.y) for block in blocks)

    def xcs(self, seed, n_trials=None):
        return XCSClassifier(
            population_size=self.population_size,
            p_dont_care=self.p_dont_care,
            n_trials=n_trials or self.n_trials,
            random_state=seed,
        )


@dataclass
class Outcome:
    trials_per_second: float
    n_trials: int
    trials_to_solve: float = np.inf
    seconds_to_solve: float = np.inf


def trials_to_solve(problem, seed):
    model = problem.xcs(seed)
    training = model.start_fit(problem.train.X, problem.train.y)
    while training.step < training.n_steps:
        training.advance(training.step + problem.stride)
        if problem.is_solved_by(model):
            return training.step
    return np.inf


def cpu_seconds(function, *args):
    began = time.process_time()
    function(*args)
    return time.process_time() - began


def measure_knowgen(problem, fit_seconds):
    X, y = problem.train.X, problem.train.y
    trials = [trials_to_solve(problem, seed) for seed in range(N_SEEDS)]
    seconds = [
        cpu_seconds(problem.xcs(seed, n_trials).fit, X, y) if n_trials < np.inf else np.inf
        for seed, n_trials in enumerate(trials)
    ]
    rate = problem.n_trials / np.mean(fit_seconds)
    return Outcome(rate, problem.n_trials, np.median(trials), np.median(seconds))


def measure(problem):
    """A machine's speed drifts, so knowgen is timed between the stretches of xcsf's run."""
    X, y = problem.train.X, problem.train.y
    problem.xcs(0, n_trials=1).fit(X, y)
    fit_seconds = []

    def time_a_fit():
        fit_seconds.append(cpu_seconds(problem.xcs(seed=len(fit_seconds)).fit, X, y))

    xcsf = measure_rival(Xcsf, problem, meanwhile=time_a_fit)
    return {
        "knowgen": measure_knowgen(problem, fit_seconds),
        Xcsf.name: xcsf,
        ScikitXcs.name: measure_rival(ScikitXcs, problem),
    }


def measure_rival(library, problem, meanwhile=lambda: None):
    is_real = not problem.domain.is_binary
    X, y = problem.train.X, problem.train.y
    rival = library(X, y, problem.population_size, problem.p_dont_care, is_real)
    outcome, seconds = Outcome(0.0, 0), 0.0
    while outcome.n_trials < problem.n_trials and seconds < MOST_SECONDS[library]:
        seconds += cpu_seconds(rival.train, problem.stride)
        outcome.n_trials += problem.stride
        meanwhile()
        if outcome.trials_to_solve == np.inf and problem.is_solved_by(rival):
            outcome.trials_to_solve, outcome.seconds_to_solve = outcome.n_trials, seconds
    outcome.trials_per_second = outcome.n_trials / seconds
    return outcome


def main():
    problems = [
        Problem("6", Multiplexer(6), 500, 0.33, 10_000),
        Problem("11", Multiplexer(11), 800, 0.33, 20_000),
        Problem("20", Multiplexer(20), 2000, 0.5, 60_000),
        Problem("37", Multiplexer(37), 5000, 0.65, 20_000),
        Problem("real 6", RealMultiplexer(6), 800, 0.33, 20_000),
    ]
    table = Table(box=None, title="XCS on the multiplexer; the last columns are to 100% accuracy")
    for heading in "bits library trials trials/s ×xcsf trials seconds".split():  # noqa: SIM905
        table.add_column(heading, justify="right")
    for problem in problems:
        outcomes = measure(problem)
        for name, outcome in outcomes.items():
            is_solved = outcome.trials_to_solve < np.inf
            table.add_row(
                problem.name,
                name,
                f"{outcome.n_trials:,}",
                f"{outcome.trials_per_second:,.0f}",
                f"{outcome.trials_per_second / outcomes['xcsf'].trials_per_second:.2f}",
                f"{outcome.trials_to_solve:,.0f}" if is_solved else "not reached",
                f"{outcome.seconds_to_solve:.3g}" if is_solved else "",
            )
    Console(width=100).print(table)


if __name__ == "__main__":
    main()
