title: Twelve learners on the MONK's problems
description: >
  The three problems of Thrun and others (1991) have 432 inputs, over the nominal attributes a1 to
  a6. Each learner runs at its defaults, on training sets of the original sizes: 124, 169 and 122
  rows, the third with 5% label noise. Each seed draws its rows anew, with replacement. Accuracy and
  %[R] are counted over all the inputs.

# ripper, rule_list and optimal_tree need the extra `learners`.
sweeps:
  - >-
    domain=monks domain.problem=1 n_train=124 influence=true seed=range(10)
    learner=xcs,ucs,tree,ripper,rule_list,optimal_tree,random_forest,gradient_boosting,knn,logistic_regression,perceptron,mlp
  - >-
    domain=monks domain.problem=2 n_train=169 influence=true seed=range(10)
    learner=xcs,ucs,tree,ripper,rule_list,optimal_tree,random_forest,gradient_boosting,knn,logistic_regression,perceptron,mlp
  - >-
    domain=monks domain.problem=3 n_train=122 label_noise=0.05 influence=true seed=range(10)
    learner=xcs,ucs,tree,ripper,rule_list,optimal_tree,random_forest,gradient_boosting,knn,logistic_regression,perceptron,mlp

report:
  - {kind: findings, title: Findings, metrics: &main [pct_recovered, pct_best_action, exact_accuracy]}
  - {kind: scores, title: Accuracy beside recovery, metrics: *main}

  - kind: table
    title: "MONK-1: a1 = a2, or a5 = 1"
    select: &first {domain.problem: 1}
    metrics: &scores [exact_accuracy, pct_recovered, pct_best_action, n_rules]
  - {kind: recovery, select: *first}
  - {kind: influence, select: *first}

  - {kind: table, title: "MONK-2: exactly two attributes are 1", select: &second {domain.problem: 2}, metrics: *scores}
  - {kind: recovery, select: *second}

  - kind: table
    title: "MONK-3: (a5 = 3 and a4 = 1) or (a5 ≠ 4 and a2 ≠ 3)"
    select: &third {domain.problem: 3}
    metrics: *scores
  - {kind: recovery, select: *third}
  - {kind: boundaries, select: *third}
