"""A random DeBERTa-v3 of two layers, with a Unigram tokenizer of a few words."""

import string

import torch
from transformers import DebertaV2Config, DebertaV2Model, DebertaV2Tokenizer

WORDS = ["▁Speaker", "▁My", "▁brother", "▁lives", "▁in", "▁Tom", "▁Oslo"]  # commonest first
LETTERS = [*string.ascii_letters, *"øåäöéèêëíìîïóòô"]
PIECES = ["▁", ".", ":", "1", "2", *WORDS, "[", "]", "王", "語", *LETTERS]


def deberta_config():
    return DebertaV2Config(
        vocab_size=len(PIECES) + 5,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        initializer_range=0.3,
        relative_attention=True,
        position_buckets=16,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        norm_rel_ebd="layer_norm",
        position_biased_input=False,
    )


def deberta_tokenizer():
    special = [(token, 0.0) for token in ("[PAD]", "[CLS]", "[SEP]", "[UNK]")]
    return DebertaV2Tokenizer(vocab=special + [(piece, -5 - rank / 10) for rank, piece in enumerate(PIECES)])


def save_deberta(folder):
    torch.manual_seed(0)
    DebertaV2Model(deberta_config()).save_pretrained(folder)
    deberta_tokenizer().save_pretrained(folder)
    return str(folder)
