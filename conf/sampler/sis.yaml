# Sequential instance selection: every input of each niche in turn.
_target_: knowgen.SIS
rounds: null   # refit and score after each of so many parts of the rows, for curves over labels
