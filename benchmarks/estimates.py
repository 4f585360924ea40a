"""The error of an estimate of %[R]: the same trees, scored as rules and as functions."""

import numpy as np
from rich.console import Console
from rich.table import Table
from sklearn.tree import DecisionTreeClassifier

from knowgen import RIS, Checkerboard, Multiplexer, RandomDNF
from knowgen.run import Settings, training_set
from knowgen.scoring import score_model

N_SEEDS = 30
CASES = [(Multiplexer(20), 10_000), (Checkerboard(2, 3), 600), (RandomDNF(seed=None), 8000)]


def exact_and_estimate(domain, n_train, seed):
    settings = Settings(n_train=n_train, n_test=10, seed=seed)
    train = training_set(domain, RIS(), settings)
    tree = DecisionTreeClassifier(random_state=seed).fit(np.asarray(train.X), train.y)
    scores = [score_model(domain, model, settings).metrics for model in (tree, tree.predict)]
    assert [metrics["recovered_exact"] for metrics in scores] == [1, 0]
    return [metrics["pct_recovered"] for metrics in scores]


def main():
    table = Table("concept", "rows", "exact", "estimate", "difference ± s.e.", "largest")
    for domain, n_train in CASES:
        exact, estimate = np.transpose(
            [exact_and_estimate(domain, n_train, seed) for seed in range(N_SEEDS)]
        )
        gaps = estimate - exact
        mean = f"{gaps.mean():+.2f} ± {gaps.std(ddof=1) / N_SEEDS**0.5:.2f}"
        means = f"{exact.mean():.1f}", f"{estimate.mean():.1f}"
        table.add_row(domain.name, f"{n_train:,}", *means, mean, f"{abs(gaps).max():.1f}")
    Console().print(table)


if __name__ == "__main__":
    main()
