"""The HTML report: one file that holds its data, its scripts and its styles, and may load nothing else."""

import base64
import hashlib
import html
import io
import json
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any, TextIO

from .documents import Document, Records, documents
from .quotes import clock
from .wording import PHRASES

_ASSETS = Path(__file__).with_name("page")
_SCRIPTS = ("cytoscape.min", "elements", "facts", "transcript", "graph_layout", "graph_style", "graph", "main")
_DOCUMENTS_GO_HERE = "<!-- documents -->\n"
NOTEBOOK_HEIGHT = 720


@dataclass(frozen=True)
class Report:
    """The report's `html`. As a notebook cell's value, it shows itself in a frame that cannot reach the notebook."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="etcdre report" sandbox="allow-scripts" srcdoc="{html.escape(self.html)}" '
            f'style="width: 100%; height: {NOTEBOOK_HEIGHT}px; border: 0"></iframe>'
        )


def report(records: Records) -> Report:
    """The HTML report for a notebook. `save(records, "report.html")` writes the same page to a file."""
    stream = io.StringIO()
    write_html(records, stream)
    return Report(stream.getvalue())


def write_html(records: Records, stream: TextIO) -> None:
    script, style = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS), _asset("report.css")
    before, after = map(Template, _asset("report.html").split(_DOCUMENTS_GO_HERE))
    stream.write(before.substitute(style=style, script_hash=_hash(script)))
    for document in documents(records):
        # The page parses only the document on show. Without a "<", no text can end the element.
        data = json.dumps(_page_data(document), ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
        attributes = f'data-title="{html.escape(document.title)}" data-facts="{len(document.facts)}"'
        stream.write(f'<script type="application/json" {attributes}>{data}</script>\n')
    stream.write(after.substitute(script=script))


def _page_data(document: Document) -> dict[str, Any]:
    record = document.record
    turns = [
        {"speaker": turn["speaker"], "text": turn["text"], "time": clock(turn["time"]) if "time" in turn else None}
        for turn in record.get("turns", [])
    ]
    index = {name: position for position, name in enumerate(document.entities)}
    return {
        "turns": turns if "turns" in record else None,
        "text": record.get("text"),
        "entities": [
            {"name": name, "type": entity.get("type", ""), "aliases": entity.get("aliases", [])}
            | {"mentions": entity.get("mentions", [])}
            for name, entity in document.entities.items()
        ],
        "facts": [
            {
                "subject": index[relation["subject"]],
                "object": index[relation["object"]],
                "label": relation["relation"],
                "phrase": PHRASES.get(relation["relation"], relation["relation"]),
                "score": relation.get("score"),
                "evidence": relation.get("evidence", []),
                "quotes": [{"turn": quote.turn, "text": quote.text} for quote in quotes],
            }
            for relation, quotes in document.facts
        ],
    }


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
