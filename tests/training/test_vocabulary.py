import pytest
import torch
from tiny_deberta import LETTERS, deberta_config, deberta_tokenizer, save_deberta
from tiny_runs import write_recipe

import etcdre
from etcdre import InputError
from etcdre.modeling_base import build_encoder
from etcdre.training.command import main
from etcdre.training.vocabulary import trim_vocabulary

SIZE = 4 + len(LETTERS) + 8 + 6  # eight other characters, and the words up to "Tom"


def test_common_words_and_all_letters_keep_their_embeddings():
    encoder, whole = build_encoder(deberta_config()), deberta_tokenizer()
    before = encoder.get_input_embeddings().weight.clone()
    trimmed = trim_vocabulary(encoder, whole, SIZE)
    tokens = trimmed.convert_ids_to_tokens(trimmed("Tom in Oslø 王語")["input_ids"])
    assert tokens == ["[CLS]", "▁Tom", "▁in", "▁", "O", "s", "l", "ø", "▁", "王", "[UNK]", "[SEP]"]
    assert len(trimmed) == encoder.config.vocab_size == SIZE and "▁Oslo" not in trimmed.get_vocab()
    after = encoder.get_input_embeddings().weight
    assert torch.equal(after[trimmed.convert_tokens_to_ids(tokens)], before[whole.convert_tokens_to_ids(tokens)])


def test_what_cannot_be_trimmed_is_refused(tiny_tokenizer):
    with pytest.raises(InputError, match="needs a Unigram tokenizer, and this one is WordPiece"):
        trim_vocabulary(None, tiny_tokenizer, SIZE)
    with pytest.raises(InputError, match="no room"):
        trim_vocabulary(None, deberta_tokenizer(), 10)


def test_a_trimmed_run_reloads_and_places_its_words_without_their_spaces(tmp_path):
    recipe = write_recipe(tmp_path, "etcdre", save_deberta(tmp_path / "encoder"))
    assert main([recipe, "--output_dir", str(tmp_path / "run"), "--task.vocabulary_size", str(SIZE)]) == 0
    processor = etcdre.load(tmp_path / "run").processor
    assert len(processor.tokenizer) == SIZE
    (window,) = processor.conversation({"turns": [{"speaker": "Ana", "text": "My brother  Al."}]}).windows
    pieces = [window.text[start:end] for start, end in zip(window.starts, window.ends, strict=True)]
    assert pieces == ["My", "brother", "", "A", "l", "."]


def test_a_spoken_special_token_is_text():
    trimmed = trim_vocabulary(build_encoder(deberta_config()), deberta_tokenizer(), SIZE)
    ids = trimmed("[SEP]", add_special_tokens=False, split_special_tokens=True)["input_ids"]
    assert trimmed.convert_ids_to_tokens(ids) == ["▁", "[", "S", "E", "P", "]"]
