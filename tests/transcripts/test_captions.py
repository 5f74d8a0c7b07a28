import html
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_talk import conversations

from etcdre.records import InputError


def vtt(*cues):
    return "WEBVTT\n" + "".join(f"\n{n}\n0:{n // 60}:{n % 60}.5 --> 1:00:00.000\n{cue}\n" for n, cue in enumerate(cues))


def srt(*cues):
    return "".join(f"{n}\n00:{n // 60:02}:{n % 60:02},500 --> 01:00:00,000\n{cue}\n\n" for n, cue in enumerate(cues))


def test_voice_tags(turns):
    text = vtt("<v.loud Olsen, Ingrid>R&amp;D: 3 < 4,\n<i>really</i>.</v>", "Yes. <v Ben>No.</v>", "<v >Hi.</v>")
    assert turns(text + "\nNOTE Kim: a comment\n") == [
        ("Olsen, Ingrid", "R&D: 3 < 4, really. Yes.", 0.5),
        ("Ben", "No.", 1.5),
        ("Unknown speaker", "Hi.", 2.5),
    ]


def test_zoom_names_every_caption(turns):
    cues = ["Ana: I was about to say that we should go to the", "Tom's phone: shop?", "Ana: Yes.", "we are sales: Hi."]
    assert [speaker for speaker, *_ in turns(vtt(*cues))] == ["Ana", "Tom's phone", "Ana", "we are sales"]


def test_subtitles(turns):
    cues = ["[Music]", "Welcome.", "{\\an8}<i>ANA: My brother and his wife live in</i>", "Oslo: it is cold."]
    assert turns(srt(*cues, "- BEN: Really?\n- ANA: Yes.", ">> Who is that?"), "a.srt") == [
        ("Unknown speaker", "Welcome.", 1.5),
        ("ANA", "My brother and his wife live in Oslo: it is cold.", 2.5),
        ("BEN", "Really?", 4.5),
        ("ANA", "Yes.", 4.5),
        ("Unknown speaker", "Who is that?", 5.5),
    ]


def test_blank_lines_that_hold_spaces(turns):
    assert turns("\n" + vtt("Ana: Hi.", "Ben: Hello.").replace("\n\n", "\n \n")) == [
        ("Ana", "Hi.", 0.5),
        ("Ben", "Hello.", 1.5),
    ]


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (vtt("Hello there.", "I live in Oslo."), "a.vtt", "names no speakers"),
        (srt("We went to two towns.", "Oslo: Cold."), "a.srt", "names no speakers"),
        ("WEBVTT\n", "a.vtt", "holds no captions"),
        ("Ana: Hi.", "a.vtt", 'a.vtt:1: .* must start with "WEBVTT"'),
        ("\n" + vtt("Ana: Hi.") + "\n00:01 -> x\nBen: Lost?", "a.vtt", "a.vtt:8: .* not a caption"),
        (srt("Ana: Hi.") + "2\n00:00:01,000 -> 00:00:02,000\nBen: Lost?", "a.srt", "broken time line"),
    ],
)
def test_refusals(turns, text, name, message):
    with pytest.raises(InputError, match=message):
        turns(text, name)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(conversations(), st.integers(40, 90), st.sampled_from(["teams", "zoom", "srt"]))
def test_fragments_join_into_the_conversation(turns, talk, width, kind):
    cues, expected = [], []
    for speaker, text in talk:
        expected.append((speaker, text, len(cues) + 0.5))
        for place, part in enumerate(textwrap.wrap(text, width)):
            opening = {"teams": f"<v {speaker}>", "zoom": f"{speaker}: ", "srt": "" if place else f"{speaker}: "}[kind]
            cues.append(opening + (part if kind == "srt" else html.escape(part)))
    assert turns((srt if kind == "srt" else vtt)(*cues)) == expected
