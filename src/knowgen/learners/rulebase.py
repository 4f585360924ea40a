"""A classifier system's population, as Python sees it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.compiled import short_chunks
from knowgen.learners.forms import Form, IntervalForm, TernaryForm
from knowgen.learners.input_checks import row_blocks
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.intervals import IntervalGenes
from knowgen.learners.kernels.matching import Workspace, score_inputs
from knowgen.learners.kernels.population import Genes, Population, insert_first
from knowgen.rules.ruleset import MAX_PAYOFF


@dataclass(eq=False)
class RuleBase:
    """A population with its conditions. Inputs are packed words or floats, as the genes take."""

    pop: Population
    genes: Genes
    params: Hyperparameters
    #: XCS votes by the payoff that rules predict, and UCS by their fitness alone.
    by_payoff: bool
    form: Form

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "settings" in state:  # Written by release 1.
            self.params = self.__dict__.pop("settings")
            self.form = IntervalForm() if isinstance(self.genes, IntervalGenes) else TernaryForm()
        # A copy must not share arrays, and joblib may hand back read-only memory maps.
        self.pop, self.genes = _copied(self.pop), _copied(self.genes)

    @property
    def slots(self) -> NDArray[np.intp]:
        """The slots that hold a rule."""
        return np.flatnonzero(self.pop.rules["numerosity"][: 64 * self.pop.totals[0].n_words])

    def scores(self, inputs: NDArray[Any]) -> NDArray[np.float64]:
        """A column for each action; negative where no matching rule advocates it."""
        scores = np.empty((len(inputs), len(self.pop.advocates)))
        work = Workspace.for_population(self.pop)
        for rows in short_chunks(0, len(inputs)):
            score_inputs(self.pop, self.genes, work, inputs[rows], self.by_payoff, scores[rows])
        return scores

    def decide(self, inputs: NDArray[Any], fallback: int) -> NDArray[np.intp]:
        decisions = np.empty(len(inputs), np.intp)
        for rows in row_blocks(len(inputs), len(self.pop.advocates)):
            scores = self.scores(inputs[rows])
            best = scores.argmax(axis=1)
            decisions[rows] = np.where(scores[np.arange(len(best)), best] < 0, fallback, best)
        return decisions

    def mean_specificity(self) -> float:
        slots = self.slots
        copies = self.pop.rules["numerosity"][slots]
        return float(self.form.specificity(self.genes, slots) @ copies / max(copies.sum(), 1))

    def system_error(self, inputs: NDArray[Any], y: NDArray[np.int32], fallback: int) -> float:
        """How far the best action's predicted payoff is from its payoff, as a share of the most."""
        scores = self.scores(inputs)
        expected = scores.max(axis=1)
        chosen = np.where(expected < 0, fallback, scores.argmax(axis=1))
        return float(np.abs(expected.clip(min=0) / MAX_PAYOFF - (chosen == y)).mean())

    def keeping(self, slots: NDArray[np.intp]) -> RuleBase:
        """A newly indexed rule base with only these rules, in this order from slot 0."""
        genes = self.genes.taking(slots)
        pop = Population.empty(genes, len(self.pop.advocates), int(self.pop.rng[0]), self.pop.guide)
        pop.totals["time"] = self.pop.totals["time"]
        pop.rules[: len(slots)] = self.pop.rules[slots]
        for part in short_chunks(0, len(slots)):
            insert_first(pop, genes, part.stop - part.start, self.params)
        return replace(self, pop=pop, genes=genes)


def _copied(part: Any) -> Any:
    if isinstance(part, tuple):
        return type(part)(*map(_copied, part))
    return np.array(part) if isinstance(part, np.ndarray) else part
