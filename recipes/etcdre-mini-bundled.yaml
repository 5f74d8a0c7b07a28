# The bundled checkpoint: etcdre-mini, cut down to stay under 80 MB.
extends: etcdre-mini
test: [dialogre-v2-en, everyday-test]
config:
  use_case_feature: false  # the vocabulary has case
task:
  vocabulary_size: 32768  # of 128,000
  freeze_word_embeddings: true
training:
  eval_delay: 3
  save_strategy: epoch
