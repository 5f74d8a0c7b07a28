# CopyLC-Mul as published: a decoder for each triple. The last also writes any beyond the fifth.
extends: copylc-paper
config:
  decoders: 5
