title: A quick look at the benchmark
description: >
  Three of the benchmark's families, with four concepts each, and seven of its learners. For results
  to quote, see the study `benchmark`.

# A part of benchmark.yaml, word for word, so that its published runs apply here too.
benchmark:
  version: 2

  shared: >-
    domain.seed=null tune=true tune_folds=1 time_limit=120 n_test=2000 max_predictions=100000
    n_checkpoints=1 log_figures=false
  n_concepts: 4
  max_candidates: 4

  learners:
    constant: tune=false
    lookup: tune=false
    shortest_rules: tune=false
    tree: ~grid.max_depth grid.criterion=[gini,entropy] grid.ccp_alpha=[0.0,0.004]
    mlp: >-
      learner.solver=lbfgs learner.hidden_layer_sizes=[32]
      grid.activation=[relu,tanh] grid.alpha=[0.01,1.0]
    jrip: grid.options=[[],[-O,5],[-F,5],[-P]]
    ucs: >-
      learner.n_trials=200000 learner.p_mutation={{ 0.5 / width }} learner.compaction=true
      grid.population_size=[{{ 30 * width }},{{ 80 * width }}]
      grid.p_dont_care=[{{ [1 - 3 / width, 0] | max }},{{ [1 - 6 / width, 0] | max }}]

  families:
    - name: small DNF
      overrides: domain=random_dnf domain.bits=24 domain.n_rules=6 domain.n_conditions=4
      rows: [128, 256, 512, 1024, 2048]
    - name: random tree
      overrides: domain=random_rules domain.bits=24 domain.n_rules=12 domain.spread=0.3
      rows: [128, 256, 512, 1024, 2048]
    - name: multiplexer
      overrides: domain=shuffled domain.family=multiplexer domain.bits=11 domain.n_irrelevant=13
      rows: [128, 256, 512, 1024, 2048]
