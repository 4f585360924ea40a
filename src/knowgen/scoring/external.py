"""Scoring a model, a function or a set of rules that was made elsewhere."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from knowgen.domains.base import Dataset, Domain
from knowgen.domains.concept import Concept
from knowgen.domains.planted import PlantedDomain
from knowgen.errors import KnowgenError, first_few
from knowgen.formats.populations import read_population, rules_from_strings
from knowgen.learners.adapter import Adapter
from knowgen.rules.ruleset import Rules
from knowgen.rules.voting import vote
from knowgen.scoring import display
from knowgen.scoring.learned_rule_status import rule_scores
from knowgen.scoring.missed_rule import MissedRule
from knowgen.scoring.optimal_rules import optimal_rules
from knowgen.scoring.prediction_scores import PredictionScorer, PredictionScores
from knowgen.scoring.rule_text import rule_names
from knowgen.settings import Settings, Stream

_DEFAULTS = Settings()


@dataclass(frozen=True, repr=False)
class Score:
    """The scores of a model or of a set of rules.

    Attributes
    ----------
    metrics
        Their values, under the names that a run logs.
    missing
        Rules of [O] that the set lacks; of [B], if it is not a complete action map.
    overgeneral, overspecific
        The set's own rules that have this status.
    unrecovered
        The concept's rules that the answers do not follow, those with most inputs first.
    tables
        The text of recovery.csv and influence.csv, where they apply.
    untestable
        Sentences that name the rules and conditions which no row of a planted concept can test.
    """

    metrics: dict[str, float]
    missing: list[str]
    overgeneral: list[str]
    overspecific: list[str]
    unrecovered: list[MissedRule] = field(default_factory=list)
    tables: dict[str, str] = field(default_factory=dict)
    untestable: Sequence[str] = ()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"unrecovered": [], "tables": {}} | state)  # release 1 had neither

    def __repr__(self) -> str:
        return display.as_text("Score", self.metrics, self.unrecovered, self._notes)

    def _repr_html_(self) -> str:
        return display.as_html("Score", self.metrics, self.unrecovered, self._notes)

    @property
    def _notes(self) -> list[str]:
        kinds = {name: getattr(self, name) for name in ("missing", "overgeneral", "overspecific")}
        lists = [f"{kind.title()}: {first_few(rules)}" for kind, rules in kinds.items() if rules]
        return [*self.untestable, *lists]


def score_file(
    domain: Domain,
    path: str | Path,
    settings: Settings = _DEFAULTS,
    *,
    ordered: bool | None = None,
    classes: Sequence[str] | None = None,
    payoffs: Sequence[float] | None = None,
    linear_at_centre: bool = False,
) -> Score:
    """Score a file of rules: a run's rules.csv, or what another tool saved or printed.

    Parameters
    ----------
    domain, settings, ordered, classes
        As for `score_rules`.
    path
        The file.
    payoffs
        What the tool paid for a wrong answer and for a right one.
    linear_at_centre
        Whether to score xcsf's linear predictions by their value at each rule's centre.

    Returns
    -------
    Score
    """
    rules = read_population(
        path,
        domain.schema,
        domain.class_names,
        ordered=ordered,
        classes=classes,
        payoffs=payoffs,
        linear_at_centre=linear_at_centre,
    )
    return score_rules(domain, rules, settings)


def score_rules(
    domain: Domain,
    rules: Rules | Iterable[str],
    settings: Settings = _DEFAULTS,
    *,
    ordered: bool | None = None,
    classes: Sequence[str] | None = None,
) -> Score:
    """Score a set or a list of rules.

    Parameters
    ----------
    domain
        The domain whose concept they are scored against.
    rules
        `Rules` whose actions are class indices, or strings that name their classes.
    settings
        The thresholds, and the `n_test` and seed of the test set.
    ordered
        True if the first rule that matches decides, and False for a vote. With None the rules must
        say which, unless both give the same answers.
    classes
        The class that each number 0, 1, ... in the strings stands for.

    Returns
    -------
    Score

    >>> from knowgen import Multiplexer
    >>> rules = ["00#:0", "01#:1", "1#0:0", "1##:1"]
    >>> score = score_rules(Multiplexer(bits=3), rules, ordered=False)
    >>> score.metrics["pct_best_action"], score.missing, score.overgeneral
    (75.0, ['1#1:1'], ['1##:1'])
    """
    concept, test = _concept_and_test_set(domain, settings)
    schema, names = concept.schema, concept.class_names
    if not isinstance(rules, Rules):
        rules = rules_from_strings(
            rules,
            len(schema),
            names,
            "The rule set",
            schema=schema,
            ordered=ordered,
            classes=classes,
        )
    default = [] if rules.fallback is None else [rules.fallback]
    actions = [*np.unique(rules.action).tolist(), *default]
    if strays := [action for action in actions if action not in range(len(names))]:
        raise KnowgenError(
            f"The rules' actions must be class indices, 0 to {len(names) - 1}, not {strays[0]!r}."
        )
    rules = replace(rules, action=rules.action.astype(np.int64), ordered=ordered or rules.ordered)
    rules = rules.over(schema)
    classify = partial(vote, rules, n_classes=len(names))
    scorer = PredictionScorer(concept, classify, len(names), settings, rules, rules_are_exact=True)
    found = scorer.scores(test)
    del found.metrics["rules_reproduce_model"]
    return _score(concept, found, rules, settings)


def score_model(domain: Domain, model: Any, settings: Settings = _DEFAULTS) -> Score:
    """Score a model that was trained elsewhere, or a function.

    Parameters
    ----------
    domain, settings
        As for `score_rules`.
    model
        A fitted classifier, or a function from rows to their classes, by name or by index. A
        function gets a matrix, or a DataFrame if some attributes are nominal.

    Returns
    -------
    Score

    >>> from knowgen import Multiplexer
    >>> score = score_model(Multiplexer(bits=3), lambda X: X[:, 1])
    >>> score.metrics["exact_accuracy"], score.metrics["pct_recovered"]
    (0.75, 0.0)
    """
    if isinstance(model, type) or not (hasattr(model, "predict") or callable(model)):
        raise KnowgenError(
            f"score_model takes a fitted model with `predict`, or a function, not {model!r}."
        )
    concept, test = _concept_and_test_set(domain, settings)
    model = model if hasattr(model, "predict") else _Function(model)
    learner = Adapter.trained(model, concept.schema, concept.class_names, test.X)
    rules, n_classes = learner.rules(), len(concept.class_names)
    scorer = PredictionScorer(
        concept,
        learner.predict,
        n_classes,
        settings,
        rules,
        rules_are_exact=learner.wrapper.rules_are_exact,
    )
    with learner.watched(*scorer.workload(test)):
        return _score(concept, scorer.scores(test), rules, settings)


class _Function:
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.predict, self.__name__ = function, getattr(function, "__name__", "The function")


def _concept_and_test_set(domain: Domain, settings: Settings) -> tuple[Concept, Dataset]:
    if (concept := domain.for_seed(settings.seed_of_data).concept) is None:
        raise KnowgenError(f"{domain.name} is data without a known concept to score against.")
    if isinstance(domain, PlantedDomain):
        return concept, domain.split(settings.rng(Stream.TEST))[1]
    return concept, concept.sample(settings.n_test, settings.rng(Stream.TEST))


def _score(
    concept: Concept, found: PredictionScores, rules: Rules | None, settings: Settings
) -> Score:
    score = Score(found.metrics, [], [], [], found.unrecovered, found.tables, found.untestable)
    if rules is None:
        return score

    def names(chosen: Rules) -> list[str]:
        return sorted(set(rule_names(concept, chosen)))

    written = rule_scores(concept, optimal_rules(concept, settings.min_overlap), rules)
    statuses = np.full(len(rules), "") if written.statuses is None else written.statuses
    return replace(
        score,
        metrics=written.metrics | found.metrics,
        missing=[] if written.missing is None else names(written.missing),
        overgeneral=names(rules[statuses == "overgeneral"]),
        overspecific=names(rules[statuses == "overspecific"]),
    )
