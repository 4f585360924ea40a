# Random instance selection: niches by weight, which is the domain's own distribution.
_target_: knowgen.RIS
rounds: null   # refit and score after each of so many parts of the rows, for curves over labels
