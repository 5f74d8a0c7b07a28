"""Text and Markdown transcripts into turns."""

import re
from collections.abc import Iterator

from .records import InputError, Turn
from .speaker_choice import speaker_labels
from .speaker_labels import LabelKind, label_kind
from .transcript_lines import Label, Line, opening_time, text_lines
from .turn_joining import UNKNOWN_SPEAKER, Fragment, join_turns

LONGEST_INTRODUCTION = 2000  # characters in whole sentences above the first speaker

NO_SPEAKERS = 'names no speakers: start each turn with "Name: ", or read prose with the model copylc-mini'

_RUN_IN_TURN = re.compile(r"(?<=[.?!])(?<!\b[DM][rs]\.)(?<!\b[A-Z]\.) (?P<name>[A-Z][\w' -]{0,40}+)(?=: [A-Z])")
_NOTES_TITLE = re.compile(
    r"\W{0,4}(?:(?:ai|call|key|meeting|open|suggested) ){0,2}"
    r"(?:action (?:item|point)|action|decision|follow[- ]?up|highlight|minute|next step|note|point|recap|summary"
    r"|takeaway|task|to[- ]?do)s?(?: (?:and|&) [\w -]{1,30})? ?(?::(?P<text>.*))?",
    re.IGNORECASE,
)
_STAGE_DIRECTION = re.compile(r"\[[^\[\]]*+\]|\([^()]*+\)|\*[^*]++\*|_[^_]++_")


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
    if len(lines) == 1:
        unfolded = text_lines(_RUN_IN_TURN.sub(_own_line, text))
        if len(found := speaker_labels(unfolded)) > 1:
            lines, labels = unfolded, found
    start = lines.index(labels[0].line)
    _refuse_prose(lines[:start], lines[start:], labels)
    return join_turns(line_fragments(lines[start:], _with_notes(lines[start:], labels)))


def line_fragments(lines: list[Line], labels: list[Label]) -> Iterator[Fragment]:
    """What is said in each line, without section headings and stage directions."""
    label_at = {label.line.number: label for label in labels}
    for index, line in enumerate(lines):
        if label := label_at.get(line.number):
            yield Fragment(label.name, label.said, line.time if label.time is None else label.time)
        elif not line.is_heading:
            time, said = opening_time(line.text)
            above = label_at.get(lines[index - 1].number) if index else None
            if above and not above.said:  # a whole turn is kept, as it is in `Name: [laughs]`
                is_spoken = index + 1 == len(lines) or lines[index + 1].number in label_at
            else:
                is_spoken = bool(line.runs_on_from) and said.startswith("(")
            if is_spoken or not _STAGE_DIRECTION.fullmatch(said):
                yield Fragment(None, said, line.time if time is None else time)


def _with_notes(lines: list[Line], labels: list[Label]) -> list[Label]:
    """A section such as "Action items" is not what the speaker above it said, nor is its "- Ana: book a room" Ana's."""
    label_at = {label.line.number: label for label in labels}
    found: list[Label] = []
    in_notes = awaits_speech = False
    for line in lines:
        label = label_at.get(line.number)
        if title := not awaits_speech and _notes_title(line, label):
            in_notes, label = True, Label(line, UNKNOWN_SPEAKER, LabelKind.HEADING, title["text"] or "", None)
        elif in_notes and line.is_marked > labels[0].line.is_marked:
            label = None
        elif label:
            in_notes = False
        found += [label] if label else []
        awaits_speech = label is not None and not (label.said or in_notes)
    return found


def _notes_title(line: Line, label: Label | None) -> re.Match[str] | None:
    title = _NOTES_TITLE.fullmatch(line.text) if line.is_heading or line.after_gap else None
    # "Note: I was late" may be the speaker's next paragraph, and "Task: ..." the turn of someone called so.
    is_speech = title and title["text"] and not line.is_heading and (label or not line.is_bold)
    return None if is_speech else title


def _own_line(match: re.Match[str]) -> str:
    """Turns lose their line breaks in a string such as "Ana: Hi. Ben: Hello."."""
    return "\n" + match["name"] if label_kind(match["name"]) is LabelKind.NAME else match[0]


def _refuse_prose(above: list[Line], body: list[Line], labels: list[Label]) -> None:
    """Prose has the odd line that opens like a turn. Text above the first turn is not read, so it must be short."""
    sentences = [line for line in above if _is_prose(line)]
    skipped, spoken = (sum(len(line.text) for line in lines) for lines in (sentences, body))
    voices = len({label.name for label in labels})
    is_timed = any(label.time is not None or label.line.time is not None for label in labels)
    is_sparse = sum(line.after_gap and not line.is_heading for line in body) > 2 * len(labels)
    is_one_stray = voices == 1 and (is_sparse or skipped > 0)
    are_strays = voices == len(labels) and (skipped > spoken or (is_sparse and skipped > 0))
    if (is_one_stray or are_strays) and not is_timed:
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
