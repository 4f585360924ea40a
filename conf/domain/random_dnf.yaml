# A random concept: class 1 where one of a few rules matches, and else class 0.
_target_: knowgen.RandomDNF
bits: 32
n_rules: 6
n_conditions: 4   # of each rule, or a range such as [2,8]
seed: 0           # names the concept; null draws a new one for each data seed
n_irrelevant: 0   # further bits, on the right, that do not affect the class
n_replaced: 0     # so many of the seed's rules give way to new ones, as in drift=[{n_replaced:1}]
