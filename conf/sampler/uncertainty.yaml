# Uncertainty sampling: each round labels the rows of a fresh pool on which the model is least sure.
_target_: knowgen.Uncertainty
rounds: 20        # equal parts of the n_train rows; the first is random
pool_size: 2000   # the random inputs that a round passes over, besides those that it labels
