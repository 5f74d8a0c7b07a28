"""The `etcdre` command. Nothing heavy is imported until the arguments have been read."""

from .main import main

__all__ = ["main"]
