title: Which learner recovers which concept, from how many rows
description: >
  Every learner is trained on the same rows of each concept, with the same small budget for tuning.
  %[R] is the share of the concept's rules that the model's answers then follow.

benchmark:
  # Raise this, and publish benchmark.csv anew, whenever a run's settings change.
  version: 2

  shared: >-
    domain.seed=null tune=true tune_folds=1 time_limit=120 n_test=2000 max_predictions=100000
    n_checkpoints=1 log_figures=false
  n_concepts: 16   # two draws of eight
  max_candidates: 4

  # The grids and the ladders were fixed on concepts with seeds from 1000, which are not in the suite.
  learners:
    constant: tune=false
    lookup: tune=false
    shortest_rules: tune=false
    tree: ~grid.max_depth grid.criterion=[gini,entropy] grid.ccp_alpha=[0.0,0.004]
    random_forest: ~grid.max_depth grid.max_features=[sqrt,0.5] grid.min_samples_leaf=[1,3]
    gradient_boosting: grid.max_depth=[3,5] grid.learning_rate=[0.1,0.3]
    mlp: >-
      learner.solver=lbfgs learner.hidden_layer_sizes=[32]
      grid.activation=[relu,tanh] grid.alpha=[0.01,1.0]
    knn: grid.n_neighbors=[1,5,15,45]
    jrip: grid.options=[[],[-O,5],[-F,5],[-P]]
    part: grid.options=[[],[-M,1],[-C,0.05],[-R]]
    # Covering keeps about three or six of the attributes, however many there are. On those
    # concepts, compaction helped UCS and did not help XCS.
    xcs: >-
      learner.n_trials=200000 learner.p_mutation={{ 0.5 / width }}
      grid.population_size=[{{ 30 * width }},{{ 80 * width }}]
      grid.p_dont_care=[{{ [1 - 3 / width, 0] | max }},{{ [1 - 6 / width, 0] | max }}]
    ucs: >-
      learner.n_trials=200000 learner.p_mutation={{ 0.5 / width }} learner.compaction=true
      grid.population_size=[{{ 30 * width }},{{ 80 * width }}]
      grid.p_dont_care=[{{ [1 - 3 / width, 0] | max }},{{ [1 - 6 / width, 0] | max }}]

  families:
    - name: small DNF
      overrides: domain=random_dnf domain.bits=24 domain.n_rules=6 domain.n_conditions=4
      rows: [128, 256, 512, 1024, 2048]
    - name: wide DNF
      overrides: domain=random_dnf domain.bits=64 domain.n_rules=6 domain.n_conditions=4
      rows: [128, 256, 512, 1024, 2048]
    - name: mixed lengths
      overrides: domain=random_dnf domain.bits=24 domain.n_rules=6 domain.n_conditions=[2,6]
      rows: [256, 512, 1024, 2048, 4096]
    - name: label noise
      overrides: domain=random_dnf domain.bits=24 domain.n_rules=6 domain.n_conditions=4 label_noise=0.05
      rows: [128, 256, 512, 1024, 2048]
    - name: skew
      overrides: domain=random_dnf domain.bits=24 domain.n_rules=6 domain.n_conditions=4 imbalance=5
      rows: [256, 512, 1024, 2048, 4096]
    - name: random tree
      overrides: domain=random_rules domain.bits=24 domain.n_rules=12 domain.spread=0.3
      rows: [128, 256, 512, 1024, 2048]
    - name: four classes
      overrides: domain=random_rules domain.bits=24 domain.n_rules=12 domain.spread=0.3 domain.n_classes=4
      rows: [128, 256, 512, 1024, 2048]
    - name: decision list
      overrides: domain=random_list domain.bits=24 domain.n_rules=5 domain.n_conditions=3
      rows: [256, 512, 1024, 2048]
    - name: multiplexer
      overrides: domain=shuffled domain.family=multiplexer domain.bits=11 domain.n_irrelevant=13
      rows: [128, 256, 512, 1024, 2048]
    - name: hidden parity
      overrides: domain=shuffled domain.family=parity domain.bits=3 domain.n_irrelevant=21
      rows: [64, 128, 256, 512, 1024, 2048]
    - name: nominal values
      overrides: domain=random_tree domain.n_attributes=12 domain.n_leaves=8 domain.n_values=4
      rows: [256, 512, 1024, 2048, 4096]
    - name: real thresholds
      overrides: domain=random_tree domain.n_attributes=8 domain.n_leaves=5 domain.n_values=null
      rows: [256, 512, 1024, 2048, 4096]
