"""A file or stream of any format into checked records."""

import io
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from etcdre.records import InputError, Record, check_record
from etcdre.speaker_lines import parse_transcript
from etcdre.text_files import Source, decode_text, parse_json, read_bytes, source_name
from etcdre.transcripts.archives import docx_text, unpack
from etcdre.transcripts.captions import caption_turns
from etcdre.transcripts.faults import OnError, reading, report
from etcdre.transcripts.formats import FORMATS, format_by_bytes, format_by_name, format_by_text, read_head
from etcdre.transcripts.json_lines import json_lines
from etcdre.transcripts.json_shapes import json_items, json_record
from etcdre.transcripts.tables import table_records
from etcdre.transcripts.whatsapp import chat_turns

MAX_LINES = 1_000_000  # a parsed line takes far more memory than its bytes


class Document(NamedTuple):
    record: Record
    source: str
    line: int | None  # in a JSON Lines file


def read_documents(
    source: Source,
    *,
    name: str | None = None,
    format: str | None = None,
    prose: bool = False,
    on_error: OnError = None,
) -> Iterator[Document]:
    """The conversations in a file or binary stream, each as a checked record with an `id`.

    `name` stands for the source in ids and messages. `format`, one of `FORMATS`, overrules its name and content.
    With `prose`, a text, Markdown or Word file is one record with `text`. Each fault is an `InputError`: it is raised,
    or else passed to `on_error`, and then reading goes on with the file's next document.
    """
    if format not in (None, *FORMATS):
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    name = name or source_name(source)
    stem = PurePath(name).stem.strip("<>").encode(errors="replace").decode()  # a file's name can be any bytes
    for item, line, suffix in _items(source, name, format, prose, on_error):
        document = None
        with reading(name, line, on_error):
            document = Document(_record(item, stem + suffix, prose, suffix if line is None else ""), name, line)
        if document:
            yield document


def _record(item: Any, default_id: str, prose: bool, place: str) -> Record:
    try:
        return check_record({"id": default_id} | json_record(item, prose=prose))
    except InputError as error:
        if not place:
            raise
        raise InputError(f"document {place.removeprefix('#')}: {error.fault}") from None


def _items(
    source: Source, name: str, format: str | None, prose: bool, on_error: OnError
) -> Iterator[tuple[Any, int | None, str]]:
    """Each unchecked document, beside its line and the ending of its default id."""
    items: list[Any] = []
    try:
        with Path(source).open("rb") if isinstance(source, str | Path) else nullcontext(source) as opened:
            head = read_head(opened)
            stream: io.BufferedReader = io.BufferedReader(_Replayed(head, opened, name))
            named = format_by_name(name)
            with reading(name, None, on_error):
                format = format or format_by_bytes(head, named)
                if format != "jsonl":
                    items = _whole_file(read_bytes(stream), format, named, prose)
            if format == "jsonl":
                yield from _line_items(stream, name, prose, on_error)
    except OSError as error:
        report(InputError(f"cannot be read: {error.strerror or error}", name), on_error)
    for number, item in enumerate(items, 1):
        yield item, None, f"#{number}" if len(items) > 1 else ""


def _line_items(
    stream: io.BufferedReader, name: str, prose: bool, on_error: OnError
) -> Iterator[tuple[Any, int | None, str]]:
    for value, line in json_lines(stream, name, prose, on_error):
        items = json_items(value, prose=prose)
        for number, item in enumerate(items, 1):
            yield item, line, (f":{line}" if line else "") + (f"#{number}" if len(items) > 1 else "")


def _whole_file(data: bytes, format: str | None, named: str | None, prose: bool) -> list[Any]:
    if format in ("zip", "docx"):
        member, data = unpack(data)
        if member is None:
            return _word_document(docx_text(data), prose)
        format, named = None, format_by_name(member)
    return _text_items(decode_text(data), format, named, prose)


def _word_document(text: str, prose: bool) -> list[Any]:
    try:
        return _text_items(text, None, "text", prose)
    except InputError as error:
        raise InputError(error.fault) from None  # Word shows no such line numbers


def _text_items(text: str, format: str | None, named: str | None, prose: bool) -> list[Any]:
    if not text.strip():
        raise InputError("the file is empty")
    format = format or ("text" if prose and named == "text" else format_by_text(text, named))
    if format == "json":
        return json_items(parse_json(text), prose=prose)
    if format == "text" and prose:
        return [{"text": text}]
    if text.count("\n") > MAX_LINES:
        raise InputError(f"longer than the limit of {MAX_LINES:,} lines; split it into smaller parts")
    if format == "csv":
        return table_records(text, prose=prose)
    if format == "text":
        return [{"turns": parse_transcript(text)}]
    return [{"turns": chat_turns(text) if format == "whatsapp" else caption_turns(text, format)}]


class _Replayed(io.RawIOBase):
    """A stream with the bytes that were read to tell its format put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes], name: str) -> None:
        self._head, self._rest, self.name = io.BytesIO(head), rest, name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or getattr(self._rest, "read1", self._rest.read)(len(buffer))
        buffer[: len(data)] = data
        return len(data)
