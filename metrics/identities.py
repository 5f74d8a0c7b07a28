"""Which names in a conversation mean the same person or thing, by its gold labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from etcdre.records import Record
from etcdre.relation_scheme import ALIAS_RELATION

_BETWEEN_SPEAKERS = re.compile(r", (?=speaker \d)")  # DialogRE's "Speaker 2, Speaker 3"


class Identities:
    """The gold record's speakers, and the owner of each of its aliases. All names are case-folded."""

    def __init__(self, gold: Record) -> None:
        labels = {turn["speaker"].casefold() for turn in gold.get("turns", [])}
        self._speakers = labels | {speaker for label in labels for speaker in _BETWEEN_SPEAKERS.split(label)}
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
        return lambda name: held.get(name.casefold()) or self._root(name.casefold())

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
                if alias.casefold() in self._speakers:
                    held.setdefault(entity["name"].casefold(), alias.casefold())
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
            yield entity["name"].casefold(), alias.casefold()
    for fact in record.get("relations", []):
        if fact["relation"] == ALIAS_RELATION:
            yield fact["subject"].casefold(), fact["object"].casefold()
