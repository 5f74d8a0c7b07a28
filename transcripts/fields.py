"""What tables and JSON files call the speaker, the words and the time of a turn."""

import re
from collections.abc import Iterable
from functools import lru_cache

# Each in order of preference: a chat message's "name" says more than its "role".
SPEAKER = """
    speakername speaker speakers speakerlabel speakerid name fullname displayname author sendername sender from
    participant participantname character person who username user role spk sprecher locuteur hablante 说话人
"""
TEXT = """
    text utterance content body message transcript transcription sentence dialogue dialog speech said line words msg
    value quote comment caption texte texto nachricht 内容
"""
TIME = """
    start starttime startseconds startsec starts begin startms starttimems timestamp time times timeseconds seconds
    timems timecode offset datetime createdat createtime ts date zeit 时间
"""
CONVERSATION = "conversationid dialogueid dialogid callid meetingid chatid transcriptid sessionid conversation"


def find_field(names: Iterable[str], wanted: str) -> str | None:
    """The one of `names` that best matches a list above, whatever its case and punctuation."""
    return next(iter(find_fields(tuple(names), wanted)), None)


@lru_cache(maxsize=256)
def find_fields(names: tuple[str, ...], wanted: str) -> tuple[str, ...]:
    by_key = {field_key(name): name for name in reversed(names)}
    return tuple(by_key[key] for key in wanted.split() if key in by_key)


def field_key(name: str) -> str:
    """ "Start time (s)" and "startTime" are both "starttime"."""
    return re.sub(r"[\W_]", "", re.sub(r"\([^()]*+\)", "", name).lower()) if len(name) < 60 else ""


def in_milliseconds(name: str) -> bool:
    return bool(re.search(r"(?i:[\W_]ms|millis(?:econds)?)\)?$|[a-z]Ms$", name))
