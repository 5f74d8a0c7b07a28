import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etcdre.export.quotes import CONTEXT, clock, quotes_of


def quoted(text, *words):
    spans = [{"start": text.index(word), "end": text.index(word) + len(word)} for word in words]
    [quote] = quotes_of({"text": text}, spans)
    return quote.text


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["Lee"], "Dr. Lee left early."),
        (["early", "Lee"], "Dr. Lee left early."),
        (["Why", "Lee"], "Dr. Lee left early. Why?"),
        (["Bo", "Hi"], "Hi. … Ask Bo."),
        (["Why? Ask"], "Why? Ask Bo."),
    ],
)
def test_the_sentences_around_the_evidence_are_quoted(words, expected):
    assert quoted("Hi. Dr. Lee left\nearly. Why? Ask Bo.", *words) == expected


def test_speech_without_punctuation_is_cut_visibly_between_words():
    quote = quoted("well " * 500 + "brother" + " indeed" * 500, "brother")
    assert set(quote.split()) == {"…well", "well", "brother", "indeed", "indeed…"}
    assert CONTEXT < len(quote) < 2 * CONTEXT + 10


def test_each_turn_gives_a_quotation_with_its_speaker_and_time(call):
    assert quotes_of(call, call["relations"][0]["evidence"]) == [
        ("My father Tom is here.", 0, "Speaker 1", 12.5),
        ("Dad lives in Oslo now.", 2, "Speaker 1", 3725),
    ]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(["a", "Bo", ". ", " ", "\n\n", "😀", "。", "x" * 150]), max_size=25), st.data())
def test_a_quotation_holds_all_its_evidence(pieces, data):
    text = "".join(pieces)
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    spans = [{"start": start, "end": end} for start, end in data.draw(st.lists(offsets, min_size=1, max_size=3))]
    [quote] = quotes_of({"text": text}, spans)
    assert all(" ".join(text[span["start"] : span["end"]].split()) in quote.text for span in spans)


def test_clock():
    assert [clock(seconds) for seconds in (0, 59.9, 600, 3725, -61)] == ["0:00", "0:59", "10:00", "1:02:05", "-1:01"]
    assert clock(86_405) == "1d 0:00:05"
