"""What a run reads: the files behind the user's paths, and their documents with each one's share of the work."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import IO, NamedTuple

from etcdre.records import InputError, Record, characters
from etcdre.transcripts import read_documents, transcript_files
from etcdre.transcripts.formats import format_by_name

STANDARD_INPUT = "-"

OnFault = Callable[[InputError], object]


class Input(NamedTuple):
    path: Path | None  # None for standard input
    size: int | None  # None for a pipe, which can be read only once
    identity: tuple[int, int] | None  # device and inode: the same under any name or link

    @property
    def name(self) -> str:
        return "<stdin>" if self.path is None else str(self.path)


class Document(NamedTuple):
    record: Record
    source: str
    line: int | None
    size: float  # its share of the inputs' bytes, for progress


def list_inputs(paths: Sequence[str], on_fault: OnFault) -> list[Input]:
    """The files to read, in order. Those that are missing or empty go to `on_fault` now, before any slow work."""
    inputs = []
    for given in paths:
        if given == STANDARD_INPUT:
            inputs.append(Input(None, None, _stream_identity(sys.stdin)))
        elif not given:  # an unset shell variable; as a path it would be the current folder
            on_fault(InputError("a path is empty"))
        else:
            for path in transcript_files([given], on_error=on_fault):
                try:
                    inputs.append(_file_input(path))
                except InputError as error:
                    on_fault(error)
    return inputs


def refuse_output_over_input(output: str | None, paths: Sequence[str], inputs: Sequence[Input]) -> None:
    """`output` is a file's name, or None for standard output, which a shell may have pointed at a file."""
    identity = _stream_identity(sys.stdout) if output is None else None
    if output is not None:
        with suppress(OSError):
            identity = _identity(Path(output).stat())
    for source in inputs:
        if identity is not None and source.identity == identity:
            raise InputError("is both an input and the output; write to another file", source.name)
    if output is not None:
        for target in (Path(os.path.realpath(Path(output).parent), Path(output).name), Path(os.path.realpath(output))):
            for folder in (path for path in paths if path not in ("", STANDARD_INPUT)):
                if format_by_name(target.name) and Path(os.path.realpath(folder)) in target.parents:
                    fault = f"lies in the input folder {folder}, and would be read as a transcript; write elsewhere"
                    raise InputError(fault, output)


def read_inputs(inputs: Sequence[Input], format: str | None, prose: bool, on_fault: OnFault) -> Iterator[Document]:
    """Every document of every input, in flat memory. A faulty one goes to `on_fault`, and hides no other."""
    stems = Counter(path.stem for path in {source.path for source in inputs} if path)
    for source in inputs:
        try:
            with nullcontext(sys.stdin.buffer) if source.path is None else source.path.open("rb") as stream:
                for document in _documents(source, stream, format, prose, on_fault):
                    if source.path and stems[source.path.stem] > 1:
                        _name_by_path(document.record, source.path)
                    yield document
        except OSError as error:
            on_fault(_unreadable(error, source.name))


def _documents(
    source: Input, stream: IO[bytes], format: str | None, prose: bool, on_fault: OnFault
) -> Iterator[Document]:
    found = read_documents(stream, name=source.name, format=format, prose=prose, on_error=on_fault)
    counted = 0
    for first in found:
        group = [first] if first.line else [first, *found]  # without lines, the file is in memory whole
        position = stream.tell() if source.size else 0
        weights = [characters(document.record) + 1 for document in group]
        unit, counted = (position - counted) / sum(weights), position
        for document, weight in zip(group, weights, strict=True):
            yield Document(document.record, document.source, document.line, weight * unit)


def _name_by_path(record: Record, path: Path) -> None:
    """monday/call.txt and tuesday/call.txt would both be "call"."""
    ending = record["id"].removeprefix(path.stem)
    if record["id"].startswith(path.stem) and ending[:1] in ("", ":", "#"):
        record["id"] = path.as_posix().encode(errors="replace").decode() + ending


def _file_input(path: Path) -> Input:
    try:
        status = path.stat()
    except OSError as error:
        raise _unreadable(error, str(path)) from None
    is_file = stat.S_ISREG(status.st_mode)
    if is_file and not status.st_size:
        raise InputError("the file is empty", str(path))
    return Input(path, status.st_size if is_file else None, _identity(status))


def _identity(status: os.stat_result) -> tuple[int, int] | None:
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) and status.st_ino else None


def _stream_identity(stream: IO[str]) -> tuple[int, int] | None:
    try:
        return _identity(os.fstat(stream.fileno()))
    except (OSError, ValueError):  # not a file of the operating system
        return None


def _unreadable(error: OSError, name: str) -> InputError:
    missing = isinstance(error, FileNotFoundError)
    return InputError("no such file or folder" if missing else f"cannot be read: {error.strerror or error}", name)
