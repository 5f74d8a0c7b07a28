import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from etcdre.dialogue_entities import tagged_entities
from etcdre.name_search import find_names
from etcdre.speakers import Cast, is_personal_name

WORDS = st.sampled_from(["my", "brother", "Tom.", "Oslo", "xylophonist", "é", "[SEP]", "?", "\n", "你好", "🐟"])
TEXTS = st.lists(WORDS, max_size=60).map(" ".join)
TURNS = st.lists(st.fixed_dictionaries({"speaker": st.sampled_from("ABCDEFGHIJKL"), "text": TEXTS}), max_size=20)
QUICK = settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))


@pytest.fixture
def processor(make_pipeline):
    return make_pipeline(window_tokens=64).processor


@QUICK
@given(TURNS)
def test_windows_fit_and_cover_every_word(processor, turns):
    read = set()
    for window in processor.conversation({"turns": turns}).windows:
        assert len(window) <= 64
        assert window.ids.count(processor.tokenizer.sep_token_id) == 1
        for start, end in zip(window.starts, window.ends, strict=True):
            span = window.locate(start, end)
            assert turns[span["turn"]]["text"][span["start"] : span["end"]] == window.text[start:end]
            read.update((span["turn"], offset) for offset in range(span["start"], span["end"]))
    spoken = {(n, at) for n, turn in enumerate(turns) for at, letter in enumerate(turn["text"]) if not letter.isspace()}
    assert spoken <= read


@QUICK
@given(TURNS, TURNS)
def test_later_turns_never_move_a_window(processor, turns, more):
    before, after = (processor.conversation({"turns": some}).windows for some in (turns, turns + more))
    for early, late in zip(before, after, strict=False):
        assert late.ids[: len(early) - 1] == early.ids[:-1]


def test_speakers_are_numbered_afresh_in_each_window(processor):
    turns = [{"speaker": f"Person {n}", "text": "it is my city"} for n in range(40)]
    windows = processor.conversation({"turns": turns}).windows
    assert len(windows) > 3
    assert all(processor.tokenizer.decode(window.ids).startswith("[CLS] speaker 1 : it") for window in windows)
    assert windows[1].passages[0].turn <= windows[0].passages[-1].turn  # they overlap


def test_a_spoken_first_name_is_a_mention_of_the_speaker(processor):
    (scene,) = processor.scenes("Ingrid Olsen: Hello Tom.\nTom Lee: Hi, Ingrid.\nTom Baker: Hi, Lee.")
    mentions = {entity.name: [scene.window.text[a:b] for a, b in entity.spans] for entity in scene.entities}
    assert mentions == {"Ingrid Olsen": ["Ingrid"], "Tom Lee": ["Lee"], "Tom Baker": []}


def test_listed_mentions_tell_two_toms_apart(processor):
    entities = [
        {"name": "Tom (brother)", "mentions": [{"turn": 0, "start": 0, "end": 3}]},
        {"name": "Tom (boss)", "mentions": [{"turn": 0, "start": 8, "end": 11}]},
    ]
    (scene,) = processor.scenes({"turns": [{"speaker": "A", "text": "Tom met Tom."}], "entities": entities})
    assert [entity.spans for entity in scene.entities] == [[], [(0, 3)], [(8, 11)]]


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("Tom Baker and Tom, not Tomas", ["Tom", "Tom Baker"], {"Tom Baker": [(0, 9)], "Tom": [(14, 17)]}),
        ("Will says I will.\nask will", ["Will"], {"Will": [(0, 4), (22, 26)]}),
        ("İlker saw O’Neil", ["O'Neil", "İlker"], {"İlker": [(0, 5)], "O'Neil": [(10, 16)]}),
        ("我是钱德勒的朋友", ["钱德勒"], {"钱德勒": [(2, 5)]}),
    ],
)
def test_names_are_found_as_whole_words(text, names, expected):
    assert find_names(text, names) == expected


def test_roles_and_numbers_are_not_personal_names():
    assert all(map(is_personal_name, ["Ana", "Dr. Okafor", "Olsen, Ingrid", "Ana Silva (Guest)", "王伟"]))
    assert not any(map(is_personal_name, ["SPEAKER_01", "Speaker B", "A", "Project Manager", "+44 7700 900123", "Mum"]))


def test_the_cast_knows_a_speaker_in_any_case_and_in_a_chorus():
    cast = Cast()
    labels = ["José Ruiz", "JOSÉ RUIZ", "Speaker 2, Speaker 3", "Olsen, Per"]
    assert [cast.add(label) for label in labels] == [
        ("José Ruiz",),
        ("José Ruiz",),
        ("Speaker 2", "Speaker 3"),
        ("Olsen, Per",),
    ]
    assert [cast.called(name) for name in ("jose", "Dr Ruiz", "Mrs Olsen")] == ["José Ruiz", "José Ruiz", None]


def spoken(processor, lines, names):
    turns = [dict(zip(("speaker", "text"), line.split(": "), strict=True)) for line in lines]
    scenes = processor.scenes({"turns": turns, "entities": [{"name": name} for name in names]})
    return [(e.name, scene.window.text[a:b]) for scene in scenes for e in scene.entities for a, b in e.spans]


def test_common_words_and_names_across_turns_are_no_mentions(processor):
    assert spoken(processor, ["A: is it a city", "You: you and Tom", "A: Lee is"], ["Tom Lee"]) == []
    lines = ["A: My friend Will.", *["B: It is a city."] * 12, "A: I will work."]
    assert spoken(processor, lines, ["Will"]) == [("Will", "Will")]


def test_a_listed_first_name_is_the_speaker(processor):
    record = {
        "turns": [{"speaker": "Ingrid Olsen", "text": "Oslo."}],
        "pairs": [{"subject": "Ingrid", "object": "Oslo"}],
    }
    assert processor.scenes(record)[0].entities[0].speakers == ("Ingrid Olsen",)


@pytest.mark.parametrize(
    ("transcript", "is_speaker"),
    [
        ("Tom Baker: I am Tom.", True),
        ("Tom Baker: My name is Tom.", True),
        ("Tom Baker: Hi.\nAna: My brother Tom.", True),
        ("Tom Baker: My son Tom.", False),
        ("Tom Baker: Hi.\nAna: Tom Lee is my boss. I work with Tom.", False),
    ],
)
def test_a_speaker_does_not_take_a_namesake_s_mentions(processor, transcript, is_speaker):
    conversation = processor.conversation(processor.as_record(transcript))
    (window,) = conversation.windows
    tags = np.eye(9)[[0] * len(window)]
    for start, end in (span for spans in find_names(window.text, ["Tom", "Tom Lee"]).values() for span in spans):
        first, *rest = window.tokens_in(start, end)
        tags[first], tags[rest] = np.eye(9)[1], np.eye(9)[2]
    tom_baker = tagged_entities(window, tags, conversation.layout.cast, processor.config)[0]
    assert bool(tom_baker.spans) == is_speaker
