"""The kernels that Python calls: one phase of simulated annealing, and a return to the best."""

from __future__ import annotations

from typing import NamedTuple

from knowgen.compiled import Kernel, inlined
from knowgen.learners.shortest_rules.moves import (
    SearchArrays,
    below,
    grow,
    revise,
    start_from_interacting,
    start_from_neighbour,
    uniform,
)
from knowgen.learners.shortest_rules.ruleset import add_rule, description_length, take_rule

_ROUNDING_BITS = 1e-6


class Phase(NamedTuple):
    """A stretch of the search. A pair is a value at its start and at its end."""

    #: On average, a round revises every condition of every rule once.
    n_rounds: float
    temperature: tuple[float, float]
    reward: tuple[float, float]
    #: The penalty, as a multiple of the reward.
    strictness: tuple[float, float]
    #: The rules that a round grows from nothing, and from conditions that interact.
    n_fresh: float
    n_interacting: float
    #: The rules that a round grows from each rule of the set.
    n_neighbours: float


@Kernel
def anneal(work: SearchArrays, phase: Phase, last_step: int) -> None:
    """Make moves until the phase ends or the step is reached. A later call goes on from there."""
    state, rules = work.state[0], work.rules
    totals = rules.totals[0]
    while state.progress < 1 and state.n_steps < last_step:
        state.temperature = _between(phase.temperature, state.progress)
        state.reward = _between(phase.reward, state.progress)
        state.penalty = _between(phase.strictness, state.progress) * state.reward

        n_revisions = totals.n_conditions + totals.n_rules
        n_neighbours = phase.n_neighbours * totals.n_rules
        n_moves = n_revisions + n_neighbours + phase.n_interacting + phase.n_fresh
        state.progress += 1 / (phase.n_rounds * n_moves)
        move = uniform(state) * n_moves

        if move < n_revisions or totals.n_rules == len(rules.sizes):
            rule = below(state, totals.n_rules)
            size, gain = revise(work, take_rule(rules, work.table, work.counter, rule, work.draft))
        else:
            size = 0
            if move < n_revisions + n_neighbours:
                size = start_from_neighbour(work)
            elif move < n_revisions + n_neighbours + phase.n_interacting:
                size = start_from_interacting(work)
            size, gain = grow(work, size)
        if gain > 0:
            add_rule(rules, work.table, work.counter, work.draft[:size])
        _keep_if_best(work)


@Kernel
def return_to_best(work: SearchArrays) -> None:
    """Make the best rules the present ones, and measure their description afresh."""
    state, rules = work.state[0], work.rules
    while rules.totals[0].n_rules:
        take_rule(rules, work.table, work.counter, 0, work.draft)
    for rule in range(state.best_n_rules):
        conditions = work.best_conditions[rule, : work.best_sizes[rule]]
        add_rule(rules, work.table, work.counter, conditions)
    state.best_bits = _present_bits(work)


@inlined
def _between(ends: tuple[float, float], progress: float) -> float:
    return ends[0] + progress * (ends[1] - ends[0])


@inlined
def _present_bits(work: SearchArrays) -> float:
    totals, n_rows = work.rules.totals[0], len(work.rules.n_covering)
    return description_length(totals.rule_bits, totals.n_rules, totals.n_errors, n_rows, 2)


@inlined
def _keep_if_best(work: SearchArrays) -> None:
    state, rules = work.state[0], work.rules
    bits = _present_bits(work)
    if bits < state.best_bits - _ROUNDING_BITS:
        state.best_bits, state.best_n_rules = bits, rules.totals[0].n_rules
        for rule in range(state.best_n_rules):
            work.best_sizes[rule] = rules.sizes[rule]
            for position in range(rules.sizes[rule]):
                work.best_conditions[rule, position] = rules.conditions[rule, position]
