"""From a checkpoint to a folder that `etcdre.load` runs on ONNX Runtime."""

import copy
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from etcdre.deployment.export_folder import GRAPH_NAME, write_export
from etcdre.deployment.extra import require
from etcdre.deployment.onnx_encoder import EMBEDDINGS, MASK, OnnxEncoder
from etcdre.deployment.quantization import quantize
from etcdre.loading import first_line, is_onnx_export, load_model
from etcdre.modeling_base import RelationModel
from etcdre.records import InputError

OPSET = 23  # the first with attention as one operator
TRACED_SHAPE = (2, 7)
PROBE = "Speaker 1: My brother Tom lives in Oslo. Speaker 2: Really? I worked with him at Nordlys Bank for two years."
# The relative error of the probe's states beyond which an export is refused.
TOLERANCES = {"float32": 1e-3, "int8": 0.15}


def export_onnx(
    model: str | os.PathLike[str] | RelationModel, out_dir: str | os.PathLike[str], int8: bool = True
) -> Path:
    """Export a model, a bundled name, a folder or a Hub id. `out_dir` must be new, empty or an earlier export.

    >>> extract = etcdre.load(export_onnx("etcdre-mini", "etcdre-mini-onnx"))
    """
    folder, precision = Path(out_dir).expanduser(), "int8" if int8 else "float32"
    if folder.exists() and (folder.is_file() or (any(folder.iterdir()) and not is_onnx_export(folder))):
        raise InputError("an export needs a new or empty folder", str(folder))
    for package in ("onnxruntime", "onnx", "onnxscript"):
        require(package)
    source = _exportable(load_model(model) if isinstance(model, str | os.PathLike) else model)
    graph = _trace(source)
    if int8:
        quantize(graph)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix="_exporting") as staging:  # a failure keeps the earlier export
            write_export(source, graph, precision, Path(staging))
            _check(source, Path(staging, GRAPH_NAME), precision)
            for file in list(Path(staging).iterdir()):
                file.replace(folder / file.name)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror or error}", str(folder)) from error
    return folder


class _Unpadded(nn.Module):
    """What is exported: an encoder on rows of word embeddings that have no padding."""

    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, embeddings: Tensor, mask: Tensor | None = None) -> Tensor:
        states: Tensor = self.encoder(inputs_embeds=embeddings, attention_mask=mask).last_hidden_state
        return states


def _exportable(model: RelationModel) -> RelationModel:
    """A copy in float32 on the CPU, so that the caller's model stays as it is."""
    if isinstance(model.encoder, OnnxEncoder):
        raise InputError("this model is an ONNX export already")
    if not isinstance(model.encoder, PreTrainedModel):
        raise InputError("only a pretrained encoder can be exported, and this model has a BiLSTM")
    if model.processor is None:
        raise InputError("this model has no processor: load a whole checkpoint")
    twin: Any = copy.deepcopy(model)
    exportable: RelationModel = twin.cpu().float().eval().requires_grad_(False)
    return exportable


def _probe_inputs(model: RelationModel, rows: int = 1, tokens: int | None = None) -> dict[str, Tensor]:
    ids = torch.tensor([model.processor.tokenizer(PROBE)["input_ids"][:tokens]] * rows)
    inputs = {EMBEDDINGS: model.get_input_embeddings()(ids)}
    if getattr(model.config, "turn_causal", False) and model.config.encoding == "dialogue":
        inputs[MASK] = torch.full((rows, 1, ids.shape[1], ids.shape[1]), -1e4).triu(diagonal=1)
    return inputs


@torch.no_grad()  # gradient checkpointing leaves a hook that makes the embeddings ask for gradients
def _trace(model: RelationModel) -> Any:
    inputs, any_size = _probe_inputs(model, *TRACED_SHAPE), torch.export.Dim.DYNAMIC
    axes = {EMBEDDINGS: dict.fromkeys((0, 1), any_size), MASK: dict.fromkeys((0, 2, 3), any_size)}
    try:
        with _quiet_exporter():
            program: Any = torch.onnx.export(
                _Unpadded(model.encoder).eval(),
                tuple(inputs.values()),
                input_names=list(inputs),
                output_names=["states"],
                dynamic_shapes=tuple(axes[name] for name in inputs),
                opset_version=OPSET,
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        kind = model.encoder.config.model_type
        raise InputError(f"PyTorch cannot export a {kind} encoder: {first_line(error.__cause__ or error)}") from error
    graph = program.model_proto
    for node in graph.graph.node:
        del node.metadata_props[:]  # stack traces, with this machine's paths
    return graph


@torch.no_grad()
def _check(model: RelationModel, graph: Path, precision: str) -> None:
    """Compare the graph with its encoder, at another shape than the one traced."""
    inputs = _probe_inputs(model)
    expected = _Unpadded(model.encoder)(**inputs)
    mask = inputs.get(MASK, torch.ones(expected.shape[:2], dtype=torch.long))
    exported = OnnxEncoder(model.get_input_embeddings(), graph)(inputs_embeds=inputs[EMBEDDINGS], attention_mask=mask)
    error = float((exported.last_hidden_state - expected).norm() / expected.norm())
    if not error <= TOLERANCES[precision]:
        advice = ": export it in float32" if precision == "int8" else ""
        raise InputError(f"in {precision}, this encoder's states are off by {error:.1%}{advice}")


@contextmanager
def _quiet_exporter() -> Iterator[None]:
    """Hide the exporter's remarks on torchvision and on its own internals."""
    exporter_log = logging.getLogger("torch.onnx")
    level = exporter_log.level
    exporter_log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        exporter_log.setLevel(level)
