# dagym.run/1: the flags of this run, as train --config reads them.
steps: 3000
workload: jobs.json
jobs: 5
set:
    executors: "8"
holdout: 0.25
seed: 0
imitate-steps: 500000
width: 16
message-passing: true
hold: true
horizon: 0
lookahead: 0
episode-jobs: 0
batch: 512
replicas: 4
epochs: 1
minibatch: 256
learning-rate: 0.003
entropy: 0.01
backend: native
