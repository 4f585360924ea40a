# A random concept: disjoint rules that cover every input.
_target_: knowgen.RandomRules
bits: 10
n_rules: 16
n_classes: 2
spread: 0.5       # of generality: at 0 the rules are alike in size, at 1 as unequal as can be
seed: 0           # names the concept; null draws a new one for each data seed
n_irrelevant: 0   # further bits, on the right, that do not affect the class
