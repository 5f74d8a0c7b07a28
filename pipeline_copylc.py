"""The `triple-extraction` pipeline: prose in, triples out."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import torch

from .copylc_facts import Facts
from .copylc_layers import Memory
from .copylc_windows import Window
from .pipeline_base import RelationPipeline
from .processing_copylc import as_text_record
from .records import Record

# A decoder's step costs much the same for few windows as for many. A CPU encodes best a few of like length.
BATCH_SIZE = 256
CPU_ENCODER_BATCH_SIZE = 32
PAIRS_AT_ONCE = 256
SCORE_DIGITS = 4


class _Row(NamedTuple):
    window: Window
    facts: Facts
    characters: int  # the window's share of its text, for progress


class TriplePipeline(RelationPipeline):
    """Extracts triples from texts of any length.

    >>> extract = pipeline("triple-extraction", model=path, trust_remote_code=True)
    >>> extract("Aarhus Airport is located in Tirstrup.")["relations"]
    [{'subject': 'Aarhus Airport', 'relation': 'location', 'object': 'Tirstrup', 'score': 0.9908,
      'evidence': [{'start': 0, 'end': 14}, {'start': 29, 'end': 37}]}]
    """

    task_name = "triple-extraction"

    def as_record(self, item: Any) -> Record:
        return as_text_record(item)

    def extract(
        self,
        records: list[Record],
        *,
        threshold: float | None = None,
        batch_size: int | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> list[Record]:
        """The records with the triples that score `threshold` or more. `batch_size` counts windows."""
        threshold = self.model.config.triple_threshold if threshold is None else threshold
        batch_size = batch_size or BATCH_SIZE
        documents = [Facts(record) for record in records]
        windows = self.processor.windows([record["text"] for record in records])
        rows = [row for facts, own in zip(documents, windows, strict=True) for row in _rows(facts, own)]
        if progress and (blank := sum(len(record["text"]) for record in records) - sum(row.characters for row in rows)):
            progress(blank)
        for by_pairs in (False, True):
            alike = sorted((row for row in rows if self._by_pairs(row) == by_pairs), key=lambda row: len(row.window))
            for first in range(0, len(alike), batch_size):
                batch = alike[first : first + batch_size]
                memory = self._encode([row.window for row in batch])
                (self._classify if by_pairs else self._decode)(memory, batch, threshold)
                if progress:
                    progress(sum(row.characters for row in batch))
        return [facts.result() for facts in documents]

    def _by_pairs(self, row: _Row) -> bool:
        return row.facts.finder is not None and bool(self.model.config.scores_pairs)

    def _encode(self, windows: list[Window]) -> Memory:
        size = CPU_ENCODER_BATCH_SIZE if self.device.type == "cpu" else len(windows)
        batches = (self.processor.collate(windows[first : first + size]) for first in range(0, len(windows), size))
        on_device = ({name: tensor.to(self.device) for name, tensor in batch.items()} for batch in batches)
        return Memory.joined([self.model.encode(**batch) for batch in on_device])

    def _decode(self, memory: Memory, batch: list[_Row], threshold: float) -> None:
        names = self.model.config.relations
        for row, found in zip(batch, self.model.decode(memory), strict=True):
            scored = ((triple, names[triple.relation], round(score, SCORE_DIGITS)) for triple, score in found.items())
            row.facts.add_decoded(row.window, [item for item in scored if item[2] >= threshold])

    def _classify(self, memory: Memory, batch: list[_Row], threshold: float) -> None:
        """Ask about each pair of given names: its best relation counts, and so does any other that is likely."""
        names = self.model.config.relations
        asked = ((index, pair) for index, row in enumerate(batch) for pair in row.facts.candidates(row.window))
        while chunk := list(islice(asked, PAIRS_AT_ONCE)):
            rows = torch.tensor([index for index, _ in chunk], device=self.device)
            boundaries = rows.new_tensor([(*pair.subject_span, *pair.object_span) for _, pair in chunk])
            scores = self.model.score_pairs(memory.select(rows), boundaries)
            kept = (scores >= threshold) & (scores > 0) & ((scores > 0.5) | (scores == scores.amax(-1, keepdim=True)))
            for (number, relation), score in zip(kept.nonzero().tolist(), scores[kept].tolist(), strict=True):
                index, pair = chunk[number]
                batch[index].facts.add(batch[index].window, pair, names[relation], round(score, SCORE_DIGITS))


def _rows(facts: Facts, windows: list[Window]) -> Iterator[_Row]:
    read = 0
    for window in windows:
        end = max(read, *(end for _, end in window.offsets))
        yield _Row(window, facts, end - read)
        read = end
