"""Random conditions over schemas so small that every input can be tried."""

from itertools import combinations, product

import numpy as np

from knowgen.domains.rule_domain import RuleDomain
from knowgen.rules.algebra import bounded, unordered
from knowgen.rules.building import from_tests
from knowgen.rules.schema import Attribute, Schema


def schema_of(*kinds):
    """A positive number is that many nominal values, and -n a real from 0 to n."""
    return Schema(
        tuple(
            Attribute.nominal(f"a{i}", range(n)) if n > 0 else Attribute.real(f"a{i}", 0, -n)
            for i, n in enumerate(kinds)
        )
    )


SCHEMAS = {
    "bits": schema_of(2, 2, 2, 2),
    "reals": schema_of(-4, -3),
    "nominal": schema_of(3, 2, 4),
    "mixed": schema_of(3, -4, 2),
    "two reals": schema_of(-3, 3, -3),
}


def grid(schema):
    """Every value of a nominal attribute, and the middle of every unit of a real one."""
    ticks = [np.arange(0.5, a.bounds[1]) if a.is_real else range(len(a.values)) for a in schema]
    return np.array(list(product(*ticks)), dtype=float)


def all_tests(schema):
    def options(attribute):
        if attribute.is_real:
            return list(combinations(range(int(attribute.bounds[1]) + 1), 2))
        values = range(len(attribute.values))
        return [chosen for n in values for chosen in combinations(values, n + 1)]

    return [dict(enumerate(choice)) for choice in product(*map(options, schema))]


def holds(schema, test, feature, x):
    allowed = test[feature]
    return allowed[0] < x < allowed[1] if schema[feature].is_real else x in allowed


def slow_matches(schema, tests, X):
    return np.array([[all(holds(schema, t, f, x[f]) for f in t) for x in X] for t in tests])


def random_tests(schema, n_tests, rng):
    return rng.choices(all_tests(schema), k=n_tests)


def conditions_of(schema, tests):
    return bounded(from_tests(schema, tests)[0], schema)


def random_domain(schema, rng):
    """A concept with overlapping niches and, as a rule, gaps; and each grid point's class."""
    tests = random_tests(schema, rng.choice([3, 6, 15]), rng)
    labels = np.array([rng.randrange(3) for _ in tests])
    conditions, rows = unordered(conditions_of(schema, tests), labels.tolist(), schema, "it")
    used = np.unique(labels[rows])
    if len(used) < 2:
        return random_domain(schema, rng)
    labels = np.searchsorted(used, labels)
    matches = slow_matches(schema, tests, grid(schema))
    truth = np.where(matches.any(axis=0), labels[matches.argmax(axis=0)], -1)
    names = [str(label) for label in used]
    return RuleDomain("it", schema, conditions, labels[rows], names, resolution=12), truth
