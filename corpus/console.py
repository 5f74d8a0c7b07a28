"""All that a run says on standard error: faults, notes and progress."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from etcdre.corpus.progress import ProgressBar
from etcdre.export.wording import line_text
from etcdre.records import InputError


class Console(logging.Handler):
    """Counts the faults that it shows. Inside `with`, the package's warnings are shown as its notes."""

    def __init__(self, *, quiet: bool = False) -> None:
        super().__init__(logging.WARNING)
        self.quiet, self.faults = quiet, 0
        self._bar: ProgressBar | None = None

    def __enter__(self) -> Self:
        logging.getLogger("etcdre").addHandler(self)
        return self

    def __exit__(self, *_: object) -> None:
        logging.getLogger("etcdre").removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self.note(record.getMessage())

    def fault(self, error: InputError) -> None:
        for fault in getattr(error, "faults", [error]):  # a labelled file lists all of its faults
            self.faults += 1
            self._say(str(fault))

    def note(self, text: str) -> None:
        if not self.quiet:
            self._say(text)

    @contextmanager
    def progress(self, title: str, total: float | None) -> Iterator[ProgressBar]:
        self._bar = bar = ProgressBar(title, total, hidden=self.quiet)
        try:
            yield bar
        finally:
            bar.close()
            self._bar = None

    def make_room(self) -> None:
        """Take the bar off the screen until its next update, so that other text starts on a clean line."""
        if self._bar is not None:
            self._bar.clear()

    def _say(self, text: str) -> None:
        self.make_room()
        print(f"etcdre: {line_text(text)}", file=sys.stderr, flush=True)
