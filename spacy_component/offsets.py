"""From offsets in a transcript's turns back to offsets in the text that it was read from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from etcdre.records import Span, Turn

# What reading may take out from inside a word: Markdown and invisible marks.
_DROPPED = re.compile(r"\]\([^()\s]{0,500}+\)|[*_\\\[\]\u00ad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
# Chinese has no spaces to keep its lines apart once they are joined, so each of its characters is a word.
_WORD = re.compile(r"[^\W\u3001-\u9fff]+|\S")


class _Word(NamedTuple):
    text: str
    start: int
    end: int


class TurnOffsets:
    """A turn is its lines without label, time stamps and markup, so its words stand in the text in the same order.

    >>> TurnOffsets("Ana: I live\\n  in Oslo.", turns).in_text({"turn": 0, "start": 10, "end": 14})
    {'turn': 0, 'start': 17, 'end': 21}
    """

    def __init__(self, text: str, turns: Sequence[Turn]) -> None:
        source = _words(text)
        spellings = [word.text for word in source]
        self._turns: list[list[tuple[_Word, _Word]]] = []
        cursor, speaker = 0, None
        for turn in turns:
            label, said = _words(turn["speaker"]) if turn["speaker"] != speaker else [], _words(turn["text"])
            places = _align([word.text for word in (*label, *said)], spellings, cursor)
            self._turns.append([(word, source[places[at]]) for at, word in enumerate(said, len(label)) if at in places])
            cursor, speaker = max(places.values(), default=cursor - 1) + 1, turn["speaker"]

    def in_text(self, span: Span) -> Span | None:
        """None for a span that holds only markup."""
        words = self._turns[span["turn"]]
        first = bisect_right(words, span["start"], key=lambda pair: pair[0].end)
        last = bisect_left(words, span["end"], key=lambda pair: pair[0].start) - 1
        if first > last:
            return None
        (opening, start), (closing, end) = words[first], words[last]
        return {
            "turn": span["turn"],
            "start": start.start + max(span["start"] - opening.start, 0),
            "end": end.end - max(closing.end - span["end"], 0),
        }


def _words(text: str) -> list[_Word]:
    dropped = {index for match in _DROPPED.finditer(text) for index in range(*match.span())}
    kept = [index for index in range(len(text)) if index not in dropped]
    plain = _DROPPED.sub("", text)
    return [_Word(match[0], kept[match.start()], kept[match.end() - 1] + 1) for match in _WORD.finditer(plain)]


def _align(wanted: list[str], source: list[str], cursor: int) -> dict[int, int]:
    """Each wanted word's place in `source`, from `cursor` on.

    A word may also stand in a title, a label or a time stamp nearby. Of its earliest and its latest possible place, the
    one where its neighbours stand beside it is taken.
    """
    earliest: dict[int, int] = {}
    for index, word in enumerate(wanted):
        with suppress(ValueError):
            earliest[index] = source.index(word, cursor)
            cursor = earliest[index] + 1
    latest: dict[int, int] = {}
    for index in reversed(earliest):
        cursor = latest[index] = next(at for at in reversed(range(cursor)) if source[at] == wanted[index])

    def neighbours(places: dict[int, int], index: int) -> int:
        return sum(places.get(index + step) == places[index] + step for step in (-1, 1))

    return {index: max(latest, earliest, key=lambda places: neighbours(places, index))[index] for index in earliest}
