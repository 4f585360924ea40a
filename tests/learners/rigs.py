"""Data, and a way to put chosen rules into the kernels' population."""

from dataclasses import fields

import numpy as np
import pandas as pd

from knowgen.bits import pack
from knowgen.learners.forms import TernaryForm
from knowgen.learners.kernels.custom_operators import CustomOperators
from knowgen.learners.kernels.matching import Workspace
from knowgen.learners.kernels.population import SPARE_SLOTS, Population, insert, take_slot
from knowgen.learners.kernels.ternary import TernaryGenes
from knowgen.learners.rulebase import RuleBase
from knowgen.rules.conditions import Ternary
from tests.learners.slow_xcs import Rule

STATISTICS = [field.name for field in fields(Rule)][1:]
ADDRESS_BITS = {6: 2, 11: 3, 20: 4}


def multiplexer(n_bits, n_rows, seed=0):
    k = ADDRESS_BITS[n_bits]
    X = np.random.default_rng(seed).integers(0, 2, (n_rows, n_bits), dtype=np.uint8)
    return X, X[np.arange(n_rows), k + X[:, :k] @ 2 ** np.arange(k)[::-1]]


def optimal_rules(n_bits, only_right=False):
    k = ADDRESS_BITS[n_bits]
    return {
        (f"{address:0{k}b}" + ("#" * address + str(bit)).ljust(2**k, "#"), action)
        for address in range(2**k)
        for bit in (0, 1)
        for action in ([bit] if only_right else [0, 1])
    }


def problem(kind, n_rows=300):
    """Three classes on five bits, 70 bits, real values, both, or those and nominal columns.

    After a name, " with gaps" makes a tenth of the cells missing.
    """
    if kind.endswith(" with gaps"):
        X, y = problem(kind.split()[0], n_rows)
        gaps = np.random.default_rng(2).random(X.shape) < 0.1
        return X.mask(gaps) if kind.startswith("nominal") else np.where(gaps, np.nan, X), y
    rng = np.random.default_rng(1)
    bits, reals = rng.integers(0, 2, (n_rows, 70)), rng.normal(5, 3, (n_rows, 3))
    if kind == "real":
        return reals, (reals[:, :2] > 5).sum(axis=1)
    if kind == "mixed":
        return np.hstack([bits[:, :2], reals]), bits[:, 0] + (reals[:, 0] > 5)
    if kind == "nominal":
        colour, code = rng.choice(["red", "green", "blue"], n_rows), rng.integers(0, 20, n_rows)
        columns = {"colour": colour, "size": reals[:, 0], "code": code, "flag": bits[:, 0]}
        X = pd.DataFrame(columns).astype({"code": pd.CategoricalDtype(range(20))})
        return X, (colour != "green").astype(int) + (reals[:, 0] > 5)
    X = bits if kind == "wide" else bits[:, :5]
    return X, X[:, 0] + X[:, -1]


def matches(rules, X):
    """A row for each rule and a column for each input, by the conditions' own matching."""
    return rules.conditions.matches(rules.schema.encode(pd.DataFrame(X)))


def held(model):
    rules = model.get_rules()
    return set(zip(rules.conditions.to_strings(), rules.action.tolist(), strict=True))


def everything(model):
    """All that a model has learned, in a form that `==` compares."""
    base = model._base
    return base.form.conditions(base.genes, base.slots).to_strings(), base.pop.rules[
        base.slots
    ].tolist()


def words(x):
    return pack([[int(bit) for bit in x]])[0]


class Rig:
    """Rule i of `rules` in slot i, for calling the kernels' parts as plain Python."""

    def __init__(self, model, rules, n_actions=2):
        self.params = model._hyperparameters(len(rules[0].condition))
        self.genes = TernaryGenes.empty(
            model.population_size + SPARE_SLOTS, len(rules[0].condition)
        )
        self.pop = Population.empty(self.genes, n_actions, seed=0)
        self.work, self.custom = (
            Workspace.for_population(self.pop),
            CustomOperators.none(self.pop, self.genes),
        )
        for rule in rules:
            insert(self.pop, self.genes, self.build(rule), self.params)
        self.niche = np.arange(len(rules), dtype=np.uint32)

    def build(self, rule):
        slot = take_slot(self.pop)
        self.write(slot, rule.condition)
        for name in STATISTICS:
            self.pop.rules[name][slot] = getattr(rule, name)
        return slot

    def write(self, slot, condition):
        masks = Ternary.from_strings([condition])
        self.genes.table["care"][slot] = masks.care[0]
        self.genes.table["value"][slot] = masks.value[0]

    def read(self, slot):
        masks = self.genes.table[[slot]]
        return Ternary(masks["care"], masks["value"], self.genes.n_alleles).to_strings()[0]

    def rules(self):
        return as_slow_rules(RuleBase(self.pop, self.genes, self.params, True, TernaryForm()))


def as_slow_rules(base):
    conditions = base.form.conditions(base.genes, base.slots).to_strings()
    rows = base.pop.rules[base.slots][STATISTICS].tolist()
    return [Rule(condition, *row) for condition, row in zip(conditions, rows, strict=True)]
