"""A smaller vocabulary for a pretrained encoder, most of whose weights are the embeddings of rare words."""

import json
import unicodedata
from typing import Any

from tokenizers import Tokenizer
from torch import nn
from transformers import PreTrainedTokenizerFast

from etcdre.records import InputError

ALPHABETS = ("LATIN", "GREEK", "CYRILLIC")  # names need their letters, however rare those are


def trim_vocabulary(encoder: Any, tokenizer: Any, size: int) -> Any:
    """Keep the embeddings of `size` common pieces, and return their tokenizer. Other words split into more pieces."""
    layout = json.loads(tokenizer.backend_tokenizer.to_str())
    if layout["model"]["type"] != "Unigram":
        raise InputError(f"vocabulary_size needs a Unigram tokenizer, and this one is {layout['model']['type']}")
    pieces = layout["model"]["vocab"]
    roles = {role: getattr(tokenizer, role) for role in ("cls_token", "sep_token", "pad_token", "unk_token")}
    opening = range(max(tokenizer.convert_tokens_to_ids(list(roles.values()))) + 1)

    def rank(row: int) -> tuple[bool, float]:
        return not (row in opening or _is_letter(pieces[row][0])), -pieces[row][1]

    ranked = sorted(range(len(pieces)), key=rank)
    if size <= (needed := sum(not rank(row)[0] for row in ranked)):
        raise InputError(f"vocabulary_size {size} leaves no room for words beside {needed} letters and special tokens")
    kept = sorted(ranked[:size])  # the opening rows, and so their ids, stay
    layout["model"]["vocab"] = [pieces[row] for row in kept]
    layout["added_tokens"] = [token for token in layout["added_tokens"] if token["id"] in opening]
    old = encoder.get_input_embeddings()
    encoder.set_input_embeddings(nn.Embedding.from_pretrained(old.weight[kept], False, old.padding_idx))
    encoder.config.vocab_size = len(kept)
    return PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(json.dumps(layout)), model_max_length=tokenizer.model_max_length, **roles
    )


def _is_letter(piece: str) -> bool:
    return len(piece) == 1 and unicodedata.name(piece, "").startswith(ALPHABETS)
