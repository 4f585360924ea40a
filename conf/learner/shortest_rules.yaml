# @package _global_
# The reference learner: a search for the rules and default class of least description length.
learner:
  _target_: knowgen.ShortestRulesClassifier
  max_steps: 10000000   # the effort for each class; it stops sooner when the description stays as it is
