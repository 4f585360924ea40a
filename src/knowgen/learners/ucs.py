"""UCS as a scikit-learn classifier."""

from collections.abc import Callable, Sequence
from typing import Any

from knowgen.learners.kernels.ucs import train_ucs
from knowgen.learners.lcs import ClassifierSystem


class UCSClassifier(ClassifierSystem):
    """UCS, XCS's supervised sibling, which evolves only rules that name the right class.

    The algorithm is Bernadó-Mansilla and Garrell's, on XCS's conditions, GA and deletion. A rule's
    `error` is the share of its matches that were wrong.

    Parameters
    ----------
    fitness_sharing : bool, default=False
        Share fitness within each correct set, as XCS does.
    beta : float, default=0.2
        β: the learning rate of shared fitness.
    alpha : float, default=0.1
        α: the drop in shared fitness at acc₀.
    accuracy_0 : float, default=0.99
        acc₀: the share of right matches above which a rule is accurate.
    nu : float, default=10.0
        ν: how steeply fitness falls with accuracy.
    population_size, n_trials, random_state and the others
        As in `XCSClassifier`, with the same defaults. The GA and action-set subsumption work on
        the correct set.

    Attributes
    ----------
    classes_, class_count_ : ndarray of shape (n_classes,)
        The labels, and how often training has met each.
    conditions_ : {"ternary", "interval", "value_set"}
        The form of condition in use.
    feature_weights_ : ndarray of shape (n_features,) or None
        The weights in use, the largest being 1.
    n_trials_ : int
        The trials run so far.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> ucs = UCSClassifier(n_trials=2000, compaction=True, random_state=0)
    >>> ucs.fit(X, ["no", "no", "yes", "yes"]).predict([[1, 0]]).tolist()
    ['yes']
    >>> sorted(ucs.get_rules().conditions.to_strings())
    ['0#', '1#']
    """

    _train = train_ucs
    _votes_by_payoff = False

    def __init__(
        self,
        *,
        population_size: int = 500,
        n_trials: int = 50_000,
        conditions: str = "auto",
        p_dont_care: float = 0.33,
        cover_spread: float | str = "auto",
        feature_weights: str | Sequence[float] | None = None,
        fitness_sharing: bool = False,
        beta: float = 0.2,
        alpha: float = 0.1,
        accuracy_0: float = 0.99,
        nu: float = 10.0,
        accuracy: str | Callable[..., float] = "power",
        theta_ga: float = 25,
        selection: str | Callable[..., int] = "tournament",
        tournament_size: float = 0.4,
        crossover: str | Callable[..., None] = "uniform",
        p_crossover: float = 0.8,
        mutation: str | Callable[..., None] = "niche",
        p_mutation: float = 0.04,
        mutation_step: float = 0.1,
        fitness_reduction: float = 0.1,
        theta_del: float = 20,
        delta: float = 0.1,
        ga_subsumption: bool = True,
        action_set_subsumption: bool = False,
        theta_sub: float = 20,
        absumption: bool = False,
        compaction: bool = False,
        random_state: Any = None,
    ) -> None:
        self.population_size = population_size
        self.n_trials = n_trials
        self.conditions = conditions
        self.p_dont_care = p_dont_care
        self.cover_spread = cover_spread
        self.feature_weights = feature_weights
        self.fitness_sharing = fitness_sharing
        self.beta = beta
        self.alpha = alpha
        self.accuracy_0 = accuracy_0
        self.nu = nu
        self.accuracy = accuracy
        self.theta_ga = theta_ga
        self.selection = selection
        self.tournament_size = tournament_size
        self.crossover = crossover
        self.p_crossover = p_crossover
        self.mutation = mutation
        self.p_mutation = p_mutation
        self.mutation_step = mutation_step
        self.fitness_reduction = fitness_reduction
        self.theta_del = theta_del
        self.delta = delta
        self.ga_subsumption = ga_subsumption
        self.action_set_subsumption = action_set_subsumption
        self.theta_sub = theta_sub
        self.absumption = absumption
        self.compaction = compaction
        self.random_state = random_state

    def _derived_hyperparameters(self) -> dict[str, Any]:
        return {"epsilon_0": 1 - self.accuracy_0, "initial_fitness": 1.0}
