"""A transcript's lines without their Markdown, and the layouts in which a line can name its speaker."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .speaker_labels import LONGEST_LABEL, LabelKind, label_kind
from .time_stamps import STAMP, stamp_seconds
from .turn_joining import visible

# Every repeat that can backtrack is bounded, so that matching takes linear time.
_TIMES = rf"{STAMP}(?: ?(?:-->|->|[-–—]) ?{STAMP})?"
_SECONDS = r"\d{1,6}(?:\.\d{1,3}s?|s)"
_TIME = rf"(?:[\[(] ?{_TIMES} ?[\])]|{_TIMES}|\[{_SECONDS}(?: ?(?:-->|->|-) ?{_SECONDS})?\])"
_BEFORE = rf"(?:(?P<before>{_TIME})\s*+(?:[-–—|:]\s++)?)?"
_AFTER = rf"(?:\s*+(?:[-–—|•·,@]\s*+)?(?<!\d)(?P<after>{_TIME}))"
_NAME = rf"(?P<name>[^:：\t]{{1,{LONGEST_LABEL}}}?)"

_LAYOUTS = {
    "time heading": rf"(?=.{{0,120}}\d:\d){_BEFORE}{_NAME}(?(before)|{_AFTER})(?:$|(?<=\d)\s++(?=\D)(?(after)|(?!)))",
    "colon": rf"(?=.{{0,200}}[:：]){_BEFORE}{_NAME}{_AFTER}?\s*+(?:：|(?!(?<=\d):\d):(?!//|\\):?)",
    "brackets": rf"{_BEFORE}[\[<]{_NAME}[\]>]{_AFTER}?\s",
    "tab": rf"(?=.{{0,200}}\t){_BEFORE}{_NAME}{_AFTER}? *+\t",
    "dash": rf"(?=.{{0,200}} [-–—] ){_BEFORE}{_NAME}{_AFTER}? [-–—] ",
    "name alone": rf"{_NAME}$",
}
LAYOUTS = {layout: re.compile(pattern) for layout, pattern in _LAYOUTS.items()}

_FRONT_MATTER = re.compile(r"\A---\n(?:[a-z_]++:.*+\n(?:[ -] .*+\n)*+){1,50}+---\n")
_MARKER = re.compile(r"\s*+(?:>++\s*+)*+(?:(?P<heading>#{1,6})\s++|[-*+•–—]\s++|\d{1,5}[.)]\s++(?=.{1,80}: ))?")
_BOLD = re.compile(r"(\*\*\*?|(?<!\w)__)(?=\S)([^*_]{1,300}+(?:_[^*_]{1,80}+){0,4}?)\1")
_ITALIC_LABEL = re.compile(r"^([*_`])([^*`]{1,80}?)\1(?=[:\s]|$)")
_ITALIC_TIME = re.compile(rf"([*_`])({_TIME})\1")
_LINK = re.compile(r"\[([^\[\]]{1,200}+)\]\((?:https?://|#|mailto:)[^()\s]{0,500}+\)")
_ESCAPE = re.compile(r"\\([\[\]_*.#()!-])")
_TIME_ALONE = re.compile(_TIME)
_ENDS_IN_TIME = re.compile(rf"\s\s{STAMP}$")
_OPENING_TIME = re.compile(rf"\s*+(?:[\[(]{_TIMES}[\])]:?|\d\d:\d\d:\d\d(?:[.,]\d++)?(?=\s))")
_NOT_SPOKEN = re.compile(
    r"[-=*_~`\s]{3,}+|```\w*+|<!--.*-->|Transcribed by https?://\S++|(?i:\[?end of (?:transcript|recording)\]?\.?)"
    r"|[^:]{1,80} (?:(?:started|stopped) transcription|(?:joined|left) the meeting)"
    r"|(?:INT|EXT)\. .*|(?:CUT TO|FADE \w+)[:.]"
)
_ZOOM_CHAT = re.compile(r"From\s++(.+?)(?:\s++[Tt]o\s.+)?")
_FINISHED = re.compile(r"[.!?…。！？)\]][\"'”’*_]{0,3}$")


@dataclass(slots=True)
class Line:
    """A line that is not blank."""

    number: int
    text: str
    time: float | None = None  # from a caption, or from a time stamp on a line of its own above
    after_gap: bool = True
    runs_on_from: str = ""  # the line directly above, if that stops in mid-sentence
    is_marked: bool = False  # indented, quoted or a list's item
    is_bold: bool = False
    is_heading: bool = False


class Label(NamedTuple):
    """A line read as if it opened with a speaker."""

    line: Line
    name: str
    kind: LabelKind
    said: str
    time: float | None  # on the line itself


def text_lines(text: str) -> list[Line]:
    """The lines of a text or Markdown file that can hold a speaker or speech."""
    text = re.sub("\r\n?|[\f\v\x85\u2028\u2029]", "\n", visible(text))
    text = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text)
    lines: list[Line] = []
    above, time = "", None
    for number, raw in enumerate(text.split("\n"), 1):
        line = read_line(number, raw, above)
        if not line.text or _NOT_SPOKEN.fullmatch(line.text):
            above = ""
        elif _TIME_ALONE.fullmatch(line.text) and not _is_spoken_time(line):
            if "-->" in line.text and above.isdigit():  # a caption's number
                lines.pop()
            above, time = "", _seconds(line.text)
        else:
            line.time, time = time, None
            lines.append(line)
            above = "" if line.is_heading else line.text
    return lines


def read_line(number: int, raw: str, above: str) -> Line:
    """One line, given the text of the line directly above it."""
    marker = _MARKER.match(raw)
    assert marker is not None  # every part is optional
    text = raw[marker.end() :].rstrip()
    plain = _ITALIC_TIME.sub(r"\2", _BOLD.sub(r"\2", text))
    plain = _ITALIC_LABEL.sub(r"\2", plain) if ":" in plain else plain
    is_bold = plain[:30] != text[:30]
    plain = _ESCAPE.sub(r"\1", _LINK.sub(r"\1", plain)).strip()
    runs_on_from = "" if _FINISHED.search(above[-4:]) else above
    return Line(number, plain, None, not above, runs_on_from, bool(marker[0]), is_bold, bool(marker["heading"]))


def labels_in(lines: list[Line], layout: str) -> Iterator[Label]:
    """Each line that has the shape of `layout`, whatever stands in the place of the name."""
    for line in lines:
        if not (match := LAYOUTS[layout].match(line.text)):
            continue
        name, said = match["name"].strip(), line.text[match.end() :].strip()
        stamp = match.groupdict().get("before") or match.groupdict().get("after")
        if layout == "time heading" and said and not re.search(r"\s\s|\t", match[0]):
            continue  # "Oslo 10:30 is fine" is speech; Teams leaves a wider gap before the time
        if stamp and (sender := _ZOOM_CHAT.fullmatch(name)):
            name = sender[1]
        if name[:1] + name[-1:] in ("[]", "()"):
            if layout == "name alone":
                continue  # a stage direction
            name = name[1:-1].strip()
        time, said = opening_time(said) if stamp is None else (_seconds(stamp), said)
        yield Label(line, name, label_kind(name), said, time)


def opening_time(text: str) -> tuple[float | None, str]:
    """The seconds of a time stamp such as "[00:12]" that opens a text, and the rest."""
    match = _OPENING_TIME.match(text)
    return (_seconds(match[0]), text[match.end() :].strip()) if match else (None, text)


def _is_spoken_time(line: Line) -> bool:
    """Whether a time alone on a line ends a wrapped "See you at", or is the answer below "Ana  0:03"."""
    if _ENDS_IN_TIME.search(line.runs_on_from[-30:]):
        return True
    return (
        line.text[0].isdigit()
        and line.text.count(":") == 1
        and line.runs_on_from.endswith((" at", " by", " to", " until"))
    )


def _seconds(text: str) -> float:
    stamp = re.search(STAMP, text)
    return stamp_seconds(stamp[0]) if stamp else float(re.findall(r"[\d.]+", text)[0])
