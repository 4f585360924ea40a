"""Populations in the JSON of xcsf."""

from __future__ import annotations

import json
from typing import Any

from knowgen.errors import KnowgenError
from knowgen.formats.line_errors import at_line
from knowgen.formats.symbol_notation.conditions import condition_text, intervals_of
from knowgen.formats.symbol_notation.rule_table import RuleTable
from knowgen.formats.written_rule import WrittenRule
from knowgen.validation import Flag, checked

_STATISTICS = ("error", "fitness", "numerosity", "experience")
_LINEAR = ("nlms_linear", "rls_linear")


def read_xcsf(text: str, source: str, linear_at_centre: bool) -> RuleTable:
    """The classifiers that xcsf's `json_write` wrote."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise KnowgenError(f"{source}, line {error.lineno}: broken JSON ({error.msg}).") from None
    except RecursionError:
        document = None
    classifiers = document.get("classifiers") if isinstance(document, dict) else document
    if not isinstance(classifiers, list):
        raise KnowgenError(
            f'{source} is JSON, but has no list of "classifiers" as xcsf\'s json_write gives.'
        )
    if not classifiers:
        raise KnowgenError(f"{source} has no rules.")
    rules = []
    for number, classifier in enumerate(classifiers, start=1):
        with at_line(source, number, unit="classifier"):
            try:
                rules.append(_rule(number, classifier))
            except KnowgenError:
                raise
            except KeyError as error:
                raise KnowgenError(f"it has no {error}.") from None
            except (AttributeError, TypeError, ValueError) as error:
                raise KnowgenError(f"it is not laid out as xcsf's are ({error}).") from None
    is_linear = any(classifier["prediction"]["type"] in _LINEAR for classifier in classifiers)
    if is_linear and not checked("linear_at_centre", linear_at_centre, Flag):
        raise KnowgenError(
            f"The rules in {source} predict by a linear function, and only a constant prediction "
            "can be scored. linear_at_centre=true takes each one's value at the centre of its "
            "condition (with x0 = 1), which need not give xcsf's own answers."
        )
    return RuleTable(rules, {name: name for name in (*_STATISTICS, "prediction")})


def _rule(number: int, classifier: dict[str, Any]) -> WrittenRule:
    condition = _condition(classifier["condition"])
    statistics = {name: str(classifier[name]) for name in _STATISTICS if name in classifier}
    statistics["prediction"] = str(_prediction(classifier["prediction"], condition))
    return WrittenRule(number, condition, str(classifier["action"]["action"]), statistics)


def _condition(condition: dict[str, Any]) -> str:
    match condition["type"]:
        case "ternary":
            return condition_text([condition["string"]])
        case "hyperrectangle_csr":
            pairs = zip(condition["center"], condition["spread"], strict=True)
            ends = [(centre - spread, centre + spread) for centre, spread in pairs]
        case "hyperrectangle_ubr":
            ends = list(zip(condition["bound1"], condition["bound2"], strict=True))
        case other:
            raise KnowgenError(
                f"a condition of type {other!r} is not a rule that can be scored. The types are "
                "ternary, hyperrectangle_csr and hyperrectangle_ubr."
            )
    return " ".join(f"[{float(min(pair))},{float(max(pair))}]" for pair in ends)


def _prediction(prediction: dict[str, Any], condition: str) -> float:
    if prediction["type"] == "constant":
        (payoff,) = prediction["prediction"]
        return float(payoff)
    if prediction["type"] not in _LINEAR:
        raise KnowgenError(
            f"a prediction of type {prediction['type']!r} cannot be scored. The types are "
            f"constant, {' and '.join(_LINEAR)}."
        )
    # xcsf's inputs lie between 0 and 1, and its boxes may reach beyond.
    centre = [(max(low, 0) + min(high, 1)) / 2 for low, high in intervals_of(condition)]
    return float(sum(w * x for w, x in zip(prediction["weights"], [1, *centre], strict=True)))
