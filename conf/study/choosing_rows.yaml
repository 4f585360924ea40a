title: "Choosing rows: how few labels does a learner need?"
description: >
  Each seed draws a concept of three rules, with four conditions each, over twelve bits. The learner
  is refitted after every 20 labels. RIS draws inputs at random, SRS takes each rule and the default
  class in turn, uncertainty sampling asks the model, and the teacher gives the rows that support
  every rule.

sweeps:
  - >-
    domain=random_dnf domain.bits=12 domain.n_rules=3 domain.n_conditions=4 domain.seed=null
    n_train=300 n_test=500 sampler.rounds=15 seed=range(10) log_figures=false
    sampler=ris,srs,uncertainty,teacher learner=tree,ripper,shortest_rules

report:
  - {kind: curves, title: Scores over labels, metrics: [pct_recovered, test_accuracy], panels: learner}
  - kind: time_to_100
    title: Labels needed
    text: A trial is a labelled row here.
    metrics: trials_to_recovered
    panels: learner
  - {kind: table, title: With all 300 labels, metrics: [pct_recovered, pct_supported, exact_accuracy]}
  - {kind: tests, title: Each sampler against RIS, metrics: pct_recovered, between: sampler, baseline: ris}
