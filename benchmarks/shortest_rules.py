"""The shortest rules beside other learners, in CPU time: `python -m benchmarks.shortest_rules`.

Name the parts to run. `files` takes the arguments of `knowgen.from_data`, in YAML:
`python -m benchmarks.shortest_rules files --data '{path: vote.arff}'`.
"""

import argparse
import logging
import signal
import statistics
import time
import tracemalloc
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import yaml
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits
from wittgenstein import RIPPER

import knowgen
from knowgen import RIS, Multiplexer, PackedBits, RandomDNF, ShortestRulesClassifier, UCSClassifier
from knowgen.bits import pack, unpack
from knowgen.learners.adapter import Adapter
from knowgen.rules.voting import vote
from knowgen.run import Settings, run
from knowgen.scoring import score_rules

#: The CPU seconds after which another learner's fit counts as a failure.
CAP_SECONDS = 10


def dnf(n_rules, n_conditions, bits):
    return lambda seed: RandomDNF(bits, n_rules, n_conditions, seed)


def multiplexer(bits):
    return lambda seed: Multiplexer(bits)


#: A concept for each seed, its label noise, the seeds, and two sizes of training set.
LINES = {
    "DNF 6×4/32": (dnf(6, 4, 32), 0.0, 20, (256, 180)),
    "DNF 6×4/32, 10% flipped": (dnf(6, 4, 32), 0.1, 20, (512, 360)),
    "DNF 9×6/80": (dnf(9, 6, 80), 0.0, 20, (1024, 724)),
    "multiplexer-20": (multiplexer(20), 0.0, 20, (512, 360)),
    "multiplexer-37": (multiplexer(37), 0.0, 20, (1450, 1024)),
    "multiplexer-70": (multiplexer(70), 0.0, 5, (4096, 2900)),
    "multiplexer-135": (multiplexer(135), 0.0, 5, (16_000, 8000)),
}
RIPPER_NEEDS = {"DNF 6×4/32": 512, "DNF 9×6/80": 4096}
#: Bits, rows and seeds.
RECORDS = [(264, 24_000, 3), (521, 64_000, 1), (1034, 200_000, 1)]


class OverCap(BaseException):
    """Not an Exception, which a learner might catch."""


@contextmanager
def cpu_cap(seconds):
    def stop(*_):
        raise OverCap

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def attempt(learner, domain, n_rows, noise, seed, cap):
    """Whether a fit on shuffled columns reaches 100% [R], or None past the cap, and its seconds."""
    rng, bits = np.random.default_rng(seed), domain.n_features
    rows, order = RIS().sample(domain, n_rows, rng), rng.permutation(bits)
    X = PackedBits.from_array(np.asarray(rows.X)[:, order])
    y = rows.y ^ (rng.random(n_rows) < noise)
    seeds = np.random.SeedSequence(seed)
    adapter = Adapter.untrained(learner, domain.schema, domain.class_names, seeds)
    began = time.process_time()
    try:
        with cpu_cap(cap):
            adapter.fit(X, y)
    except OverCap:
        return None, cap
    seconds, rules = time.process_time() - began, adapter.rules()
    care, value = (
        pack(unpack(words, bits)[:, np.argsort(order)])
        for words in (rules.conditions.care, rules.conditions.value)
    )
    unshuffled = replace(rules, conditions=knowgen.Ternary(care, value, bits))
    test = RIS().sample(domain, 1000, rng)
    # 100% [R] needs 99% accuracy, and a poor model's many rules take long to score.
    is_close = np.mean(vote(unshuffled, test.X, 2) == test.y) > 0.95
    return is_close and score_rules(domain, unshuffled).metrics["pct_recovered"] == 100, seconds


def show(line, name, learner, concept, noise, n_seeds, n_rows, cap=0):
    results = [attempt(learner, concept(s), n_rows, noise, s, cap) for s in range(n_seeds)]
    solved, seconds = zip(*results, strict=True)
    print(
        f"{line:24} {n_rows:7,} rows  {name:9} solved {solved.count(True):2} of {n_seeds:2}  "
        f"median {statistics.median(seconds):6.2f} s  {solved.count(None)} over the cap",
        flush=True,
    )


def concepts(lines):
    for line in lines:
        concept, noise, n_seeds, (n_rows, fewer) = LINES[line]
        given = concept, noise, n_seeds
        # A new rule of UCS fixes six bits on average, at any width.
        p_dont_care = 1 - 6 / concept(0).n_features
        ucs = UCSClassifier(population_size=5000, n_trials=100_000, p_dont_care=p_dont_care)
        show(line, "shortest", ShortestRulesClassifier(), *given, n_rows)
        for name, rival in {
            "RIPPER": RIPPER(),
            "tree": DecisionTreeClassifier(),
            "UCS": ucs,
        }.items():
            show(line, name, rival, *given, n_rows, CAP_SECONDS)
        show(line, "shortest", ShortestRulesClassifier(), *given, fewer)
        if line in RIPPER_NEEDS:
            show(line, "shortest", ShortestRulesClassifier(), *given, RIPPER_NEEDS[line])
            show(line, "RIPPER", RIPPER(), *given, RIPPER_NEEDS[line], CAP_SECONDS)


