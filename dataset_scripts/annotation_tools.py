"""Relation exports of doccano and Label Studio as records.

Both mark spans of a text and join them by arrows. Spans with the same text are one entity, so a span on a speaker's
label in a `Name: text` line is that speaker.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from etcdre.records import InputError, Record, Turn
from etcdre.speaker_lines import parse_transcript

_SPEAKER_LINE = re.compile(r"^[^\n:]{1,60}:[ \t]", re.MULTILINE)


@dataclass
class Annotated:
    """One document of an export. `content` is its text, or its turns where the tool keeps them apart."""

    id: object
    content: str | list[Turn]
    spans: dict[Hashable, tuple[str, str]] = field(default_factory=dict)  # id -> (text, entity type)
    arrows: list[tuple[Hashable, str, Hashable]] = field(default_factory=list)  # (span id, relation, span id)
    faults: list[str] = field(default_factory=list)

    def looks_spoken(self) -> bool:
        """Whether the content is turns, or text in which at least half the lines start with `Name:`."""
        if not isinstance(self.content, str):
            return True
        lines = sum(bool(line.strip()) for line in self.content.splitlines())
        return 2 * len(_SPEAKER_LINE.findall(self.content)) >= lines > 0

    def as_record(self, *, conversation: bool) -> Record:
        """The document's record. An arrow that joins no two spans is added to `faults`."""
        record: Record = {} if self.id is None else {"id": str(self.id)}
        if not isinstance(self.content, str):
            record["turns"] = self.content
        elif conversation:
            record["turns"] = parse_transcript(self.content)
        else:
            record["text"] = self.content
        speakers = {turn["speaker"] for turn in record.get("turns", [])}

        names: dict[Hashable, str] = {}
        types: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for span_id, (text, kind) in self.spans.items():
            # A drag of the mouse often takes in a space, or the colon after a label.
            name = " ".join(text.split()) if "turns" in record else text.strip()
            names[span_id] = name.removesuffix(":") if name.removesuffix(":") in speakers else name
            types[names[span_id]][kind] += 1
        record["entities"] = [{"name": name, "type": kinds.most_common(1)[0][0]} for name, kinds in types.items()]

        facts: dict[tuple[str, str, str], None] = {}
        for source, relation, target in self.arrows:
            if source in names and target in names:
                facts[names[source], relation, names[target]] = None
            else:
                lost = target if source in names else source
                self.faults.append(f"a relation {relation!r} joins the span {lost!r}, which is not in this document")
        record["relations"] = [{"subject": s, "relation": relation, "object": o} for s, relation, o in facts]
        return record


def is_doccano(item: object) -> bool:
    """Whether an item shows its file to be doccano's. One without labels could be a record of ours."""
    spans = item.get("entities") if isinstance(item, dict) else None
    return isinstance(spans, list) and any(isinstance(span, dict) and "start_offset" in span for span in spans)


def is_label_studio(item: object) -> bool:
    return isinstance(item, dict) and "data" in item and "annotations" in item


def from_doccano(item: dict[str, Any]) -> Annotated:
    """A line of the export "JSONL(relation)"."""
    document = Annotated(item.get("id"), item["text"])
    for span in item["entities"]:
        start, end = span["start_offset"], span["end_offset"]
        if (text := _utf16_slice(item["text"], start, end)).strip():
            document.spans[span["id"]] = text, span["label"]
        else:
            document.faults.append(f"the span from {start} to {end} is blank or lies outside the text")
    document.arrows = [(arrow["from_id"], arrow["type"], arrow["to_id"]) for arrow in item["relations"]]
    return document


def from_label_studio(task: dict[str, Any]) -> Annotated | None:
    """A task of the export "JSON", by its ground truth or else its last annotation. None if nobody labelled it."""
    annotations = [annotation for annotation in task["annotations"] if not annotation.get("was_cancelled")]
    if not annotations:
        return None
    results = next((each for each in annotations if each.get("ground_truth")), annotations[-1])["result"]
    document = Annotated(task.get("id"), _task_content(task["data"], {result.get("to_name") for result in results}))
    for result in results:
        if result["type"] in ("labels", "paragraphlabels"):
            value = result["value"]
            document.spans[result["id"]] = _marked_text(document.content, value), next(iter(value[result["type"]]), "")
        elif result["type"] == "relation":
            ends = result["from_id"], result["to_id"]
            directions = {"right": [ends], "left": [ends[::-1]], "bi": [ends, ends[::-1]]}
            if not (labels := result.get("labels") or []):
                document.faults.append(f"the relation from span {ends[0]!r} to span {ends[1]!r} has no label")
            for source, target in directions[result.get("direction", "right")]:
                document.arrows += [(source, label, target) for label in labels]
    return document


def _utf16_slice(text: str, start: int, end: int) -> str:
    """doccano counts as JavaScript does, an emoji as two."""
    units = text.encode("utf-16-le")
    return units[2 * start : 2 * end].decode("utf-16-le", "ignore") if 0 <= 2 * start < 2 * end <= len(units) else ""


def _task_content(data: dict[str, Any], labelled: set[str | None]) -> str | list[Turn]:
    candidates = [key for key, value in data.items() if isinstance(value, str | list)]
    usual = ("dialogue", "text")
    keys = [key for key in candidates if key in labelled] or [key for key in usual if key in candidates] or candidates
    if len(keys) != 1:
        raise InputError(f'cannot tell which of the task\'s fields {keys} was labelled; call it "text"')
    if isinstance(content := data[keys[0]], str):
        return content
    return [{"speaker": line["author"].strip().removesuffix(":"), "text": line["text"]} for line in content]


def _marked_text(content: str | list[Turn], value: dict[str, Any]) -> str:
    # The copy of the text is safer than the offsets, whose unit has changed between versions.
    if "text" in value:
        return str(value["text"]).replace("\\n", "\n")
    if isinstance(content, str):
        return content[value["start"] : value["end"]]
    return content[int(value["start"])]["text"][value["startOffset"] : value["endOffset"]]
