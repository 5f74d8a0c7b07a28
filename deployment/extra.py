"""The packages of the `onnx` extra."""

import importlib
import os
from typing import Any

from etcdre.records import InputError


def require(package: str) -> Any:
    """Import one of them, or say how to install it."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime reports usage unless told so before its import
    try:
        return importlib.import_module(package)
    except ImportError as error:
        hint = "in etcdre's clone, pip install '.[onnx]'"
        raise InputError(f"the ONNX back end needs {error.name or package}: {hint}") from error
