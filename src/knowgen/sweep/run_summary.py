"""What a run found and missed, as plain text. MLflow's preview of a CSV file reads 00001 as 1."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

from knowgen.errors import shortened
from knowgen.run import Result
from knowgen.scoring.recovery import rule_names

_MOST_LISTED = 100
_MOST_DESCRIBED = 3
_LONGEST_LINE = 500
_TERMS = (
    "The concept's rules, [B], are the fewest and most general ones that give every input its "
    "class. The optimal population, [O], adds the rules that say where each class is wrong. A rule "
    "is recovered if the model's answers follow it and depend on each of its conditions, "
    "overgeneral if they ignore a condition, and broken if they do not follow it."
)
_NOTATION = " A rule is written condition:class, and # in a condition matches any value."


def description(result: Result) -> str:
    """Markdown. Indented as code, the user's names are not read as markup."""
    text = "\n\n".join([_scores(result), *_faults(result, _MOST_DESCRIBED)])
    code = "\n".join(f"    {shortened(line, _LONGEST_LINE)}" for line in text.splitlines())
    return f"{code}\n\n{_terms(result)}".rstrip()


def summary(result: Result) -> str:
    parts = [_scores(result), *_faults(result, _MOST_LISTED)]
    if "pct_recovered" in result.metrics and (optimal := result.domain.optimal) is not None:
        best, missed = optimal.best_action, {fault.rule for fault in result.unrecovered}
        # Of a [B] too large to judge whole, a rule without a fault may not have been judged.
        if round(len(best) * (1 - result.metrics["pct_recovered"] / 100)) == len(missed):
            names = rule_names(result.domain, best[: _MOST_LISTED + len(missed)])
            found = [name for name in names if name not in missed][:_MOST_LISTED]
            parts += _listing("Recovered", found, len(best) - len(missed))
    if (rules := result.rules) is not None:
        names = rule_names(result.domain, rules[:_MOST_LISTED])
        if rules.prediction is not None:
            names = list(map("{}  payoff {:.0f}".format, names, rules.prediction))
        parts += _listing("The model's rules, as in rules.csv", names, len(rules))
    return "\n\n".join([*parts, textwrap.fill(_terms(result), 100)]).rstrip() + "\n"


def _scores(result: Result) -> str:
    return repr(replace(result, unrecovered=()))


def _faults(result: Result, most: int) -> list[str]:
    shown = [str(fault) for fault in result.unrecovered[:most]]
    return _listing("Not recovered", shown, len(result.unrecovered))


def _listing(title: str, shown: Sequence[str], n_all: int) -> list[str]:
    count = f"the first {len(shown)} of {n_all:,}" if n_all > len(shown) else f"{n_all}"
    lines = (f"  {shortened(line, _LONGEST_LINE)}" for line in shown)
    return ["\n".join([f"{title} ({count}):", *lines])] if shown else []


def _terms(result: Result) -> str:
    if "pct_recovered" not in result.metrics:
        return ""
    return _TERMS if result.domain.schema.named else _TERMS + _NOTATION
