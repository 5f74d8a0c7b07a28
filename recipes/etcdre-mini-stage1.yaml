# The first stage of the bundled checkpoint. Run etcdre-mini-stage2 afterwards, from the same folder.
extends: etcdre-mini
train: [dialogre-v2-en, "everyday:train[:7364]", everyday-long]
validation: [dialogre-v2-en, everyday]
test: []
average_checkpoints: false
half_precision_weights: false
config:
  use_case_feature: false  # the vocabulary has case
task:
  vocabulary_size: 32768  # of 128,000, so that the checkpoint stays under 80 MB
  freeze_word_embeddings: true
  repeat_pairs: 1
training:
  num_train_epochs: 2
  learning_rate: 1.3e-4
  warmup_steps: 0.1
