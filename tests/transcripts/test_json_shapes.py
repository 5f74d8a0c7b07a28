import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_talk import conversations

from etcdre.records import InputError

SHAPES = {
    "whisperx": lambda talk: {"text": "…", "segments": [{"start": 1, "text": f" {x}", "speaker": s} for s, x in talk]},
    "podcast": lambda talk: {"segments": [{"speaker": s, "body": word} for s, x in talk for word in x.split()]},
    "names in text": lambda talk: {"segments": [{"start": 1, "text": f"{s}: {x}"} for s, x in talk]},
    "chat": lambda talk: {"messages": [{"role": "user", "name": s, "content": x} for s, x in talk]},
    "bare list": lambda talk: [{"author": {"id": 1, "name": s}, "message": x} for s, x in talk],
    "sharegpt": lambda talk: {"conversations": [{"from": s, "value": x} for s, x in talk]},
    "qmsum": lambda talk: {"meeting_transcripts": [{"speaker": s, "content": f"{{gap}} {x}"} for s, x in talk]},
    "dialogre": lambda talk: [[[f"{s}: {x}" for s, x in talk], [{"x": "Tom", "y": "Oslo", "r": [], "t": []}]]],
    "samsum": lambda talk: {"dialogue": "\r\n".join(f"{s}: {x}" for s, x in talk), "summary": "A call."},
    "lines": lambda talk: [f"{s}: {x}" for s, x in talk],
}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    conversations(),
    st.sampled_from(list(SHAPES)),
    st.sampled_from([None, 0, 2]),
    st.sampled_from(["a.json", "a.jsonl", "-"]),
)
def test_any_conversation_in_any_shape(turns, talk, shape, indent, name):
    assert [turn[:2] for turn in turns(json.dumps(SHAPES[shape](talk), indent=indent), name)] == talk


def test_a_turn_on_each_line(turns):
    lines = '{"speaker": 0, "text": "Hi.", "start": 1}\n{"speaker": 1, "text": "Hello.", "start": "0:02"}'
    assert turns(lines) == [("Speaker 0", "Hi.", 1), ("Speaker 1", "Hello.", 2)]


def test_turns_of_several_conversations(read):
    lines = [json.dumps({"call_id": call, "speaker": name, "text": "Hi."}) for call, name in ("xA", "yB", "xC")]
    assert [(record["id"], len(record["turns"])) for record in read("\n".join(lines))] == [("x", 2), ("y", 1)]


def test_chat_messages_without_what_nobody_said(turns):
    messages = [
        {"role": "system", "content": "You are Kim."},
        {"role": "user", "content": [{"type": "image_url"}, {"type": "text", "text": "My dog."}]},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": "42"},
        {"role": "assistant", "content": "Nice."},
    ]
    assert turns(json.dumps({"messages": messages})) == [("user", "My dog.", None), ("assistant", "Nice.", None)]


def test_whisper_is_one_unknown_voice_with_a_warning(turns, caplog):
    segments = [{"id": 0, "start": 0.0, "text": " I live"}, {"id": 1, "start": 1.0, "text": " in Oslo."}]
    text = json.dumps({"text": " I live in Oslo.", "segments": segments})
    assert turns(text, "a.json") == [("Unknown speaker", "I live in Oslo.", 0)]
    assert "a.json: names no speakers" in caplog.text


def test_a_bad_document_in_a_list_hides_no_other(read):
    errors = []
    records = read(
        json.dumps([[["A: Hi."], []], [["no label"], []], [["B: Hi."], []]]), "a.json", on_error=errors.append
    )
    assert [record["id"] for record in records] == ["a#1", "a#3"]
    assert [str(error)[:29] for error in errors] == ["a.json: document 2: the turn "]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"segments": [\n{"text": }]}', "a.json:3: broken JSON"),
        ('{"version": 1}', "found no conversation"),
        ('{"segments": []}', "nobody says anything"),
        ('{"segments": [{"speaker": "A", "text": "Hi."}, 3]}', r"segments\[1\] must be an object"),
        ('{"messages": [{"text": "Hi."}]}', "names no speakers"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "a.json")


_KEYS = st.sampled_from(
    ["turns", "segments", "messages", "text", "speaker", "role", "content", "start", "words", "parts"]
)
_VALUES = st.recursive(
    st.sampled_from([None, True, 1, -1e300, float("nan"), "", "Ana", "Ana: hi", "1:02", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=4),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(_VALUES, st.dictionaries(_KEYS, _VALUES, max_size=3))
def test_any_json_gives_records_or_a_message(read, value, fields):
    for document in (value, {"segments": [{"speaker": "Ana", "text": "Hi."} | fields]}):
        errors = []
        assert read(json.dumps(document), "a.json", on_error=errors.append) or errors
