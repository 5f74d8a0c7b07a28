"""One file of labelled data, in any format that we know, as records. Every fault in it is reported at once."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from etcdre.dataset_scripts.dialogre import NO_RELATION, from_dialogre
from etcdre.dataset_scripts.faults import DataFaultsError, label_faults
from etcdre.dataset_scripts.triple_lists import from_triple_list
from etcdre.records import InputError, Record, check_record, located
from etcdre.relation_scheme import with_inverses
from etcdre.text_files import parse_json, read_lines, read_text

_BETWEEN_ITEMS = re.compile(r"[\s,]*")


def read_labelled(path: Path, known_relations: Collection[str] | None = None) -> list[Record]:
    """The records of a JSON Lines file or a JSON list, or `DataFaultsError` with all that is wrong in it."""
    records: list[Record] = []
    faults: list[InputError] = []
    for line, place, item in _items(path, faults):
        try:
            record, found = _convert(item, known_relations)
        except InputError as error:
            found = [error.fault]
        else:
            records.append(record)
        faults += [InputError(place + fault, str(path), line) for fault in found]
    if faults:
        raise DataFaultsError(faults)
    if not records:
        raise InputError("holds no records", str(path))
    return [_with_twins(record) for record in records]


def _items(path: Path, faults: list[InputError]) -> Iterator[tuple[int, str, Any]]:
    """Each JSON value with its line and, in a list, its place there: a tool may write the whole list on one line."""
    opening = next(read_lines(path), (0, ""))[1].strip()
    if opening == "{" or (opening.startswith("[") and path.suffix.lower() != ".jsonl") or opening == "[":
        yield from _document_items(path)
        return
    for line, text in read_lines(path):
        try:
            yield line, "", parse_json(text)
        except InputError as error:
            faults.append(InputError(error.fault, str(path), line))


def _document_items(path: Path) -> Iterator[tuple[int, str, Any]]:
    text = read_text(path)
    with located(path, 1):
        document = parse_json(text)
    if not isinstance(document, list):
        yield 1, "", document
        return
    decoder, line, counted, end = json.JSONDecoder(), 1, 0, text.index("[") + 1
    for number, item in enumerate(document, 1):
        gap = _BETWEEN_ITEMS.match(text, end)
        start = gap.end() if gap else end
        line, counted = line + text.count("\n", counted, start), start
        end = decoder.raw_decode(text, start)[1]
        yield line, f"item {number}: ", item


def _convert(item: Any, known_relations: Collection[str] | None) -> tuple[Record, list[str]]:
    # The benchmarks' formats are taken as published: a few of their names are not in the text.
    if isinstance(item, list):
        return check_record(_read_as("DialogRE's format", from_dialogre, item)), []
    if isinstance(item, dict) and "triple_list" in item:
        return check_record(_read_as("a triple list", from_triple_list, item)), []
    record = _checked(item)
    if "pairs" in record and "relations" in record:
        record["relations"] = [fact for fact in record["relations"] if fact["relation"] != NO_RELATION]
    return record, list(label_faults(record, known_relations))


def _read_as(format_name: str, convert: Callable[[Any], Record], item: Any) -> Record:
    try:
        return convert(item)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"looks like {format_name}, but lacks the field {error}") from None
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"looks like {format_name}, but has another shape ({error})") from None


def _checked(item: object) -> Record:
    """`check_record`, less its stop at the first argument that names no entity: `label_faults` lists them all."""
    if not isinstance(item, dict) or item.get("entities") is None:
        return check_record(item)
    entities = check_record({**item, "pairs": None, "relations": None})["entities"]
    return {**check_record({**item, "entities": None}), "entities": entities}


def _with_twins(record: Record) -> Record:
    if "turns" in record and "relations" in record and "pairs" not in record:
        record["relations"] = with_inverses(record["relations"])
    return record
