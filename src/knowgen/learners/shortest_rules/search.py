"""The search for each class's rules: its phases, its share of the effort, and when it stops."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from knowgen.learners.shortest_rules.annealing import Phase, anneal, return_to_best
from knowgen.learners.shortest_rules.counting import ConditionTable, CountBuffers
from knowgen.learners.shortest_rules.interactions import sample_interacting
from knowgen.learners.shortest_rules.moves import STATE, SearchArrays
from knowgen.learners.shortest_rules.ruleset import MAX_CONDITIONS, RuleSet

#: Compiled code cannot see Ctrl-C, so it returns this often.
_STEPS_AT_ONCE = 1000
#: A search stops after `max_steps` / 25,000 steps in vain for each bit of the description, up to
#: 1,000 bits: a long description leaves more to find than a short one.
_PATIENCE_PER_BIT, _MAX_PATIENT_BITS = 1 / 25_000, 1000
#: Of two classes, the one with the shorter description gets so many times the other's steps.
_LEAD = 3


def exploring(rng: np.random.Generator) -> Phase:
    """A phase that first breaks up impure rules, and then pays well for covering the rest.

    Its weights are random, since those that work depend on the concept and the noise.
    """
    reward = math.exp(rng.uniform(math.log(2.0), math.log(16.0)))
    return Phase(
        n_rounds=6.0,
        temperature=(0.35, 0.35),
        reward=(reward, 2.5 * reward),
        strictness=(rng.uniform(3.5, 7.5), 1.3),
        n_fresh=2.0,
        n_interacting=1.2,
        n_neighbours=2.5,
    )


def settling(rules: RuleSet) -> Phase:
    """A cooling phase in which a row is worth what one more error would add to the description."""
    n_rows, n_errors = len(rules.n_covering), int(rules.totals[0].n_errors)
    reward = math.log2(max((n_rows - n_errors) / (n_errors + 1), 1.7))
    return Phase(
        n_rounds=5.0,
        temperature=(0.4, 0.05),
        reward=(reward, reward),
        strictness=(1.0, 1.0),
        n_fresh=0.5,
        n_interacting=0.5,
        n_neighbours=1.0,
    )


class Search:
    """Simulated annealing over the rules that tell the positive rows from all others."""

    def __init__(
        self,
        table: ConditionTable,
        is_positive: NDArray[np.bool_],
        max_steps: int,
        rng: np.random.Generator,
    ) -> None:
        rules, state = RuleSet.empty(is_positive), np.zeros(1, STATE)
        state["seed"] = rng.integers(2**63)
        self.work = SearchArrays(
            table=table,
            rules=rules,
            counter=CountBuffers.beside(table),
            state=state,
            draft=np.zeros(MAX_CONDITIONS, np.int32),
            scores=np.zeros(len(table.cost), np.float32),
            interacting=sample_interacting(table, is_positive, rng),
            best_conditions=np.zeros_like(rules.conditions),
            best_sizes=np.zeros_like(rules.sizes),
        )
        self._state, self._max_steps = state[0], max_steps
        self.start_from([])
        self._phases = self._cycles(rng)
        self._phase = next(self._phases)
        self._bits_at_last_gain, self._step_of_last_gain = self.bits, 0

    @property
    def bits(self) -> float:
        """The length of the shortest description so far."""
        return float(self._state.best_bits)

    @property
    def n_steps(self) -> int:
        return int(self._state.n_steps)

    @property
    def is_over(self) -> bool:
        patience = self._max_steps * _PATIENCE_PER_BIT * min(self.bits, _MAX_PATIENT_BITS)
        return self.n_steps >= min(self._max_steps, self._step_of_last_gain + patience)

    def advance(self) -> None:
        """Search for a moment."""
        last_step = min(self.n_steps + _STEPS_AT_ONCE, self._max_steps)
        while self.n_steps < last_step:
            anneal(self.work, self._phase, last_step)
            if self._state.progress >= 1:
                self._phase, self._state.progress = next(self._phases), 0
        if self.bits <= self._bits_at_last_gain - 1:
            self._bits_at_last_gain, self._step_of_last_gain = self.bits, self.n_steps

    def start_from(self, rules: Sequence[Sequence[int]]) -> None:
        """Take these rules as both the present ones and the best so far."""
        self._state.best_n_rules = len(rules)
        for index, rule in enumerate(rules):
            self.work.best_conditions[index, : len(rule)] = rule
            self.work.best_sizes[index] = len(rule)
        return_to_best(self.work)

    def finish(self) -> list[list[int]]:
        """The conditions of each of the best rules, once they have settled for the last time."""
        return_to_best(self.work)
        phase = settling(self.work.rules)._replace(temperature=(0.0, 0.0))
        self._state.progress = 0
        while self._state.progress < 1:
            anneal(self.work, phase, self.n_steps + _STEPS_AT_ONCE)
        sizes = self.work.best_sizes[: self._state.best_n_rules]
        return [self.work.best_conditions[rule, :size].tolist() for rule, size in enumerate(sizes)]

    def _cycles(self, rng: np.random.Generator) -> Iterator[Phase]:
        while True:
            yield exploring(rng)
            yield settling(self.work.rules)


def run_searches(searches: Sequence[Search]) -> None:
    """Run every class's search to its end. Of two classes only one needs rules, so they race."""
    if len(searches) == 2:
        while True:
            leader, other = sorted(searches, key=lambda search: search.bits)
            if leader.is_over:
                return
            (other if _LEAD * other.n_steps < leader.n_steps else leader).advance()
    for search in searches:
        while not search.is_over:
            search.advance()
