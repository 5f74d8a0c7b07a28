"""The spaCy component. spaCy imports this module for every pipeline that it builds, so the model loads on first use."""

import shutil
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch

from etcdre.loading import ONNX_SETTING, find_checkpoint, load, quiet_transformers
from etcdre.records import InputError, Record, Span

SETTINGS = {"threshold": None, "device": None}
ASSIGNS = ["doc._.entities", "doc._.relations", "doc.spans"]


@Language.factory("etcdre", default_config={"model": "etcdre-mini", **SETTINGS}, assigns=ASSIGNS)
def make_etcdre(nlp: Language, name: str, model: str, threshold: float | None, device: str | None) -> Pipe:
    return RelationComponent(name, model=model, threshold=threshold, device=device)


@Language.factory("copylc", default_config={"model": "copylc-mini", **SETTINGS}, assigns=ASSIGNS)
def make_copylc(nlp: Language, name: str, model: str, threshold: float | None, device: str | None) -> Pipe:
    return RelationComponent(name, model=model, threshold=threshold, device=device)


class RelationComponent(Pipe):
    """Sets `doc.spans[name]`, and `doc._.entities` and `doc._.relations` as in a record, with offsets in `doc.text`.

    >>> nlp = spacy.blank("en")
    >>> nlp.add_pipe("etcdre")
    >>> nlp("Ana: My brother Tom lives in Oslo.")._.relations
    """

    def __init__(self, name: str, *, model: str, threshold: float | None = None, device: str | None = None) -> None:
        self.name, self.checkpoint, self.threshold, self.device = name, model, threshold, device
        for extension in ("entities", "relations"):
            if not Doc.has_extension(extension):
                Doc.set_extension(extension, default=None)

    @cached_property
    def pipeline(self) -> Any:
        return load(self.checkpoint, device=self.device, threshold=self.threshold)

    def __call__(self, doc: Doc) -> Doc:
        _annotate(doc, self.pipeline(self._record(doc)), self.name)
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """The model batches across each `batch_size` documents. One that it refuses goes to the error handler alone."""
        for docs in minibatch(stream, size=batch_size):
            try:
                results = self.pipeline([self._record(doc) for doc in docs])
            except InputError:
                yield from super().pipe(docs)
                continue
            for doc, result in zip(docs, results, strict=True):
                _annotate(doc, result, self.name)
                yield doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the whole checkpoint, so that the saved pipeline depends on no other folder."""
        if not hasattr(self.pipeline.model.config, ONNX_SETTING):
            with quiet_transformers():
                self.pipeline.save_pretrained(path)
        elif (export := find_checkpoint(self.checkpoint)).resolve() != Path(path).resolve():
            shutil.copytree(export, path, dirs_exist_ok=True)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self.checkpoint = str(Path(path).resolve())
        self.pipeline = load(self.checkpoint, device=self.device, threshold=self.threshold)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """A process that `nlp.pipe(n_process=...)` spawns loads the model for itself."""
        return _rebuilt, (self.name, self.checkpoint, self.threshold, self.device)

    def _record(self, doc: Doc) -> Record:
        is_blank_talk = not doc.text.strip() and self.pipeline.model.config.model_type == "etcdre"
        record: Record = self.pipeline.as_record({"turns": []} if is_blank_talk else doc.text)
        return record


def _rebuilt(name: str, model: str, threshold: float | None, device: str | None) -> RelationComponent:
    return RelationComponent(name, model=model, threshold=threshold, device=device)


def _annotate(doc: Doc, result: Record, key: str) -> None:
    from etcdre.spacy_component.offsets import TurnOffsets

    offsets = TurnOffsets(doc.text, result["turns"]) if "turns" in result else None

    def in_doc(spans: list[Span]) -> list[Span]:
        return spans if offsets is None else list(filter(None, map(offsets.in_text, spans)))

    entities = [{**entity, "mentions": in_doc(entity.get("mentions", []))} for entity in result["entities"]]
    doc._.entities = entities
    doc._.relations = [{**fact, "evidence": in_doc(fact.get("evidence", []))} for fact in result["relations"]]
    spans = (
        doc.char_span(at["start"], at["end"], entity.get("type", ""), entity["name"], alignment_mode="expand")
        for entity in doc._.entities
        for at in entity["mentions"]
    )
    doc.spans[key] = sorted(span for span in spans if span is not None)
