"""What a command takes to start, and what a further run adds to a sweep, with warm caches."""

import io
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks import timing
from knowgen.tracking.location import Location
from knowgen.tracking.run_writer import RunContent
from knowgen.tracking.store import Store

FEW, MANY = 3, 63
IMPORTS = "import mlflow, hydra, numba, sklearn.base, matplotlib.figure"


def three_seeds_and_imports(folder):
    """Medians of five tries, after one that fills the caches."""
    pairs = [
        (timing.knowgen("run -m seed=0,1,2", folder), timing.python("-c", IMPORTS, folder=folder))
        for _ in range(6)
    ]
    return map(statistics.median, zip(*pairs[1:], strict=True))


def further_run(folder):
    few, many = (timing.knowgen(f"run -m seed=range({n})", folder) for n in (FEW, MANY))
    return (many - few) / (MANY - FEW)


def plain_figures(content):
    """The two figures as a short script would draw them."""
    trajectory, boundary = Figure(), Figure()
    axes = trajectory.subplots()
    for metric in ("pct_optimal", "pct_optimal_strict", "pct_best_action"):
        curve = [point[1:] for point in content.points if point.metric == metric]
        axes.plot(*zip(*curve, strict=True), label=metric)
    axes.legend()
    for axes in boundary.subplots(1, 2):
        axes.imshow(np.indices((8, 8)).sum(axis=0) % 2)
    images = {"trajectory.png": io.BytesIO(), "boundary.png": io.BytesIO()}
    for figure, image in zip((trajectory, boundary), images.values(), strict=True):
        figure.savefig(image)
    return {name: image.getvalue() for name, image in images.items()}


def bare_run(folder):
    """Log a stored run's params, points and files again, with nothing but MLflow's client."""
    from mlflow.entities import Metric, Param

    store = Store(Location.of(folder))
    stored = store.runs()[0]
    content, client = RunContent.read(store, stored), store.client
    began = time.perf_counter()
    for _ in range(MANY - FEW):
        run = client.create_run(stored.experiment_id).info.run_id
        metrics = [Metric(key, value, 0, step) for key, step, value in content.points]
        client.log_batch(run, metrics, [Param(*item) for item in content.params.items()])
        with tempfile.TemporaryDirectory() as scratch:
            for name, data in (content.files | plain_figures(content)).items():
                Path(scratch, name).write_bytes(data)
            client.log_artifacts(run, scratch)
        client.set_terminated(run)
    return (time.perf_counter() - began) / (MANY - FEW)


def main():
    with tempfile.TemporaryDirectory() as folder:
        command, imports = three_seeds_and_imports(folder)
        timing.show("three seeds", command, "bare imports", imports)
        ours = further_run(folder)
        timing.show("a further run", ours, "bare drawing and logging", bare_run(folder))


if __name__ == "__main__":
    main()
