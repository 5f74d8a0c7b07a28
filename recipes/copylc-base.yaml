# The extended model on RoBERTa-base, for a GPU.
extends: copylc-mini
encoder: FacebookAI/roberta-base
encoder_config:
  attention_probs_dropout_prob: 0.1
config:
  decoder_size: 512
task:
  swap_names: 0.1
  freeze_word_embeddings: false
head_learning_rate: 5e-4
half_precision_weights: false
training:
  num_train_epochs: 60
  learning_rate: 5e-5
