"""Fitness as a rule's share of its niche's accuracy."""

from knowgen.compiled import inlined
from knowgen.learners.kernels.hyperparameters import Hyperparameters
from knowgen.learners.kernels.matching import Slots
from knowgen.learners.kernels.population import Population, keep_vote_bounded

_LEAST_ACCURACY = 1e-200


@inlined
def power(base: float, exponent: float) -> float:
    """`base ** exponent`, without the slow `pow` for XCS's usual 5 and UCS's 10."""
    fifth = (base * base) * (base * base) * base
    if exponent == 5.0:
        return fifth
    return fifth * fifth if exponent == 10.0 else float(base**exponent)


@inlined
def share_fitness(pop: Population, niche: Slots, params: Hyperparameters) -> None:
    total = gain = 0.0
    for slot in niche:
        rule = pop.rules[slot]
        rule.accuracy = max(rule.accuracy, _LEAST_ACCURACY)  # A steep ν can round it to zero.
        total += rule.accuracy * rule.numerosity
    per_unit = 1.0 / total
    for slot in niche:
        rule = pop.rules[slot]
        step = params.beta * (rule.accuracy * rule.numerosity * per_unit - rule.fitness)
        rule.fitness += step
        gain += step
        keep_vote_bounded(pop, slot, params)
    pop.totals[0].fitness += gain
