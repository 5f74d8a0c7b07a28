"""WebVTT and SRT captions into turns."""

import html
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from etcdre.records import InputError, Turn
from etcdre.speaker_choice import speaker_labels
from etcdre.speaker_labels import LabelKind
from etcdre.speaker_lines import line_fragments
from etcdre.transcript_lines import Line, labels_in, read_line
from etcdre.turn_joining import UNKNOWN_SPEAKER, Fragment, join_turns, visible

if TYPE_CHECKING:
    from webvtt import Caption

NO_SPEAKERS = 'names no speakers: export it with speaker labels, or start each turn with "Name: "'

_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?(?:\s([^<>]*+))?>")
_TIMING = re.compile(r"^ *+[\d:]{5,12}[.,]\d{1,3} *+-++ ?> *+\d", re.MULTILINE)


def caption_turns(text: str, format: str) -> list[Turn]:
    """Speakers come from voice tags (Teams), or from "Name: " in the captions (Zoom, SRT)."""
    fragments = [fragment for caption in _captions(text, format) for fragment in _voices(caption)]
    if not fragments:
        raise InputError("holds no captions")
    if not any(fragment.speaker for fragment in fragments) and not (fragments := named_in_text(fragments)):
        raise InputError(NO_SPEAKERS)
    return join_turns(fragments)


def named_in_text(captions: list[Fragment]) -> list[Fragment]:
    """Captions with the speakers that their own text names. Empty if it names none."""
    lines: list[Line] = []
    openings, changes = [], set()
    for caption in captions:
        for place, raw in enumerate(filter(str.strip, visible(caption.text).split("\n"))):
            line = read_line(len(lines), raw, lines[-1].text if lines else "")
            line.time, line.is_marked, line.is_heading = caption.time, False, False
            lines.append(line)
            openings += [line] if place == 0 else []
            changes |= {line.number} if raw.lstrip().startswith((">>", "- ")) else set()

    labels = speaker_labels(lines, ("colon", "brackets"), titled=False)
    # Where nearly every caption has a label, as in Zoom's, none of them is a wrapped line.
    opening_labels = list(labels_in(openings, "colon"))
    names = sum(label.kind is LabelKind.NAME for label in opening_labels)
    if len(opening_labels) >= max(0.9 * len(openings), 3) and 2 * names >= len(opening_labels):
        labels = opening_labels + labels
    labelled = {label.line.number for label in labels}
    if not labels or (len(labelled) == 1 and any(_is_speech(line) for line in lines[: min(labelled)])):
        return []
    for number in changes - labelled:  # subtitles mark a new voice so, without saying whose
        labels.append(labels[0]._replace(line=lines[number], name=UNKNOWN_SPEAKER, said=lines[number].text, time=None))
    return list(line_fragments(lines, labels))


def _is_speech(line: Line) -> bool:
    return not line.text.startswith(("[", "(", "♪"))


def _captions(text: str, format: str) -> list["Caption"]:
    import webvtt

    # The library takes a line of spaces for a caption's text, and wants nothing above the first line.
    text = "\n".join(line.strip() for line in text.split("\n"))
    skipped_lines = len(text) - len(text := text.lstrip("\n"))
    try:
        parsed = webvtt.from_string(text, format=format)
    except webvtt.WebVTTError:
        start = '"WEBVTT"' if format == "vtt" else 'a number and a line like "00:00:01,000 --> 00:00:04,000"'
        raise InputError(f"a .{format} file must start with {start}", line=skipped_lines + 1) from None
    for issue in parsed.parse_issues:
        if not issue.message.startswith("Cue without text") and not all(map(str.isdigit, issue.lines)):
            fault = f"{' / '.join(issue.lines)[:60]!r} is not a caption with a valid start and end time"
            raise InputError(fault, line=issue.line + skipped_lines)
    for caption in parsed.captions:
        if broken := _TIMING.search(caption.text):
            raise InputError(f"the caption after {caption.start} has a broken time line: {broken[0]!r}")
    return parsed.captions


def _voices(caption: "Caption") -> Iterator[Fragment]:
    """A caption's stretches by voice. An empty voice tag is Teams' way to say that it knows no name."""
    from webvtt import Caption

    time = caption.start_in_milliseconds / 1000
    unvoiced, *voiced = _VOICE.split(caption.raw_text)
    names = [None, *(html.unescape(name or "").strip() or UNKNOWN_SPEAKER for name in voiced[::2])]
    for name, raw in zip(names, [unvoiced, *voiced[1::2]], strict=True):
        if raw.strip():
            # Not every tool escapes a spoken "<", which would swallow the words after it.
            escaped = re.sub(r"<(?![/\w][^<>]{0,200}+>)", "&lt;", raw.strip())
            yield Fragment(name, Caption(text=escaped).text if "<" in raw or "&" in raw else raw, time)
