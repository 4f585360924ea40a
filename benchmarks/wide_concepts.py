"""CPU seconds to read a few rules and a default class over many attributes, and to score %[R]."""

import random
import time

import numpy as np
from rich.console import Console
from rich.table import Table
from sklearn.tree import DecisionTreeClassifier

from knowgen import from_rules, from_tree
from knowgen.scoring import score_model

#: An attribute's values, and the tests that a rule may make of it.
KINDS = {
    "bits": ("0, 1", ["= 0", "= 1"]),
    "nominals": ("a, b, c, d", ["in {a, b}", "in {b, c}", "= d"]),
    "reals": ("0..1", ["< 0.3", "< 0.6", ">= 0.5"]),
}
#: Attributes, rules, conditions, classes, and whether the rules are a list.
CASES = [
    ("bits", 32, 6, 4, 2, False),
    ("bits", 80, 9, 6, 2, False),
    ("bits", 120, 12, 6, 2, False),
    ("bits", 1000, 50, 8, 2, False),
    ("bits", 1000, 200, 8, 2, True),
    ("bits", 32, 50, 4, 2, True),
    ("nominals", 200, 50, 6, 4, True),
    ("reals", 200, 50, 6, 4, True),
]


def lines_of(kind, width, n_rules, n_conditions, n_classes, is_list):
    rng, (values, tests) = random.Random(0), KINDS[kind]
    lines = [f"attribute x{at}: {values}" for at in range(width)]
    for rule in range(n_rules):
        chosen = (f"x{at} {rng.choice(tests)}" for at in rng.sample(range(width), n_conditions))
        label = rng.randrange(n_classes) if is_list else 1
        lines.append(f"{'else ' * (is_list and rule > 0)}if {' and '.join(chosen)} then {label}")
    return [*lines, "else 0"]


def timed(function, *arguments, **keywords):
    start = time.process_time()
    return function(*arguments, **keywords), f"{time.process_time() - start:.2f}"


def main():
    table = Table("concept", "s to read", "s to score")
    for case in CASES:
        domain, to_read = timed(from_rules, rules=lines_of(*case))
        _, to_score = timed(score_model, domain, lambda X: ["0"] * len(X))
        name = "{1:,} {0}: {2} rules of {3}, {4} classes".format(*case) + ", a list" * case[-1]
        table.add_row(name, to_read, to_score)
    rng = np.random.default_rng(0)
    X = rng.random((20_000, 10))
    y = X[:, :3].sum(axis=1) + rng.normal(0, 0.3, len(X)) > 1.5
    for n_leaves in (100, 1000):
        tree = DecisionTreeClassifier(max_leaf_nodes=n_leaves, random_state=0).fit(X, y)
        table.add_row(f"from_tree, {n_leaves:,} leaves", timed(from_tree, tree, X)[1], "")
    Console().print(table)


if __name__ == "__main__":
    main()