def records():
    for bits, n_rows, n_seeds in RECORDS:
        learner, concept = ShortestRulesClassifier(), multiplexer(bits)
        show(f"multiplexer-{bits}", "shortest", learner, concept, 0.0, n_seeds, n_rows)


def n_conditions(rules, schema):
    """The attributes that the rules test. A tree's longest class is left out, as a default."""
    counts = np.bincount(rules.action, rules.conditions.constrained(schema).sum(axis=1))
    return counts.sum() - (counts.max(initial=0) if rules.fallback is None else 0)


def compare(name, domain, sampler, n_rows=None, n_seeds=5):
    pruning = {"tune": True, "grid": {"ccp_alpha": [0.0, 0.001, 0.003, 0.01, 0.03]}}
    learners = {
        "shortest": (ShortestRulesClassifier(), {}),
        "pruned tree": (DecisionTreeClassifier(), pruning),
    }
    if len(domain.class_names) == 2:
        learners["RIPPER"] = RIPPER(), {}
    cells = []
    for title, (learner, options) in learners.items():
        settings = [Settings(n_train=n_rows, seed=seed, **options) for seed in range(n_seeds)]
        results = [run(domain, sampler, learner, each) for each in settings]
        accuracy = statistics.mean(result.metrics["test_accuracy"] for result in results)
        size = statistics.mean(n_conditions(result.rules, domain.schema) for result in results)
        cells.append(f"{title} {100 * accuracy:5.1f}% {size:5.1f}")
    print(f"{name:28}", "   ".join(cells), flush=True)


def others():
    print("Mean test accuracy and conditions over 5 seeds")
    for name, domain, n_rows in [
        ("MONK's 1", knowgen.Monks(1), 124),
        ("MONK's 2", knowgen.Monks(2), 169),
        ("MONK's 2", knowgen.Monks(2), 1000),
        ("MONK's 3", knowgen.Monks(3), 122),
        ("checkerboard 4×4", knowgen.Checkerboard(), 1000),
        ("parity, 3 of 20 bits", knowgen.Parity(3, 17), 500),
        ("parity, 5 of 20 bits", knowgen.Parity(5, 15), 1000),
        ("majority-11", knowgen.Majority(11), 500),
    ]:
        compare(f"{name}, {n_rows:,}", domain, RIS(), n_rows)


def files(specifications):
    for specification in specifications:
        arguments = yaml.safe_load(specification)
        name = arguments["path"].rpartition("/")[2]
        compare(name, knowgen.from_data(**arguments), knowgen.RIS())


def growth():
    print("DNF 6×4 with 10% of labels flipped: one fit's CPU time, and its peak of memory")
    for n_rows, bits in [(2000, 32), (20_000, 32), (200_000, 32), (2000, 320), (2000, 3200)]:
        rng = np.random.default_rng(0)
        rows = RIS().sample(RandomDNF(bits, 6, 4, 0), n_rows, rng)
        y = rows.y ^ (rng.random(n_rows) < 0.1)
        tracemalloc.start()
        began = time.process_time()
        model = ShortestRulesClassifier(random_state=0).fit(rows.X, y)
        seconds, peak = time.process_time() - began, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"{n_rows:9,} rows {bits:5,} bits {seconds:5.1f} s {peak / 1e6:5.0f} MB "
            f"{len(model.get_rules())} rules",
            flush=True,
        )


def random_labels():
    for n_rows in (30, 200):
        n_with_rules = 0
        for seed in range(100):
            rng = np.random.default_rng(seed)
            X, y = rng.integers(2, size=(n_rows, 32)), rng.integers(2, size=n_rows)
            n_with_rules += bool(ShortestRulesClassifier(random_state=seed).fit(X, y).get_rules())
        print(f"Random labels, {n_rows} rows of 32 bits: a rule in {n_with_rules} of 100 fits")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (others, growth, random_labels, records)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"concepts, files, {', '.join(parts)}")
    parser.add_argument("--data", action="append", default=[])
    parser.add_argument("--lines", nargs="+", choices=LINES, default=LINES)
    asked = parser.parse_args()
    parts["concepts"] = lambda: concepts(asked.lines)
    parts["files"] = lambda: files(asked.data)
    logging.disable(logging.WARNING)
    with threadpool_limits(1):
        for learner in (ShortestRulesClassifier(), UCSClassifier(n_trials=10)):
            attempt(learner, Multiplexer(6), 50, 0.0, 0, 0)  # Load the kernels off the clock.
        for part in asked.parts or ["concepts", "others", "growth", "random_labels"]:
            parts[part]()
