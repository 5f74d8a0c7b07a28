"""The values of a JSON Lines file or a JSON list, each with its line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from etcdre.records import InputError, located
from etcdre.text_files import parse_json, read_lines, read_text

_NEXT_VALUE = re.compile(r"[^\s,]")


@dataclass
class Item:
    """One value on its way to a record, and the faults found in it so far."""

    line: int
    value: Any = None
    place: str = ""  # "item 3: " in a list, which a tool may write on one line
    faults: list[str] = field(default_factory=list)
    skipped: bool = False


def read_items(path: Path) -> list[Item]:
    """A broken line of JSON Lines is an item with a fault. A broken list raises, since nothing in it can be trusted."""
    lines = list(read_lines(path))
    opening = lines[0][1].strip() if lines else ""
    is_list = opening.startswith("[") and (len(lines) == 1 or path.suffix.lower() != ".jsonl")
    if is_list or opening in ("[", "{"):
        return list(_document_items(path))
    return [_line_item(number, line) for number, line in lines]


def _line_item(number: int, line: str) -> Item:
    try:
        return Item(number, parse_json(line))
    except InputError as error:
        return Item(number, faults=[error.fault], skipped=True)


def _document_items(path: Path) -> Iterator[Item]:
    text = read_text(path)
    with located(path, 1):
        document = parse_json(text)
    if not isinstance(document, list):
        yield Item(1, document)
        return
    decoder, line, start, end = json.JSONDecoder(), 1, 0, text.index("[") + 1
    for number, value in enumerate(document, 1):
        previous, start = start, next(_NEXT_VALUE.finditer(text, end)).start()
        line += text.count("\n", previous, start)
        end = decoder.raw_decode(text, start)[1]
        yield Item(line, value, f"item {number}: ")
