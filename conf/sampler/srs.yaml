# Sequential rule selection: a random input from each niche in turn.
_target_: knowgen.SRS
rounds: null   # refit and score after each of so many parts of the rows, for curves over labels
