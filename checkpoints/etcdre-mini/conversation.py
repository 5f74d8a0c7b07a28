"""One record laid out in windows, and what to ask the model in each."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from .configuration_etcdre import EtcdreConfig
from .constraint_graph import allowed_relations
from .dialogue_entities import ListedEntities, WindowEntity, guess_type, tagged_entities
from .dialogue_inputs import Scene
from .dialogue_windows import Window, WindowLayout
from .records import InputError, Record, characters


class Conversation:
    """A record's windows. With `pairs` it asks about those; otherwise about every pair that the types allow."""

    def __init__(self, record: Record, layout: WindowLayout, config: EtcdreConfig) -> None:
        self.record, self.layout, self.config = record, layout, config
        self.windows = list(layout.add(record["turns"]))
        if record["turns"]:
            self.windows.append(layout.open_window())
        self.finds_entities = "entities" not in record and "pairs" not in record

    @cached_property
    def listed(self) -> ListedEntities:
        return ListedEntities(self.record, self.layout.cast, self.config)

    @cached_property
    def pair_rows(self) -> dict[tuple[str, str], int]:
        """The record's distinct pairs, numbered in order."""
        pairs = dict.fromkeys((pair["subject"], pair["object"]) for pair in self.record["pairs"])
        return {pair: row for row, pair in enumerate(pairs)}

    def characters_in(self, index: int) -> int:
        """A window's share of the turns' characters, for a progress bar. The shares add up to all of them."""
        total, count = self._characters, len(self.windows)
        return total * (index + 1) // count - total * index // count

    def scene(self, index: int, window: Window, tags: np.ndarray | None, related: np.ndarray) -> Scene:
        """What to classify in window `index`, or in a prefix of it. `related` is `related_types(config)`."""
        if not self.finds_entities:
            present = self.listed.in_window(window)
            for entity in present.values():
                if entity.type is None and tags is not None:
                    entity.type = guess_type(window, entity.spans, tags, self.config)
            if "pairs" in self.record:
                return self._asked_scene(index, window, present)
            entities = list(present.values())
        elif tags is None:
            raise InputError('this model has no mention tagger, so each record needs its "entities" or "pairs"')
        else:
            entities = tagged_entities(window, tags, self.layout.cast, self.config)
        return Scene(window, entities, open_pairs(entities, related, self.config))

    def _asked_scene(self, index: int, window: Window, present: dict[str, WindowEntity]) -> Scene:
        """The pairs that meet in this window. As some never meet, also those with an argument that is new here."""
        if index == 0:
            pairs = list(self.pair_rows)
        else:
            pairs = [(s, o) for s in present for o in present if (s, o) in self.pair_rows]
            newcomers = [name for name in present if self._first_windows.get(name, index) >= index]
            pairs += [pair for name in newcomers for pair in self._pairs_of[name]]
        if self.config.average_inverses:
            pairs += [(object_, subject) for subject, object_ in pairs]
        names = {name: row for row, name in enumerate(dict.fromkeys([*present, *(n for pair in pairs for n in pair)]))}
        entities = [present.get(name) or self.listed.entity(name, []) for name in names]
        return Scene(window, entities, [(names[subject], names[object_]) for subject, object_ in dict.fromkeys(pairs)])

    @cached_property
    def _characters(self) -> int:
        return characters(self.record)

    @cached_property
    def _first_windows(self) -> dict[str, int]:
        numbered = reversed(list(enumerate(self.windows)))
        return {name: index for index, window in numbered for name in self.listed.in_window(window)}

    @cached_property
    def _pairs_of(self) -> defaultdict[str, list[tuple[str, str]]]:
        pairs_of = defaultdict(list)
        for pair in self.pair_rows:
            for name in pair:
                pairs_of[name].append(pair)
        return pairs_of


def related_types(config: EtcdreConfig) -> np.ndarray:
    """`(subject types, object types)`: whether any relation may join them."""
    return np.asarray(allowed_relations(config).any(axis=2))


def open_pairs(entities: list[WindowEntity], related: np.ndarray, config: EtcdreConfig) -> list[tuple[int, int]]:
    """Every ordered pair of two entities whose types some relation joins."""
    types = [config.type_id(entity.type) for entity in entities]
    subjects, objects = related[np.ix_(types, types)].nonzero()
    return [(s, o) for s, o in zip(subjects.tolist(), objects.tolist(), strict=True) if s != o]
