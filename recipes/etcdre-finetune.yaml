# The bundled model, taught your own relations: etcdre train etcdre-finetune --train FILE --validation FILE
model: etcdre
init_from: etcdre-mini
task:
  recast: 0.5
  recognised_speech: 0.1
  decoys: 0.5
head_learning_rate: 1.0e-3
training:
  num_train_epochs: 8
  per_device_train_batch_size: 8
  learning_rate: 5.0e-5
  warmup_steps: 0.1
  weight_decay: 0.01
