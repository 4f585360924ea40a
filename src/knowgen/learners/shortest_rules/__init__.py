"""A learner that searches for the rule set of least description length."""
