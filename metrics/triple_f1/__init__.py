"""The `triple_f1` evaluate module."""
