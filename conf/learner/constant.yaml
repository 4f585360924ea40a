# @package _global_
# A control: always the commonest training class.
learner:
  _target_: sklearn.dummy.DummyClassifier
  strategy: prior
