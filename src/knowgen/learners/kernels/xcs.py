"""XCS's trial, after Butz and Wilson, "An algorithmic description of XCS"."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowgen.compiled import Kernel, call_at, inlined
from knowgen.learners.kernels.absumption import absorb, absume
from knowgen.learners.kernels.bitsets import holds
from knowgen.learners.kernels.custom_operators import CustomOperators
from knowgen.learners.kernels.fitness import power, share_fitness
from knowgen.learners.kernels.genetic import evolve, subsume_in_set
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.matching import (
    FEW_ACTIONS,
    NO_SCORE,
    Slots,
    Workspace,
    cover,
    gather,
    is_advocated,
    match,
    score,
    sort_matches,
)
from knowgen.learners.kernels.population import NO_SLOT, Genes, Input, Population, delete_excess
from knowgen.learners.kernels.random_numbers import below, uniform

# Not imported, because the cache sees only edits to this folder. A test holds the two together.
MAX_PAYOFF = 1000.0
# An average that decays for ever would become denormal, and arithmetic on those is slow.
_NEGLIGIBLE = 1e-100


@Kernel
def train_xcs(
    pop: Population,
    genes: Genes,
    work: Workspace,
    custom: CustomOperators,
    X: NDArray[Any],
    y: NDArray[np.int32],
    start: int,
    stop: int,
    params: Hyperparameters,
) -> None:
    """Run trials `start` to `stop`, reading the rows in order and wrapping round."""
    row = start % len(X)
    for _ in range(start, stop):
        x = X[row]
        pop.totals[0].time += 1
        match(pop, genes, work, x)
        cover_missing_actions(pop, genes, work, x, params)
        action = choose_action(pop, work, params)
        niche = work.slots[: gather(pop, work, action)]
        payoff = MAX_PAYOFF * (action == y[row])
        update(pop, custom, niche, payoff, params)
        if params.absumption:
            niche = niche[: absume_wrong_rules(pop, genes, niche, x, payoff, params)]
            niche = niche[: absorb(pop, genes, niche, params)]
        if params.action_set_subsumption:
            niche = niche[: subsume_in_set(pop, genes, niche, params)]
        evolve(pop, genes, work, custom, niche, x, params)
        delete_excess(pop, genes, params)
        row = row + 1 if row + 1 < len(X) else 0


@inlined
def cover_missing_actions(
    pop: Population, genes: Genes, work: Workspace, x: Input, params: Hyperparameters
) -> None:
    """Cover each action that no matching rule has, in time in proportion to the actions."""
    n_actions = len(pop.advocates)
    if n_actions <= FEW_ACTIONS and are_all_advocated(pop, work):
        return
    sort_matches(pop, work)
    n_rules = work.starts
    for action in range(n_actions):
        n_rules[action] = work.starts[action + 1] - work.starts[action]
    for action in range(n_actions):
        missing = action
        while n_rules[missing] == 0:
            deleted = cover(pop, genes, work, x, missing, params)
            n_rules[missing] = 1
            # Making room may have deleted an earlier action's only rule.
            if (
                deleted != NO_SLOT
                and holds(work.matched, deleted)
                and not pop.rules[deleted].numerosity
            ):
                its_action = int(np.int64(pop.rules[deleted].action))
                n_rules[its_action] -= 1
                missing = its_action if its_action <= action else missing


@inlined
def are_all_advocated(pop: Population, work: Workspace) -> bool:
    for action in range(len(pop.advocates)):  # noqa: SIM110
        if not is_advocated(pop, work, action):
            return False
    return True


@inlined
def choose_action(pop: Population, work: Workspace, params: Hyperparameters) -> int:
    """A random action, for which no prediction array is needed, or else the most promising."""
    if params.p_explore >= 1.0 or uniform(pop.rng) < params.p_explore:
        return below(pop.rng, len(pop.advocates))
    sort_matches(pop, work)
    best_action, best_payoff = 0, NO_SCORE
    for action in range(len(pop.advocates)):
        payoff = score(pop, work, action, True)
        if payoff > best_payoff:
            best_action, best_payoff = action, payoff
    return best_action


@inlined
def update(
    pop: Population, custom: CustomOperators, niche: Slots, payoff: float, params: Hyperparameters
) -> None:
    """Move each estimate by β, or keep it a plain mean while the rule is younger than 1 / β."""
    set_size = 0
    for slot in niche:
        set_size += pop.rules[slot].numerosity
    for slot in niche:
        rule = pop.rules[slot]
        rule.experience += 1
        rate = max(params.beta, params.average_when_young / rule.experience)
        # The error is that of the prediction as it stood, as in Wilson (1995).
        error = rule.error + rate * (abs(payoff - rule.prediction) - rule.error)
        prediction = rule.prediction + rate * (payoff - rule.prediction)
        rule.prediction = prediction if prediction > _NEGLIGIBLE else 0.0
        rule.error = error if error > _NEGLIGIBLE else 0.0
        rule.set_size += rate * (set_size - rule.set_size)
        rule.accuracy = accuracy(error, params)
    if custom.accuracy:
        call_at(custom.accuracy, (pop.rules, niche, params))
    share_fitness(pop, niche, params)


@inlined
def accuracy(error: float, params: Hyperparameters) -> float:
    closeness = params.epsilon_0 / max(error, params.epsilon_0)
    return (1.0 if error < params.epsilon_0 else params.alpha) * power(closeness, params.nu)


@inlined
def absume_wrong_rules(
    pop: Population, genes: Genes, niche: Slots, x: Input, payoff: float, params: Hyperparameters
) -> int:
    """Narrow the rules that mispredicted. Returns how many are left, at the start of `niche`."""
    n_left = 0
    for slot in niche:
        rule = pop.rules[slot]
        if abs(payoff - rule.prediction) > MAX_PAYOFF / 2:
            absume(pop, genes, int(np.int64(slot)), x, params)
        niche[n_left] = slot
        n_left += rule.numerosity > 0
    return n_left
