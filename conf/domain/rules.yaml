# Your own concept: `if ... then` rules, the paper's notation, boxes, CSV or Berkeley PLA.
_target_: knowgen.from_rules
path: null            # the file
rules: null           # or the rules themselves, each in quotes: ["0#:a", "1#:b"]
output: null          # which output of a PLA, by name or counting from 0; null is the first
default_class: null   # the class of inputs that no rule covers; null leaves them out of the domain
n_irrelevant: 0       # further features, on the right, that do not affect the class
resolution: 10        # the points along each real attribute of the grid that SIS walks
ordered: false        # true if the first rule that matches an input decides its class
partial: false        # true if a table of single inputs is meant to leave the other inputs out
inputs: null          # a data file, whose rows are then the only inputs; the keys below need it
test_share: 0.25      # the share of each class of those rows that is held out
ignore: null          # columns to leave out; null leaves out ids and one titled class, target or label
nominal: null         # columns of numbers that are codes, such as [0,3]; or all
header: null          # whether the first row holds names; null lets its cells decide
decimal: null         # point or comma, where the numbers do not show their decimal mark
