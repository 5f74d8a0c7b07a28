"""A stand-in for a transformers encoder that runs its exported graph."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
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
        self._sessions: dict[int, Any] = {}
        inputs = self._session(torch.get_num_threads()).get_inputs()
        self._takes_mask = any(node.name == MASK for node in inputs)
        self._takes_batches = inputs[0].shape[0] != 1  # an export of 0.1 takes one row

    def get_input_embeddings(self) -> nn.Module:
        return self.word_embeddings

    def forward(
        self, *, attention_mask: Tensor, input_ids: Tensor | None = None, inputs_embeds: Tensor | None = None
    ) -> BaseModelOutput:
        """`attention_mask` is `(rows, tokens)`, or additive `(rows, 1, tokens, tokens)`. Padding stands last."""
        turn_causal = attention_mask.dim() == 4
        if turn_causal != self._takes_mask:
            raise InputError("turn_causal has changed since this model was exported: export it again")
        embeddings = self.word_embeddings(input_ids) if inputs_embeds is None else inputs_embeds
        real = (attention_mask[:, 0] == 0).any(dim=1) if turn_causal else attention_mask
        # NumPy from here on: after each operation, PyTorch's threads spin on the cores that the graph needs.
        words, masks = embeddings.numpy(force=True), attention_mask.numpy()
        pieces = self._pieces(real.sum(dim=1).numpy())
        feeds = [
            {EMBEDDINGS: words[rows, :length]} | ({MASK: masks[rows, :, :length, :length]} if turn_causal else {})
            for rows, length in pieces
        ]
        encoded = self._run(feeds)
        states = np.zeros((*words.shape[:2], encoded[0].shape[2]), words.dtype)
        for (rows, length), piece in zip(pieces, encoded, strict=True):
            states[rows, :length] = piece
        return BaseModelOutput(last_hidden_state=torch.from_numpy(states))  # type: ignore[arg-type]

    def _pieces(self, lengths: np.ndarray) -> list[tuple[np.ndarray, int]]:
        """Groups of rows of one length, and that length. The largest come first, so that threads end together."""
        pieces = []
        for length in np.unique(lengths).tolist():
            alike = np.flatnonzero(lengths == length)
            size = max(1, TOKENS_AT_ONCE // length) if self._takes_batches else 1
            pieces += [(alike[first : first + size], length) for first in range(0, len(alike), size)]
        return sorted(pieces, key=lambda piece: -len(piece[0]) * piece[1])

    def _run(self, feeds: list[dict[str, np.ndarray]]) -> list[np.ndarray]:
        """One thread to a piece, if that keeps most of them busy: many of the graph's operators use only one anyway."""
        threads = torch.get_num_threads()
        if 2 * len(feeds) <= threads or threads == 1:
            return [self._session(threads).run(None, feed)[0] for feed in feeds]
        session = self._session(1)
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(lambda feed: session.run(None, feed)[0], feeds))

    def _session(self, threads: int) -> Any:
        if threads not in self._sessions:
            runtime = require("onnxruntime")
            options = runtime.SessionOptions()
            options.intra_op_num_threads = threads
            options.log_severity_level = 3  # errors only
            options.enable_mem_pattern = False  # it keeps a plan for each length of input
            # The head's threads need the same cores as soon as the graph is done.
            options.add_session_config_entry("session.force_spinning_stop", "1")
            try:
                session = runtime.InferenceSession(self.graph, options, providers=["CPUExecutionProvider"])
            except Exception as error:  # ONNX Runtime's errors share no narrower base
                raise InputError(f"{self.graph.name} cannot be loaded: {first_line(error)}") from error
            self._sessions[threads] = session
        return self._sessions[threads]
