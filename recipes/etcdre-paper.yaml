# ETC-DRE as published, on DialogRE v1. Needs spaCy's en_core_web_sm. For the paper's ablations, add one of
# --config.use_constraint_graph false, --config.use_type_information false, --config.use_constraint_information false.
model: etcdre
encoder: google-bert/bert-base-uncased
train: [dialogre-v1]
validation: [dialogre-v1]
test: [dialogre-v1]
config:
  encoding: utterance
  spacy_model: en_core_web_sm
  pair_window_tokens: 4096  # the encoder reads one turn at a time, so one graph holds a whole dialogue
  hidden_size: 512
  graph_heads: 10
  graph_head_size: 52
  graph_feed_forward_size: 512
  gated_graph: false
  constraint_size: 512
  dropout: 0.2
  use_case_feature: false
  named_speakers: false
  use_mention_tagger: false
  reader_layers: 0
  use_trigger_evidence: false
  use_pair_gate: false
  average_inverses: false
head_learning_rate: 4.0e-4
training:
  num_train_epochs: 20
  per_device_train_batch_size: 16
  learning_rate: 3.0e-5
  warmup_steps: 0.1
