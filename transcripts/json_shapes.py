"""The JSON that speech recognisers, chat tools and data sets write, into records."""

from collections import defaultdict
from typing import Any

from etcdre.records import InputError, Turn
from etcdre.speaker_lines import parse_transcript
from etcdre.transcripts.captions import NO_SPEAKERS, named_in_text
from etcdre.transcripts.faults import warn
from etcdre.transcripts.fields import CONVERSATION, SPEAKER, TEXT, TIME, find_field, find_fields, in_milliseconds
from etcdre.transcripts.times import column_seconds
from etcdre.turn_joining import UNKNOWN_SPEAKER, Fragment, join_turns

_LISTS = "turns utterances segments messages meetingtranscripts conversations conversation dialogue dialog transcript"
_UNSPOKEN_ROLES = ("system", "developer", "tool", "function")
_PROSE = 'has "text" but no "turns" with speakers; read prose with the model copylc-mini'


def json_items(value: Any, *, prose: bool) -> list[Any]:
    """The documents in a JSON value: itself, unless it is a list of them."""
    if not isinstance(value, list) or not value or _is_dialogre(value):
        return [value]
    if prose:
        return [{"text": item} if isinstance(item, str) else item for item in value]
    if not any(map(is_utterance, value)):
        return [value] if _are_lines(value) else value
    conversations: defaultdict[str, list[Any]] = defaultdict(list)
    for item in value:
        field = find_field(item, CONVERSATION) if isinstance(item, dict) else None
        conversations[str(item[field]) if field else ""].append(item)
    return [{"id": key, "messages": items} if key else items for key, items in conversations.items()]


def is_utterance(value: Any) -> bool:
    """Whether a value is one turn or message, rather than a document."""
    if not isinstance(value, dict) or "entities" in value or "relations" in value or _list_field(value):
        return False
    return find_field(value, TEXT) is not None and find_field(value, SPEAKER) is not None


def json_record(item: Any, *, prose: bool) -> dict[str, Any]:
    """An unchecked record. One of our own is left as it is, since its offsets count in its turns."""
    if isinstance(item, list):
        return {"turns": _dialogre_turns(item[0]) if _is_dialogre(item) else _turns(item, "")}
    if not isinstance(item, dict):
        raise InputError(f"a record must be a JSON object, not {type(item).__name__}")
    return _object_record({key: value for key, value in item.items() if value is not None}, prose)


def _object_record(item: dict[str, Any], prose: bool) -> dict[str, Any]:
    if "turns" in item or (prose and "text" in item):
        return item
    own_id = {"id": item["id"]} if "id" in item else {}
    if field := _list_field(item):
        is_assembly_ai = field == "utterances" and "audio_url" in item  # which counts milliseconds without saying so
        return own_id | {"turns": _turns(item[field], field, milliseconds=is_assembly_ai)}
    if (field := find_field(item, _LISTS)) and isinstance(item[field], str):
        return own_id | {"turns": _turns([item[field]], field)}
    if "text" in item:
        raise InputError(_PROSE)
    raise InputError('found no conversation: expected a list called "turns", "segments" or "messages"')


def _list_field(item: dict[str, Any]) -> str | None:
    return next((name for name in find_fields(tuple(item), _LISTS) if isinstance(item[name], list)), None)


def _is_dialogre(item: list[Any]) -> bool:
    are_lists = len(item) == 2 and all(isinstance(part, list) for part in item)
    return are_lists and _are_lines(item[0]) and not _are_lines(item[1])


def _are_lines(items: list[Any]) -> bool:
    return bool(items) and all(isinstance(item, str) for item in items)


def _dialogre_turns(lines: list[str]) -> list[Turn]:
    """The labelled pairs are left behind: they are the benchmark's questions, not part of the conversation."""
    from etcdre.dataset_scripts.dialogre import from_dialogre

    return join_turns(Fragment(turn["speaker"], turn["text"]) for turn in from_dialogre([lines, []])["turns"])


def _turns(items: list[Any], field: str, *, milliseconds: bool = False) -> list[Turn]:
    if _are_lines(items):
        try:
            return parse_transcript("\n".join(items))
        except InputError as error:
            raise InputError(error.fault) from None  # its line is not the file's
    for index, item in enumerate(items):
        if not isinstance(item, dict) or not (find_field(item, TEXT) or item.get("role")):
            raise InputError(f'{field}[{index}] must be an object with a "text"')
    items = [item for item in items if item.get("role", item.get("from")) not in _UNSPOKEN_ROLES]
    time_field = next((name for item in items if (name := find_field(item, TIME))), "")
    stamps = [item.get(time_field) for item in items]
    times = column_seconds(stamps, milliseconds=milliseconds or in_milliseconds(time_field))
    fragments = [Fragment(_speaker(item), _words(item), time) for item, time in zip(items, times, strict=True)]
    if fragments and not any(fragment.speaker for fragment in fragments):
        fragments = named_in_text(fragments) or _one_voice(fragments, field)
    return join_turns(fragments)


def _one_voice(fragments: list[Fragment], field: str) -> list[Fragment]:
    """Whisper never tells voices apart, so its segments can only be read as one."""
    if field != "segments":
        raise InputError(NO_SPEAKERS)
    warn(
        f"names no speakers, so all of it is read as one {UNKNOWN_SPEAKER!r}; for several voices use WhisperX --diarize"
    )
    return fragments


def _speaker(item: dict[str, Any]) -> str | None:
    for field in find_fields(tuple(item), SPEAKER):
        value = item[field]
        if isinstance(value, dict):
            value = value.get(find_field(value, SPEAKER) or "id")
        if type(value) is int:
            return f"Speaker {value}"
        if isinstance(value, str) and value.strip():
            return value
    # WhisperX may have placed a segment's words but not the segment.
    words = item.get("words")
    voices = [word.get("speaker") for word in words if isinstance(word, dict)] if isinstance(words, list) else []
    return next((voice for voice in voices if isinstance(voice, str)), None)


def _words(item: dict[str, Any]) -> str:
    field = find_field(item, TEXT)
    value = item[field] if field else None
    if isinstance(value, dict):
        value = value.get("parts", [value])
    if not isinstance(value, list):
        return "" if value is None else str(value)
    # Of a message in parts, images and tool calls have no text.
    parts = [part.get("text", part.get("word")) if isinstance(part, dict) else part for part in value]
    return " ".join(part for part in parts if isinstance(part, str))
