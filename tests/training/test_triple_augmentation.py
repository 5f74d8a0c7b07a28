import random

import pytest
import torch
from tiny_copylc import CHAIN, CROWD, IDLE, labelled, tiny_model, triples_of

from etcdre.training.triple_augmentation import (
    add_decoy,
    cut_name,
    denied,
    mask_words,
    restyled,
    similar_tokens,
    swap_names,
)


def window_of(processor, record):
    (window,) = processor.windows([record["text"]])[0]
    processor.label(record, [window])
    return window


def test_tokenised_text_becomes_ordinary_with_its_names():
    text = "Holt 's book ( 1999 ) , `` Far North '' , is set in Bergen , Norway ."
    record = labelled(text, ("`` Far North ''", "setting", "Bergen , Norway"))
    variants = [restyled(record, random.Random(seed)) for seed in range(20)]
    assert 'Holt\'s book (1999), "Far North", is set in Bergen, Norway.' in {variant["text"] for variant in variants}
    for variant in variants:
        ((subject, _, object_),) = triples_of(variant)
        assert (subject.title(), object_.title()) == ("Far North", "Bergen, Norway")
        assert subject in variant["text"]


def test_ordinary_text_becomes_tokenised():
    texts = {restyled(labelled('"Don\'t," he said (twice).'), random.Random(seed))["text"] for seed in range(5)}
    assert "`` Do n't , '' he said ( twice ) ." in texts


def test_a_simple_statement_is_negated_or_asked():
    record = labelled("The Tate is in London .", ("Tate", "location", "London"))
    denials = [denied(record, random.Random(seed)) for seed in range(20)]
    expected = {"The Tate is not in London.", "The Tate isn't in London.", "Is the Tate in London?"}
    assert {denial["text"] for denial in denials} == expected
    assert not any(denial["relations"] for denial in denials)


@pytest.mark.parametrize("text", ["The Tate in London is big.", "The Tate which is in London opened.", "Tate, London"])
def test_a_fact_that_would_survive_negation_is_left_alone(text):
    assert denied(labelled(text, ("Tate", "location", "London")), random.Random(0)) is None


def test_swaps_change_only_names_and_the_same_way_throughout(tiny_tokenizer):
    record = labelled("Tom of Oslo is with Ana, and Tom is in.", ("Tom of Oslo", "knows", "Ana"))
    original = window_of(tiny_model(tiny_tokenizer).processor, record).input_ids
    similar = similar_tokens(tiny_tokenizer, torch.randn(len(tiny_tokenizer), 4), original)
    assert all(token.isalpha() for ids in similar.values() for token in tiny_tokenizer.convert_ids_to_tokens(ids))
    changed = set()
    for seed in range(5):
        window = window_of(tiny_model(tiny_tokenizer).processor, record)
        swap_names(window, record["text"], similar, random.Random(seed))
        swaps = set(zip(original, window.input_ids, strict=True))
        assert len(swaps) == len(set(original))
        changed |= {tiny_tokenizer.convert_ids_to_tokens(old) for old, new in swaps if old != new}
    assert changed == {"tom", "oslo", "ana"}


@pytest.mark.parametrize("record", [CHAIN, CROWD, IDLE])
def test_a_decoy_is_never_a_related_pair(record):
    processor = tiny_model().processor
    for seed in range(20):
        window = window_of(processor, record)
        gold = list(window.triples)
        add_decoy(window, 3, random.Random(seed))
        (decoy,) = window.decoys
        assert decoy[:4] not in {triple[:4] for triple in gold}
        assert [triple for triple in window.triples if triple != decoy] == gold


def test_a_name_is_cut_only_at_a_common_noun():
    record = labelled("Ivy Holt runs Oslo Airport.", ("Ivy Holt", "runs", "Oslo Airport"))
    expected = labelled("Ivy Holt runs Oslo airport.", ("Ivy Holt", "runs", "Oslo"))
    assert cut_name(record, {"airport", "ivy"}, random.Random(0)) == expected
    assert cut_name(record, {"ivy"}, random.Random(0)) == record


def test_masking_spares_the_entities():
    processor = tiny_model().processor
    window = window_of(processor, CHAIN)
    mask_words(window, processor.tokenizer.unk_token_id, 1.0, random.Random(0))
    assert processor.tokenizer.decode(window.input_ids, skip_special_tokens=True) == "Tom Ivy Oslo"
