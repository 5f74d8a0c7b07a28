"""How readers tell of a fault that need not stop a batch, and of a guess that they had to make."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from etcdre.records import InputError, located

OnError = Callable[[InputError], object] | None

logger = logging.getLogger("etcdre.transcripts")
_place: ContextVar[str] = ContextVar("place", default="transcript")


@contextmanager
def reading(source: str, line: int | None, on_error: OnError) -> Iterator[None]:
    """Name the place in the errors and warnings from inside. An error goes to `on_error`, if there is one."""
    token = _place.set(source if line is None else f"{source}:{line}")
    try:
        with located(source, line):
            yield
    except InputError as error:
        report(error, on_error)
    finally:
        _place.reset(token)


def report(error: InputError, on_error: OnError) -> None:
    if on_error is None:
        raise error
    on_error(error)


def warn(message: str) -> None:
    logger.warning("%s: %s", _place.get(), message)
