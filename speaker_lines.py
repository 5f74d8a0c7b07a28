"""Text and Markdown transcripts into turns."""

import re
from collections.abc import Iterator

from .records import InputError, Turn
from .speaker_choice import speaker_labels
from .transcript_lines import Label, Line, opening_time, text_lines
from .turn_joining import Fragment, join_turns

LONGEST_INTRODUCTION = 2000  # characters in whole sentences above the first speaker

NO_SPEAKERS = 'names no speakers: start each turn with "Name: ", or read prose with the model copylc-mini'

_STAGE_DIRECTION = re.compile(r"\[[^\[\]]*+\]|\([^()]*+\)|\*[^*]++\*|_[^_]++_|(?:INT|EXT)\. .*|(?:CUT TO|FADE \w+)[:.]")


def parse_transcript(text: str) -> list[Turn]:
    """The turns of a transcript that names its speakers before, or on a line above, what they say.

    >>> parse_transcript("Weekly call\\n\\n[0:05] **Ana:** My brother\\nlives in Oslo.")
    [{'speaker': 'Ana', 'text': 'My brother lives in Oslo.', 'time': 5.0}]
    """
    if not text.strip():
        raise InputError("the transcript is empty")
    lines = text_lines(text)
    if not (labels := speaker_labels(lines)):
        raise InputError(NO_SPEAKERS)
    start = lines.index(labels[0].line)
    _refuse_prose(lines[:start], lines[start:], labels)
    return join_turns(line_fragments(lines[start:], labels))


def line_fragments(lines: list[Line], labels: list[Label]) -> Iterator[Fragment]:
    """What is said in each line, without section headings and stage directions."""
    label_at = {label.line.number: label for label in labels}
    below_name = False
    for line in lines:
        if label := label_at.get(line.number):
            yield Fragment(label.name, label.said, line.time if label.time is None else label.time)
        elif not line.is_heading:
            time, said = opening_time(line.text)
            if not _STAGE_DIRECTION.fullmatch(said) or (line.runs_on_from and not below_name and said[0] == "("):
                yield Fragment(None, said, line.time if time is None else time)
        below_name = label is not None and not label.said


def _refuse_prose(above: list[Line], body: list[Line], labels: list[Label]) -> None:
    """Prose has the odd line that opens like a turn. Text above the first turn is not read, so it must be short."""
    sentences = [line for line in above if _is_prose(line)]
    skipped, spoken = (sum(len(line.text) for line in lines) for lines in (sentences, body))
    nobody_returns = len({label.name for label in labels}) == len(labels)
    paragraphs = sum(line.after_gap and not line.is_heading for line in body)
    is_doubtful = nobody_returns and not any(label.time is not None or label.line.time is not None for label in labels)
    if is_doubtful and (paragraphs > 2 * len(labels) or skipped > spoken or (skipped and len(labels) == 1)):
        raise InputError(f"looks like prose, in spite of {labels[0].name!r}, and {NO_SPEAKERS}", line=body[0].number)
    if skipped > min(LONGEST_INTRODUCTION, max(spoken, LONGEST_INTRODUCTION // 10)):
        fault = (
            f"the text above the first speaker ({labels[0].name}) is too long for a title: name its speaker or cut it"
        )
        raise InputError(fault, line=sentences[0].number)


def _is_prose(line: Line) -> bool:
    words = line.text.split()
    is_sentence = len(words) > 3 and line.text.endswith((".", "?", "!", '."', ".”"))
    return not line.is_heading and (is_sentence or "。" in line.text or sum(word.islower() for word in words) > 7)
