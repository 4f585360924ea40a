# @package _global_
# RIPPER, from wittgenstein in the extra `learners`. It learns rules for the rarer of two classes.
learner:
  _target_: wittgenstein.RIPPER
  k: 2                    # rounds of optimisation
  prune_size: 0.33        # the share of the rows on which rules are pruned
  dl_allowance: 64        # bits of description length, above the best so far, at which growth stops
  n_discretize_bins: 10   # bins for each real attribute

grid:
  prune_size: [0.2, 0.33, 0.5]
