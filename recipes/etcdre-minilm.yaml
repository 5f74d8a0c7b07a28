# The extended model on MiniLM-L12: quicker than etcdre-mini, and the recipe to extend for another encoder.
model: etcdre
encoder: sentence-transformers/all-MiniLM-L12-v2
train: [dialogre-v2-en, everyday, everyday-long]
validation: [dialogre-v2-en, everyday, everyday-long]
test: [dialogre-v2-en, everyday-test]
average_checkpoints: true
half_precision_weights: true
encoder_config:
  attention_probs_dropout_prob: 0.0  # drawing its random numbers is slow on a CPU
task:
  prefix: 0.2
  recast_pairs: 0.25
  recast: 0.6
  name_speakers: 0.4
  recognised_speech: 0.1
  decoys: 0.5
card:
  notes: >-
    This model reads English conversations. Besides DialogRE it was trained on `everyday`, which is model-written and
    model-labelled, so its Facts scores are on invented talk: expect more errors on real meetings, and check a fact
    against its evidence. Like the ETC-DRE paper, its DialogRE scores use the benchmark's entity types. To teach it
    your own relations, run `etcdre train etcdre-finetune --train train.jsonl --validation validation.jsonl`.
head_learning_rate: 6.0e-4
training:
  num_train_epochs: 9
  eval_delay: 3
  per_device_train_batch_size: 16
  learning_rate: 1.7e-4
  warmup_steps: 0.06
  weight_decay: 0.01
