# etcdre-chinese on a small multilingual encoder, for one core.
extends: etcdre-chinese
encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
encoder_config:
  attention_probs_dropout_prob: 0.0
config:
  hidden_size: 384
task:
  freeze_word_embeddings: true
head_learning_rate: 6.0e-4
training:
  num_train_epochs: 7
  eval_delay: 4
  learning_rate: 1.5e-4
