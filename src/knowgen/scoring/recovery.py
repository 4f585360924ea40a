"""%[R]: which of a concept's rules a model's answers follow, whatever is written inside it."""

from __future__ import annotations

import logging
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from knowgen.bits import Inputs
from knowgen.domains.dataset import Dataset
from knowgen.domains.planted import PlantedConcept
from knowgen.formats.csv_writer import table_csv
from knowgen.moved import keep_old_names
from knowgen.rules.conditions import Positions
from knowgen.rules.phrases import input_phrases
from knowgen.rules.schema import Schema
from knowgen.rules.voting import share_matched
from knowgen.scoring.accuracy import Classifier
from knowgen.scoring.missed_rule import MissedRule
from knowgen.scoring.recovery_error_rates import ErrorRates
from knowgen.scoring.recovery_regions import RuleRegions
from knowgen.scoring.support import lacking_evidence

logger = logging.getLogger(__name__)
keep_old_names(__name__)

_MOST_UNTESTABLE = 3


class Recovery:
    """Each judged rule's status, from the regions in which the model fails."""

    def __init__(
        self, regions: RuleRegions, errors: ErrorRates, classify: Classifier, train: Dataset | None
    ) -> None:
        self._regions, self._errors, self._train = regions, errors, train
        self._concept, self._names = regions.concept, regions.names
        self._lacking = [] if train is None else lacking_evidence(regions, train)
        self._missed = self._missed_rules(classify)
        self._statuses = ["recovered" if each else "untestable" for each in regions.is_testable]
        for rule, missed in self._missed.items():
            self._statuses[rule] = missed.status

    @property
    def missed(self) -> list[MissedRule]:
        """The rules that are not recovered: those with most inputs first, and the default last."""
        shares = self._regions.shares.astype(np.float32)  # equal shares may differ by rounding
        n_written = len(self._regions.rules)
        order = sorted(self._missed, key=lambda rule: (rule == n_written, -shares[rule]))
        return [self._missed[rule] for rule in order]

    @property
    def recovered(self) -> list[str]:
        pairs = zip(self._names, self._statuses, strict=True)
        return [name for name, status in pairs if status == "recovered"]

    @cached_property
    def untestable(self) -> list[str]:
        """A sentence for each rule, and each rule's conditions, that no row of a file can test."""
        sentences = []
        for rule, features in enumerate(self._regions.untestable_features()):
            if self._statuses[rule] == "untestable":
                sentences.append(f"{self._names[rule]} is untestable: it covers no row.")
            elif features:
                sentences.append(
                    f"In {self._names[rule]}, the condition on {' and on '.join(features)} is "
                    "untestable: no row of another class breaks it alone."
                )
        return sentences

    def metrics(self) -> dict[str, float]:
        regions = self._regions
        if not regions.is_whole:
            logger.warning(
                f"The concept has {len(regions.judged.rules):,} rules, too many for the budget of "
                f"predictions, so %[R] is estimated from {len(regions.rules):,} of them, chosen "
                "at random."
            )
        if sentences := self.untestable:
            more = " recovery.csv lists the rest." * (len(sentences) > _MOST_UNTESTABLE)
            shown = " ".join(sentences[:_MOST_UNTESTABLE])
            logger.warning(f"%[R] leaves out what the rows cannot test. {shown}{more}")
        n_testable = int(regions.is_testable.sum())
        metrics = {
            "pct_recovered": 100 * (n_testable - len(self._missed)) / n_testable,
            "recovered_exact": float(self._errors.is_exact and regions.is_whole),
        }
        if known := [flag for flag in self._supported() if flag is not None]:
            metrics["pct_supported"] = 100 * sum(known) / len(known)
        return metrics

    def table(self) -> str:
        """The text of recovery.csv."""
        regions, n_rules = self._regions, self._regions.n_rules
        missed = [self._missed.get(rule) for rule in range(n_rules)]

        def padded(values: list[Any], last: Any = None) -> list[Any]:
            return values + [last] * (n_rules - len(values))

        agreements = zip((1 - self._errors.shares).tolist(), regions.is_testable, strict=False)
        n_conditions = regions.rules.conditions.constrained(self._concept.schema).sum(axis=1)
        columns: dict[str, Any] = {
            "condition": padded(regions.rules.conditions.to_strings(), "else"),
            "action": [self._concept.class_names[action] for action in regions.actions],
            "train_share": padded(self._train_shares()),
            "agreement": [share if is_known else None for share, is_known in agreements],
            "status": self._statuses,
            "ignored": [rule and "; ".join(rule.ignored) for rule in missed],
        }
        for name in ("example", "example_class", "example_prediction"):
            columns[name] = [rule and getattr(rule, name) for rule in missed]
        columns |= {
            "n_conditions": padded(n_conditions.tolist()),
            "share": regions.shares.tolist(),
            "supported": padded(self._supported()),
            "lacking": padded(self._lacking),
        }
        if isinstance(self._concept, PlantedConcept):
            columns["untestable"] = list(map("; ".join, regions.untestable_features()))
        return table_csv(columns | ({"rule": self._names} if self._concept.in_words else {}))

    def _supported(self) -> list[int | None]:
        pairs = zip(self._lacking, self._regions.is_testable, strict=False)
        return [int(not text) if is_testable else None for text, is_testable in pairs]

    def _missed_rules(self, classify: Classifier) -> dict[int, MissedRule]:
        regions, concept, passes = self._regions, self._concept, self._errors.passes
        if not len(failing := np.flatnonzero(~passes)):
            return {}
        rules, first = np.unique(regions.rule[failing], return_index=True)
        examples = self._errors.examples(failing[first])
        ignored: dict[int, list[str]] = {rule: [] for rule in rules.tolist()}
        for region in failing[regions.feature[failing] >= 0].tolist():
            ignored[regions.rule[region]].append(concept.schema.names[regions.feature[region]])
        texts, names = self._example_texts(rules, examples), [*concept.class_names, None]
        truths, answers = concept.classify(examples), classify(examples)
        lacking = dict(enumerate(self._lacking))
        return {
            rule: MissedRule(
                self._names[rule],
                "overgeneral" if passes[rule] else "broken",
                1 - float(self._errors.shares[rule]),
                tuple(ignored[rule]),
                text,
                concept.class_names[truth],
                names[answer],
                not lacking[rule] if rule in lacking else None,
                lacking.get(rule, ""),
            )
            for rule, text, truth, answer in zip(ignored, texts, truths, answers, strict=True)
        }

    def _example_texts(self, rules: Positions, examples: Inputs) -> list[str]:
        """The examples as text. A file's row shows what its rule tests, or else what any does."""
        schema = self._concept.schema
        if not (isinstance(self._concept, PlantedConcept) and schema.named):
            return input_phrases(schema, examples)
        is_tested = self._regions.rules.conditions.constrained(schema)
        is_tested = np.vstack([is_tested, np.zeros(len(schema), dtype=bool)])  # the default
        is_tested[~is_tested.any(axis=1)] = is_tested.any(axis=0)
        texts = []
        for rule, row in zip(rules, np.asarray(examples), strict=True):
            shown = Schema(tuple(compress(schema, is_tested[rule])))
            texts += [f"a row with {text}" for text in input_phrases(shown, row[is_tested[rule]])]
        return texts

    def _train_shares(self) -> list[float]:
        regions, concept = self._regions, self._concept
        if self._train is None:
            return []
        X = self._train.X
        if regions.rules.ordered:
            counts = np.bincount(concept.niche_of(X) + 1, minlength=len(concept.conditions) + 1)
            return list((counts[1:][regions.niches] / len(X)).tolist())
        shares = share_matched(regions.rules.conditions, X)
        if regions.has_default:
            shares.append(float(np.mean(concept.classify(X) == regions.rules.fallback)))
        return shares
