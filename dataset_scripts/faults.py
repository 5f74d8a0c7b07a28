"""What can be wrong with the labels of a well-formed record, and the error that lists every fault of a file."""

from collections.abc import Callable, Collection, Iterator, Sequence
from difflib import get_close_matches

from etcdre.dataset_scripts.dialogre import NO_RELATION
from etcdre.name_search import lowered_turns, occurrences
from etcdre.records import InputError, Pair, Record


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
        if known_relations is not None and name not in known_relations and name != NO_RELATION:
            yield f"relations[{index}]: unknown relation {name!r}{suggestion(name, known_relations)}"


def _arguments(record: Record) -> Iterator[tuple[str, str]]:
    lists: dict[str, Sequence[Pair]] = {"pairs": record.get("pairs", []), "relations": record.get("relations", [])}
    for field, items in lists.items():
        for index, item in enumerate(items):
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
    wanted = [
        (f"entities[{index}]:", [entity["name"], *entity.get("aliases", [])])
        for index, entity in enumerate(record.get("entities", []))
        if not entity.get("mentions")
    ]
    if "entities" not in record:
        wanted += [(where, [name]) for where, name in _arguments(record)]
    wanted += [
        (f"relations[{index}]: the trigger", [fact["trigger"]])
        for index, fact in enumerate(record.get("relations", []))
        if fact.get("trigger", "").strip()
    ]
    text, occurs = _searchable(record)
    for where, spellings in wanted:
        if not any(map(occurs, spellings)):
            near = "occurs only in another letter case" if "text" in record else "occurs only inside a longer word"
            fault = near if spellings[0].lower() in text.lower() else "does not occur in the text"
            yield f"{where} {spellings[0]!r} {fault}"


def _searchable(record: Record) -> tuple[str, Callable[[str], bool]]:
    """The text, and whether a model finds a phrase: in prose as an exact slice, in turns as words in any case."""
    if "text" in record:
        return record["text"], record["text"].__contains__
    text = lowered_turns(record["turns"])
    return text, lambda phrase: any(occurrences(text, phrase))
