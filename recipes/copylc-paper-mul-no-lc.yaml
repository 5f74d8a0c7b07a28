# The paper's ablation: CopyLC-Mul without label correction.
extends: copylc-paper-mul
config:
  use_label_correction: false
