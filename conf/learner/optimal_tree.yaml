# @package _global_
# The most accurate tree of a given depth, from pystreed in the extra `learners`.
learner:
  _target_: pystreed.STreeDClassifier
  max_depth: 3      # training time grows exponentially with it
  n_thresholds: 5   # candidate splits for each real attribute
  time_limit: 600   # seconds, after which the run fails, since its tree may not be optimal

grid:
  max_depth: [2, 3, 4]
