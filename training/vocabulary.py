"""A smaller vocabulary for a pretrained encoder, most of whose weights are the embeddings of rare words."""

import json
import re
import unicodedata
from typing import Any

from tokenizers import Tokenizer
from torch import nn
from transformers import PreTrainedTokenizerFast

from etcdre.records import InputError

ALPHABETS = ("LATIN", "GREEK", "CYRILLIC")  # names need their letters, however rare those are
OTHER_CHARACTERS = 0.1  # of the vocabulary: digits, signs, emoji and other scripts
NEVER_SPOKEN = -100.0  # a special token's score, so that a spoken "[SEP]" splits into text
_BYTE = re.compile(r"<0x[0-9A-F]{2}>")  # unused, as unknown characters are not spelled in bytes


def trim_vocabulary(encoder: Any, tokenizer: Any, size: int) -> Any:
    """Keep the embeddings of `size` common pieces, and return their tokenizer. Other words split into more pieces."""
    layout = json.loads(tokenizer.backend_tokenizer.to_str())
    if (kind := layout["model"]["type"]) != "Unigram":
        raise InputError(f"task.vocabulary_size needs a Unigram tokenizer, and this one is {kind}: set it to 0")
    pieces = layout["model"]["vocab"]
    roles = {role: getattr(tokenizer, role) for role in ("cls_token", "sep_token", "pad_token", "unk_token")}
    opening = range(max(tokenizer.convert_tokens_to_ids(list(roles.values()))) + 1)

    kept = sorted([*opening, *_commonest(pieces, len(opening), size)])  # the special tokens keep their ids
    layout["model"]["vocab"] = [[pieces[row][0], NEVER_SPOKEN] if row in opening else pieces[row] for row in kept]
    layout["model"]["byte_fallback"] = False
    layout["added_tokens"] = [token for token in layout["added_tokens"] if token["id"] in opening]
    old = encoder.get_input_embeddings()
    encoder.set_input_embeddings(nn.Embedding.from_pretrained(old.weight[kept], False, old.padding_idx))
    encoder.config.vocab_size = len(kept)
    return PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(json.dumps(layout)), model_max_length=tokenizer.model_max_length, **roles
    )


def _commonest(pieces: list[Any], first: int, size: int) -> list[int]:
    """Rows from `first` on: the alphabets' letters, a share of other characters, and words up to `size`."""
    ranked = sorted(range(first, len(pieces)), key=lambda row: -pieces[row][1])
    letters: list[int] = []
    others: list[int] = []
    words: list[int] = []
    for row in ranked:
        piece = pieces[row][0]
        if len(piece) == 1:
            (letters if unicodedata.name(piece, "").startswith(ALPHABETS) else others).append(row)
        elif not _BYTE.fullmatch(piece):
            words.append(row)
    characters = letters + others[: int(size * OTHER_CHARACTERS)]
    room = size - first - len(characters)
    if room <= 0:
        raise InputError(f"vocabulary_size {size} leaves no room for words beside {len(characters)} characters")
    return characters + words[:room]
