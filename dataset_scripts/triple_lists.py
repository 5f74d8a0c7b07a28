"""The format in which NYT and WebNLG are published, as records."""

from typing import Any

from etcdre.records import Record


def from_triple_list(sentence: dict[str, Any]) -> Record:
    """The record of one `{"text", "triple_list"}` item. Each triple stays, once, even if its text lacks an entity."""
    triples = dict.fromkeys(tuple(triple) for triple in sentence["triple_list"])
    return {
        "text": sentence["text"],
        "relations": [{"subject": subject, "relation": name, "object": object_} for subject, name, object_ in triples],
    }
