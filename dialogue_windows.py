"""Turns into token windows. Windows are laid out from the start, so later turns never move earlier ones."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from transformers import PreTrainedTokenizerBase

from .configuration_etcdre import EtcdreConfig
from .name_search import PLAIN_MARKS
from .records import Span, Turn
from .sentences import sentence_spans
from .speakers import Cast
from .word_features import word_features

NO_CASE, LOWER_CASE, UPPER_CASE = range(3)
SHORTEST_PIECE = 16


@dataclass(frozen=True, slots=True)
class Passage:
    """A turn, or a run of its sentences. The lists describe the whole turn; `first:last` is the passage's share."""

    turn: int
    speakers: tuple[str, ...]
    text: str
    ids: list[int]
    offsets: list[tuple[int, int]]
    features: list[tuple[int, int]]
    first: int
    last: int

    @property
    def start(self) -> int:
        return self.offsets[self.first][0] if self.first else 0

    @property
    def end(self) -> int:
        return self.offsets[self.last - 1][1] if self.last < len(self.ids) else len(self.text)


@dataclass(slots=True)
class Window:
    """What the model reads at once. Character offsets count in `text`: the passages, one to a line."""

    passages: list[Passage]
    text: str = ""
    passage_starts: list[int] = field(default_factory=list)
    # For every token:
    ids: list[int] = field(default_factory=list)
    utterances: list[int] = field(default_factory=list)
    cases: list[int] = field(default_factory=list)
    features: list[tuple[int, int]] = field(default_factory=list)
    # For the spoken tokens, which leaves out labels and special tokens:
    spoken: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    label_tokens: dict[str, list[int]] = field(default_factory=dict)  # by speaker, in order of appearance

    def __len__(self) -> int:
        return len(self.ids)

    def tokens_in(self, start: int, end: int) -> list[int]:
        return self.spoken[bisect_right(self.ends, start) : bisect_left(self.starts, end)]

    def passage_at(self, offset: int) -> int:
        return bisect_right(self.passage_starts, offset) - 1

    def locate(self, start: int, end: int) -> Span:
        """A stretch of the window's text as a span of the record."""
        index = self.passage_at(start)
        shift = self.passages[index].start - self.passage_starts[index]
        return {"turn": self.passages[index].turn, "start": start + shift, "end": end + shift}


