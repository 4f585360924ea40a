"""The parameters of XCS and UCS: the defaults that they share, their ranges, and their effect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeVar, dataclass_transform

from sklearn.utils._param_validation import Interval, StrOptions

from knowgen.learners.operators import BUILT_IN
from knowgen.learners.parameters import POSITIVE, PROBABILITY, RANDOM_STATE, Count

T = TypeVar("T")

_USERS_OF_PROVEN_RULES = ("ga_subsumption", "action_set_subsumption", "absumption", "compaction")

_RATE = Interval(Real, 0, 1, closed="right")
_NOT_NEGATIVE = Interval(Real, 0, None, closed="left")
_PAYOFF = Interval(Real, 0, 1000, closed="both")
_OPERATOR = [str, callable]  # `operators.py` checks these further.
CONSTRAINTS: dict[str, list[Any]] = {
    "absumption": ["boolean"],
    "accuracy": _OPERATOR,
    "accuracy_0": [Interval(Real, 0, 1, closed="neither")],
    "action_set_subsumption": ["boolean"],
    "alpha": [_RATE],
    "average_when_young": ["boolean"],
    "beta": [_RATE],
    "compaction": ["boolean"],
    "conditions": [StrOptions({"auto", "ternary", "interval"})],
    "cover_spread": [StrOptions({"auto"}), POSITIVE],
    "crossover": _OPERATOR,
    "delta": [PROBABILITY],
    "epsilon_0": [POSITIVE],
    "feature_weights": [StrOptions({"auto"}), "array-like", None],
    "fitness_reduction": [_RATE],
    "fitness_sharing": ["boolean"],
    "ga_subsumption": ["boolean"],
    "initial_error": [_PAYOFF],
    "initial_fitness": [_RATE],
    "initial_prediction": [_PAYOFF],
    "mutation": _OPERATOR,
    "mutation_step": [POSITIVE],
    "n_trials": [Count(10**12)],
    "nu": [POSITIVE],
    "p_crossover": [PROBABILITY],
    "p_dont_care": [PROBABILITY],
    "p_explore": [PROBABILITY],
    "p_mutation": [PROBABILITY],
    "population_size": [Count(10**7)],
    "random_state": RANDOM_STATE,
    "selection": _OPERATOR,
    "theta_del": [_NOT_NEGATIVE],
    "theta_ga": [_NOT_NEGATIVE],
    "theta_sub": [_NOT_NEGATIVE],
    "tournament_size": [Interval(Real, 0.001, 1, closed="both")],
}


@dataclass_transform(kw_only_default=True, eq_default=False)
def with_constructor(cls: type[T]) -> type[T]:
    """Give a class the constructor of a dataclass of its fields, and of those that it shares.

    It must not stay a dataclass, or Hydra's `instantiate` would take its objects for configs.
    """
    shared = next(base for base in cls.__mro__ if base.__module__ == __name__)
    cls.__annotations__ = shared.__annotations__ | cls.__annotations__
    dataclass(cls, kw_only=True, eq=False, repr=False)
    delattr(cls, "__dataclass_fields__")
    return cls


@with_constructor
class SharedParameters:
    """The parameters that both XCS and UCS have. `XCSClassifier` documents them."""

    population_size: int = 500
    n_trials: int = 50_000
    conditions: str = "auto"
    p_dont_care: float = 0.33
    cover_spread: float | str = "auto"
    feature_weights: str | Sequence[float] | None = None
    beta: float = 0.2
    alpha: float = 0.1
    accuracy: str | Callable[..., float] = "power"
    theta_ga: float = 25
    selection: str | Callable[..., int] = "tournament"
    tournament_size: float = 0.4
    crossover: str | Callable[..., None] = "uniform"
    p_crossover: float = 0.8
    mutation: str | Callable[..., None] = "niche"
    p_mutation: float = 0.04
    mutation_step: float = 0.1
    fitness_reduction: float = 0.1
    theta_del: float = 20
    delta: float = 0.1
    ga_subsumption: bool = True
    action_set_subsumption: bool = False
    theta_sub: float = 20
    absumption: bool = False
    compaction: bool = False
    random_state: Any = None


def unused_parameters(params: dict[str, Any], has_reals: bool) -> dict[str, str]:
    """The reason for each parameter without effect, to follow "It has no effect, because"."""
    if any(params[kind] not in names for kind, names in BUILT_IN.items()):
        return {}  # An operator of the user's own may read any parameter.
    absumes = params["absumption"]
    is_unshared = not params.get("fitness_sharing", True)
    proves_nothing = not any(params.get(name) for name in _USERS_OF_PROVEN_RULES)
    cases = [
        (params["p_mutation"] == 0, "p_mutation is 0", ["mutation"]),
        (params["p_mutation"] == 0 and not absumes, "p_mutation is 0", ["mutation_step"]),
        (params["p_crossover"] == 0, "p_crossover is 0", ["crossover"]),
        (params["p_dont_care"] == 1, "p_dont_care is 1", ["cover_spread"]),
        (not has_reals, "the data has no real-valued column", ["cover_spread", "mutation_step"]),
        (params["selection"] == "roulette", "selection is roulette", ["tournament_size"]),
        (params["delta"] == 0 and not absumes, "delta is 0", ["theta_del"]),
        (params["beta"] == 1, "beta is 1", ["average_when_young"]),
        (is_unshared, "fitness_sharing is false", ["alpha", "beta"]),
        (proves_nothing, "subsumption, absumption and compaction are off", ["theta_sub"]),
        (
            proves_nothing and is_unshared,
            "fitness sharing, subsumption, absumption and compaction are off",
            ["accuracy_0"],
        ),
    ]
    return {name: why for holds, why, names in cases if holds for name in names if name in params}
