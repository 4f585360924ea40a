"""Loading a million rows by 100 columns, against `pandas.read_csv`: the median of five tries."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

N_ROWS, N_COLUMNS, N_DISTINCT_ROWS = 1_000_000, 100, 10_000
N_TRIES, TARGET_RATIO = 5, 2
WORDS = {
    "letters": list("abcdef"),
    "words": ["red", "green", "blue", "?"],
    "phrases": ["Never-married", "Self-emp-not-inc", "Private", "United-States"],
}
KINDS = ("bits", "reals", *WORDS, "mixed")
LOADERS = {"knowgen": "from_data(path)", "pandas": "pandas.read_csv(path)"}
# Each load has a process of its own, since a process's peak memory never falls.
MEASURE = """
import json, resource, sys, time
import pandas, knowgen.formats.data.labelled
from knowgen import from_data
def used():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.perf_counter(), time.process_time(), peak
path, before = sys.argv[1], used()
loaded = {}
print(json.dumps([now - then for now, then in zip(used(), before)]))
"""


def column(kind, rng):
    if kind == "mixed":
        return column(rng.choice(KINDS[:-1]), rng)
    if kind == "bits":
        return rng.integers(2, size=N_DISTINCT_ROWS)
    if kind in WORDS:
        return rng.choice(WORDS[kind], size=N_DISTINCT_ROWS)
    reals = rng.normal(size=N_DISTINCT_ROWS).round(3)
    return np.where(rng.random(N_DISTINCT_ROWS) < 0.01, np.nan, reals)


def write(path, kind):
    rng = np.random.default_rng(0)
    columns = {f"a{at}": column(kind, rng) for at in range(N_COLUMNS)}
    columns["class"] = rng.choice(["no", "yes"], size=N_DISTINCT_ROWS)
    header, rows = pd.DataFrame(columns).to_csv(index=False).split("\n", 1)
    with path.open("w") as file:
        file.writelines([f"{header}\n", *[rows] * (N_ROWS // N_DISTINCT_ROWS)])


def costs(loader, path):
    """Seconds by the clock, seconds of CPU, and megabytes."""
    command = [sys.executable, "-c", MEASURE.format(LOADERS[loader]), str(path)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def main():
    missed = []
    with tempfile.TemporaryDirectory() as folder:
        for kind in sys.argv[1:] or KINDS:
            write(path := Path(folder) / "rows.csv", kind)
            tries = [[costs(each, path) for each in LOADERS] for _ in range(N_TRIES)]
            ours, theirs = np.median(tries, axis=0)
            time, cpu, memory = ours / theirs
            if max(time, memory) > TARGET_RATIO:
                missed.append(kind)
            print(
                f"{kind}: {ours[0]:.1f} s against {theirs[0]:.1f}, ratio {time:.2f} "
                f"({cpu:.2f} in CPU time); "
                f"{ours[2]:,.0f} MB against {theirs[2]:,.0f}, ratio {memory:.2f}",
                flush=True,
            )
    verdict = f"missed for {', '.join(missed)}" if missed else "met"
    print(f"The target, a ratio of {TARGET_RATIO} in time and in memory, is {verdict}.")


if __name__ == "__main__":
    main()
