title: "Concepts that change: what is relearned, and what is kept too long"
description: >
  Each run meets one concept after another. XCS, UCS and the Hoeffding adaptive tree see each row
  once, in order. The decision tree is refitted at each checkpoint, on a window of the latest rows
  or on all rows so far. On each seed, all the learners get the same rows.

sweeps:
  - >-
    experiment=stagger n_train=1000 n_test=200 n_checkpoints=20 seed=range(10) log_figures=false
    learner=xcs,ucs,river.tree.HoeffdingAdaptiveTreeClassifier
  - >-
    experiment=stagger n_train=1000 n_test=200 n_checkpoints=20 seed=range(10) log_figures=false
    learner=tree window=100,null
  # Ten concepts, in each of which one rule of four is replaced.
  - >-
    domain=random_dnf domain.bits=10 domain.n_rules=4 domain.n_conditions=3 domain.seed=null
    drift=[{n_replaced:1}] n_train=6000 n_test=200 n_checkpoints=20 seed=range(10) log_figures=false
    learner=xcs,ucs,river.tree.HoeffdingAdaptiveTreeClassifier
  - >-
    domain=random_dnf domain.bits=10 domain.n_rules=4 domain.n_conditions=3 domain.seed=null
    drift=[{n_replaced:1}] n_train=6000 n_test=200 n_checkpoints=20 seed=range(10) log_figures=false
    learner=tree window=1000,null

report:
  - kind: curves
    title: STAGGER
    text: Class 1 is small and red, then green or a circle, and then medium or large.
    select: &stagger_runs {domain: stagger}
    metrics: &curves [pct_recovered, pct_stale, test_accuracy]
    panels: []
  - {kind: drift, select: *stagger_runs}

  - kind: curves
    title: One rule of four replaced
    text: Each seed draws its own concept of four rules, with three conditions each, over ten bits.
    select: &dnf_runs {domain: random_dnf}
    metrics: *curves
    panels: []
  - {kind: drift, select: *dnf_runs}
  - {kind: table, title: At the end, select: *dnf_runs, metrics: *curves}
