"""Which of the lines that look labelled really open a turn. The transcript's own habits decide."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from .speaker_labels import LabelKind, ends_mid_phrase, has_heading_word
from .speakers import fold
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
    candidates = list(labels_in(lines, layout))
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
    speakers = {fold(label.name) for label in labels}
    is_timed = all(_style(label).timed or label.line.time is not None for label in labels)
    is_numbered = all(name.startswith("speaker") for name in speakers)
    return labels if 1 < len(speakers) < len(labels) or is_timed or is_numbered else []


def _above_speech(candidates: list[Label], lines: list[Line]) -> list[Label]:
    """Names that stand alone, without the one-word answers and the titles that look like them."""
    names = [label for label in candidates if label.kind is LabelKind.NAME and not label.name.endswith((".", "?"))]
    counts = Counter(fold(label.name) for label in names)
    usual = Counter(_look(label) for label in names if counts[fold(label.name)] > 1 or label.line.time is not None)
    names = [label for label in names if usual and _look(label) == usual.most_common(1)[0][0]]
    by_number = {label.line.number: label for label in names}
    chosen: list[Label] = []
    for above, line in pairwise([None, *lines]):
        if line is None or not (label := by_number.get(line.number)):
            continue
        if chosen and chosen[-1].line is above:  # a name's speech, or else the first name below a title
            if counts[fold(label.name)] <= counts[fold(chosen[-1].name)]:
                continue
            chosen.pop()
        chosen.append(label)
    return chosen


def _look(label: Label) -> tuple[bool, ...]:
    line = label.line
    return label.name.isupper(), label.name.islower(), line.is_bold, line.is_heading, line.time is None


def _title_block_end(candidates: list[Label]) -> int:
    """How many labels, such as "Client: Acme" or "Apollo: kick-off", stand above the first turn."""
    counts = Counter(fold(label.name) for label in candidates)
    closes_up = 2 * sum(label.line.after_gap for label in candidates[2:]) < len(candidates[2:])
    first, in_block = 0, False
    for index, (label, following) in enumerate(pairwise(candidates)):
        is_once = counts[fold(label.name)] == 1
        if label.kind is LabelKind.HEADING:
            first, in_block = index + 1, True
        elif is_once and (label.line.is_heading or label.kind is LabelKind.PHRASE or has_heading_word(label.name)):
            if label.said.endswith((".", "?", "!")) and not following.line.after_gap:
                break
            first = index + 1
        elif not _is_field(label) or not (is_once or (label.said.istitle() and " " in label.said)):
            break
        elif following.line.after_gap and ((in_block and not label.line.after_gap) or (closes_up and is_once)):
            first, in_block = index + 1, False
    return first


def _is_field(label: Label) -> bool:
    """Whether what follows a label is a value, as in "Room: 4B", rather than speech."""
    return label.time is None and 0 < len(label.said.split()) <= 8 and label.said[-1] not in ".?!…。？！"


def _in_style(candidates: list[Label], lines: list[Line]) -> list[Label]:
    styles = [_style(label) for label in candidates]
    # A tie goes to the first label, which cannot be a wrapped line.
    usual = _Style(*(2 * sum(votes) + votes[0] > len(votes) for votes in zip(*styles, strict=True)))
    counts = Counter(fold(label.name) for label in candidates)
    is_unwrapped = sum(line.number >= candidates[0].line.number for line in lines) == len(candidates) > 1

    speakers = {name for name, count in counts.items() if count >= max(2, REGULAR_SHARE * len(candidates))}
    if len(speakers) > 1:  # a list of "- Oslo: 3" lines may recur as well
        speakers &= {fold(label.name) for label, style in zip(candidates, styles, strict=True) if _fits(style, usual)}
    for label, style in zip(candidates, styles, strict=True):
        if label.line.is_heading and label.said:
            continue
        stands_apart = is_unwrapped and not style.lower_case_speech and not label.line.runs_on_from
        if label.kind is LabelKind.PHRASE and not (stands_apart or style.timed or (style.bold and usual.bold)):
            continue
        if label is candidates[0] or (_fits(style, usual) and not _looks_wrapped(label, style, usual)):
            speakers.add(fold(label.name))

    def opens_turn(label: Label, style: _Style) -> bool:
        is_out_of_place = not _fits(style, usual) or style.after_gap < usual.after_gap
        is_mention = label.line.runs_on_from and is_out_of_place and style.lower_case_speech > usual.lower_case_speech
        return fold(label.name) in speakers and not is_mention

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
