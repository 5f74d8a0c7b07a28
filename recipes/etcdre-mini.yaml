# The bundled checkpoint: DeBERTa-v3-xsmall, with its vocabulary cut so that the weights stay under 80 MB.
extends: etcdre-minilm
encoder: cross-encoder/nli-deberta-v3-xsmall
config:
  use_case_feature: false  # the vocabulary has case
task:
  repeat_pairs: 2
  recast_pairs: 0.15
  vocabulary_size: 32768  # of 128,000
  freeze_word_embeddings: true
training:
  num_train_epochs: 8
  learning_rate: 1.4e-4
  save_strategy: epoch
