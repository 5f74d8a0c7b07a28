# etcdre-mini with a teacher, for a GPU. Train the teacher first: etcdre train etcdre-base-deberta
extends: etcdre-mini
task:
  teacher: runs/etcdre-base-deberta
  excerpts: 3
training:
  num_train_epochs: 10
  eval_delay: 8
  per_device_train_batch_size: 48
  learning_rate: 2.0e-4
  dataloader_num_workers: 2
