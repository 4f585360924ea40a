# @package _global_
# Schlimmer and Granger's three concepts in turn.
defaults:
  - override /domain: stagger

drift: [{problem: 2}, {problem: 3}]
n_train: 1000   # in each phase
