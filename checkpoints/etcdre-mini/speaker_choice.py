"""Which of the lines that look labelled really open a turn. The transcript's own habits decide."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from .speaker_labels import LabelKind, ends_mid_phrase, has_heading_word, sounds_spoken
from .speakers import fold, name_words
from .time_stamps import STAMP
from .transcript_lines import LAYOUTS, Label, Line, labels_in

SHORTEST_WRAPPED_LINE = 30
REGULAR_SHARE = 0.05  # of all labels; a phrase such as "two options:" recurs too, in a long enough text


class _Style(NamedTuple):
    timed: bool
    bold: bool
    marked: bool
    after_gap: bool
    lower_case_name: bool
    lower_case_speech: bool


def speaker_labels(lines: list[Line], layouts: tuple[str, ...] = tuple(LAYOUTS), *, titled: bool = True) -> list[Label]:
    """The lines that open a turn, in the layout that explains most of the text. Captions are not `titled`."""
    best: list[Label] = []
    best_weight = 0
    for layout in layouts:
        labels = _chosen(lines, layout, titled)
        # Speech under Otter's headings may hold any number of colons; no speech looks like those headings.
        weight = len(labels) * (3 if layout == "time heading" and len(labels) > 1 else 1)
        if weight > best_weight:
            best, best_weight = labels, weight
    return best


def _chosen(lines: list[Line], layout: str, titled: bool) -> list[Label]:
    candidates = [label for label in labels_in(lines, layout) if label.kind is not LabelKind.OTHER]
    if layout in ("time heading", "name alone"):
        candidates = _without_timed_speech(candidates, lines)
    if layout == "name alone":
        candidates = _above_speech(candidates, lines)
    elif layout == "brackets":
        candidates = [label for label in candidates if not label.name.islower() or label.line.text[0] == "<"]
    candidates = candidates[_title_block_end(candidates) if titled else 0 :]
    candidates = [label for label in candidates if label.kind is not LabelKind.HEADING]
    if not candidates:
        return []
    labels = _in_style(candidates, lines)
    if layout in ("colon", "time heading"):
        return labels
    # Headings, lists and glossaries have the other layouts too, but nobody in them speaks twice or at a time.
    speakers = {_person(label) for label in labels}
    is_timed = all(_style(label).timed or label.line.time is not None for label in labels)
    is_numbered = all(name.startswith("speaker") for name in speakers)
    return labels if 1 < len(speakers) < len(labels) or is_timed or is_numbered else []


def _person(label: Label) -> str:
    """The same for "ANA" and "Ana (cont'd)"."""
    return " ".join(name_words(label.name)) or fold(label.name)


def _without_timed_speech(candidates: list[Label], lines: list[Line]) -> list[Label]:
    """In "0:01 Hello" with the next time directly below, "Hello" heads nothing and is what was said."""
    above_speech = {line.number for line, below in pairwise(lines) if not _opens_with_time(below)}
    return [label for label in candidates if label.line.number in above_speech or not _opens_with_time(label.line)]


def _opens_with_time(line: Line) -> bool:
    return line.time is not None or bool(re.match(rf"[\[(]?{STAMP}", line.text))


def _above_speech(candidates: list[Label], lines: list[Line]) -> list[Label]:
    """Names that stand alone, without the one-word answers and the titles that look like them."""
    names = [label for label in candidates if label.kind is LabelKind.NAME and not label.name.endswith((".", "?"))]
    counts = Counter(_person(label) for label in names)
    usual = Counter(_look(label) for label in names if counts[_person(label)] > 1 or label.line.time is not None)
    if not usual:
        return []
    look = usual.most_common(1)[0][0]

    def is_name(label: Label) -> bool:
        is_plain = label.line.time is not None or (label.line.after_gap and counts[_person(label)] > 1)
        return _look(label) == look or (is_plain and _look(label)[1:] == look[1:])

    by_number = {label.line.number: label for label in filter(is_name, names)}
    chosen: list[Label] = []
    for above, line in pairwise([None, *lines]):
        if line is None or not (label := by_number.get(line.number)):
            continue
        if chosen and chosen[-1].line is above:  # a name's speech, or else the first name below a title
            is_below_title = len(chosen) == counts[_person(chosen[0])] == 1 and line.after_gap
            if counts[_person(label)] <= counts[_person(chosen[-1])] and not is_below_title:
                continue
            chosen.pop()
        chosen.append(label)
    return chosen


def _look(label: Label) -> tuple[object, ...]:
    line = label.line
    return (label.name.isupper(), label.name.islower()), line.is_bold, line.is_heading, line.time is None


def _title_block_end(candidates: list[Label]) -> int:
    """How many labels, such as "Client: Acme" or "Apollo: kick-off", stand above the first turn."""
    counts = Counter(_person(label) for label in candidates)
    closes_up = 2 * sum(label.line.after_gap for label in candidates[2:]) < len(candidates[2:])
    first, in_block = 0, False
    for index, (label, following) in enumerate(pairwise(candidates)):
        is_once = counts[_person(label)] == 1
        if label.kind is LabelKind.HEADING:
            first, in_block = index + 1, True
        elif is_once and label.line.is_heading and label.said:
            first = index + 1
        elif label.time is not None or not label.said or sounds_spoken(label.said):
            break
        elif is_once and (label.kind is LabelKind.PHRASE or has_heading_word(label.name)):
            first = index + 1
        elif not is_once and not (label.said.istitle() and " " in label.said):  # as in "Host: Ana Silva"
            break
        elif following.line.after_gap and ((in_block and not label.line.after_gap) or (closes_up and is_once)):
            first, in_block = index + 1, False
    return first


def _in_style(candidates: list[Label], lines: list[Line]) -> list[Label]:
    styles = [_style(label) for label in candidates]
    # A tie goes to the first label, which cannot be a wrapped line.
    usual = _Style(*(2 * sum(votes) + votes[0] > len(votes) for votes in zip(*styles, strict=True)))
    counts = Counter(_person(label) for label in candidates)
    is_unwrapped = sum(line.number >= candidates[0].line.number for line in lines) == len(candidates) > 1

    speakers = {name for name, count in counts.items() if count >= max(2, REGULAR_SHARE * len(candidates))}
    if len(speakers) > 1:  # a list of "- Oslo: 3" lines may recur as well
        speakers &= {_person(label) for label in candidates if label.line.is_marked <= usual.marked}
    for label, style in zip(candidates, styles, strict=True):
        if label.line.is_heading and label.said:
            continue
        stands_apart = is_unwrapped and not style.lower_case_speech and not label.line.runs_on_from
        if label.kind is LabelKind.PHRASE and not (stands_apart or style.timed or (style.bold and usual.bold)):
            continue
        # Not every turn has its time or its bold name.
        is_speech = sounds_spoken(label.said) and not style.lower_case_speech and not label.line.runs_on_from
        fits = _fits(style, usual) or (is_speech and style.marked <= usual.marked)
        if label is candidates[0] or (fits and not _looks_wrapped(label, style, usual)):
            speakers.add(_person(label))

    def opens_turn(label: Label, style: _Style) -> bool:
        is_out_of_place = not _fits(style, usual) or style.after_gap < usual.after_gap
        is_mention = label.line.runs_on_from and is_out_of_place and style.lower_case_speech > usual.lower_case_speech
        return _person(label) in speakers and not is_mention

    return [label for label, style in zip(candidates, styles, strict=True) if opens_turn(label, style)]


def _style(label: Label) -> _Style:
    line = label.line
    lower_case = label.name.islower(), label.said[:1].islower()
    return _Style(label.time is not None, line.is_bold, line.is_marked, line.after_gap, *lower_case)


def _fits(style: _Style, usual: _Style) -> bool:
    return style.timed >= usual.timed and style.bold >= usual.bold and style.marked <= usual.marked


def _looks_wrapped(label: Label, style: _Style, usual: _Style) -> bool:
    above = label.line.runs_on_from
    if style.timed or style.bold or not above:
        return False
    is_lower = style.lower_case_name > usual.lower_case_name or style.lower_case_speech > usual.lower_case_speech
    is_out_of_place = style.after_gap < usual.after_gap
    if ends_mid_phrase(above):
        return is_lower or is_out_of_place or len(above) >= 2 * SHORTEST_WRAPPED_LINE
    return len(above) >= SHORTEST_WRAPPED_LINE and (is_lower or is_out_of_place)
