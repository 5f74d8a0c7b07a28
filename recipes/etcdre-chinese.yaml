# The extended model on DialogRE's Chinese set, which has no entity types.
model: etcdre
encoder: google-bert/bert-base-chinese
train: [dialogre-v2-cn]
validation: [dialogre-v2-cn]
test: [dialogre-v2-cn]
config:
  hidden_size: 768
  use_case_feature: false
task:
  prefix: 0.2
head_learning_rate: 3.0e-4
training:
  num_train_epochs: 14
  per_device_train_batch_size: 8
  learning_rate: 3.0e-5
  warmup_steps: 0.1
  weight_decay: 0.01
