title: Decision tree, nearest neighbours and perceptron on two Gaussian classes
description: >
  Project 1 of the course ELEN0062, Introduction to machine learning. The classes are circular
  Gaussians, the negative one three times as frequent as the positive. Each seed is a new generation
  of the data. No classifier can beat the Bayes accuracy in expectation, though one test set can.

sweeps:
  - domain=gaussians learner=tree learner.max_depth=1,2,4,8,null seed=range(5)
  - domain=gaussians learner=knn learner.n_neighbors=1,5,50,100,500 seed=range(5)
  - domain=gaussians learner=perceptron learner.learning_rate=0.0001,0.0005,0.001,0.01,0.1 seed=range(5)
  - domain=gaussians domain.n_irrelevant=0,200 learner=tree,knn,perceptron tune=true seed=range(20)

report:
  - {kind: findings, title: Findings for the tuned methods, select: {tune: true}, metrics: [test_accuracy]}

  - kind: table
    title: Decision tree
    text: Underfitting shows as two low accuracies, and overfitting as a gap between them.
    select: &tree {learner: tree, tune: false}
    metrics: &accuracies [train_accuracy, test_accuracy]
  - {kind: boundaries, select: *tree}

  - kind: table
    title: Nearest neighbours
    select: &knn {learner: knn, tune: false}
    metrics: *accuracies
  - {kind: boundaries, select: *knn}

  - kind: table
    title: Perceptron
    select: &perceptron {learner: perceptron, tune: false}
    metrics: *accuracies
  - {kind: boundaries, select: *perceptron}
  - {kind: curves, select: *perceptron, metrics: [test_accuracy, train_loss]}

  - kind: tuning
    title: Tuning
    text: >
      Each method's values above are its candidates. Stratified 5-fold cross-validation on the
      training set chooses one, and the method is then fitted to the whole training set. By default
      the tuned methods get more generations, since five are too few for a paired test.
    select: &tuned {tune: true}

  - kind: table
    title: The tuned methods, without and with noise features
    select: *tuned
    metrics: *accuracies
  - {kind: tests, select: *tuned, metrics: [test_accuracy]}
  - {kind: boundaries, select: *tuned}
