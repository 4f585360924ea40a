# A random concept: the leaves of a decision tree over nominal or real attributes.
_target_: knowgen.RandomTree
n_attributes: 12
n_leaves: 8
n_values: 4       # of each attribute; null makes them real, from 0 to 1
seed: 0           # names the concept; null draws a new one for each data seed
resolution: 4     # points along each real attribute in the grid that SIS walks
n_irrelevant: 0   # further features, on the right, that do not affect the class
