# @package _global_
# Any program. Each command is a list of words, which may also use "{seed}".
learner:
  _target_: knowgen.CommandClassifier
  fit: []       # reads "{train}" and writes "{model}"
  predict: []   # reads "{model}", and prints a line with the class of each row of "{inputs}"
  rules: []     # optional: prints the rules of "{model}"
  format: csv   # or arff
