import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etcdre.sentences import sentence_spans


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee met J. R. Okafor in the U.S. last May.", "Why?", "Nobody knows!"],
        ["Acme Inc. makes No. 5 bolts, nuts, etc.", "They cost 3.50 each."],
        ['"Why?" she asked.', '"Because."', "He left."],
        ["Mira Holt , born in Bergen , is a pilot .", "She wrote `` Far North . ''", "It sold well ."],
        [
            "ok.",
            "see you there",
        ],
        ["Well... maybe not.", "See example.org for more."],
        ["A line that is\nwrapped stays whole."],
        ["1. Mix the flour.", "Then rest it."],
    ],
)
def test_splits_where_a_reader_would(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("", []),
        (" \n\n ", []),
        ("Title\r\n\r\nBody", ["Title", "Body"]),
        ("Bring:\n- tea\n- cups\n2. milk", ["Bring:", "- tea", "- cups", "2. milk"]),
        ("他来了。“你好！”她说。", ["他来了。", "“你好！”", "她说。"]),
    ],
)
def test_layout_and_chinese_stops(text, sentences):
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(alphabet="aB1 .!?…\n\t\"')。-", max_size=60))
def test_spans_are_ordered_trimmed_and_lose_nothing(text):
    spans = sentence_spans(text)
    pieces = [text[start:end] for start, end in spans]
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(piece and piece == piece.strip() for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
