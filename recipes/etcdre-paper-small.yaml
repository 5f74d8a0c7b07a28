# The published model on a small encoder and a short schedule, so that it and its ablations train on one core.
extends: etcdre-paper
encoder: sentence-transformers/all-MiniLM-L6-v2
encoder_config:
  attention_probs_dropout_prob: 0.0
training:
  num_train_epochs: 5
  eval_delay: 3
  learning_rate: 1.5e-4
