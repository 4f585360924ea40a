# A built-in concept over bits, with its columns in a random order.
_target_: knowgen.Shuffled
family: multiplexer   # or parity, carry or majority
bits: 6
seed: 0               # names the order; null draws a new one for each data seed
n_irrelevant: 0       # further bits, among the others, that do not affect the class
