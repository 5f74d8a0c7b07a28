"""Random conversations for the readers' property tests."""

from hypothesis import strategies as st

NAMES = ["Ana Silva", "Olsen, Ingrid", "Dr. Lee", "SPEAKER_00", "Zoë", "O'Neil", "+44 7700 900123"]
WORDS = 'my brother Tom lives in Oslo café we met at 10:30 R&D 3<4 "quoted" it’s well, so; this: €5 https://a.example/b'

_sentences = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=25).map(lambda w: f"We {' '.join(w)} too.")


@st.composite
def conversations(draw):
    """(speaker, text) pairs, in which two to four people take turns and each speaks at least twice."""
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=4, unique=True))
    return [(name, draw(_sentences)) for name in names * draw(st.integers(2, 3))]


def said(turns):
    return [(turn["speaker"], turn["text"]) for turn in turns]
