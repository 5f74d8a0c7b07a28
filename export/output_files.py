"""Output files that are written whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from etcdre.records import InputError

_DESCRIPTOR_FOLDER = Path("/dev/fd")
_MOST_LINKS = 40


@contextmanager
def atomic_output(path: str | Path, *, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A text stream whose content replaces `path` only if the block ends without an exception.

    As with `open`, a link is followed, an existing file keeps its permissions and a new one gets the usual ones.
    What cannot be replaced (a pipe, a device, /dev/stdout) is written to directly. A path that cannot be written
    raises `InputError` before the block starts.
    """
    with _worded(path):
        stream, target = _open(Path(path), encoding)
    if target is None:
        with stream:
            yield stream
        return
    draft = Path(stream.name)
    try:
        with stream:
            with suppress(OSError):  # there is no earlier file, or the file system has no permissions
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        with _worded(path):
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _open(path: Path, encoding: str) -> tuple[TextIO, Path | None]:
    """The stream to write to, and the file that it is a draft of, if it is one."""
    if (descriptor := _descriptor(path)) is not None:
        return os.fdopen(os.dup(descriptor), "w", encoding=encoding, newline=""), None
    if path.exists() and not path.is_file():
        return path.open("w", encoding=encoding, newline=""), None
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".etcdre-{secrets.token_hex(8)}.part")
    return draft.open("x", encoding=encoding, newline=""), target


def _descriptor(path: Path) -> int | None:
    """The open descriptor that a name such as /dev/stdout stands for: the file behind it is the shell's to manage."""
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath(_DESCRIPTOR_FOLDER):
            return int(path.name)
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))


@contextmanager
def _worded(path: str | Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError("cannot be written: its folder does not exist", str(path)) from None
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror or error}", str(path)) from None
