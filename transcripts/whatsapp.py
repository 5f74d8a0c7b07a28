"""WhatsApp's exports from iOS and Android, and other chat logs that open each message with a date and a time."""

import re

from etcdre.records import InputError, Turn
from etcdre.transcripts.times import BETWEEN, CLOCK, DATE, column_seconds
from etcdre.turn_joining import Fragment, join_turns, visible

_MARK = "\u200e"  # left-to-right
_ISO_TIME = r"\d{4}-\d\d-\d\dT[\d:.]{5,15}+(?:Z|[+-]\d\d:?\d\d)?"
_MESSAGE = re.compile(
    rf"[{_MARK} ]*+\[?(?P<time>{DATE}{BETWEEN}{CLOCK}|{CLOCK}, {DATE}|{_ISO_TIME})"
    rf"(?:\]:?|\s[-–]|:(?=\s)|(?=\s))\s++(?P<rest>.*)"
)
_SENDER = re.compile(r"(?P<name>.{1,100}?)(?:: |:$|：)(?P<text>.*)")
# Android's notices have no sender, but may quote a colon: Ana changed the subject to "Trip: Oslo".
_NOTICE = re.compile(
    r"[\"“„«](?![^\"“”]*+[\"”“»])|\b(?:changed|created|added|removed|pinned) (?:the|this|group|a|you|their|to)\b"
    r"|^Messages (?:and calls|to this)"
)
_PLACEHOLDER = re.compile(
    r"<[^<>]{1,40} (?:omitted|ausgeschlossen|omis|omitido|oculta|omessi|weggelaten|utelatt)>|<attached: [^<>]++>"
    r"|(?:image|video|audio|sticker|GIF|Contact card) omitted|null"
    r"|(?:.{1,200} )?document omitted|.{1,200} \(file attached\)"
    r"|(?:This message was deleted|You deleted this message|Waiting for this message)\.?|Missed (?:voice|video) call"
    r"|(?:live )?location(?:: https?://\S++| shared)|Messages and calls are end-to-end encrypted\..*"
)
_EDITED = "<This message was edited>"


def is_chat_log(head: str) -> bool:
    """Whether messages with a date and a sender start within the first lines."""
    matches = [_MESSAGE.match(line) for line in visible(head).split("\n") if line.strip()]
    sent = [match for match in matches if match and _SENDER.match(match["rest"])]
    return any(matches[:5]) and (len(sent) > 1 or (bool(sent) and matches[0] is not None))


def chat_turns(text: str) -> list[Turn]:
    """The turns of a chat, timed in seconds from its first message. Notices and media placeholders are left out."""
    messages: list[tuple[str, list[str]]] = []
    for line in _MARK.join(map(visible, text.split(_MARK))).split("\n"):
        if match := _MESSAGE.match(line):
            messages.append((match["time"], [match["rest"]]))
        elif messages:
            messages[-1][1].append(line)
    if not messages:
        raise InputError('no line starts like a WhatsApp message, such as "31/05/2024, 14:30 - Ana: Hello"')
    times = column_seconds([time for time, _ in messages])
    timed = [(sent, time) for (_, lines), time in zip(messages, times, strict=True) if (sent := _sent(lines))]
    start = next((time for _, time in timed if time is not None), 0.0)
    return join_turns(Fragment(*sent, None if time is None else max(time - start, 0.0)) for sent, time in timed)


def _sent(lines: list[str]) -> tuple[str, str] | None:
    """A message's sender and words."""
    match = _SENDER.match(lines[0])
    if not match or _NOTICE.search(re.sub(r'"[^"]*+"|“[^”]*+”', "", match["name"])):
        return None
    # In any language, iOS sets a direction mark before a notice or placeholder. A caption may stand before that.
    first, mark, rest = match["text"].partition(_MARK)
    if mark and first.strip() and (first.endswith("• ") or not _PLACEHOLDER.fullmatch(visible(rest).strip())):
        first += rest
    words = (visible(line).strip().removesuffix(_EDITED).strip() for line in [first, *lines[1:]])
    text = " ".join(line for line in words if not _PLACEHOLDER.fullmatch(line))
    name = visible(match["name"]).strip().removeprefix("~")  # the tilde marks a sender who is not a contact
    return (name, text) if text.strip() else None
