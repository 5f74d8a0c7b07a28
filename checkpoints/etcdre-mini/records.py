"""The one record type: the input, the output and the training format of both models."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NotRequired, TypedDict, cast


class Turn(TypedDict):
    speaker: str
    text: str
    time: NotRequired[float]  # seconds


class Span(TypedDict):
    """Python character offsets into a turn's text, or into the record's `text` when there is no `turn`."""

    turn: NotRequired[int]
    start: int
    end: int


class Entity(TypedDict):
    name: str
    type: NotRequired[str]
    aliases: NotRequired[list[str]]
    mentions: NotRequired[list[Span]]


class Pair(TypedDict):
    subject: str
    object: str


class Relation(TypedDict):
    subject: str
    relation: str
    object: str
    score: NotRequired[float]
    trigger: NotRequired[str]
    evidence: NotRequired[list[Span]]


class Record(TypedDict, total=False):
    """A conversation (`turns`) or a piece of prose (`text`), with whatever is known about it."""

    id: str
    turns: list[Turn]
    text: str
    entities: list[Entity]
    pairs: list[Pair]
    relations: list[Relation]


class InputError(ValueError):
    """A fault in the user's input, worded for the user: `meeting.txt:12: what is wrong`."""

    def __init__(self, fault: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(fault, source, line)
        self.fault, self.source, self.line = fault, source, line

    def __str__(self) -> str:
        if self.source is None:
            return self.fault if self.line is None else f"line {self.line}: {self.fault}"
        return f"{self.source}: {self.fault}" if self.line is None else f"{self.source}:{self.line}: {self.fault}"


@contextmanager
def located(source: object = None, line: int | None = None) -> Iterator[None]:
    """Give an `InputError` raised inside the file and the line that it still lacks."""
    try:
        yield
    except InputError as error:
        if error.source is None:
            error.source = None if source is None else str(source)
            error.line = line if error.line is None else error.line
        raise


def check_record(raw: object) -> Record:
    """Return a checked copy of `raw`, or raise `InputError` naming the faulty field.

    A null field counts as absent, which is how Parquet and `datasets` store one. Unknown fields are kept.
    """
    record = _fields(raw, "a record")
    if ("turns" in record) == ("text" in record):
        raise InputError('a record needs either "turns" (a conversation) or "text" (prose)')
    if "id" in record:
        record["id"] = str(record["id"])
    if "text" in record:
        _require_text(record, "text", "the record", blank=True)
    for where, turn in _items(record, "turns"):
        _require_text(turn, "speaker", where)
        _require_text(turn, "text", where, blank=True)
        _check_number(turn, "time", where)
    _check_entities(record)
    _check_arguments(record)
    return cast(Record, record)


def characters(record: Record) -> int:
    return len(record.get("text", "")) + sum(len(turn["text"]) for turn in record.get("turns", []))


def span_source(record: Record, span: Span) -> str:
    """The text that a span's offsets count in."""
    return record["turns"][span["turn"]]["text"] if "turn" in span else record["text"]


def _check_entities(record: dict[str, Any]) -> None:
    names = set()
    for where, entity in _items(record, "entities"):
        _require_text(entity, "name", where)
        if "type" in entity:
            _require_text(entity, "type", where, blank=True)
        aliases = entity.get("aliases", [])
        if not isinstance(aliases, list) or not all(isinstance(alias, str) and alias.strip() for alias in aliases):
            raise InputError(f'{where}: "aliases" must be a list of names')
        if entity["name"] in names:
            raise InputError(f"{where}: the name {entity['name']!r} is listed twice")
        names.add(entity["name"])
        _check_spans(record, entity, "mentions", where)


def _check_arguments(record: dict[str, Any]) -> None:
    known = {entity["name"] for entity in record.get("entities", [])}
    known |= {turn["speaker"] for turn in record.get("turns", [])}
    for field in ("pairs", "relations"):
        for where, item in _items(record, field):
            for role in ("subject", "object"):
                _require_text(item, role, where)
                if "entities" in record and item[role] not in known:
                    raise InputError(f"{where}: the {role} {item[role]!r} names no entity of this record")
            if field == "relations":
                _require_text(item, "relation", where)
                if "trigger" in item:
                    _require_text(item, "trigger", where, blank=True)
                _check_number(item, "score", where)
                _check_spans(record, item, "evidence", where)


def _check_spans(record: dict[str, Any], owner: dict[str, Any], field: str, owner_name: str) -> None:
    for where, span in _items(owner, field, f"{owner_name}."):
        keys = ("turn", "start", "end") if "turns" in record else ("start", "end")
        if not all(type(span.get(key)) is int for key in keys):
            raise InputError(f"{where} needs whole numbers for {', '.join(keys)}")
        if "turn" in span and not 0 <= span["turn"] < len(record.get("turns", [])):
            raise InputError(f"{where}: there is no turn {span['turn']} (the first is 0)")
        length = len(span_source(cast(Record, record), cast(Span, span)))
        if not 0 <= span["start"] <= span["end"] <= length:
            raise InputError(f"{where}: {span['start']} to {span['end']} lies outside its text of {length} characters")


def _fields(raw: object, where: str) -> dict[str, Any]:
    if not isinstance(raw, Mapping):
        raise InputError(f"{where} must be a JSON object, not {type(raw).__name__}")
    return {key: value for key, value in raw.items() if value is not None}


def _items(owner: dict[str, Any], field: str, prefix: str = "") -> list[tuple[str, dict[str, Any]]]:
    """Replace a list field by a copy, and return its items beside their places."""
    if field not in owner:
        return []
    if not isinstance(owner[field], list | tuple):
        raise InputError(f'"{prefix}{field}" must be a list, not {type(owner[field]).__name__}')
    places = [f"{prefix}{field}[{index}]" for index in range(len(owner[field]))]
    owner[field] = [_fields(item, place) for item, place in zip(owner[field], places, strict=True)]
    return list(zip(places, owner[field], strict=True))


def _require_text(item: dict[str, Any], field: str, where: str, *, blank: bool = False) -> None:
    value = item.get(field)
    if not isinstance(value, str) or not (blank or value.strip()):
        raise InputError(f'{where} needs a string "{field}", and has {"none" if value is None else repr(value)[:40]}')
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise InputError(f'{where}: "{field}" holds half of a surrogate pair at character {error.start}') from None


def _check_number(item: dict[str, Any], field: str, where: str) -> None:
    value = item.get(field, 0)
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= sys.float_info.max:
        raise InputError(f'{where}: "{field}" must be a number, not {repr(value)[:40]}')
