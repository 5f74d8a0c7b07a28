"""The `hit_at_k` evaluate module."""
