"""How far a run has come: a bar on a terminal, and a line now and then in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

# Seconds before progress first shows, and between its updates. A short run shows none.
TERMINAL_SECONDS = 0.3
LOG_SECONDS = 15.0


class ProgressBar:
    """Counts documents, and their size out of `total`, which is None where the input is a pipe."""

    def __init__(self, title: str, total: float | None, *, hidden: bool) -> None:
        on_terminal = sys.stderr.isatty()
        seconds = TERMINAL_SECONDS if on_terminal else LOG_SECONDS
        share = "{percentage:3.0f}% " + ("{bar}" if on_terminal else "in") + " {elapsed}, {remaining} left"
        self.documents, self._size, self._total, self._hidden = 0, 0.0, total, hidden
        self._bar = (tqdm if on_terminal else _LogLines)(
            desc=title,
            total=total,
            bar_format="{desc} " + (share if total else "{elapsed}") + "{postfix}",
            disable=hidden,
            delay=seconds,
            mininterval=seconds,
            miniters=0,
            smoothing=0,
            leave=False,
            dynamic_ncols=on_terminal,
        )

    def skip(self, size: float, documents: int) -> None:
        """Count work that an earlier run did. It plays no part in the estimate of the time left."""
        self._size, self.documents = self._size + size, self.documents + documents
        if not self._hidden:
            self._bar.initial += size
            self._bar.n += size

    @contextmanager
    def step(self, size: float, documents: int, characters: int) -> Iterator[Callable[[int], None]]:
        """One chunk. Gives the `progress` that a pipeline calls with the number of characters that it has read."""
        read = 0

        def progress(more: int) -> None:
            nonlocal read
            read = min(read + more, characters)
            self._show(self._size + size * read / max(characters, 1))

        yield progress
        self._size, self.documents = self._size + size, self.documents + documents
        self._bar.set_postfix_str(f"{self.documents:,} done", refresh=False)
        self._show(self._size)

    def clear(self) -> None:
        self._bar.clear()

    def close(self) -> None:
        self._bar.close()

    def _show(self, size: float) -> None:
        self._bar.update(max(min(size, self._total or size) - self._bar.n, 0))


class _LogLines(tqdm):  # type: ignore[type-arg]
    """Whole lines, where a bar's carriage returns would litter a file."""

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg is None:
            print(f"etcdre: {self}", file=sys.stderr, flush=True)

    def clear(self, nolock: bool = False) -> None:
        pass
