# Random rule selection: a random input from a random niche, all equally likely.
_target_: knowgen.RRS
rounds: null   # refit and score after each of so many parts of the rows, for curves over labels
