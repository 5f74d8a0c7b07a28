# The extended model on a base-size encoder. To leave out the extra data, add
# --train dialogre-v2-en --validation dialogre-v2-en --test dialogre-v2-en.
extends: etcdre-minilm
encoder: FacebookAI/roberta-base
half_precision_weights: false
encoder_config:
  attention_probs_dropout_prob: 0.1
config:
  hidden_size: 768
  use_case_feature: false  # the vocabulary has case
head_learning_rate: 3.0e-4
training:
  num_train_epochs: 14
  learning_rate: 3.0e-5
  warmup_steps: 0.1
