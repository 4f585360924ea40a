"""A model, a function or a file of rules, scored against a concept."""

from knowgen.scoring.external import Score, score_file, score_model, score_rules
from knowgen.scoring.missed_rule import MissedRule

__all__ = ["MissedRule", "Score", "score_file", "score_model", "score_rules"]
