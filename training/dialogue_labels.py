"""A model's labels and type constraints, read off its training data."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from etcdre.modeling_etcdre import EtcdreModel
from etcdre.records import InputError, Record
from etcdre.relation_scheme import DIALOGRE_INVERSES, DIALOGRE_RELATIONS, ENTITY_TYPES, both_ways
from etcdre.training.dialogue_rewrites import speakers_of

VALUE_TYPE_SHARE = 0.95  # a type whose entities nearly all stand in a fact is listed only for its facts' sake


def label_settings(records: Sequence[Record], inverses: Mapping[str, str]) -> dict[str, Any]:
    """The config's fields that the data decides."""
    seen = {relation["relation"] for record in records for relation in record.get("relations", [])}
    if not seen:
        raise InputError("the training data has no relations")
    # The benchmark ranks all of its relations, even the two that its training set lacks.
    is_benchmark = seen <= set(DIALOGRE_RELATIONS) and len(seen) > len(DIALOGRE_RELATIONS) - 3
    relations = list(DIALOGRE_RELATIONS) if is_benchmark else sorted(seen)
    types = {entity.get("type", "") for record in records for entity in record.get("entities", [])} - {""}
    speaker_type = _speaker_type(records, types)

    counts: Counter[tuple[str, str, str]] = Counter()
    listed: Counter[str] = Counter()
    related: Counter[str] = Counter()
    has_pairs = any("pairs" in record for record in records)
    for record in records:
        type_of = dict.fromkeys(speakers_of(record).speakers, speaker_type or "")
        spoken_of = {entity["name"] for entity in record.get("entities", [])} - type_of.keys()
        type_of |= {entity["name"]: entity["type"] for entity in record.get("entities", []) if entity.get("type")}
        for fact in record.get("relations", []):
            constraint = (type_of.get(fact["subject"], ""), fact["relation"], type_of.get(fact["object"], ""))
            # The long tail is the benchmark's own, whatever else is trained on.
            counts[constraint] += "pairs" in record or not has_pairs
        if "pairs" not in record:
            in_facts = {name for fact in record.get("relations", []) for name in (fact["subject"], fact["object"])}
            listed.update(type_of.get(name, "") for name in spoken_of)
            related.update(type_of.get(name, "") for name in spoken_of & in_facts)
    value_types = {kind for kind in listed if related[kind] >= VALUE_TYPE_SHARE * listed[kind]} - {"", speaker_type}
    types |= {speaker_type} if speaker_type else set()
    return {
        "relations": relations,
        "entity_types": list(ENTITY_TYPES) if types and types <= set(ENTITY_TYPES) else sorted(types),
        "speaker_type": speaker_type,
        "value_types": sorted(value_types),
        "constraints": [list(constraint) for constraint in sorted(counts)],
        "constraint_counts": [counts[constraint] for constraint in sorted(counts)],
        "inverses": {r: i for r, i in _one_way(inverses).items() if r in relations and i in relations},
    }


def _one_way(inverses: Mapping[str, str]) -> dict[str, str]:
    """The recipe's inverses, then DialogRE's. A fact is reported in one direction, so the first stated one wins."""
    kept: dict[str, str] = {}
    for relation, inverse in (*inverses.items(), *DIALOGRE_INVERSES.items()):
        if both_ways(kept).keys().isdisjoint((relation, inverse)):
            kept[relation] = inverse
    return kept


def _speaker_type(records: Sequence[Record], types: set[str]) -> str | None:
    """The type that the data gives its speakers; where it lists none, its type for people."""
    votes: Counter[str] = Counter()
    for record in records:
        cast = speakers_of(record)
        votes.update(e["type"] for e in record.get("entities", []) if e.get("type") and cast.labelled(e["name"]))
    if votes:
        return votes.most_common(1)[0][0]
    return next((kind for kind in sorted(types) if kind.lower() in ("per", "person", "people")), None)


@torch.no_grad()
def inherit_weights(model: EtcdreModel, parent: EtcdreModel) -> None:
    """Copy a checkpoint into a model with other labels. Labels of the same name keep their rows."""
    new, old = model.config, parent.config
    relations = [(row, old.relations.index(name)) for row, name in enumerate(new.relations) if name in old.relations]
    old_types = {name: old.type_id(name) for name in old.entity_types}
    if new.speaker_type is not None and old.speaker_type is not None:
        old_types[new.speaker_type] = old.type_id(old.speaker_type)
    types = [(row, old_types[name]) for row, name in enumerate(new.entity_types) if name in old_types]
    types.append((new.type_id(None), old.type_id(None)))
    tags = [(0, 0), *((2 * row + tag, 2 * source + tag) for row, source in types for tag in (1, 2))]
    rows_by_module = {
        "classifier": relations,
        "relation_embeddings": relations,
        "type_embeddings": types,
        "tagger": tags,
    }
    weights = parent.state_dict()
    for name, parameter in model.named_parameters():
        rows = None if name.startswith("encoder.") else rows_by_module.get(name.split(".")[-2])
        if name in weights and rows is not None:
            for row, source in rows:
                parameter[row] = weights[name][source]
        elif name in weights and weights[name].shape == parameter.shape:
            parameter.copy_(weights[name])
