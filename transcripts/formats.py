"""Which format a file has, by its name and its content."""

import re
from itertools import islice
from pathlib import PurePath
from typing import IO

from etcdre.records import InputError
from etcdre.text_files import MAX_TEXT_BYTES
from etcdre.transcripts.tables import has_header
from etcdre.transcripts.whatsapp import is_chat_log

FORMATS = ("text", "vtt", "srt", "whatsapp", "csv", "docx", "zip", "json", "jsonl")

SUFFIXES = {
    **{f".{format}": format for format in FORMATS if format != "whatsapp"},
    **dict.fromkeys((".txt", ".md", ".markdown"), "text"),
    ".tsv": "csv",
    ".ndjson": "jsonl",
}
FIRST_LINES = 3  # enough to know JSON Lines with one bad line among them
HEAD_CHARACTERS = 20_000

_FOREIGN = {
    b"%PDF-": "a PDF file; save it as text or .docx",
    b"{\\rtf": "an RTF file; save it as text or .docx",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as .docx or CSV",
    b"\x1f\x8b": "a gzip file; unpack it",
    b"<!doctype html": "a web page; save it as text",
    b"<html": "a web page; save it as text",
    b"<?xml": "an XML file; save it as text, WebVTT or CSV",
}
_JSON_START = re.compile(r'\{\s*+["}]|\[\s*+(?:\{\s*+["}]|\[\s*+[\["{\]]|"|\]\s*+\Z)')
_SRT_START = re.compile(r"(?:\d++\s*+\n)?\d++:\d\d:\d\d[,.]\d++ *+--> *+[\d:,.]++ *+(?:X1.*)?\n")


def format_by_name(name: str) -> str | None:
    return SUFFIXES.get(PurePath(name).suffix.lower())


def read_head(stream: IO[bytes]) -> bytes:
    """A stream's start, up to the end of its first few lines that hold something."""
    head, count = bytearray(), 0
    while count < FIRST_LINES and len(head) <= MAX_TEXT_BYTES and (line := stream.readline(MAX_TEXT_BYTES + 1)):
        head += line
        count += bool(line.strip(b"\0\t\r\n \xbb\xbf\xef\xfe\xff")) or len(head) > HEAD_CHARACTERS
    return bytes(head)


def format_by_bytes(head: bytes, named: str | None) -> str | None:
    """The formats that are not decoded whole: archives and JSON Lines. `named` is what the file's name says."""
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    for start, kind in _FOREIGN.items():
        if head[: len(start)].lower() == start.lower():
            raise InputError(f"is {kind}")
    # Brackets and quotes are ASCII, so the rest can go, whatever the encoding.
    ascii_lines = re.finditer(rb"[^\r\n]+", head.translate(None, bytes([0, *range(128, 256)])))
    lines = list(islice(filter(None, (match[0].rstrip() for match in ascii_lines)), FIRST_LINES))
    if not lines or lines[0].strip() in (b"{", b"["):
        return "json" if lines and named == "jsonl" else None
    whole = [bool(re.match(rb'\{ ?"|\[ ?[\[{]', line)) and line.endswith((b"}", b"]")) for line in lines]
    is_pair = len(lines) == 2 and any(whole) and all(line.startswith(b'{"') for line in lines)
    return "jsonl" if named == "jsonl" or sum(whole) > 1 or (is_pair and not lines[0].endswith(b"[")) else None


def format_by_text(text: str, named: str | None) -> str:
    """Content that is unmistakable wins over the name."""
    head = text[:HEAD_CHARACTERS].lstrip()
    if head.startswith("WEBVTT"):
        return "vtt"
    if named in ("docx", "zip"):
        raise InputError(f"is not a .{named} file, in spite of its name")
    if named in ("vtt", "srt", "csv", "json"):
        return named
    if _JSON_START.match(head):
        return "json"
    if _SRT_START.match(head) and "," in head.partition("-->")[0]:
        return "srt"
    if is_chat_log(head):
        return "whatsapp"
    return "csv" if has_header(head) else "text"