class WindowLayout:
    """Cuts one conversation into overlapping windows of at most `size` tokens as its turns arrive."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase, config: EtcdreConfig, size: int, labels: "Labels") -> None:
        self.tokenizer, self.config, self.labels = tokenizer, config, labels
        self.cast = Cast(named_speakers=config.named_speakers)
        self.turn_count = 0
        limit = encoder_limit(tokenizer, config)
        self._by_utterance = config.encoding == "utterance"
        self._size = size if self._by_utterance else min(size, limit)
        self._overlap = min(config.window_overlap, self._size // 4)
        # A piece longer than the overlap would leave the next window without context.
        self._longest_piece = min(size, limit) // 2 if self._by_utterance else max(self._overlap, SHORTEST_PIECE)
        self._pieces: list[Passage] = []
        self._numbers: dict[str, int] = {}
        self._length = 2

    def add(self, turns: Sequence[Turn]) -> Iterator[Window]:
        """Take more turns, and yield each window that they close."""
        for passage in self._tokenize(turns):
            for piece in self._split(passage):
                if not self._append(piece):
                    yield self.open_window()
                    self._restart(piece)

    def open_window(self) -> Window:
        """The last window, which later turns may still lengthen."""
        passages: list[Passage] = []
        for piece in self._pieces:
            if self._continues(passages, piece):
                passages[-1] = replace(passages[-1], last=piece.last)
            else:
                passages.append(piece)
        return self.render(passages)

    def render(self, passages: list[Passage]) -> Window:
        """`[CLS] Speaker 1: words Speaker 2: words [SEP]`, or as published `[CLS] words [SEP] Speaker 1` per turn."""
        window = Window(passages)
        lines = []
        offset = 0

        def add_unspoken(ids: list[int], utterance: int) -> None:
            window.ids += ids
            window.utterances += [utterance] * len(ids)
            window.cases += [NO_CASE] * len(ids)
            window.features += [(0, 0)] * len(ids)

        def add_labels(passage: Passage, utterance: int) -> None:
            for speaker in passage.speakers:
                tokens = window.label_tokens.setdefault(speaker, [])
                label = self.labels[list(window.label_tokens).index(speaker)]
                tokens += range(len(window), len(window) + len(label))
                add_unspoken(label, utterance)

        for utterance, passage in enumerate(passages):
            if self._by_utterance or utterance == 0:
                add_unspoken(self.labels.opening, utterance)
            if not self._by_utterance:
                add_labels(passage, utterance)
                add_unspoken(self.labels.colon, utterance)
            share, shift = slice(passage.first, passage.last), offset - passage.start
            offsets = passage.offsets[share]
            window.spoken += range(len(window), len(window) + len(offsets))
            window.starts += [start + shift for start, _ in offsets]
            window.ends += [end + shift for _, end in offsets]
            window.ids += passage.ids[share]
            window.utterances += [utterance] * len(offsets)
            window.cases += [_case(passage.text[start:end]) for start, end in offsets]
            window.features += passage.features[share]
            window.passage_starts.append(offset)
            lines.append(passage.text[passage.start : passage.end])
            offset += len(lines[-1]) + 1
            if self._by_utterance:
                add_unspoken(self.labels.closing, utterance)
                add_labels(passage, utterance)
        if passages and not self.config.keeps_prefix_states:
            add_unspoken(self.labels.closing, len(passages) - 1)
        window.text = "\n".join(lines)
        return window

    def _tokenize(self, turns: Sequence[Turn]) -> Iterator[Passage]:
        # A slice at a time, so that a long meeting's tokens are never all in memory.
        for first in range(0, len(turns), 256):
            some = turns[first : first + 256]
            texts = [turn["text"] for turn in some]
            encoded = self.tokenizer(
                [" " + text.translate(PLAIN_MARKS) for text in texts],  # byte-level vocabularies expect the space
                add_special_tokens=False,
                split_special_tokens=True,  # a spoken "[SEP]" is text
                return_offsets_mapping=True,
                return_attention_mask=False,
                return_token_type_ids=False,
                verbose=False,
            )
            for turn, text, ids, spans in zip(
                some, texts, encoded["input_ids"], encoded["offset_mapping"], strict=True
            ):
                # Less the added space, and the one that SentencePiece counts as part of a word.
                offsets = [
                    (start - (start > 0 and (start == end or not text[start - 1].isspace())), max(end - 1, 0))
                    for start, end in spans
                ]
                features = [(0, 0)] * len(ids)
                if self.config.spacy_model and text:
                    features = word_features(self.config.spacy_model, text, [end for _, end in offsets])
                speakers = self.cast.add(turn["speaker"])
                yield Passage(self.turn_count, speakers, text, ids, offsets, features, 0, len(ids))
                self.turn_count += 1

    def _split(self, turn: Passage) -> Iterator[Passage]:
        """A long turn's sentences, and a long sentence in runs of whole words."""
        if len(turn.ids) <= self._longest_piece:
            yield turn
            return
        ends = [end for _, end in turn.offsets]
        cuts = sorted({0, len(ends), *(bisect_right(ends, start) for start, _ in sentence_spans(turn.text))})
        for first, last in pairwise(cuts):
            while last - first > self._longest_piece:
                limit = first + self._longest_piece
                gaps = (at for at in range(limit, first, -1) if turn.text[ends[at - 1] : ends[at - 1] + 1].isspace())
                cut = next(gaps, limit)
                yield replace(turn, first=first, last=cut)
                first = cut
            yield replace(turn, first=first, last=last)

    def _continues(self, before: list[Passage], piece: Passage) -> bool:
        return bool(before) and before[-1].turn == piece.turn and not self._by_utterance

    def _append(self, piece: Passage) -> bool:
        """Add a piece to the open window if it fits."""
        cost = piece.last - piece.first
        if not self._continues(self._pieces, piece):
            cost += 2 if self._by_utterance else len(self.labels.colon)
            cost += sum(len(self.labels[self._numbers.setdefault(name, len(self._numbers))]) for name in piece.speakers)
        if self._pieces and self._length + cost > self._size:
            return False
        self._pieces.append(piece)
        self._length += cost
        return True

    def _restart(self, piece: Passage) -> None:
        """Open the next window with the end of the last one, then `piece`."""
        carried: list[Passage] = []
        length = 0
        for earlier in reversed(self._pieces):
            length += earlier.last - earlier.first + len(self.labels[0]) + 1
            if length > self._overlap + len(self.labels[0]) + 1:
                break
            carried.insert(0, earlier)
        for opening in ([*carried, piece], [piece]):
            self._pieces, self._numbers, self._length = [], {}, 2
            if all(map(self._append, opening)):
                return


class Labels:
    """The token ids of what stands between the spoken words."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase) -> None:
        self._tokenizer = tokenizer
        self._numbered: dict[int, list[int]] = {}
        self.colon = self._encode(":")
        self.opening = [] if tokenizer.cls_token_id is None else [tokenizer.cls_token_id]
        self.closing = [] if tokenizer.sep_token_id is None else [tokenizer.sep_token_id]

    def __getitem__(self, number: int) -> list[int]:
        if number not in self._numbered:
            self._numbered[number] = self._encode(f" Speaker {number + 1}")
        return self._numbered[number]

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer(text, add_special_tokens=False)["input_ids"]


def _case(token: str) -> int:
    return UPPER_CASE if token.lstrip()[:1].isupper() else LOWER_CASE


def encoder_limit(tokenizer: PreTrainedTokenizerBase, config: EtcdreConfig) -> int:
    """The most tokens that the encoder takes. RoBERTa's first two positions are not for text."""
    return min(getattr(config.encoder_config, "max_position_embeddings", 514) - 2, tokenizer.model_max_length)
