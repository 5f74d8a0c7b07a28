from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_talk import said

from etcdre.turn_joining import LONG_PAUSE, LONG_TURN, UNKNOWN_SPEAKER, Fragment, join_turns


def test_one_speakers_fragments_join_until_a_long_pause():
    late = 3 + LONG_PAUSE + 1
    fragments = [("Ana", "I live", 1), (None, "in", 2), ("ANA", "Oslo.", 3), ("Ana", "Hello?", late)]
    assert join_turns(Fragment(*each) for each in fragments) == [
        {"speaker": "Ana", "text": "I live in Oslo.", "time": 1},
        {"speaker": "Ana", "text": "Hello?", "time": late},
    ]


def test_words_before_any_name_belong_to_nobody_known():
    assert said(join_turns([Fragment(None, "Hi."), Fragment("Ana", "Hi.")]))[0] == (UNKNOWN_SPEAKER, "Hi.")


def test_corpus_marks_and_spaced_punctuation_go():
    fragments = [("A", "{vocalsound} Um , the T_V_ {disfmarker} ."), ("B", "{gap}"), ("A", "Is .NET {ok} ?")]
    assert said(join_turns(Fragment(*each) for each in fragments)) == [("A", "Um, the TV. Is .NET {ok}?")]


def test_a_direction_leaves_a_label_but_a_distinction_stays():
    labels = ["Ana", "Tom (sales)", "Ana (to Tom)", "Tom (legal)", "Kim (she/her)", "Ben (laughing)", "Li (Acme)"]
    speakers = [turn["speaker"] for turn in join_turns(Fragment(label, "Hi.") for label in labels)]
    assert speakers == ["Ana", "Tom (sales)", "Ana", "Tom (legal)", "Kim (she/her)", "Ben", "Li (Acme)"]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(1, 40))
def test_a_monologue_is_cut_alike_however_it_is_broken_and_keeps_its_times(size):
    words = " ".join(f"Point {number} is made here ." for number in range(200)).split()
    turns = join_turns(Fragment("Ana", " ".join(words[at : at + size]), at) for at in range(0, len(words), size))
    assert said(turns) == said(join_turns([Fragment("Ana", " ".join(words))]))
    assert " ".join(turn["text"] for turn in turns) == " ".join(words).replace(" .", ".")
    assert len(turns) == 5 and all(len(turn["text"]) < LONG_TURN + 30 for turn in turns)
    for turn in turns:
        first_word = 6 * int(turn["text"].split()[1])
        assert turn["time"] == first_word - first_word % size
