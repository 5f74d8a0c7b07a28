# A first run of a minute or two on data in the repository. It shows that training works; the model is weak.
model: etcdre
encoder: sentence-transformers/all-MiniLM-L6-v2
train: ["everyday:train[:1200]"]
validation: ["everyday:validation[:40]"]
encoder_config:
  attention_probs_dropout_prob: 0.0
head_learning_rate: 1.0e-3
training:
  num_train_epochs: 1
  per_device_train_batch_size: 8
  learning_rate: 3.0e-4
  warmup_steps: 0.1
  logging_steps: 25
