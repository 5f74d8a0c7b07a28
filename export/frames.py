"""Records as a networkx graph and as a pandas frame."""

from typing import TYPE_CHECKING

from .documents import COLUMNS, Records, documents, is_one_record

if TYPE_CHECKING:
    import networkx
    import pandas

_DTYPES = {str: "string", int: "Int64", float: "float64", list: "object"}


def to_networkx(records: Records) -> "networkx.MultiDiGraph":
    """A graph with an edge from subject to object for each fact, keyed by its relation.

    The nodes of one record are its names. Those of an iterable are `(document_number, name)`, counted from 1.

    >>> to_networkx(record)["Ana"]["Tom"]["per:siblings"]["quote"]
    'My brother Tom lives in Oslo.'
    """
    import networkx

    graph = networkx.MultiDiGraph()
    for document in documents(records):
        nodes = {name: name if is_one_record(records) else (document.number, name) for name in document.entities}
        graph.add_nodes_from((node, document.node_properties(name)) for name, node in nodes.items())
        for fact in document.facts:
            subject, object_ = nodes[fact.relation["subject"]], nodes[fact.relation["object"]]
            graph.add_edge(subject, object_, key=fact.relation["relation"], **fact.properties())
    return graph


def to_pandas(records: Records) -> "pandas.DataFrame":
    """A frame with a row for each fact: the columns of the CSV, with text unchanged and aliases as lists."""
    import pandas

    rows = [
        {"subject_aliases": [], "object_aliases": [], **row}
        for document in documents(records)
        for row in document.rows()
    ]
    frame = pandas.DataFrame(rows, columns=list(COLUMNS))
    return frame.astype({column: _DTYPES[kind] for column, kind in COLUMNS.items()})
