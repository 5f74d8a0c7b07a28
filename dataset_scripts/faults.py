"""What can be wrong with the labels of a well-formed record, and the error that lists every fault of a file."""

from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches

from etcdre.records import InputError, Record


class DataFaultsError(InputError):
    """All the faults of one file. It prints one line for each, and `faults` holds them apart."""

    def __init__(self, faults: Sequence[InputError]) -> None:
        super().__init__(faults[0].fault, faults[0].source, faults[0].line)
        self.faults = list(faults)
        self.args = (self.faults,)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


def suggestion(name: str, known: Collection[str]) -> str:
    """A "did you mean" to end a message with, or nothing when no known name is near."""
    spelling = {option.casefold(): option for option in known}
    nearest = get_close_matches(name.casefold(), spelling, n=1)
    return f"; did you mean {spelling[nearest[0]]!r}?" if nearest else ""


def label_faults(record: Record, known_relations: Collection[str] | None = None) -> Iterator[str]:
    """Each reason why a model could not learn this record's labels as they stand."""
    yield from _unknown_arguments(record)
    yield from _missing_phrases(record)
    pairs = {(pair["subject"], pair["object"]) for pair in record.get("pairs", [])}
    for index, fact in enumerate(record.get("relations", [])):
        name = fact["relation"]
        if "pairs" in record and (fact["subject"], fact["object"]) not in pairs:
            yield f'relations[{index}]: {fact["subject"]!r} to {fact["object"]!r} is not among this record\'s "pairs"'
        if known_relations is not None and name not in known_relations:
            yield f"relations[{index}]: unknown relation {name!r}{suggestion(name, known_relations)}"


def _arguments(record: Record) -> Iterator[tuple[str, str]]:
    for field in ("pairs", "relations"):
        for index, item in enumerate(record.get(field, [])):
            yield f"{field}[{index}]: the subject", item["subject"]
            yield f"{field}[{index}]: the object", item["object"]


def _unknown_arguments(record: Record) -> Iterator[str]:
    if "entities" not in record:
        return
    known = {entity["name"] for entity in record["entities"]} | {turn["speaker"] for turn in record.get("turns", [])}
    owners = {alias: entity["name"] for entity in record["entities"] for alias in entity.get("aliases", [])}
    for where, name in _arguments(record):
        if name not in known:
            hint = f"; it is an alias, so write {owners[name]!r}" if name in owners else suggestion(name, known)
            yield f"{where} {name!r} names no entity of this record{hint}"


def _missing_phrases(record: Record) -> Iterator[str]:
    # A name in a conversation matches in any letter case; in prose it is an exact slice of the text.
    fold = str.casefold if "turns" in record else str
    text = fold(record.get("text") or "\n".join(f"{t['speaker']}: {t['text']}" for t in record.get("turns", [])))
    for index, entity in enumerate(record.get("entities", [])):
        names = [entity["name"], *entity.get("aliases", [])]
        if not entity.get("mentions") and not any(fold(name) in text for name in names):
            yield f"entities[{index}]: {entity['name']!r} does not occur in the text"
    if "entities" not in record:
        for where, name in _arguments(record):
            if fold(name) not in text:
                yield f"{where} {name!r} does not occur in the text"
    for index, fact in enumerate(record.get("relations", [])):
        if fold(fact.get("trigger", "").strip()) not in text:
            yield f"relations[{index}]: the trigger {fact['trigger']!r} does not occur in the text"
