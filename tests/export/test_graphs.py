"""The graph formats, each read back by a library that shares no code with its writer."""

import io

import networkx
import pytest
import rdflib
from graphglot.dialect import Dialect
from graphglot.lexer import TokenType
from rdflib import RDF, RDFS, SKOS

from etcdre import export

TERM = rdflib.Namespace("urn:etcdre:term:")


def written(records, format):
    stream = io.StringIO()
    export.write(records, format, stream)
    return stream.getvalue()


def named_edges(graph):
    names = dict(graph.nodes(data="name"))
    return sorted((names[start], relation, names[end]) for start, end, relation in graph.edges(data="relation"))


def read_graphml(records):
    return networkx.parse_graphml(written(records, "graphml"), force_multigraph=True)


def read_turtle(records):
    return rdflib.Graph().parse(data=written(records, "turtle"), format="turtle")


def read_cypher(records):
    """The string values of each statement, with those joined by + as one."""
    dialect = Dialect.get_or_raise("neo4j")
    statements = []
    for line in written(records, "cypher").split("\n")[1:-1]:
        assert len(dialect.parse(line)) == 1
        strings, joined = [], False
        for token in dialect.tokenize(line):
            if token.token_type == TokenType.STRING:
                strings.append(strings.pop() + token.text if joined else token.text)
            joined = token.token_type == TokenType.PLUS_SIGN
        statements.append(strings)
    return statements


def test_the_nodes_of_one_record_are_its_names(call):
    call["relations"].append({"subject": "Ana", "relation": "per:boss", "object": "Tom"})
    graph = export.to_networkx(call)
    assert list(graph) == ["Ana", "Tom", "Ida", "Oslo", "Unrelated", "Zoë"]
    assert graph.nodes["Ana"]["aliases"] == ["Speaker 1", "Annie"]
    assert list(graph["Ana"]["Tom"]) == ["per:parents", "per:boss"]
    assert graph["Ana"]["Tom"]["per:parents"]["quote"] == "My father Tom is here."
    assert not graph.has_edge("Tom", "Ana")


def test_documents_share_no_node_even_with_the_same_id_and_text(call):
    twice = [call, call]
    assert export.to_networkx(twice).has_edge((2, "Ana"), (2, "Tom"))
    assert len(export.to_networkx(twice)) == len(read_graphml(twice)) == 12
    assert len(set(read_turtle(twice).subjects(RDF.type, TERM.Entity))) == 12
    assert len({strings[0] for strings in read_cypher(twice)}) == 12


def test_separate_exports_can_be_merged(call):
    other = {**call, "turns": [*call["turns"], {"speaker": "Ana", "text": "Bye."}]}
    assert set(read_graphml(call)) == set(read_graphml({**call, "relations": call["relations"][::-1]}))
    assert not set(read_graphml(call)) & set(read_graphml(other))


def test_graphml_keeps_direction_and_typed_values(call, prose, triples):
    graph = read_graphml([call, prose])
    assert named_edges(graph) == sorted(triples(call) + triples(prose))
    assert next(data for *_, data in graph.edges(data=True) if data["label"] == "per:parents") == {
        "label": "per:parents", "relation": "per:parents", "score": 0.97, "trigger": "father", "turn": 0, "time": 12.5,
        "speaker": "Speaker 1", "quote": "My father Tom is here.",
    }  # fmt: skip


def test_graphml_spells_out_only_what_xml_cannot_hold(awkward, triples):
    spelled = {"\x1b[2J\x07": r"\x1b[2J\x07", "nul\x00": r"nul\x00"}
    expected = [tuple(spelled.get(name, name) for name in triple) for triple in triples(awkward)]
    assert named_edges(read_graphml(awkward)) == sorted(expected)


def test_turtle_answers_a_query(call):
    graph = read_turtle(call)
    query = """SELECT ?parent ?score ?quote WHERE {
        ?child skos:altLabel "Annie" ; <urn:etcdre:relation:per:parents> ?object . ?object rdfs:label ?parent .
        ?fact rdf:subject ?child ; rdf:object ?object ; etcdre:score ?score ; etcdre:quote ?quote }"""
    assert [[term.value for term in row] for row in graph.query(query)] == [["Tom", 0.97, "My father Tom is here."]]


def test_turtle_keeps_every_name(awkward, triples):
    graph = read_turtle(awkward)
    found = []
    for fact in graph.subjects(RDF.type, RDF.Statement):
        subject, predicate, object_ = (graph.value(fact, role) for role in (RDF.subject, RDF.predicate, RDF.object))
        assert (subject, predicate, object_) in graph
        assert graph.value(subject, SKOS.altLabel) == graph.value(subject, RDFS.label)
        terms = graph.value(subject, RDFS.label), graph.value(fact, TERM.relation), graph.value(object_, RDFS.label)
        found.append(tuple(map(str, terms)))
    assert sorted(found) == sorted(triples(awkward))


def test_cypher_parses_and_keeps_every_name(awkward, call, triples):
    for record in (awkward, call):
        statements = read_cypher(record)
        count = len(record["relations"])
        names = {key: name for key, name, *_ in statements[:-count]}
        found = [(names[start], relation, names[end]) for start, end, relation, *_ in statements[-count:]]
        assert found == triples(record)


def test_cypher_leaves_neo4j_no_unicode_escape_of_the_user_s_to_expand(awkward, call):
    assert "\\u0027" not in written(awkward, "cypher")
    assert "[r:`PER_PARENTS` " in written(call, "cypher")


@pytest.mark.parametrize("read", [export.to_networkx, read_graphml, read_turtle, read_cypher])
def test_no_records_make_an_empty_graph(read):
    assert len(read([])) == 0
