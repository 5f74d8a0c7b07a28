# A small BiLSTM with every extension, in under a minute and with no download. Run it in a clone of the repository.
model: copylc
train: [examples/sentences]
validation: [examples/sentences]
test: [examples/sentences]
config:
  embedding_size: 48
  lstm_size: 48
  decoder_size: 64
  attention_heads: 4
task:
  decoy: 0.5
training:
  num_train_epochs: 10
  per_device_train_batch_size: 16
  learning_rate: 8e-3
  warmup_steps: 0.05
