"""Windows of tokens over a text, and where names lie in them."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from .copylc_steps import Triple
from .records import Entity, Record
from .sentences import sentence_spans

Offsets = tuple[int, int]  # characters, the end excluded
TokenSpan = tuple[int, int]  # tokens, the end included

CASES = 8

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


@dataclass
class Window:
    """The tokens that the encoder reads at once. For training, `triples` are fed to the decoder in this order."""

    input_ids: list[int]
    offsets: list[Offsets]  # into the whole text
    word_starts: list[bool]
    word_ends: list[bool]
    token_cases: list[int]
    triples: list[Triple] | None = None
    decoys: set[Triple] = field(default_factory=set)  # those of `triples` that are wrong on purpose

    def __len__(self) -> int:
        return len(self.input_ids)

    def characters(self, span: TokenSpan) -> Offsets:
        return self.offsets[span[0]][0], self.offsets[span[1]][1]


def whole_characters(text: str, offsets: list[Offsets]) -> list[Offsets]:
    """A tokenizer's offsets without the white space that some keep, and with the accents that some strip."""
    mended = []
    for start, end in offsets:
        while start < end and text[start].isspace():
            start += 1
        while start < end and text[end - 1].isspace():
            end -= 1
        mended.append((start, end))
    if not text.isascii():
        following = [start for start, _ in mended[1:]] + [len(text)]
        for index, ((start, end), limit) in enumerate(zip(mended, following, strict=False)):
            while start < end < limit and _is_mark(text[end]):
                end += 1
            mended[index] = start, end
    return mended


def word_boundaries(text: str, offsets: list[Offsets]) -> tuple[list[bool], list[bool]]:
    """Whether each token may open an entity, and whether it may close one."""
    starts = [start < end and not _inside_word(text, start) for start, end in offsets]
    ends = [start < end and not _inside_word(text, end) for start, end in offsets]
    for index in range(1, len(offsets)):
        if offsets[index][0] < offsets[index - 1][1]:  # two tokens share the bytes of one character
            starts[index] = ends[index - 1] = False
    return starts, ends


def letter_case(token: str) -> int:
    """What an uncased tokenizer hides: 0 for no case, 1 lower, 2 capitalised or mixed, 3 upper; 4 more for accents."""
    if token.lower() == token.upper():
        return 0
    case = 1 if token.islower() else 3 if token.isupper() and len(token) > 1 else 2
    return case if token.isascii() else case + 4


def window_ranges(text: str, offsets: list[Offsets], *, longest: int, preferred: int) -> Iterator[range]:
    """The token ranges of a text's windows.

    A text of at most `longest` tokens is one window. Otherwise whole sentences of one paragraph fill windows of about
    `preferred` tokens, and a sentence longer than `longest` is cut into pieces that overlap by a quarter.
    """
    if len(offsets) <= longest:
        yield from [range(len(offsets))] if offsets else []
        return
    token_starts = [start for start, _ in offsets]
    spans = sentence_spans(text)
    opened = first = 0
    for (_, end), (following, _) in zip(spans, [*spans[1:], (len(text), 0)], strict=False):
        last = bisect_left(token_starts, end)
        if opened < first and last - opened > preferred:
            yield range(opened, first)
            opened = first
        while last - opened > longest:
            yield range(opened, opened + longest)
            opened += longest - longest // 4
        if opened < last and (following == len(text) or _BLANK_LINE.search(text, end, following)):
            yield range(opened, last)
            opened = last
        first = last


class NameFinder:
    """Finds a record's entities in its windows: at their `mentions` if they list any, else by name and alias."""

    def __init__(self, record: Record) -> None:
        self.text = _without_accents(record["text"])
        self.by_offsets: dict[Offsets, list[str]] = defaultdict(list)
        self.by_spelling: dict[str, list[str]] = defaultdict(list)
        arguments = [*record.get("pairs", []), *record.get("relations", [])]
        entities: dict[str, Entity] = {n: {"name": n} for item in arguments for n in (item["subject"], item["object"])}
        entities |= {entity["name"]: entity for entity in record.get("entities", [])}
        self.names = list(entities)
        for name, entity in entities.items():
            for mention in entity.get("mentions", []):
                self.by_offsets[mention["start"], mention["end"]].append(name)
            for spelling in [] if entity.get("mentions") else {name, *entity.get("aliases", [])}:
                self.by_spelling[_without_accents(spelling.strip())].append(name)
        self.longest = max([0, *map(len, self.by_spelling), *(end - start for start, end in self.by_offsets)])

    def mentions(self, window: Window) -> dict[str, list[TokenSpan]]:
        """Each name's spans. "Bergen" inside "Bergen Airport" counts only if it stands nowhere by itself."""
        found: dict[str, list[TokenSpan]] = defaultdict(list)
        for first, (start, _) in enumerate(window.offsets):
            for last in range(first, len(window) if window.word_starts[first] else first):
                end = window.offsets[last][1]
                if end - start > self.longest:
                    break
                if window.word_ends[last]:
                    for name in self.by_offsets.get((start, end)) or self.by_spelling.get(self.text[start:end], []):
                        found[name].append((first, last))
        every = {span for spans in found.values() for span in spans}
        nested = {
            inner
            for inner in every
            for outer in every
            if outer[0] <= inner[0] and inner[1] <= outer[1] and inner != outer
        }
        return {name: [span for span in spans if span not in nested] or spans for name, spans in found.items()}


def closest(subjects: list[TokenSpan], objects: list[TokenSpan]) -> tuple[TokenSpan, TokenSpan]:
    """The two mentions that lie nearest each other, distinct ones if there are any."""
    pairs = ((subject, object_) for subject in subjects for object_ in objects)
    return min(pairs, key=lambda pair: (pair[0] == pair[1], max(pair[1][0] - pair[0][1], pair[0][0] - pair[1][1])))


def _without_accents(text: str) -> str:
    """One character for each of `text`, so that offsets hold. NYT's labels say "Bogotá" where its text has "Bogota"."""
    return text if text.isascii() else "".join(map(_base_letter, text))


@cache
def _base_letter(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() else character


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _inside_word(text: str, position: int) -> bool:
    return 0 < position < len(text) and _in_spaced_word(text[position - 1]) and _in_spaced_word(text[position])


@cache
def _in_spaced_word(character: str) -> bool:
    """From Thai onwards in Unicode, most scripts write no spaces, so an entity may end at any of their tokens."""
    spaced = character < "\u0e00" or "\u1e00" <= character < "\u2000" or "\ufb00" <= character <= "\ufb06"
    return spaced and (character.isalnum() or _is_mark(character))
