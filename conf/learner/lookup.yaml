# @package _global_
# A control: the training label of a row that it has seen, and else the commonest class.
learner:
  _target_: knowgen.LookupClassifier
