"""The transcripts in files and folders."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from etcdre.records import InputError
from etcdre.transcripts.faults import OnError, logger, report
from etcdre.transcripts.formats import format_by_name

_LITTER = ("thumbs.db", "desktop.ini", "__macosx")


def transcript_files(
    paths: Iterable[str | Path], *, on_skip: Callable[[Path], object] | None = None, on_error: OnError = None
) -> Iterator[Path]:
    """Each path as given, and in place of a folder its transcripts, in sorted order and at any depth.

    Hidden files and Office's lock files are left out. A file of another kind goes to `on_skip`, or is logged as a
    warning. A folder that cannot be listed or has no transcript goes to `on_error`, or raises `InputError`.
    """
    for path in map(Path, paths):
        if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
            yield path
            continue
        found = False
        for file in _files_below(path, on_error):
            # A broken link is passed on, so that reading it names the fault. A pipe would block for ever.
            if format_by_name(file.name) and (file.is_file() or not file.exists()):
                found = True
                yield file
            elif on_skip:
                on_skip(file)
            else:
                logger.warning("%s: skipped, as it is not a kind of file that can be read", file)
        if not found:
            report(InputError("this folder holds no transcripts", str(path)), on_error)


def _files_below(folder: Path, on_error: OnError) -> Iterator[Path]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        report(InputError(f"cannot be read: {error.strerror}", str(folder)), on_error)
        return
    for entry in entries:
        if entry.name.startswith((".", "~$")) or entry.name.lower() in _LITTER:
            continue
        if entry.is_dir(follow_symlinks=False):  # a link may lead in a circle
            yield from _files_below(Path(entry.path), on_error)
        else:
            yield Path(entry.path)
