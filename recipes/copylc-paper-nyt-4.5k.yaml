# CopyLC-One on 4,500 NYT sentences. The paper trains on all 56,000: pass `--train nyt --validation nyt --test nyt`.
extends: copylc-paper
train: [nyt-4.5k]
validation: [nyt-4.5k]
test: [nyt-4.5k]
config:
  dropout: 0.3
training:
  num_train_epochs: 12
  eval_delay: 9
