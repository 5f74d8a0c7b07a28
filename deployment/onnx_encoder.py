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


class OnnxEncoder(nn.Module):
    """Looks words up in PyTorch, and sends each row of a batch through the graph alone, without its padding.

    Rounding to int8 magnifies the last-digit differences that padding makes. A row on its own has none, so its states
    are the same in any batch.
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
        rows = []
        for row, length in enumerate(real.sum(dim=1).tolist()):
            inputs = {EMBEDDINGS: embeddings[row, None, :length].numpy(force=True)}
            if turn_causal:
                inputs[MASK] = attention_mask[row, None, :, :length, :length].contiguous().numpy()
            rows.append(torch.from_numpy(self._session.run(None, inputs)[0][0]))
        states: Any = embeddings.new_zeros(*embeddings.shape[:2], rows[0].shape[1])
        for padded, own in zip(states, rows, strict=True):
            padded[: len(own)] = own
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
