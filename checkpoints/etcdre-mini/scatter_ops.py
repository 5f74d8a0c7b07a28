"""Reductions over edge lists. The only place that chooses between torch-scatter and PyTorch's own operations."""

import torch
from torch import Tensor

try:
    import torch_scatter
except (ImportError, OSError):  # OSError: built against another torch
    torch_scatter = None


def scatter_sum(values: Tensor, index: Tensor, size: int) -> Tensor:
    """Sum the rows `values[i]` into row `index[i]` of a `(size, ...)` tensor."""
    if torch_scatter is not None:
        return torch_scatter.scatter_sum(values, index, dim=0, dim_size=size)
    return values.new_zeros(size, *values.shape[1:]).index_add(0, index, values)


def scatter_mean(values: Tensor, index: Tensor, size: int) -> Tensor:
    """The mean of each group of `(rows, width)` values; zero for an empty group."""
    counts = scatter_sum(values.new_ones(len(values), 1), index, size)
    return scatter_sum(values, index, size) / counts.clamp(min=1)


def scatter_max(values: Tensor, index: Tensor, size: int) -> Tensor:
    """The element-wise maximum of each group of `(rows, width)` values; zero for an empty group."""
    if torch_scatter is not None:
        return torch_scatter.scatter_max(values, index, dim=0, dim_size=size)[0]
    empty = values.new_zeros(size, values.shape[1])
    return empty.scatter_reduce(0, index[:, None].expand_as(values), values, "amax", include_self=False)


def scatter_softmax(scores: Tensor, index: Tensor, size: int) -> Tensor:
    """Softmax of `(rows, heads)` scores within each group, in at least single precision."""
    scores = scores.to(torch.promote_types(scores.dtype, torch.float32))
    weights = (scores - scatter_max(scores.detach(), index, size)[index]).exp()
    return weights / scatter_sum(weights, index, size)[index]
