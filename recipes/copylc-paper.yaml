# CopyLC-One as published: a BiLSTM, the relation first, a fixed order, and label correction as a second task.
model: copylc
train: [webnlg]
validation: [webnlg]
test: [webnlg]
config:
  embedding_size: 128
  lstm_size: 128
  decoder_size: 128
  attention_heads: 4
  dropout: 0.15
  entities_first: false
  order_free: false
  correct_copy_logits: false
  use_coverage: false
task:
  tune_thresholds: false
training:
  num_train_epochs: 20
  per_device_train_batch_size: 32
  learning_rate: 4e-3
  warmup_steps: 0.05
  weight_decay: 0.01
  eval_delay: 15  # epochs; the best is always among the last
  logging_steps: 200
  save_steps: 1000
