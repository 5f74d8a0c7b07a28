"""The `relation_f1` evaluate module."""
