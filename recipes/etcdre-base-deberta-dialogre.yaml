# etcdre-base-deberta without extra data, and on a schedule that two cores can finish.
extends: etcdre-base-deberta
train: [dialogre-v2-en]
validation: [dialogre-v2-en]
test: [dialogre-v2-en]
task:
  repeat_pairs: 1
card:
  notes: >-
    This model was trained on DialogRE alone, which labels only some pairs. It is for scoring given pairs, and not for
    finding facts in raw talk. Like the ETC-DRE paper, its scores use the benchmark's entity types.
training:
  num_train_epochs: 7
  eval_delay: 6
  per_device_train_batch_size: 8
  dataloader_num_workers: 0
