"""The optional CPU back end: the encoder runs on ONNX Runtime, and everything around it stays as it is."""

from etcdre.deployment.exporting import export_onnx

__all__ = ["export_onnx"]
