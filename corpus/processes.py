"""The processes that `accelerate launch` or `torchrun` started, and the messages between them."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self

# The others wait while the first process reads a slow pipe. One that dies is noticed at once, by its closed socket.
PATIENCE = timedelta(days=7)


@dataclass(frozen=True)
class Processes:
    """This process's place among `count`. Messages are JSON over gloo, whatever device the model is on."""

    count: int = 1
    rank: int = 0
    local_rank: int = 0

    @classmethod
    def from_environment(cls) -> Self:
        if "LOCAL_RANK" not in os.environ:  # clusters set WORLD_SIZE for every command; only a launcher sets this
            return cls()
        names = {"WORLD_SIZE": 1, "RANK": 0, "LOCAL_RANK": 0}
        return cls(*(int(os.environ.get(name, default)) for name, default in names.items()))

    def own_device(self, device: str | None) -> str | None:
        """Each process's own GPU, unless the user names another device."""
        if self.count == 1 or device not in (None, "cuda"):
            return device
        import torch

        return f"cuda:{self.local_rank % torch.cuda.device_count()}" if torch.cuda.is_available() else device

    @contextmanager
    def connected(self) -> Iterator[None]:
        if self.count == 1:
            yield
            return
        from torch import distributed

        distributed.init_process_group("gloo", rank=self.rank, world_size=self.count, timeout=PATIENCE)
        try:
            yield
        finally:
            distributed.destroy_process_group()

    def send(self, message: Any, rank: int) -> None:
        import torch

        data = torch.frombuffer(bytearray(json.dumps(message).encode()), dtype=torch.uint8)
        torch.distributed.send(torch.tensor([len(data)]), rank)
        torch.distributed.send(data, rank)

    def receive(self, rank: int) -> Any:
        import torch

        length = torch.zeros(1, dtype=torch.int64)
        torch.distributed.recv(length, rank)
        data = torch.empty(int(length), dtype=torch.uint8)
        torch.distributed.recv(data, rank)
        return json.loads(data.numpy().tobytes())
