import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_copylc import labelled, tiny_model
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from etcdre.dataset_scripts import load_records
from etcdre.records import InputError


def byte_tokenizer():
    """One token for each byte, with offsets that keep their spaces."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({symbol: index for index, symbol in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer)


@pytest.fixture(params=["words", "word pieces", "bytes"])
def processor(request, tiny_tokenizer):
    tokenizer = {"words": None, "word pieces": tiny_tokenizer, "bytes": byte_tokenizer()}[request.param]
    return tiny_model(tokenizer).processor


def gold_offsets(processor, record):
    (windows,) = processor.windows([record["text"]])
    unused = processor.label(record, windows)
    return [(w.characters(t[:2]), w.characters(t[2:4])) for w in windows for t in w.triples], unused


def window_texts(processor, text):
    spans = ([offsets for offsets in window.offsets if offsets != (0, 0)] for window in processor.windows([text])[0])
    return [text[offsets[0][0] : offsets[-1][1]] for offsets in spans]


@pytest.mark.parametrize("name", ["Zoë", unicodedata.normalize("NFD", "Zoë"), "İzmir", "A.C. O'Neil (Jr.)", "北京"])
def test_a_name_is_an_exact_slice(processor, name):
    text = f"🙂  so {name}, knows Tom."
    [(subject, object_)], unused = gold_offsets(processor, labelled(text, (name, "knows", "Tom")))
    assert (text[slice(*subject)], text[slice(*object_)], unused) == (name, "Tom", [])


def test_a_name_inside_a_longer_one_or_a_word_is_passed_over(processor):
    record = labelled("Oslo Airport, says an Osloer, serves Oslo.", ("Oslo Airport", "knows", "Oslo"))
    assert gold_offsets(processor, record)[0] == [((0, 12), (37, 41))]


def test_the_nearest_mentions_are_taken_unless_the_record_lists_its_own(processor):
    record = labelled("Tom left. Later on Tom met Ivy.", ("Tom", "knows", "Ivy"))
    assert gold_offsets(processor, record)[0] == [((19, 22), (27, 30))]
    record["entities"] = [{"name": "Tom", "mentions": [{"start": 0, "end": 3}]}, {"name": "Ivy"}]
    assert gold_offsets(processor, record)[0] == [((0, 3), (27, 30))]


def test_unusable_triples_are_given_back(processor):
    facts = ("Tom", "knows", "Bogotá"), ("Tom", "knows", "Tom"), ("Tom", "knows", "Bog"), ("Tom", "knows", "Ivy")
    record = labelled("Tom left Bogota.", *facts)
    assert gold_offsets(processor, record) == ([((0, 3), (9, 15))], record["relations"][1:])
    processor.config.allow_same_span = True
    assert gold_offsets(processor, record)[1] == record["relations"][2:]


def test_only_text_that_does_not_fit_is_split_and_then_at_sentences():
    processor = tiny_model(window_tokens=12, packed_tokens=6).processor
    assert window_texts(processor, "a b. c d.\n\ne f. g h.") == ["a b. c d.\n\ne f. g h."]
    text = "a b. c d. e f.\n\ng h. i j k l m n o p. q r."
    assert window_texts(processor, text) == ["a b. c d.", "e f.", "g h.", "i j k l m n o p.", "q r."]


def test_an_endless_sentence_is_cut_with_overlap():
    processor = tiny_model(window_tokens=8).processor
    assert window_texts(processor, "a b c d e f g h i j k") == ["a b c d e f g h", "g h i j k"]


@pytest.fixture(scope="module")
def narrow_processors():
    return [tiny_model(tokenizer, window_tokens=8, packed_tokens=5).processor for tokenizer in (None, byte_tokenizer())]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(text=st.text(alphabet="aBé .!\n北🙂", max_size=80))
def test_windows_fit_and_cover_every_character(narrow_processors, text):
    for processor in narrow_processors:
        (windows,) = processor.windows([text])
        covered = {index for window in windows for span in window.offsets for index in range(*span)}
        assert all(0 < len(window) <= 8 for window in windows)
        assert covered == {index for index, character in enumerate(text) if not character.isspace()}


def test_special_tokens_frame_each_window_and_cannot_be_typed(tiny_tokenizer):
    [[window]] = tiny_model(tiny_tokenizer).processor.windows(["a [SEP] b"])
    assert window.input_ids[0] == tiny_tokenizer.cls_token_id
    assert window.input_ids.index(tiny_tokenizer.sep_token_id) == len(window) - 1
    assert not any(flags[edge] for flags in (window.word_starts, window.word_ends) for edge in (0, -1))


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (labelled("Tom met Ivy.", ("Tom", "met", "Ivy")), "unknown relation 'met'"),
        ({"turns": []}, "is a conversation"),
        (" ", "no text"),
    ],
)
def test_bad_input_is_explained(item, message):
    with pytest.raises(InputError, match=message):
        tiny_model().processor(item)


def test_every_webnlg_validation_triple_can_be_represented(data_dir):
    records = load_records("webnlg:validation", data_dir=data_dir)
    processor = tiny_model(allow_same_span=True).processor
    processor.config.relations = sorted({fact["relation"] for record in records for fact in record["relations"]})
    assert not [fact for record in records for fact in gold_offsets(processor, record)[1]]
