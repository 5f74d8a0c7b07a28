# The bundled checkpoint, trained on from etcdre-mini-stage1's result.
extends: etcdre-mini
init_from: runs/etcdre-mini-stage1
task:
  freeze_word_embeddings: true
head_learning_rate: 5.0e-4
training:
  num_train_epochs: 6
  warmup_steps: 0.02
  seed: 43
  save_strategy: epoch
