# @package _global_
# Labelled data with no known concept, from CSV, .xlsx, Parquet, ARFF and more. Runs give accuracies only.
domain:
  _target_: knowgen.from_data
  path: null         # the file; all of its rows are used unless n_train is given
  test_path: null    # a test file; null holds out a share of each class, chosen by the data seed
  test_share: 0.25   # that share
  target: null       # the class column, by name or counting from 0; null takes `class` or the last
  ignore: null       # columns to leave out, such as [id,notes]; null leaves out ids, and [] none
  nominal: null      # columns of numbers that are codes, such as [0,3]; or all
  header: null       # whether the first row holds names; null lets its cells decide
  decimal: null      # point or comma, where the numbers do not show their decimal mark
n_train: null   # all of the file's rows
shuffle: true   # false keeps the file's order
