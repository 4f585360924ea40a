"""What a run found and missed, as text. MLflow's preview of a CSV file reads 00001 as 1."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from knowgen.errors import shortened
from knowgen.metrics import METRICS, RECOVERED, is_estimate, show
from knowgen.rules.ruleset import Rules
from knowgen.run import Result
from knowgen.scoring.rule_text import rule_names
from knowgen.tracking.view import as_markdown

_MOST_LISTED = 100
_MOST_DESCRIBED = 3
_LONGEST_LINE = 500
_ROWS_FOR_COVERAGE = 1000
_TERMS = (
    "The concept's rules are the fewest and most general ones that give every input its class, "
    "with a default class as one rule. The optimal population, [O], adds the rules that say where "
    "each class is wrong. A rule is recovered if the model's answers follow it and depend on each "
    "of its conditions, overgeneral if they ignore a condition, and broken if they do not follow "
    "it. The training rows support a rule if one of them shows the rule, and others show that each "
    "of its conditions matters."
)
_NOTATION = " A rule is written condition:class, and # in a condition matches any value."


def description(result: Result) -> str:
    """The run's description, in Markdown, in which the user's names are not markup."""
    title = _scores(result).partition("\n")[0]
    scores = []
    for name, metric in METRICS.items():
        if metric.meaning and name in result.metrics:
            value = show(name, result.metrics[name]) + "%" * (metric.scale == "percent")
            meaning = metric.meaning + " (an estimate)" * is_estimate(name, result.metrics)
            scores.append(f"- {as_markdown(metric.title)} (`{name}`): **{value}** {meaning}")
    missed = (
        f"- {as_markdown(line)}" if line.startswith(" ") else f"\n{as_markdown(line)}\n"
        for line in missed_rules(result).splitlines()
    )
    return "\n".join([as_markdown(title), "", *scores, *missed, "", _terms(result)]).rstrip()


def missed_rules(result: Result, most: int = _MOST_DESCRIBED) -> str:
    """The first rules that were not recovered, and how many of all the training rows support."""
    shown = [str(rule) for rule in result.unrecovered[:most]]
    lines = [*_listing("Not recovered", shown, len(result.unrecovered)), result.support_summary]
    return "\n".join(lines).strip()


def summary(result: Result) -> str:
    """The text of summary.txt."""
    parts = [_scores(result), missed_rules(result, _MOST_LISTED)]
    parts += _listing("Recovered", result.recovered[:_MOST_LISTED], len(result.recovered))
    if result.rules is not None:
        order, rules = _in_order_of_importance(result.rules, result)
        names = rule_names(result.domain, rules[:_MOST_LISTED])
        if rules.prediction is not None:
            names = list(map("{}  payoff {:.0f}".format, names, rules.prediction))
        if rules.numerosity is not None:
            names = list(map("{}  numerosity {}".format, names, rules.numerosity))
        parts += _listing(f"The model's rules, {order}", names, len(rules))
    return "\n\n".join(filter(None, [*parts, textwrap.fill(_terms(result), 100)])) + "\n"


def _in_order_of_importance(rules: Rules, result: Result) -> tuple[str, Rules]:
    """A phrase that names the order, and the rules in it."""
    if rules.ordered:
        return "in the order in which they are tried", rules
    if rules.numerosity is not None:
        return "most numerous first", rules[np.argsort(-rules.numerosity, kind="stable")]
    n_matched = rules.conditions.matches(result.test.X[:_ROWS_FOR_COVERAGE]).sum(axis=1)
    return "those that match most test rows first", rules[np.argsort(-n_matched, kind="stable")]


def _scores(result: Result) -> str:
    return repr(replace(result, unrecovered=()))


def _listing(title: str, shown: Sequence[str], n_all: int) -> list[str]:
    count = f"the first {len(shown)} of {n_all:,}" if n_all > len(shown) else f"{n_all}"
    lines = (f"  {shortened(line, _LONGEST_LINE)}" for line in shown)
    return ["\n".join([f"{title} ({count}):", *lines])] if shown else []


def _terms(result: Result) -> str:
    if RECOVERED.name not in result.metrics:
        return ""
    return _TERMS if result.domain.schema.named else _TERMS + _NOTATION
