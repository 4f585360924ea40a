"""Which of a classifier system's parameters the others leave without effect."""

from collections.abc import Mapping
from typing import Any

from knowgen.learners.operators import BUILT_IN

_USERS_OF_PROVEN_RULES = ("ga_subsumption", "action_set_subsumption", "absumption", "compaction")


def unused_in_classifier_system(params: Mapping[str, Any], has_reals: bool) -> dict[str, str]:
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
