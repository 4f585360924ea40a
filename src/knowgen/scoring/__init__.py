"""A model, a function or a file of rules, scored against a concept."""

from knowgen.scoring.missed_rule import MissedRule
from knowgen.scoring.score import Score, score_file, score_model, score_rules

__all__ = ["MissedRule", "Score", "score_file", "score_model", "score_rules"]
