"""Text into windows of tokens, and windows into the tensors that CopyLC takes."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from transformers import BatchFeature

from .configuration_copylc import CopylcConfig
from .copylc_steps import PADDING, STEPS, STOP, Triple
from .copylc_windows import NameFinder, Window, closest, letter_case, whole_characters, window_ranges, word_boundaries
from .processing_base import RelationProcessor
from .records import InputError, Record, Relation, check_record


def as_text_record(item: Any) -> Record:
    """A string or a mapping as a checked record of prose."""
    record = check_record({"text": item} if isinstance(item, str) else item)
    if "turns" in record:
        raise InputError('CopyLC reads "text", and this record is a conversation: use an ETC-DRE model for "turns"')
    return record


class CopylcProcessor(RelationProcessor):
    """Cuts texts into windows, finds their gold triples, and pads them into batches.

    >>> model(**processor({"text": "Oslo is in Norway.", "relations": [...]})).loss
    """

    config_class = CopylcConfig
    config: CopylcConfig

    def __call__(self, text: Any, *, return_tensors: str = "pt") -> BatchFeature:  # type: ignore[override]
        """One batch row for each window of a text, a record or a list of them; with labels if all have `relations`."""
        records = [as_text_record(item) for item in (text if isinstance(text, list | tuple) else [text])]
        batch = []
        for record, windows in zip(records, self.windows([record["text"] for record in records]), strict=True):
            if "relations" in record:
                self._refuse_unknown_relations(record)
                self.label(record, windows)
            batch += windows
        if not batch:
            raise InputError("there is no text to encode")
        return BatchFeature(self.collate(batch), tensor_type=return_tensors)

    def windows(self, texts: list[str]) -> list[list[Window]]:
        """Each text's windows, which cover all of its tokens. A blank text has none."""
        if not texts:
            return []
        encoded = self.tokenizer(
            texts,
            add_special_tokens=False,
            split_special_tokens=True,  # a "[SEP]" in the text is text
            return_offsets_mapping=True,
            return_attention_mask=False,
            return_token_type_ids=False,
            verbose=False,
        )
        return list(map(self._cut, texts, encoded["input_ids"], encoded["offset_mapping"]))

    def label(self, record: Record, windows: list[Window]) -> list[Relation]:
        """Give each window the gold triples whose two entities it holds, in text order. Return those that none took."""
        finder = NameFinder(record)
        indices = {name: index for index, name in enumerate(self.config.relations)}
        by_subject: dict[str, list[tuple[int, Relation]]] = {}
        unused = dict(enumerate(record.get("relations", [])))
        for number, fact in unused.items():
            if fact["relation"] in indices:
                by_subject.setdefault(fact["subject"], []).append((number, fact))
        for window in windows:
            mentions = finder.mentions(window)
            triples = set()
            for number, fact in (item for name in mentions for item in by_subject.get(name, [])):
                if fact["object"] in mentions:
                    subject, object_ = closest(mentions[fact["subject"]], mentions[fact["object"]])
                    if subject != object_ or self.config.allow_same_span:
                        triples.add(Triple(*subject, *object_, indices[fact["relation"]]))
                        unused.pop(number, None)
            window.triples = sorted(triples)
        return list(unused.values())

    def collate(self, windows: Sequence[Window], *, pad_to_multiple_of: int = 1) -> dict[str, torch.Tensor]:
        """The arguments of the model's `forward`, with labels if every window has its triples."""
        width = math.ceil(max(map(len, windows)) / pad_to_multiple_of) * pad_to_multiple_of
        batch = {
            "input_ids": _padded([window.input_ids for window in windows], self.tokenizer.pad_token_id or 0, width),
            "attention_mask": _padded([[1] * len(window) for window in windows], 0, width),
            "word_starts": _padded([window.word_starts for window in windows], False, width),
            "word_ends": _padded([window.word_ends for window in windows], False, width),
            "token_cases": _padded([window.token_cases for window in windows], 0, width),
        }
        if all(window.triples is not None for window in windows):
            choices = self.config.layout.choices
            labels = [[c for triple in w.triples or [] for c in choices(triple)] + [STOP] for w in windows]
            decoys = [
                [triple in w.decoys for triple in w.triples or [] for _ in range(STEPS)] + [False] for w in windows
            ]
            batch |= {"labels": _padded(labels, PADDING), "decoys": _padded(decoys, False)}
        return batch

    @cached_property
    def _special_tokens(self) -> tuple[list[int], list[int]]:
        """The ids that the encoder expects before and after a text."""
        encoded = self.tokenizer("a", return_special_tokens_mask=True)
        ids, special = encoded["input_ids"], encoded["special_tokens_mask"]
        return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]

    def _cut(self, text: str, ids: list[int], offsets: list[tuple[int, int]]) -> list[Window]:
        if text.isspace():  # some tokenizers make tokens of white space
            return []
        offsets = whole_characters(text, offsets)
        starts, ends = word_boundaries(text, offsets)
        cases = [letter_case(text[start:end]) for start, end in offsets]
        opening, closing = self._special_tokens
        longest = self.config.window_tokens - len(opening) - len(closing)

        def framed(values: list[Any], tokens: range, filler: Any) -> list[Any]:
            return [filler] * len(opening) + values[tokens.start : tokens.stop] + [filler] * len(closing)

        return [
            Window(
                opening + ids[tokens.start : tokens.stop] + closing,
                framed(offsets, tokens, (0, 0)),
                framed(starts, tokens, False),
                framed(ends, tokens, False),
                framed(cases, tokens, 0),
            )
            for tokens in window_ranges(
                text, offsets, longest=longest, preferred=min(longest, self.config.packed_tokens)
            )
        ]

    def _refuse_unknown_relations(self, record: Record) -> None:
        for index, fact in enumerate(record["relations"]):
            if fact["relation"] not in self.config.relations:
                raise InputError(f"relations[{index}]: unknown relation {fact['relation']!r}")


def _padded(rows: Sequence[list[Any]], filler: Any, width: int | None = None) -> torch.Tensor:
    width = width or max(map(len, rows))
    return torch.tensor([row + [filler] * (width - len(row)) for row in rows])
