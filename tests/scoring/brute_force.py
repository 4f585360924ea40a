"""%[R] straight from its definition, and small random concepts to try it on."""

import csv
import io
from contextlib import suppress
from fractions import Fraction
from itertools import product

import numpy as np

from knowgen import KnowgenError, from_rules
from knowgen.domains.judged_rules import judged_rules
from knowgen.domains.rule_domain import RuleDomain

FORMS = ("plain", "default", "list")
#: Each attribute's values. A real one runs from 0 to 4, and is cut at whole numbers only.
KINDS = {
    "bits": ["0, 1"] * 5,
    "nominal": ["a, b, c", "0, 1", "a, b, c, d", "a, b, c"],
    "boxes": ["0..4"] * 3,
    "mixed": ["a, b, c", "0..4", "0, 1", "0..4"],
}


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def random_list(kind, rng, n_rules, classes="pqr"):
    """The lines of an ordered list, without a default."""
    lines = []
    for number in range(n_rules):
        features = rng.choice(len(KINDS[kind]), rng.integers(1, 4), replace=False)
        condition = " and ".join(_random_test(f"f{at}", KINDS[kind][at], rng) for at in features)
        lines.append(f"{'else ' * (number > 0)}if {condition} then {rng.choice(list(classes))}")
    return lines


def _random_test(name, values, rng):
    if values == "0..4":
        low, high = np.sort(rng.choice(5, 2, replace=False))
        return f"{name} >= {low} and {name} < {high}"
    values = values.split(", ")
    return f"{name} in {{{', '.join(rng.choice(values, rng.integers(1, len(values)), False))}}}"


def random_concept(kind, form, rng):
    """A random list, or the same as other rules. One in three leaves some inputs out."""
    attributes = [f"attribute f{at}: {values}" for at, values in enumerate(KINDS[kind])]
    has_default = form == "default" or rng.random() < 2 / 3
    while True:
        lines = [*attributes, *random_list(kind, rng, 4), *["else p"] * has_default]
        with suppress(KnowgenError):  # every input has the same class
            listed = from_rules(rules=lines)
            break
    if form == "list":
        return listed
    conditions, classes = listed.concept.spelled_out(None)
    default = 0 if form == "default" else None
    kept, names = classes != default, listed.class_names
    return RuleDomain("it", listed.schema, conditions[kept], classes[kept], names, default=default)


def cells(domain):
    """One input from each cell of the domain. All cells are equally likely."""
    axes = [np.arange(4) + 0.5 if a.is_real else range(len(a.values)) for a in domain.schema]
    grid = np.array(list(product(*axes)), dtype=float)
    return grid[domain.classify(grid) >= 0]


def regions(domain, grid):
    """For each judged rule: its class, its inputs, and by attribute the inputs next to it."""
    rules, truth = judged_rules(domain.concept).rules, domain.classify(grid)
    is_left = np.ones(len(grid), dtype=bool)
    for row, action in enumerate(rules.action):
        holds = np.column_stack(
            [
                _holds(rules.conditions, row, at, a, grid[:, at])
                for at, a in enumerate(domain.schema)
            ]
        )
        reaches = is_left.copy() if rules.ordered else True
        is_near = reaches & ((~holds).sum(axis=1) == 1) & (truth != action)
        near = {name: is_near & ~holds[:, at] for at, name in enumerate(domain.schema.names)}
        yield action, reaches & holds.all(axis=1), {k: v for k, v in near.items() if v.any()}
        is_left &= ~holds.all(axis=1)
    if rules.fallback is not None:
        yield rules.fallback, is_left, {}


def verdicts(domain, grid, answers, min_agreement="0.99"):
    """For each judged rule: its status, its agreement, and the attributes that are ignored."""
    found = []
    for action, inside, near in regions(domain, grid):
        agreement = Fraction(int((answers[inside] == action).sum()), int(inside.sum()))
        near = near or {None: domain.classify(grid) != action}
        ignored = [name for name, rows in near.items() if np.mean(answers[rows] != action) <= 0.5]
        status = "overgeneral" if ignored else "recovered"
        status = status if agreement >= Fraction(min_agreement) else "broken"
        found.append((status, round(float(agreement), 9), list(filter(None, ignored))))
    return found


def _holds(conditions, row, feature, attribute, column):
    allowed = conditions.column(feature, attribute)[row]
    if attribute.is_real:
        return (allowed[0] < column) & (column < allowed[1])
    return allowed[column.astype(int)]


def reported(score):
    """recovery.csv in the form of `verdicts`."""
    return [
        (
            r["status"],
            round(float(r["agreement"]), 9),
            r["ignored"].split("; ") if r["ignored"] else [],
        )
        for r in rows(score.tables["recovery.csv"])
    ]
