"""Relation graphs from conversations and text. Importing the package imports neither torch nor transformers."""

from .loading import load
from .records import InputError

__all__ = ["InputError", "load"]
