# One of the STAGGER concepts. experiment=stagger gives all three in turn.
_target_: knowgen.Stagger
problem: 1        # 1 is small and red; 2 is green or a circle; 3 is medium or large
n_irrelevant: 0   # further bits, on the right, that do not affect the class
