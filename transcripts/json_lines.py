"""JSON Lines in flat memory, where a bad line hides no other."""

import codecs
import io
from collections.abc import Iterator
from typing import Any

from etcdre.records import InputError
from etcdre.text_files import MAX_TEXT_BYTES, decode_text, parse_json, read_lines
from etcdre.transcripts.faults import OnError, reading, report
from etcdre.transcripts.json_shapes import is_utterance


def json_lines(
    stream: io.BufferedReader, name: str, prose: bool, on_error: OnError
) -> Iterator[tuple[Any, int | None]]:
    """Each line's value and number. A file with a turn on each line is one value, a list, without a number."""
    utterances: list[Any] = []
    is_empty, has_documents, size = True, False, 0
    for number, line in _lines(stream):
        is_empty = False
        values = []
        with reading(name, number, on_error):
            if isinstance(line, InputError):
                raise line
            values.append(parse_json(line))
        for value in values:
            if utterances or (not has_documents and not prose and is_utterance(value)):
                utterances.append(value)
                size += len(str(line))
            else:
                has_documents = True
                yield value, number
        if size > MAX_TEXT_BYTES:
            report(InputError(f"one conversation passes the limit of {MAX_TEXT_BYTES // 2**20} MB", name), on_error)
            return
    if utterances:
        yield utterances, None
    if is_empty:
        report(InputError("the file is empty", name), on_error)


def _lines(stream: io.BufferedReader) -> Iterator[tuple[int, str | InputError]]:
    try:
        if stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            yield from read_lines(stream)
        else:
            yield from _lines_decoded_apart(stream)
    except InputError as error:
        yield error.line or 1, error


def _lines_decoded_apart(stream: io.BufferedReader) -> Iterator[tuple[int, str | InputError]]:
    """Unlike `read_lines`, this goes on after a line of damaged bytes."""
    number = 0
    while chunk := stream.readline(MAX_TEXT_BYTES + 1):
        for line in chunk.splitlines():
            number += 1
            try:
                if (text := decode_text(line)).strip():
                    yield number, text
            except InputError as error:
                yield number, error
        while len(chunk) > MAX_TEXT_BYTES and not chunk.endswith(b"\n"):  # the rest of a line that was refused
            chunk = stream.readline(MAX_TEXT_BYTES + 1)
