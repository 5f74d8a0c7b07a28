"""A stand-in for a transformers encoder that runs its exported graph."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput

from etcdre.deployment.extra import require
from etcdre.loading import first_line
from etcdre.records import InputError

EMBEDDINGS, MASK = "embeddings", "mask"  # the graph's inputs; only a turn-causal one has the mask
TOKENS_AT_ONCE = 512


class OnnxEncoder(nn.Module):
    """Looks words up in PyTorch, and sends a batch's rows through the graph by length, without their padding.

    Rounding to int8 magnifies the last-digit differences that padding makes. Without it, a row's states are the same
    in any batch.
    """

    def __init__(self, word_embeddings: nn.Module, graph: Path) -> None:
        super().__init__()
        self.word_embeddings, self.graph = word_embeddings, graph.resolve()
        self._open_session()

    def get_input_embeddings(self) -> nn.Module:
        return self.word_embeddings

    def forward(
        self, *, attention_mask: Tensor, input_ids: Tensor | None = None, inputs_embeds: Tensor | None = None
    ) -> BaseModelOutput:
        """`attention_mask` is `(rows, tokens)`, or additive `(rows, 1, tokens, tokens)`. Padding stands last."""
        turn_causal = attention_mask.dim() == 4
        if turn_causal != self._takes_mask:
            raise InputError("turn_causal has changed since this model was exported: export it again")
        if self._threads != torch.get_num_threads():
            self._open_session()
        embeddings = self.word_embeddings(input_ids) if inputs_embeds is None else inputs_embeds
        real = (attention_mask[:, 0] == 0).any(dim=1) if turn_causal else attention_mask
        lengths = real.sum(dim=1)
        states: Any = None
        for length in lengths.unique().tolist():
            alike = (lengths == length).nonzero()[:, 0]
            for rows in alike.split(max(1, TOKENS_AT_ONCE // length) if self._takes_batches else 1):
                inputs = {EMBEDDINGS: embeddings[rows, :length].numpy(force=True)}
                if turn_causal:
                    inputs[MASK] = attention_mask[rows, :, :length, :length].numpy()
                encoded = torch.from_numpy(self._session.run(None, inputs)[0])
                if states is None:
                    states = embeddings.new_zeros(*embeddings.shape[:2], encoded.shape[2])
                states[rows, :length] = encoded
        return BaseModelOutput(last_hidden_state=states)

    def _open_session(self) -> None:
        runtime = require("onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = self._threads = torch.get_num_threads()
        options.log_severity_level = 3  # errors only
        options.enable_mem_pattern = False  # it keeps a plan for each length of input
        # The head's threads need the same cores as soon as the graph is done.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = runtime.InferenceSession(self.graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(f"{self.graph.name} cannot be loaded: {first_line(error)}") from error
        self._takes_mask = any(node.name == MASK for node in self._session.get_inputs())
        self._takes_batches = self._session.get_inputs()[0].shape[0] != 1  # an export of 0.1 takes one row
