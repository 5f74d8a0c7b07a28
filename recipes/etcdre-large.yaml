# The extended model on a large encoder. Needs a GPU.
extends: etcdre-base
encoder: FacebookAI/roberta-large
config:
  hidden_size: 1024
head_learning_rate: 2.0e-4
training:
  learning_rate: 1.5e-5
