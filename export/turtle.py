"""RDF in Turtle: each fact as a plain triple, and as an `rdf:Statement` that carries its score and evidence."""

import json
from typing import TextIO
from urllib.parse import quote

from .documents import Properties, Records, Value, documents

_PREFIXES = """\
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix etcdre: <urn:etcdre:term:> .
@prefix entity: <urn:etcdre:entity:> .
"""
_STANDARD_TERMS = {"name": "rdfs:label", "aliases": "skos:altLabel"}


def write_turtle(records: Records, stream: TextIO) -> None:
    stream.write(_PREFIXES)
    for document in documents(records):
        for name in document.entities:
            stream.write(f"\nentity:{document.key(name)} a etcdre:Entity{_said(document.node_properties(name))} .\n")
        for fact in document.facts:
            names = fact.relation["subject"], fact.relation["relation"], fact.relation["object"]
            subject, object_ = (f"entity:{document.key(name)}" for name in names[::2])
            predicate = f"<urn:etcdre:relation:{quote(names[1], safe=':/')}>"
            stream.write(
                f"\n{subject} {predicate} {object_} .\n"
                f"<urn:etcdre:fact:{document.key(*names)}> a rdf:Statement ;\n"
                f"    rdf:subject {subject} ;\n    rdf:predicate {predicate} ;\n    rdf:object {object_}"
                f"{_said(fact.properties())} .\n"
            )


def _said(properties: Properties) -> str:
    return "".join(
        f" ;\n    {_STANDARD_TERMS.get(name, f'etcdre:{name}')} {_literal(value)}" for name, value in properties.items()
    )


def _literal(value: Value) -> str:
    if isinstance(value, list):
        return ", ".join(map(_literal, value))
    if isinstance(value, float):
        return f'"{value}"^^xsd:double'
    return json.dumps(value, ensure_ascii=False)  # JSON's integers, strings and escapes are all Turtle's too
