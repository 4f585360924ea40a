"""What a run found and missed, as plain text. MLflow's preview of a CSV file reads 00001 as 1."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

from knowgen.errors import shortened
from knowgen.metrics import RECOVERED
from knowgen.run import Result
from knowgen.scoring.rule_text import rule_names

_MOST_LISTED = 100
_MOST_DESCRIBED = 3
_LONGEST_LINE = 500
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
    """The run's description, in Markdown. Indented as code, the user's names are not markup."""
    text = "\n\n".join(filter(None, [_scores(result), missed_rules(result)]))
    code = "\n".join(f"    {shortened(line, _LONGEST_LINE)}" for line in text.splitlines())
    return f"{code}\n\n{_terms(result)}".rstrip()


def missed_rules(result: Result, most: int = _MOST_DESCRIBED) -> str:
    """The first rules that were not recovered, and how many of all the training rows support."""
    shown = [str(rule) for rule in result.unrecovered[:most]]
    lines = [*_listing("Not recovered", shown, len(result.unrecovered)), result.support_summary]
    return "\n".join(lines).strip()


def summary(result: Result) -> str:
    """The text of summary.txt."""
    parts = [_scores(result), missed_rules(result, _MOST_LISTED)]
    parts += _listing("Recovered", result.recovered[:_MOST_LISTED], len(result.recovered))
    if (rules := result.rules) is not None:
        names = rule_names(result.domain, rules[:_MOST_LISTED])
        if rules.prediction is not None:
            names = list(map("{}  payoff {:.0f}".format, names, rules.prediction))
        parts += _listing("The model's rules, as in rules.csv", names, len(rules))
    return "\n\n".join(filter(None, [*parts, textwrap.fill(_terms(result), 100)])) + "\n"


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
