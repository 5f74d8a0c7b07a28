"""GraphML for Gephi, Cytoscape, igraph and networkx, written a document at a time."""

import html
from typing import TextIO

from .documents import EDGE_PROPERTIES, NODE_PROPERTIES, Properties, Records, documents
from .wording import cell_text

_TYPES = {str: "string", list: "string", int: "int", float: "double"}


def write_graphml(records: Records, stream: TextIO) -> None:
    stream.write('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for owner, properties in (("node", NODE_PROPERTIES), ("edge", EDGE_PROPERTIES)):
        for name, kind in {"label": str, **properties}.items():  # Gephi draws `label`
            stream.write(f'  <key id="{owner}_{name}" for="{owner}" attr.name="{name}" attr.type="{_TYPES[kind]}"/>\n')
    stream.write('  <graph edgedefault="directed">\n')
    for document in documents(records):
        for name in document.entities:
            data = _data("node", {"label": name, **document.node_properties(name)})
            stream.write(f'    <node id="{document.key(name)}">{data}</node>\n')
        for fact in document.facts:
            source, target = document.key(fact.relation["subject"]), document.key(fact.relation["object"])
            data = _data("edge", {"label": fact.relation["relation"], **fact.properties()})
            stream.write(f'    <edge source="{source}" target="{target}">{data}</edge>\n')
    stream.write("  </graph>\n</graphml>\n")


def _data(owner: str, properties: Properties) -> str:
    return "".join(
        f'<data key="{owner}_{name}">{_escaped(cell_text(value))}</data>' for name, value in properties.items()
    )


def _escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("\r", "&#13;")  # a parser reads a literal one as "\n"
