"""The table that people read in a terminal: a row for each fact, and its evidence below it."""

import os
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TextIO

import wcwidth

from etcdre.records import Relation

from .documents import Document, Records, documents
from .quotes import Quote, clock
from .wording import PHRASES, line_text

PIPED_WIDTH = 160
NARROWEST = 40
_HEADINGS = ("Subject", "Relation", "Object", "Score")
_GAP = "  "
_INDENT = "    "


def write_table(records: Records, stream: TextIO) -> None:
    width = _terminal_width(stream)
    for document in documents(records):
        lines = [*([""] if document.number > 1 else []), *_lines(document, width)]
        stream.write("\n".join(lines) + "\n")


def _terminal_width(stream: TextIO) -> int | None:
    if not stream.isatty():
        return None
    try:
        return max(NARROWEST, os.get_terminal_size(stream.fileno()).columns or 80)
    except OSError:  # some consoles, IDLE's for one, are terminals without a descriptor
        return 80


def _lines(document: Document, width: int | None) -> Iterator[str]:
    count = len(document.facts)
    yield from _paragraph(f"{document.title}: {count or 'no'} fact{'' if count == 1 else 's'} found", width)
    if document.facts:
        rows = [_cells(fact.relation) for fact in document.facts]
        widths = _column_widths([_HEADINGS, *rows], width or PIPED_WIDTH)
        yield ""
        yield from _row(_HEADINGS, widths)
        yield _GAP.join("-" * column for column in widths)
        for fact, cells in zip(document.facts, rows, strict=True):
            yield from _row(cells, widths)
            if fact.quotes:
                yield from _paragraph(_evidence(fact.quotes), width, _INDENT)
    if aliased := [entity for entity in document.entities.values() if entity.get("aliases")]:
        yield from ("", "Also called")
        for entity in aliased:
            yield from _paragraph(f"{entity['name']}: {', '.join(entity['aliases'])}", width, _INDENT)


def _cells(relation: Relation) -> list[str]:
    label = relation["relation"]
    worded = f"{PHRASES[label]} ({label})" if label in PHRASES else label
    score = f"{relation['score']:.2f}" if "score" in relation else "-"
    return [line_text(cell) for cell in (relation["subject"], worded, relation["object"], score)]


def _evidence(quotes: list[Quote]) -> str:
    first, *others = quotes
    if first.turn is None:
        return f'"{first.text}"'
    also = f" (also {', '.join(map(_place, others))})" if others else ""
    return f'[{_place(first)}] {first.speaker}: "{first.text}"{also}'


def _place(quote: Quote) -> str:
    return f"turn {quote.turn}" if quote.time is None else clock(quote.time)


def _column_widths(rows: Sequence[Sequence[str]], width: int) -> list[int]:
    """Each column's full width, with the widest narrowed until the row fits. Words are broken last."""
    columns = list(zip(*rows, strict=True))
    widths = [min(width, max(map(wcwidth.width, column))) for column in columns]
    words = [min(width // 2, max(map(wcwidth.width, " ".join(column).split()))) for column in columns]
    while sum(widths) + len(_GAP) * (len(widths) - 1) > width:
        widths[max(range(len(widths)), key=lambda index: (widths[index] > words[index], widths[index]))] -= 1
    return widths


def _row(cells: Sequence[str], widths: list[int]) -> Iterator[str]:
    wrapped = [_wrap(cell, column) for cell, column in zip(cells, widths, strict=True)]
    for parts in zip_longest(*wrapped, fillvalue=""):
        yield _GAP.join(wcwidth.ljust(part, column) for part, column in zip(parts, widths, strict=True)).rstrip()


def _paragraph(text: str, width: int | None, indent: str = "") -> list[str]:
    """Wrapped for a terminal, and on one line for a pipe, where it may be searched."""
    lines = [line_text(text)] if width is None else _wrap(line_text(text), width - len(indent))
    return [indent + line for line in lines]


def _wrap(text: str, width: int) -> list[str]:
    return [text] if wcwidth.width(text) <= width else wcwidth.wrap(text, width)
