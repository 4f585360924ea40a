defaults:
  - _self_
  - domain: multiplexer
  - sampler: ris
  - learner: xcs
  - experiment: null
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

n_train: null   # null is 1000 rows of a concept, or all of a file's
n_test: 2000

seed: 0
data_seed: ${seed}
learner_seed: ${seed}

# These change the training set alone. Test data is always clean.
shuffle: null           # put the rows in a random order; null shuffles a file's, not a sampler's
label_noise: 0.0        # the chance that a label becomes another class
attribute_noise: 0.0    # the chance that a bit flips; for real values, a standard deviation
missing_rate: 0.0       # the chance that a cell is missing
imbalance: 1.0          # how many times rarer one class is made
imbalance_class: null   # that class's name; null is the last class

drift: []        # further phases of n_train rows, each a change to the domain: [{seed: 1}, {seed: 2}]
drift_width: 0   # the first rows of each such phase, which mix it with the one before
window: null     # the latest rows that a learner is refitted on under drift; null is all so far

tune: false             # search grid.* by 5-fold cross-validation on the training set
tune_folds: 5           # how many of the five folds are held out in turn; 1 is a single hold-out
grid: {}                # each learner fills in its own
stop_at_optimal: false  # end training at the first checkpoint with 100% [O]
n_checkpoints: 100      # points on each curve, denser early
min_overlap: 0.8        # the intersection over union at which a learned box counts as found
min_agreement: 0.99     # for %[R], the share of a rule's inputs on which a model must follow it
max_predictions: 1000000   # the budget for %[R] where it is estimated, and for influence
influence: false        # measure which features the model uses, and which the concept uses
complexity: false       # measure the training set's complexity, after Ho and Basu

resume: false           # skip runs that have finished with the same settings and source
time_limit: null        # the seconds for one run's tuning, training and scoring, after which it fails
objective: null         # the metric that each job returns to a Hydra sweeper such as Optuna
log_figures: true       # draw and store each run's figures, which takes longer than a small run
log_model: false        # also store the trained model as an MLflow model

tracking:
  dir: .                                    # holds mlflow.db and mlruns/
  uri: ${oc.env:MLFLOW_TRACKING_URI,null}   # null is the store in tracking.dir
  experiment: knowgen

hydra:
  run:
    dir: ${tracking.dir}/mlruns/hydra/${now:%Y-%m-%d_%H-%M-%S}
  sweep:
    dir: ${hydra.run.dir}
  output_subdir: null   # each run stores its own config.yaml
