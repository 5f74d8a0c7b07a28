"""One file of labelled data, in any format that we know, as records. Every fault in it is reported at once."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from etcdre.dataset_scripts import annotation_tools
from etcdre.dataset_scripts.dialogre import NO_RELATION, from_dialogre
from etcdre.dataset_scripts.faults import DataFaultsError, label_faults
from etcdre.dataset_scripts.json_items import Item, read_items
from etcdre.dataset_scripts.triple_lists import from_triple_list
from etcdre.records import InputError, Record, check_record
from etcdre.relation_scheme import with_inverses

Converted = TypeVar("Converted")

logger = logging.getLogger(__name__)


def read_labelled(path: Path, known_relations: Collection[str] | None = None) -> list[Record]:
    """The records of a JSON Lines file or a JSON list, or `DataFaultsError` with all that is wrong in it."""
    items = read_items(path)
    values = [item.value for item in items]
    if any(map(annotation_tools.is_label_studio, values)):
        _convert_export(path, items, "a Label Studio task", annotation_tools.from_label_studio)
    elif any(map(annotation_tools.is_doccano, values)):
        _convert_export(path, items, "a doccano document", annotation_tools.from_doccano)

    records = []
    for item in _readable(items):
        with _noting_faults(item):
            records.append(_record(item, known_relations))
    if faults := [InputError(item.place + fault, str(path), item.line) for item in items for fault in item.faults]:
        raise DataFaultsError(faults)
    if not records:
        raise InputError("holds no records", str(path))
    return records


def _convert_export(
    path: Path, items: list[Item], kind: str, convert: Callable[[Any], annotation_tools.Annotated | None]
) -> None:
    """Replace each item's value by a record of ours."""
    documents = []
    for item in _readable(items):
        with _noting_faults(item):
            if document := _read_as(kind, convert, item.value):
                documents.append((item, document))
            else:
                item.skipped = True
    if unlabelled := sum(item.skipped and not item.faults for item in items):
        logger.warning("%s: left out %d of %d tasks, which nobody labelled", path, unlabelled, len(items))

    # Decided for the whole file, since a sentence may start with "Update:".
    conversation = 2 * sum(document.looks_spoken() for _, document in documents) > len(documents)
    for item, document in documents:
        with _noting_faults(item):
            item.value = _read_as(kind, lambda each: each.as_record(conversation=conversation), document)
        item.faults += document.faults


def _record(item: Item, known_relations: Collection[str] | None) -> Record:
    # The benchmarks' formats are taken as published: a few of their names are not in the text.
    if isinstance(item.value, list):
        return check_record(_read_as("a DialogRE dialogue", from_dialogre, item.value))
    if isinstance(item.value, dict) and "triple_list" in item.value:
        return check_record(_read_as("a sentence with a triple list", from_triple_list, item.value))

    record = _checked(item.value)
    if "relations" not in record and "label" in record:
        raise InputError('has a "label" but no relations; export JSONL(relation) from doccano, JSON from Label Studio')
    item.faults += label_faults(record, known_relations)
    if "relations" in record:
        facts = [fact for fact in record["relations"] if fact["relation"] != NO_RELATION]
        record["relations"] = with_inverses(facts) if "turns" in record and "pairs" not in record else facts
    return record


def _checked(value: object) -> Record:
    """`check_record`, less its stop at the first argument that names no entity: `label_faults` lists them all."""
    if not isinstance(value, dict) or value.get("entities") is None:
        return check_record(value)
    entities = check_record({**value, "pairs": None, "relations": None})["entities"]
    return {**check_record({**value, "entities": None}), "entities": entities}


def _read_as(kind: str, convert: Callable[[Any], Converted], value: Any) -> Converted:
    try:
        return convert(value)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"read as {kind}, it lacks {error}") from None
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"read as {kind}, it has the wrong shape ({error})") from None


def _readable(items: list[Item]) -> list[Item]:
    return [item for item in items if not item.skipped]


@contextmanager
def _noting_faults(item: Item) -> Iterator[None]:
    """An `InputError` ends the reading of this item only."""
    try:
        yield
    except InputError as error:
        item.faults.append(error.fault if error.line is None else f"line {error.line} of its text: {error.fault}")
        item.skipped = True
