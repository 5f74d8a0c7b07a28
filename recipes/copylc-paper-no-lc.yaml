# The paper's ablation: CopyLC-One without label correction.
extends: copylc-paper
config:
  use_label_correction: false
