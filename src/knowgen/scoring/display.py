"""Scores as tables for a person, in a terminal and in Jupyter."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from html import escape

from knowgen.errors import shortened
from knowgen.metrics import METRICS, is_recovery_time, label, show
from knowgen.scoring.missed_rule import MissedRule, support_summary

_MOST_MISSED = 5
_HEADS = ("Rule", "Status", "Why", "Example", "Class", "Answer", "Evidence")


def as_text(
    title: str,
    metrics: Mapping[str, float],
    missed: Sequence[MissedRule],
    notes: Sequence[str] = (),
) -> str:
    rows = _metric_rows(metrics)
    left, middle = (max((len(row[at]) for row in rows), default=0) for at in (0, 1))
    lines = [title, *(f"  {name:<{left}}  {value:>{middle}}  {note}" for name, value, note in rows)]
    if missed:
        lines += [f"{_heading(missed)}:", *(f"  {rule}" for rule in missed[:_MOST_MISSED])]
    return "\n".join([*lines, *filter(None, [support_summary(missed), *notes])])


def as_html(
    title: str,
    metrics: Mapping[str, float],
    missed: Sequence[MissedRule],
    notes: Sequence[str] = (),
) -> str:
    html = _table(title, ("Metric", "Value", "Meaning"), _metric_rows(metrics))
    rows = [
        (
            f.rule,
            f.status,
            f.reason,
            f.example,
            f.example_class,
            f.example_prediction or "none",
            f.evidence,
        )
        for f in missed[:_MOST_MISSED]
    ]
    html += _table(_heading(missed), _HEADS, rows) if missed else ""
    html += "".join(f"<p>{escape(note)}</p>" for note in (support_summary(missed), *notes) if note)
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'  # a $ is no formula


def _metric_rows(metrics: Mapping[str, float]) -> list[tuple[str, str, str]]:
    rows = []
    for name, metric in METRICS.items():
        if metric.meaning and name in metrics:
            value = show(name, metrics[name]) + "%" * (metric.scale == "percent")
            is_estimate = not metrics.get(metric.exact_if or "", 1)
            rows.append((metric.title, value, metric.meaning + " (an estimate)" * is_estimate))
    for name in filter(is_recovery_time, metrics):
        rows.append((label(name), show(name, metrics[name]), "from the change to 100% [R]"))
    return rows


def _heading(missed: Sequence[MissedRule]) -> str:
    more = f", the first {_MOST_MISSED} of {len(missed):,}" if len(missed) > _MOST_MISSED else ""
    return f"Rules not recovered{more}"


def _table(caption: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        texts = (escape(shortened(cell, 160)) for cell in cells)
        return (
            "<tr>" + "".join(f'<{tag} style="text-align:left">{t}</{tag}>' for t in texts) + "</tr>"
        )

    body = "".join(line("td", row) for row in rows)
    return (
        f'<table><caption style="text-align:left"><b>'
        f"{escape(caption)}</b></caption><thead>{line('th', heads)}</thead>"
        f"<tbody>{body}</tbody></table>"
    )
