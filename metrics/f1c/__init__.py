"""The `f1c` evaluate module."""
