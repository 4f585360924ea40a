# Rows that support every rule, with near misses: as few as it can find, and then more such sets.
_target_: knowgen.Teacher
rounds: null   # refit and score after each of so many parts of the rows, for curves over labels
