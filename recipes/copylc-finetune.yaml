# copylc-mini, taught your own relations: etcdre train copylc-finetune --train FILE --validation FILE
# The result knows exactly the relations in your file. Include some texts with "relations": [].
model: copylc
init_from: copylc-mini
task:
  join: 0.15
  swap_names: 0.3
  mask_words: 0.05
  deny: 0.15
  decoy: 0.6
  freeze_word_embeddings: true
head_learning_rate: 1e-3
training:
  num_train_epochs: 10
  per_device_train_batch_size: 8
  learning_rate: 1e-4
  warmup_steps: 0.1
  weight_decay: 0.01
