# The extended model on DeBERTa-v3-base, for a GPU. It has etcdre-mini's vocabulary, so it can be its teacher.
extends: etcdre-mini
encoder: cross-encoder/nli-deberta-v3-base
half_precision_weights: false
config:
  hidden_size: 768
task:
  repeat_pairs: 3
head_learning_rate: 4.0e-4
training:
  num_train_epochs: 6
  eval_delay: 4
  per_device_train_batch_size: 40
  learning_rate: 6.0e-5
  dataloader_num_workers: 2
