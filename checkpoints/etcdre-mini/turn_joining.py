"""The one rule by which lines, captions and messages become turns, so that every format gives the same ones."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from .records import InputError, Turn
from .sentences import sentence_spans
from .speakers import fold

UNKNOWN_SPEAKER = "Unknown speaker"
LONG_TURN = 1000  # characters, about a minute of speech; the next sentence opens a new turn
LONG_PAUSE = 600  # seconds

_INVISIBLE = re.compile(
    r"\x1b\[[\d;]{0,20}m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)
_CORPUS_MARK = re.compile(r"\{(?:vocalsound|nonvocalsound|disfmarker|gap|pause|comment)\}")  # AMI, ICSI and QMSum
_SPELLED_OUT = re.compile(r"\b(?:[A-Z]_){2,9}(?![A-Z])")  # their "T_V_"
_SPACE_BEFORE_STOP = re.compile(r" (?=[,.?!](?: |$))")
_SPACE_IN_CHINESE = re.compile("(?<=[\u3001-\u9fff\uff01-\uff1f]) (?=[\u3001-\u9fff])")
_DIRECTION = re.compile(r"(?P<name>.{1,80}?) ?[(\[](?P<aside>[^()\[\]/]{1,80})[)\]]")


class Fragment(NamedTuple):
    """A line, caption, row or message. Without a speaker, it goes on with the one before."""

    speaker: str | None
    text: str
    time: float | None = None


def join_turns(fragments: Iterable[Fragment]) -> list[Turn]:
    """Join what one speaker says in a row, up to a long pause, and cut a monologue at the ends of sentences.

    >>> join_turns([Fragment("Ana", "I live", 1.5), Fragment("Ana", "in Oslo.", 2.0)])
    [{'speaker': 'Ana', 'text': 'I live in Oslo.', 'time': 1.5}]
    """
    turns = [turn for run in _runs(list(fragments)) for turn in _cut(run)]
    if not turns:
        raise InputError("nobody says anything in this transcript")
    return turns


def visible(text: str) -> str:
    """Text with plain spaces, and without direction marks, colour codes and other invisible characters."""
    return _INVISIBLE.sub("", text).replace("\xa0", " ").replace("\u202f", " ")


def _runs(fragments: list[Fragment]) -> Iterator[list[Fragment]]:
    names = _speaker_names(Counter(fragment.speaker for fragment in fragments if fragment.speaker))
    run: list[Fragment] = []
    speaker, last_time, unused_time = UNKNOWN_SPEAKER, None, None
    for label, raw_text, time in fragments:
        speaker = names[label] if label else speaker
        if time is None and not label:
            time = unused_time  # that of a heading above its paragraph
        text = _plain(raw_text)
        unused_time = None if text else time
        if not text:
            continue
        paused = time is not None and last_time is not None and time - last_time > LONG_PAUSE
        if run and (paused or fold(speaker) != fold(run[0].speaker or "")):
            yield run
            run = []
        run.append(Fragment(speaker, text, time))
        last_time = last_time if time is None else time
    if run:
        yield run


def _speaker_names(counts: Counter[str]) -> dict[str, str]:
    """Each label without its stage direction: "Ana (laughing)" is Ana, but "Tom (sales)" is not "Tom (legal)"."""
    names = {label: " ".join(visible(label).split()) or UNKNOWN_SPEAKER for label in counts}
    known = {fold(name) for name in names.values()}
    directed = {label: match for label, name in names.items() if (match := _DIRECTION.fullmatch(name))}
    variants = Counter(fold(match["name"]) for label, match in directed.items() for _ in range(counts[label]))
    for label, match in directed.items():
        bare = fold(match["name"])
        in_screenplay = fold(match["aside"]) in ("cont'd", "v.o.", "o.s.", "o.c.")
        if in_screenplay or (match["aside"][0].islower() and (bare in known or variants[bare] == 1)):
            names[label] = match["name"]
    return names


def _plain(text: str) -> str:
    text = _SPELLED_OUT.sub(lambda match: match[0].replace("_", ""), _CORPUS_MARK.sub(" ", visible(text)))
    return " ".join(text.split())


def _closed_up(text: str) -> str:
    return _SPACE_IN_CHINESE.sub("", _SPACE_BEFORE_STOP.sub("", text))


def _cut(run: list[Fragment]) -> Iterator[Turn]:
    """The cuts depend on the words alone, not on where a format breaks its lines."""
    text = _closed_up(" ".join(fragment.text for fragment in run))
    cuts = [0]
    for start, _ in sentence_spans(text) if len(text) > LONG_TURN else ():
        if start - cuts[-1] >= LONG_TURN:
            cuts.append(start)

    # Places are counted without spaces, since closing up has removed some.
    fragment_ends = list(accumulate(len(fragment.text.replace(" ", "")) for fragment in run))
    times = [run[0].time]
    for fragment in run[1:]:
        times.append(times[-1] if fragment.time is None else fragment.time)
    place = 0
    for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True):
        turn: Turn = {"speaker": run[0].speaker or UNKNOWN_SPEAKER, "text": text[start:end].strip()}
        if (time := times[bisect_right(fragment_ends, place)]) is not None:
            turn["time"] = time
        place += len(turn["text"].replace(" ", ""))
        yield turn
