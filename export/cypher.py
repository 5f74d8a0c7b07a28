"""A Cypher script of one statement a line, which can be run twice without doubling anything."""

import json
import re
from typing import TextIO

from .documents import Properties, Records, Value, documents

_HEADER = "// For a large file in Neo4j, first run: CREATE INDEX IF NOT EXISTS FOR (n:Entity) ON (n.id)\n"
_BETWEEN_BACKSLASH_AND_U = re.compile(r"(?<=\\)(?=[uU])")


def write_cypher(records: Records, stream: TextIO) -> None:
    stream.write(_HEADER)
    for document in documents(records):
        for name in document.entities:
            stream.write(f"MERGE {_node('n', document.key(name))} {_set('n', document.node_properties(name))};\n")
        for fact in document.facts:
            label = fact.relation["relation"]
            subject, object_ = document.key(fact.relation["subject"]), document.key(fact.relation["object"])
            stream.write(
                f"MATCH {_node('s', subject)} MATCH {_node('o', object_)} "
                f"MERGE (s)-[r:`{_relationship_type(label)}` {{relation: {_literal(label)}}}]->(o) "
                f"{_set('r', fact.properties())};\n"
            )


def _node(variable: str, key: str) -> str:
    return f'({variable}:Entity {{id: "{key}"}})'


def _set(variable: str, properties: Properties) -> str:
    return "SET " + ", ".join(f"{variable}.{name} = {_literal(value)}" for name, value in properties.items())


def _relationship_type(label: str) -> str:
    """PER_BOSS for per:boss: Cypher's convention, and nothing in it needs an escape."""
    return re.sub(r"\W+", "_", label).upper()


def _literal(value: Value) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if not isinstance(value, str):
        return repr(value).replace("e+", "e")
    # JSON's escapes are Cypher's too. But Neo4j expands \uXXXX before it parses, so the user's own "\u" is split.
    return " + ".join(json.dumps(part, ensure_ascii=False) for part in _BETWEEN_BACKSLASH_AND_U.split(value))
