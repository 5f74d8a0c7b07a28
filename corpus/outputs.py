"""Where a run's results go: standard output or a file."""

import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from etcdre import export
from etcdre.records import InputError, Record


def check_writable(output: str) -> None:
    """Refuse now what would fail only after hours of work."""
    target = Path(os.path.realpath(output))
    if target.is_dir() or output.endswith(("/", os.sep)):
        raise InputError("cannot be written: it names a folder", output)
    if not is_plain_file(output):
        return
    if not target.parent.is_dir():
        raise InputError("cannot be written: its folder does not exist", output)
    if not all(os.access(path, os.W_OK) for path in (target.parent, target) if path.exists()):
        raise InputError("cannot be written: Permission denied", output)


def is_plain_file(output: str) -> bool:
    """Whether it is, or will be, a file on disk, and no pipe, device or name for an open descriptor."""
    path = Path(output)
    return path.parent not in (Path("/dev"), Path("/dev/fd")) and (path.is_file() or not path.exists())


def write_results(records: Iterable[Record], output: str | None, format: str) -> None:
    if output is not None:
        export.save(records, output, format)
        return
    set_up_standard_output(for_people=format == "table")
    export.write(records, format, sys.stdout)


def set_up_standard_output(*, for_people: bool) -> None:
    """A table takes the console's encoding, and spells out what that lacks. Data is UTF-8 wherever it goes."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if for_people else "utf-8", errors="backslashreplace")
