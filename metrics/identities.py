"""Which names in a conversation mean the same person or thing, by its gold labels."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from etcdre.records import Record
from etcdre.relation_scheme import ALIAS_RELATION
from etcdre.speakers import Cast, fold


class Identities:
    """The gold record's speakers, and the owner of each of its aliases. All names are case-folded."""

    def __init__(self, gold: Record) -> None:
        cast = Cast()
        self._speakers = {fold(speaker) for turn in gold.get("turns", []) for speaker in cast.add(turn["speaker"])}
        self._owner: dict[str, str] = {}
        claims: defaultdict[str, list[str]] = defaultdict(list)
        for name, alias in _alias_links(gold):
            claims[alias].append(name)
        for alias, names in claims.items():
            # A name that two people answer to ("honey") tells neither apart.
            if len({self._root(name) for name in names}) == 1:
                self._join(self._root(names[0]), self._root(alias))

    def of(self, record: Record) -> Callable[[str], str]:
        """A function from a name in this record, gold or predicted, to the one name under which it is compared."""
        held = self._held_speakers(record)
        return lambda name: held.get(fold(name)) or self._root(fold(name))

    def speaker_links(self, record: Record) -> set[tuple[str, str]]:
        """Each (speaker, other name) that the record states, by `aliases` or by an alias relation."""
        held = self._held_speakers(record)
        links = set()
        for name, alias in _alias_links(record):
            if speaker := held.get(name) or held.get(alias):
                links |= {(speaker, name), (speaker, alias)} - {(speaker, speaker)}
        return links

    def _held_speakers(self, record: Record) -> dict[str, str]:
        held = {speaker: speaker for speaker in self._speakers}
        for entity in record.get("entities", []):
            for alias in entity.get("aliases", []):
                if fold(alias) in self._speakers:
                    held.setdefault(fold(entity["name"]), fold(alias))
        return held

    def _root(self, name: str) -> str:
        while name in self._owner:
            name = self._owner[name]
        return name

    def _join(self, owner: str, alias: str) -> None:
        """A speaker always stands for itself, so two speakers never join."""
        if alias not in self._speakers and alias != owner:
            self._owner[alias] = owner
        elif owner not in self._speakers and alias != owner:
            self._owner[owner] = alias


def _alias_links(record: Record) -> Iterator[tuple[str, str]]:
    for entity in record.get("entities", []):
        for alias in entity.get("aliases", []):
            yield fold(entity["name"]), fold(alias)
    for fact in record.get("relations", []):
        if fact["relation"] == ALIAS_RELATION:
            yield fold(fact["subject"]), fold(fact["object"])
