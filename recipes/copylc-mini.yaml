# The extended model on MiniLM-L6. docs/results.md has the commands that made the bundled checkpoint.
model: copylc
encoder: sentence-transformers/all-MiniLM-L6-v2
train: [webnlg, prose, everyday]
validation: [webnlg, prose]
test: [webnlg, prose]
encoder_config:
  attention_probs_dropout_prob: 0.0  # slow on a CPU
  hidden_dropout_prob: 0.1
task:
  restyle: 0.4
  join: 0.1
  swap_names: 0.15
  cut_names: 0.2
  mask_words: 0.08
  deny: 0.15
  decoy: 0.6
  idle_turn: 0.04
  freeze_word_embeddings: true
head_learning_rate: 1e-3
half_precision_weights: true
card:
  notes: >-
    This model knows WebNLG's relations and topics (airports, astronauts, buildings, cities, comics, food, monuments,
    sports teams, universities and written works), not the world: 91% of WebNLG's test triples also occur in its
    training set. On other subjects it misses facts or gives them the nearest WebNLG relation, and on news it reports
    many wrong triples. To teach it your own relations, label a JSON Lines file and run
    `etcdre train copylc-finetune --train train.jsonl --validation validation.jsonl`.
training:
  num_train_epochs: 24
  per_device_train_batch_size: 16
  learning_rate: 3e-4
  warmup_steps: 0.05
  weight_decay: 0.01
  adam_beta2: 0.98
  logging_steps: 350
  save_steps: 1000
