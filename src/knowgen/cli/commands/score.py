"""`knowgen score`: the scores of a rule file from any tool against the domain."""

import json
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from knowgen.cli import terminal
from knowgen.cli.commands.one_config import Request
from knowgen.cli.config import overrides, params
from knowgen.errors import KnowgenError
from knowgen.scoring import Score, score_file

_MOST_RULES_SHOWN = 10
_READING_KEYS = ("ordered", "classes", "payoffs", "linear_at_centre")


def main(options: Namespace) -> int:
    typed = overrides.parse(options.overrides)
    if (rules := overrides.take(typed, "rules")) is None:
        raise KnowgenError("Name the file to score, as in rules=population.csv.")
    reading = {key: typed.pop(key).values[0] for key in _READING_KEYS if key in typed}
    request = Request.of(typed, options, reads=rules)
    settings = params.settings_of(request.config)
    score = score_file(request.domain, Path(rules).expanduser(), settings, **reading)
    lines = [f"{rules} against {request.domain.name}", "", *_lines(score)]
    terminal.say("\n".join(lines), is_result=True)
    if request.out:
        request.write(json.dumps(score.metrics | _wrong_rules(score), indent=2) + "\n")
    return 0


def _wrong_rules(score: Score) -> dict[str, list[str]]:
    kinds = ("unrecovered", "missing", "overgeneral", "overspecific")
    return {kind: [str(rule) for rule in getattr(score, kind)] for kind in kinds}


def _lines(score: Score) -> Iterator[str]:
    width = max(map(len, score.metrics))
    for name, value in score.metrics.items():
        yield f"{name:<{width}}  {value:.6g}"
    if "pct_optimal" in score.metrics:
        yield "\nThis is a complete action map: a rule below may say that its action is wrong."
    for kind, rules in _wrong_rules(score).items():
        yield f"\n{kind}: {len(rules):,}"
        yield from (f"  {rule}" for rule in rules[:_MOST_RULES_SHOWN])
        if len(rules) > _MOST_RULES_SHOWN:
            yield f"  and {len(rules) - _MOST_RULES_SHOWN:,} more, which out=FILE lists"
