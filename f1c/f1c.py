"""Lets `evaluate.load("f1c")` resolve in a clone: evaluate looks for ./f1c/f1c.py first."""

from etcdre.metrics.f1c.f1c import F1c

__all__ = ["F1c"]
