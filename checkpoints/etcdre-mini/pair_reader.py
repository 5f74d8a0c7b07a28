"""The pair reader: each entity pair reads the once-encoded dialogue through cross-attention."""

import torch
from torch import Tensor, nn

from .configuration_etcdre import EtcdreConfig
from .dialogue_graph import GraphInputs

ROLES = 9  # of a word towards one argument; see `turn_roles` and `name_roles`
PAIR_BLOCK = 16  # pairs of one window that share a gather of its words
BLOCKS_AT_ONCE = 32  # bounds the memory, however many pairs a batch has
CPU_BLOCKS_AT_ONCE = 8  # their keys and values then stay in the cache
CROWDED_BLOCKS = 4  # from here on, a CPU is quicker with a window's pairs on their own


class ReaderLayer(nn.Module):
    """score(word) = q · k / √d + (W_r p + b_r) · roles(word); the output joins Σ a v and the mass Σ a roles."""

    def __init__(self, config: EtcdreConfig) -> None:
        super().__init__()
        width, self.heads = config.hidden_size, config.reader_heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.role_weights = nn.Linear(width, self.heads * 2 * ROLES)
        self.output = nn.Linear(width + self.heads * 2 * ROLES, width)
        self.attention_norm = nn.LayerNorm(width)
        self.feed_forward = nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(config.dropout)

    def memory(self, words: Tensor, window_words: Tensor) -> Tensor:
        """Keys and values, `(2, windows, heads, length, head size)`."""
        memory = self.key_value(words).index_select(0, window_words.clamp(min=0).flatten())
        return memory.view(*window_words.shape, 2, self.heads, -1).permute(2, 0, 3, 1, 4).contiguous()

    def forward(self, pairs: Tensor, memory: Tensor, roles: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        """Update `(blocks, pairs, width)` states; also return the `(blocks, pairs, heads, length)` scores."""
        keys, values = memory.unbind(0)
        queries = self.query(pairs).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        content = (queries * queries.shape[-1] ** -0.5) @ keys.transpose(-1, -2)
        scores = self.role_weights(pairs).unflatten(-1, (self.heads, -1)) @ roles.transpose(-1, -2)
        scores = scores.add_(content.transpose(1, 2)).masked_fill_(padding[:, None, None], -torch.inf)
        weights = scores.softmax(-1)
        read = (weights.transpose(1, 2) @ values).transpose(1, 2).flatten(2)
        update = self.output(torch.cat([read, (weights @ roles).flatten(2)], dim=-1))
        pairs = self.attention_norm(pairs + self.dropout(update))
        return self.norm(pairs + self.dropout(self.feed_forward(pairs))), scores


class PairReader(nn.Module):
    def __init__(self, config: EtcdreConfig) -> None:
        super().__init__()
        self.layers = nn.ModuleList(ReaderLayer(config) for _ in range(config.reader_layers))

    def forward(self, pairs: Tensor, words: Tensor, graph: GraphInputs) -> tuple[Tensor, Tensor]:
        """Update `(pairs, width)` states; also return the trigger head's `(pairs, length)` scores."""
        memories = [layer.memory(words, graph.window_words) for layer in self.layers]  # type: ignore[operator]
        entity_roles = graph.entity_roles.to(memories[0].dtype)
        padding = graph.window_words < 0
        block_windows = graph.entity_windows[graph.pairs[0, ::PAIR_BLOCK]]
        # In training, each chunk costs a gradient of the whole memory; on a GPU, looking at the windows is a wait.
        shapes = _cpu_chunks(block_windows) if pairs.is_cpu and not self.training else _even_chunks(len(block_windows))
        sizes = [blocks * size for blocks, size in shapes]
        outputs, trigger_scores = [], []
        for shape, chunk, arguments in zip(shapes, pairs.split(sizes), graph.pairs.split(sizes, dim=1), strict=True):
            states, (subjects, objects) = chunk.unflatten(0, shape), arguments.unflatten(1, shape)
            windows = graph.entity_windows[subjects[:, 0]]
            roles = torch.cat([entity_roles[subjects], entity_roles[objects]], dim=-1)
            for layer, memory in zip(self.layers, memories, strict=True):
                states, scores = layer(states, memory.index_select(1, windows), roles, padding[windows])
            outputs.append(states.flatten(0, 1))
            trigger_scores.append(scores[:, :, 0].flatten(0, 1).clone())  # a view would keep every head's scores
        return torch.cat(outputs), torch.cat(trigger_scores)


def _even_chunks(blocks: int) -> list[tuple[int, int]]:
    """Each chunk's number of blocks, and of pairs in a block."""
    return [(min(BLOCKS_AT_ONCE, blocks - first), PAIR_BLOCK) for first in range(0, blocks or 1, BLOCKS_AT_ONCE)]


def _cpu_chunks(block_windows: Tensor) -> list[tuple[int, int]]:
    """Likewise, but a crowded window's blocks are joined into large ones, which saves copying its words for each."""
    shapes: list[tuple[int, int]] = []
    for count in block_windows.unique_consecutive(return_counts=True)[1].tolist():
        if count >= CROWDED_BLOCKS:
            shapes += [(1, blocks * size) for blocks, size in _even_chunks(count)]
        elif shapes and shapes[-1][1] == PAIR_BLOCK and shapes[-1][0] + count <= CPU_BLOCKS_AT_ONCE:
            shapes[-1] = (shapes[-1][0] + count, PAIR_BLOCK)
        else:
            shapes.append((count, PAIR_BLOCK))
    return shapes or _even_chunks(0)
