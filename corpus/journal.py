"""The hidden file beside an output that holds a run's finished work, so that the run can be resumed."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypedDict

from filelock import FileLock, Timeout

from etcdre.records import InputError, Record

_NOT_THE_MODEL = (".md", ".py", ".pt", ".pth", ".bin")  # a checkpoint's card, code and optimiser state


class Entry(TypedDict):
    """What became of one chunk: a record or a fault for each of its documents."""

    records: list[Record]
    faults: list[str]


class Journal:
    """JSON Lines: the run's settings, then an `Entry` a line. A line counts once its line end is written."""

    def __init__(self, path: Path, file: BinaryIO, settings: dict[str, Any]) -> None:
        self.path, self._file, self._settings = path, file, settings
        self.documents = 0  # done, in the earlier run or in this one
        self._end = 0  # of the lines that count

    def holds_work(self) -> bool:
        return any(True for _ in self.entries())

    def resume(self) -> None:
        """Count the earlier run's work as done, or raise `InputError` if that run was not this one."""
        if not self.holds_work():
            return
        lines = self._lines()
        earlier, _ = next(lines)
        if changed := [name for name, value in self._settings.items() if earlier.get(name) != value]:
            cause = f"the {' and the '.join(changed)} changed since the interrupted run"
            raise InputError(f"cannot resume: {cause}; leave out --resume to start again")
        for entry, self._end in lines:
            self.documents += len(entry["records"]) + len(entry["faults"])

    def add(self, entry: Entry) -> None:
        """Append an entry in place of whatever does not count: half a line, or a run that was not resumed."""
        self._file.truncate(self._end)
        for line in [entry] if self._end else [self._settings, entry]:
            self._file.write(json.dumps(line).encode() + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())
        self._end = self._file.seek(0, os.SEEK_END)
        self.documents += len(entry["records"]) + len(entry["faults"])

    def entries(self) -> Iterator[Entry]:
        lines = self._lines()
        next(lines, None)
        return (entry for entry, _ in lines)

    def finish(self) -> None:
        self._file.truncate(0)

    def _lines(self) -> Iterator[tuple[Any, int]]:
        """Each whole line's value beside the offset of its end, up to the first that a crash cut or damaged."""
        with self.path.open("rb") as file:
            for line in file:
                try:
                    value = json.loads(line)
                except ValueError:
                    return
                if not line.endswith(b"\n") or not isinstance(value, dict):
                    return
                yield value, file.tell()


@contextmanager
def open_journal(output: Path, settings: dict[str, Any]) -> Iterator[Journal]:
    """The journal of an output file, locked against other runs. It is removed afterwards unless it holds work."""
    path = journal_path(output)
    lock = FileLock(path.with_suffix(".lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError("another run is writing this file") from None
    try:
        # It holds the transcripts, which the finished output may not: it is for its owner's eyes only.
        with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            journal = Journal(path, file, settings)
            try:
                yield journal
            finally:
                file.close()
                if not journal.holds_work():
                    path.unlink()
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def journal_path(output: Path) -> Path:
    target = Path(os.path.realpath(output))
    # A name near the file system's limit has no room for an ending.
    name = target.name if len(os.fsencode(target.name)) < 200 else hashlib.sha256(os.fsencode(target)).hexdigest()
    return target.with_name(f".{name}.resume")


def model_files(folder: Path) -> list[Path]:
    files = (path for path in sorted(folder.iterdir()) if path.is_file() and not path.name.startswith((".", "_")))
    return [path for path in files if path.suffix not in _NOT_THE_MODEL]


def digest(files: Iterable[tuple[str, Path]]) -> str:
    """A checksum of files' names, order and contents. Their times play no part, so a copy is as good."""
    total = hashlib.sha256()
    for name, path in files:
        try:
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:  # reported when its turn comes
            content = "unreadable"
        total.update(json.dumps([name, content]).encode())
    return total.hexdigest()
