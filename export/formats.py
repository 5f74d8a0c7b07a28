"""The output formats by name and by file extension."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TextIO

from etcdre.records import InputError

from .csv_rows import write_csv
from .cypher import write_cypher
from .documents import Records, checked_records
from .graphml import write_graphml
from .html_report import write_html
from .output_files import atomic_output
from .table import write_table
from .turtle import write_turtle


class _Format(NamedTuple):
    write: Callable[[Records, TextIO], None]
    extensions: tuple[str, ...]
    file_encoding: str = "utf-8"


def _write_json_lines(records: Records, stream: TextIO) -> None:
    for record in checked_records(records):
        line = json.dumps(record, ensure_ascii=False)
        for separator in "\x85\u2028\u2029":  # legal in JSON, but `str.splitlines` breaks at them
            line = line.replace(separator, json.dumps(separator)[1:-1])
        stream.write(line + "\n")


_FORMATS = {
    "table": _Format(write_table, (".txt",)),
    "jsonl": _Format(_write_json_lines, (".jsonl", ".ndjson")),
    "csv": _Format(write_csv, (".csv",), "utf-8-sig"),  # without the mark, Excel reads a legacy code page
    "graphml": _Format(write_graphml, (".graphml",)),
    "turtle": _Format(write_turtle, (".ttl", ".turtle")),
    "cypher": _Format(write_cypher, (".cypher", ".cql")),
    "html": _Format(write_html, (".html", ".htm")),
}
FORMATS = tuple(_FORMATS)


def format_of(path: str | Path) -> str:
    """The format that a file's extension stands for.

    >>> format_of("facts.TTL")
    'turtle'
    """
    extension = Path(path).suffix.lower()
    for name, format in _FORMATS.items():
        if extension in format.extensions:
            return name
    known = ", ".join(format.extensions[0] for format in _FORMATS.values())
    cause = f"no output format has the extension {extension}" if extension else "the name has no extension"
    raise InputError(f"{cause}; use one of {known}, or name the format", str(path))


def write(records: Records, format: str, stream: TextIO) -> None:
    """Write records to a text stream, each one before the next is asked for. For a file, prefer `save`."""
    _named(format).write(records, stream)


def save(records: Records, path: str | Path, format: str | None = None) -> None:
    """Write records to a file, whole or not at all. Without `format`, the extension decides."""
    chosen = _named(format or format_of(path))
    with atomic_output(path, encoding=chosen.file_encoding) as stream:
        chosen.write(records, stream)


def _named(format: str) -> _Format:
    if format not in _FORMATS:
        raise InputError(f"there is no output format {format!r}; choose from {', '.join(FORMATS)}")
    return _FORMATS[format]
