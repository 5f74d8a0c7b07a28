"""Which format a file has, by its name and its content."""

import re
from pathlib import PurePath

from etcdre.records import InputError
from etcdre.transcripts.whatsapp import is_chat_log

FORMATS = ("text", "vtt", "srt", "whatsapp", "csv", "docx", "zip", "json", "jsonl")

SUFFIXES = {
    **{f".{format}": format for format in FORMATS if format != "whatsapp"},
    **dict.fromkeys((".txt", ".md", ".markdown"), "text"),
    ".tsv": "csv",
    ".ndjson": "jsonl",
}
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


def format_by_bytes(first_lines: list[bytes], named: str | None) -> str | None:
    """The formats that are not decoded whole: archives and JSON Lines. `named` is what the file's name says."""
    head = b"".join(first_lines)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    for start, kind in _FOREIGN.items():
        if head[: len(start)].lower() == start.lower():
            raise InputError(f"is {kind}")
    # Brackets and quotes are ASCII, so the rest can go, whatever the encoding.
    lines = [line for raw in re.sub(rb"[\0\x80-\xff]", b"", head).splitlines() if (line := raw.rstrip())]
    whole = [bool(re.match(rb'\{ ?"|\[ ?[\[{]', line)) and line.endswith((b"}", b"]")) for line in lines[:2]]
    if named == "jsonl":
        return "json" if lines and lines[0] in (b"{", b"[") else "jsonl"
    follows_broken_line = whole == [False, True] and lines[0].startswith(b'{"') and not lines[0].endswith(b"[")
    return "jsonl" if whole == [True, True] or (follows_broken_line and named is None) else None


def format_by_text(text: str, named: str | None) -> str:
    """Content that is unmistakable wins over the name."""
    from etcdre.transcripts.tables import has_header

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
