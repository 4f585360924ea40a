# @package _global_
# The rows of a data file, scored against the domain. All are used unless n_train is given.
sampler:
  _target_: knowgen.FromFile
  path: null      # the file: CSV or the like, .xlsx, Parquet, ARFF, KEEL, Orange or PLA
  target: null    # the class column, by name or counting from 0; null takes `class` or the last
  ignore: null    # columns to leave out, such as [id,notes]; null leaves out ids, and [] none
  nominal: null   # columns of numbers that are codes; the domain's attributes already say which
  header: null    # whether the first row holds names; null lets its cells decide
  decimal: null   # point or comma, where the numbers do not show their decimal mark
  min_label_agreement: null   # refuse the file if the concept gives fewer of its labels; null is 0.75 of the Bayes accuracy
n_train: null   # all of the file's rows
shuffle: true   # false keeps the file's order
