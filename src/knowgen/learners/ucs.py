"""UCS as a scikit-learn classifier."""

from typing import Any

from knowgen.learners.kernels.ucs import train_ucs
from knowgen.learners.lcs import ClassifierSystem
from knowgen.learners.lcs_parameters import with_constructor


@with_constructor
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
    classes_, class_count_, conditions_, feature_weights_, n_trials_
        As in `XCSClassifier`.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> ucs = UCSClassifier(n_trials=2000, compaction=True, random_state=0)
    >>> ucs.fit(X, ["no", "no", "yes", "yes"]).predict([[1, 0]]).tolist()
    ['yes']
    >>> sorted(ucs.get_rules().conditions.to_strings())
    ['0#', '1#']
    """

    fitness_sharing: bool = False
    accuracy_0: float = 0.99
    nu: float = 10.0

    _train = train_ucs
    _votes_by_payoff = False

    def _derived_hyperparameters(self) -> dict[str, Any]:
        return {"epsilon_0": 1 - self.accuracy_0, "initial_fitness": 1.0}
