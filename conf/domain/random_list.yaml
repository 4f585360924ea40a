# A random concept: the first rule that matches gives the class, and else it is 0.
_target_: knowgen.RandomList
bits: 32
n_rules: 6
n_conditions: 3   # of each rule
n_classes: 2      # they take turns down the list
seed: 0           # names the concept; null draws a new one for each data seed
n_irrelevant: 0   # further bits, on the right, that do not affect the class
