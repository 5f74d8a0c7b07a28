"""From a fact's evidence, which is a few words, to the sentences that a reader needs."""

from collections.abc import Iterable
from typing import NamedTuple

from etcdre.records import Record, Span, span_source
from etcdre.sentences import sentence_spans

CONTEXT = 160  # characters quoted at most on each side of the evidence: speech may come without punctuation
ELLIPSIS = "…"


class Quote(NamedTuple):
    """Text around evidence, with an ellipsis wherever something is left out. Prose has no turn, speaker or time."""

    text: str
    turn: int | None
    speaker: str | None
    time: float | None


def quotes_of(record: Record, evidence: Iterable[Span]) -> list[Quote]:
    """One quotation for each turn that holds evidence, or one for all the evidence in prose."""
    by_turn: dict[int | None, list[Span]] = {}
    for span in evidence:
        by_turn.setdefault(span.get("turn"), []).append(span)
    quotes = []
    for index, spans in by_turn.items():
        text = _excerpt(span_source(record, spans[0]), spans)
        if index is None:
            quotes.append(Quote(text, None, None, None))
        else:
            turn = record["turns"][index]
            quotes.append(Quote(text, index, turn["speaker"], turn.get("time")))
    return quotes


def clock(seconds: float) -> str:
    """Seconds as a media player shows them, with days for a chat that lasts longer.

    >>> clock(12.5), clock(3725), clock(90125)
    ('0:12', '1:02:05', '1d 1:02:05')
    """
    minutes, second = divmod(int(abs(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    days, hour = divmod(hours, 24)
    sign, day = "-" if seconds <= -1 else "", f"{days}d " if days else ""
    return sign + day + (f"{hour}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}")


def _excerpt(text: str, spans: list[Span]) -> str:
    (start, end, cut_before, cut_after), *others = sorted(_surroundings(text, span) for span in spans)
    parts = []
    for next_start, next_end, _, next_cut in others:
        if text[end:next_start].strip():
            parts.append(text[start:end])
            start = next_start
        if next_end > end:
            end, cut_after = next_end, next_cut
    parts = [ELLIPSIS * cut_before, f" {ELLIPSIS} ".join([*parts, text[start:end]]), ELLIPSIS * cut_after]
    return " ".join("".join(parts).split())


def _surroundings(text: str, span: Span) -> tuple[int, int, bool, bool]:
    """The start and end of the sentences that a span touches, and whether either had to be cut."""
    # Only the neighbourhood is split, so that the cost of a quotation does not grow with the text.
    offset = max(0, span["start"] - 2 * CONTEXT)
    sentences = [
        (offset + start, offset + end) for start, end in sentence_spans(text[offset : span["end"] + 2 * CONTEXT])
    ]
    touched = [edge for start, end in sentences if start < span["end"] and end > span["start"] for edge in (start, end)]
    start, end = min([span["start"], *touched]), max([span["end"], *touched])
    if cut_before := start < span["start"] - CONTEXT:
        start = max(span["start"] - CONTEXT, text.find(" ", span["start"] - CONTEXT, span["start"]) + 1)
    if cut_after := end > span["end"] + CONTEXT:
        space = text.rfind(" ", span["end"], span["end"] + CONTEXT)
        end = span["end"] + CONTEXT if space < 0 else space
    return start, end, cut_before, cut_after
