"""One entity for each person: which of a conversation's names and speaker labels mean the same one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product

from .configuration_etcdre import EtcdreConfig
from .dialogue_entities import WindowEntity
from .records import Entity, Span
from .speakers import fold, have_other_titles, is_numbered, is_short_for, name_words


@dataclass(eq=False, slots=True)
class Name:
    """A name or a speaker's label. The names of one entity share one `group` list, the earliest first."""

    text: str
    order: int
    is_speaker: bool
    is_named_speaker: bool
    types: Counter[str | None] = field(default_factory=Counter)
    mentions: set[tuple[int, int, int]] = field(default_factory=set)
    windows: set[int] = field(default_factory=set)
    forms_of_address: list[str] = field(default_factory=list)
    group: list["Name"] = field(default_factory=list)

    @property
    def type(self) -> str | None:
        return self.types.most_common(1)[0][0]

    @property
    def head(self) -> "Name":
        """The one name that stands for the group."""
        return self.group[0]


class EntityGroups:
    """The names seen so far. `listed` holds the record's own entities, if it has any: those keep their spelling."""

    def __init__(self, config: EtcdreConfig, listed: Mapping[str, Entity] | None = None) -> None:
        self.config, self.listed = config, listed
        self.names: dict[tuple[str, bool], Name] = {}
        self._people_by_word: defaultdict[str, dict[Name, None]] = defaultdict(dict)

    def note(self, entity: WindowEntity, mentions: Iterable[Span] = (), window: int | None = None) -> Name:
        key = (entity.name, False) if self.listed is not None else (fold(entity.name), self._is_thing(entity.type))
        if key not in self.names:
            self.names[key] = Name(entity.name, len(self.names), False, False)
            self.names[key].group.append(self.names[key])
        name = self.names[key]
        if entity.speakers or (not name.is_speaker and name.text.islower()):
            name.text = entity.name  # a speaker's own spelling wins, and "Tom" wins over "tom"
        name.is_speaker |= bool(entity.speakers)
        name.is_named_speaker |= entity.named
        name.types[entity.type] += 1
        name.mentions.update((span["turn"], span["start"], span["end"]) for span in mentions)
        if window is not None:
            name.windows.add(window)
        if self._is_personal(name):
            for word in name_words(name.text):
                self._people_by_word[word][name] = None
        return name

    def link(self, owner: Name, alias: Name, *, is_sure: bool = False) -> None:
        """Take the model's word that `owner` is also called `alias`."""
        if alias.is_speaker or alias.type == owner.type:
            if is_sure or not any(_is_strange(*pair) for pair in product(owner.group, alias.group)):
                self._merge(owner, alias)
        elif alias.text not in owner.forms_of_address:
            owner.forms_of_address.append(alias.text)  # several people may be "Mum", so it joins no one's facts

    def merge_short_name(self, name: Name, related: Iterable[Name]) -> None:
        """Join "Ingrid" to the one "Ingrid Olsen", unless the talk relates the two, as it does two people."""
        if self.listed is None and not name.is_speaker and self._is_personal(name):
            fuller = {other.head for other in self._fuller_names(name)} - {name.head}
            if len(fuller) == 1 and fuller.isdisjoint(other.head for other in related):
                self._merge(name, fuller.pop())

    def is_ambiguous(self, name: Name) -> bool:
        """Whether it is short for two people's names, as "Tom" beside "Tom Baker" and "Tom Lee"."""
        if name.is_speaker or not self._is_personal(name):
            return False
        fuller = sorted((other.text for other in self._fuller_names(name)), key=lambda text: -len(name_words(text)))
        return any(not is_short_for(text, fuller[0]) for text in fuller)

    def best_name(self, name: Name) -> Name:
        """A speaker's own name or role, else the fullest spoken name, else a label such as "Speaker 2"."""

        def rank(other: Name) -> tuple[int, ...]:
            kind = (0 if is_numbered(other.text) else 2) if other.is_speaker else 1
            return kind, not other.text.islower(), len(other.text.split()), len(other.text)

        return max(name.group, key=rank)

    def label(self, name: Name) -> str:
        """The entity's name in the record. Beside a person called Jordan, the country is "Jordan (GPE)"."""
        best = self.best_name(name)
        has_namesake = self.listed is None and self._is_thing(best.type) and (fold(best.text), False) in self.names
        return f"{best.text} ({best.type})" if has_namesake else best.text

    def entity(self, name: Name) -> Entity:
        best = self.best_name(name)
        listed = self.listed or {}
        entity: Entity = {"name": self.label(name)}
        for other in name.group:  # a listed entity keeps the user's own fields
            entity = {**entity, **listed.get(other.text, entity), "name": entity["name"]}
        if best.type is not None:
            entity["type"] = best.type
        aliases = [
            text
            for other in name.group
            for text in (other.text, *listed.get(other.text, {"name": ""}).get("aliases", []), *other.forms_of_address)
        ]
        entity["aliases"] = [text for text in dict.fromkeys(aliases) if text != best.text]
        mentions = sorted({mention for other in name.group for mention in other.mentions})
        entity["mentions"] = [{"turn": turn, "start": start, "end": end} for turn, start, end in mentions]
        return entity

    def _is_thing(self, entity_type: str | None) -> bool:
        """Whether it is a type such as a place or a firm. The tagger may call one pet a person, then a value."""
        return entity_type not in (None, self.config.speaker_type, *self.config.value_types)

    def _is_personal(self, name: Name) -> bool:
        if name.is_speaker:
            return name.is_named_speaker
        return name.type is not None and name.type == self.config.speaker_type

    def _fuller_names(self, name: Name) -> list[Name]:
        candidates = min((self._people_by_word[word] for word in name_words(name.text)), key=len, default={})
        return [other for other in candidates if other is not name and is_short_for(name.text, other.text)]

    def _merge(self, first: Name, second: Name) -> None:
        if first.head is not second.head and not any(
            self._differ(*pair) for pair in product(first.group, second.group)
        ):
            group = sorted(first.group + second.group, key=lambda name: name.order)
            for name in group:
                name.group = group

    def _differ(self, first: Name, second: Name) -> bool:
        """Whether two names are certainly two people, whatever the model says."""
        if first.is_speaker and second.is_speaker:
            return True
        if self.listed is not None and all(_has_details(self.listed[name.text]) for name in (first, second)):
            return True
        if not (self._is_personal(first) and self._is_personal(second)):
            return False
        a, b = name_words(first.text), name_words(second.text)
        is_short = is_short_for(first.text, second.text) or is_short_for(second.text, first.text)
        return have_other_titles(first.text, second.text) or (not is_short and min(len(a), len(b)) > 1 and a[0] == b[0])


def _has_details(entity: Entity) -> bool:
    """Whether the user has said more of an entity than its names and type, which a merge would blur."""
    return any(value for key, value in entity.items() if key not in ("name", "type", "aliases"))


def _is_strange(first: Name, second: Name) -> bool:
    """Whether one is a speaker's known name, and the other is nothing like it."""
    words = product(name_words(first.text), name_words(second.text))
    is_named = first.is_named_speaker or second.is_named_speaker
    return is_named and not any(a[:2] == b[:2] or a in b or b in a for a, b in words)
