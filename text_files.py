"""The one way in which a user's file becomes text: UTF-8, UTF-16 or Windows-1252, with any line ends."""

import codecs
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any, cast

from bs4.dammit import EncodingDetector, UnicodeDammit

from .records import InputError, Record, check_record, located

MAX_TEXT_BYTES = 64 * 2**20  # of a file that is read whole, and of one line of a file that is streamed

Source = str | Path | IO[bytes]

_UNMARKED_ENCODINGS = ["utf-8", "windows-1252"]
_NOT_TEXT = "not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark; save it as UTF-8"


def decode_text(data: bytes) -> str:
    """The text of a file's bytes, without byte-order mark and with "\\n" line ends.

    >>> decode_text(b"Zo\\xeb: hi\\r\\n")
    'Zoë: hi\\n'
    """
    _check_size(data)
    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return ""
    # A byte-order mark wins, then ours are tried in order. A statistical guess would misread short files.
    decoded = UnicodeDammit(data, user_encodings=_UNMARKED_ENCODINGS)
    expected = [mark] if (mark := decoded.detector.sniffed_encoding) else _UNMARKED_ENCODINGS
    text = decoded.unicode_markup or ""
    if decoded.original_encoding not in expected or decoded.contains_replacement_characters or "\0" in text:
        raise InputError(_NOT_TEXT)
    return io.StringIO(text, newline=None).read()


def read_bytes(source: Source) -> bytes:
    """The content of a file or binary stream of at most `MAX_TEXT_BYTES`."""
    with _opened(source) as stream:
        data = stream.read(MAX_TEXT_BYTES + 1)
        _check_size(data)
        return data


def read_text(source: Source) -> str:
    """The text of a file or binary stream, as `decode_text` gives it."""
    with located(source_name(source)):
        return decode_text(read_bytes(source))


def read_lines(source: Source) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, beside its number, from a file or binary stream of any size in flat memory."""
    with _opened(source) as stream:
        buffered = io.BufferedReader(cast(io.RawIOBase, stream)) if not hasattr(stream, "peek") else stream
        start = cast(io.BufferedReader, buffered).peek(4)[:4]
        rest, marked_encoding = EncodingDetector.strip_byte_order_mark(start)
        mark = buffered.read(len(start) - len(rest))
        # This only finds the line ends (Latin-1 keeps any byte as it is); `decode_text` decodes each line.
        width = marked_encoding if marked_encoding not in (None, "utf-8") else "latin-1"
        lines = io.TextIOWrapper(buffered, encoding=width)
        try:
            for number in count(1):
                if not (line := lines.readline(MAX_TEXT_BYTES + 1)):
                    return
                with located(source_name(source), number):
                    text = decode_text(mark + line.encode(lines.encoding))
                if text.strip():
                    yield number, text.removesuffix("\n")
        except UnicodeDecodeError:
            raise InputError(_NOT_TEXT) from None
        finally:
            # Left attached, the wrappers would close the caller's stream.
            if not stream.closed:
                lines.detach()
                if buffered is not stream:
                    cast(io.BufferedReader, buffered).detach()


def read_json_lines(source: Source) -> Iterator[tuple[int, Record]]:
    """Each checked record of a JSON Lines file or binary stream, beside its line number, in flat memory."""
    for number, line in read_lines(source):
        with located(source_name(source), number):
            record = check_record(parse_json(line))
        yield number, record


def parse_json(text: str) -> Any:
    """`json.loads`, raising `InputError` with the fault's line where the text has several."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        fault = f"broken JSON at column {error.colno}: {error.msg.removesuffix(' at')}"
        raise InputError(fault, line=error.lineno if "\n" in text else None) from None
    except (RecursionError, ValueError):
        raise InputError("broken JSON: nested too deeply, or a number of thousands of digits") from None


def source_name(source: Source) -> str:
    """What messages call a file or stream."""
    return str(source) if isinstance(source, str | Path) else str(getattr(source, "name", "<stream>"))


def _check_size(data: bytes) -> None:
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"larger than the limit of {MAX_TEXT_BYTES // 2**20} MB; split it into smaller parts")


@contextmanager
def _opened(source: Source) -> Iterator[IO[bytes]]:
    with located(source_name(source)):
        try:
            if isinstance(source, str | Path):
                with Path(source).open("rb") as stream:
                    yield stream
            else:
                yield source
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror or error}") from None
