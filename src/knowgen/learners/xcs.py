"""XCS as a scikit-learn classifier."""

from typing import Any

from knowgen.learners.kernels.xcs import train_xcs
from knowgen.learners.lcs import ClassifierSystem
from knowgen.learners.lcs_parameters import with_constructor


@with_constructor
class XCSClassifier(ClassifierSystem):
    """Wilson's XCS, which evolves a map from every input and action to its payoff, 1000 or 0.

    The algorithm is Butz and Wilson's, with ternary conditions on bits, intervals on real columns
    and sets of values on nominal ones.

    Parameters
    ----------
    population_size : int, default=500
        N: the most microclassifiers that are held.
    n_trials : int, default=50_000
        The number of examples presented.
    conditions : str, default="auto"
        "ternary", "interval", or "auto", which follows the columns.
    p_dont_care : float, default=0.33
        P#: the chance that covering leaves a column open.
    cover_spread : float or str, default="auto"
        s₀: a new interval's reach, as a share of the range; auto is columns / 8.
    feature_weights : str or array-like or None, default=None
        A weight for each feature, or "auto", to guide covering and mutation.
    beta : float, default=0.2
        β: the learning rate.
    average_when_young : bool, default=True
        MAM: estimates are plain means for the first 1 / β updates.
    alpha : float, default=0.1
        α: the drop in accuracy at ε₀.
    epsilon_0 : float, default=10.0
        ε₀: the error below which a rule is accurate; payoffs are 0 and 1000.
    nu : float, default=5.0
        ν: how steeply accuracy falls with error.
    p_explore : float, default=1.0
        p_explr: the chance of a random action in place of the best.
    accuracy : str or callable, default="power"
        "power", the usual accuracy function, or a function of your own.
    theta_ga : float, default=25
        θ_GA: trials that a niche waits between runs of the GA.
    selection : str or callable, default="tournament"
        "tournament", "roulette", or a function of your own (docs/operators.md).
    tournament_size : float, default=0.4
        τ: the chance that a microclassifier enters a tournament.
    crossover : str or callable, default="uniform"
        "uniform", "two_point", or a function of your own.
    p_crossover : float, default=0.8
        χ: the chance of crossover.
    mutation : str or callable, default="niche"
        "niche", whose offspring still match the input, "free", or a function of your own.
    p_mutation : float, default=0.04
        μ: the chance of mutation for each symbol or bound, and for the action.
    mutation_step : float, default=0.1
        m₀: the furthest that a bound moves, as a share of the range.
    fitness_reduction : float, default=0.1
        The share of its parents' fitness that an offspring starts with.
    theta_del : float, default=20
        θ_del: the experience after which low fitness hastens deletion.
    delta : float, default=0.1
        δ: low fitness, as a share of the population's mean.
    ga_subsumption : bool, default=True
        An accurate parent absorbs offspring inside it.
    action_set_subsumption : bool, default=False
        An accurate rule absorbs the action set's rules inside it.
    theta_sub : float, default=20
        θ_sub: the experience after which a rule may subsume.
    initial_prediction : float, default=10.0
        p_I: a covering rule's prediction.
    initial_error : float, default=0.0
        ε_I: a covering rule's error.
    initial_fitness : float, default=0.01
        F_I: a covering rule's fitness.
    absumption : bool, default=False
        Narrow the rules that prove too general, and keep the accurate ones.
    compaction : bool, default=False
        End by keeping only the rules that the training data needs.
    random_state : int, numpy generator or None, default=None
        Seeds the whole of the training.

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
    >>> xcs = XCSClassifier(n_trials=2000, compaction=True, random_state=0)
    >>> xcs.fit(X, ["no", "no", "yes", "yes"]).predict([[1, 0]]).tolist()
    ['yes']
    >>> sorted(xcs.get_rules().conditions.to_strings())
    ['0#', '0#', '1#', '1#']
    """

    average_when_young: bool = True
    epsilon_0: float = 10.0
    nu: float = 5.0
    p_explore: float = 1.0
    initial_prediction: float = 10.0
    initial_error: float = 0.0
    initial_fitness: float = 0.01

    _train = train_xcs
    _votes_by_payoff = True

    def _derived_hyperparameters(self) -> dict[str, Any]:
        return {"fitness_sharing": True}
