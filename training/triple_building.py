"""A new CopyLC model for a recipe: around a BiLSTM, a pretrained encoder, or an earlier checkpoint."""

import copy
from collections import Counter
from typing import Any

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import AutoConfig, AutoTokenizer, PreTrainedTokenizerFast

from etcdre.configuration_copylc import CopylcConfig
from etcdre.loading import load_model
from etcdre.modeling_copylc import CopylcModel
from etcdre.processing_copylc import CopylcProcessor
from etcdre.records import InputError, Record
from etcdre.training.recipe import Recipe

# Rarer words stay unknown, which is how the BiLSTM learns to copy a word that it has never seen.
FEWEST_OCCURRENCES = 2
# Row 0 of each is the stop symbol, and the rest follow `config.relations`.
RELATION_TABLES = ("decoder.symbols.weight", "decoder.predict.weight", "decoder.predict.bias")


def build_model(recipe: Recipe, records: list[Record]) -> CopylcModel:
    """The model, with its processor. Its relations are those of `records`."""
    facts = [fact for record in records for fact in record["relations"]]
    if not facts:
        raise InputError("the training data has no relations to learn")
    settings = {
        "relations": sorted({fact["relation"] for fact in facts}),
        "allow_same_span": any(fact["subject"] == fact["object"] for fact in facts),
        **recipe.config,
    }
    if recipe.init_from:
        model, tokenizer = _from_checkpoint(recipe.init_from, settings, recipe.encoder_config)
    elif recipe.encoder:
        encoder_config = AutoConfig.from_pretrained(recipe.encoder, trust_remote_code=False, **recipe.encoder_config)
        model = CopylcModel.from_encoder(CopylcConfig(encoder_config=encoder_config, **settings), recipe.encoder)
        tokenizer = AutoTokenizer.from_pretrained(recipe.encoder, trust_remote_code=False)
    else:
        tokenizer = word_tokenizer([record["text"] for record in records])
        model = CopylcModel(CopylcConfig(**{**settings, "vocab_size": len(tokenizer)}))
    positions = min(
        tokenizer.model_max_length, getattr(model.config.encoder_config, "max_position_embeddings", torch.inf)
    )
    if model.config.window_tokens > positions:
        raise InputError(f"window_tokens is {model.config.window_tokens}, and the encoder reads at most {positions}")
    if model.config.encoder_config is not None and not torch.accelerator.is_available():
        # On sentences, a CPU's fused attention has a far slower backward pass. The choice is not saved.
        model.encoder.set_attn_implementation("eager")
    model.processor = CopylcProcessor(tokenizer, model.config)
    return model


def word_tokenizer(texts: list[str]) -> Any:
    """The BiLSTM's tokenizer: the words of the training texts, case kept, and each Chinese character by itself."""
    normalizer = normalizers.BertNormalizer(lowercase=False, strip_accents=True)
    splitter = pre_tokenizers.BertPreTokenizer()
    counts = Counter(word for text in texts for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(text)))
    words = ["[PAD]", "[UNK]", *sorted(word for word, count in counts.items() if count >= FEWEST_OCCURRENCES)]
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, splitter
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", unk_token="[UNK]")


def _from_checkpoint(name: str, settings: dict[str, Any], encoder_settings: dict[str, Any]) -> tuple[CopylcModel, Any]:
    """Keep every weight, except that a relation which the parent does not know starts afresh."""
    parent = load_model(name)
    config = copy.deepcopy(parent.config)
    config.update(settings)
    if config.encoder_config is not None:
        config.encoder_config.update(encoder_settings)
    model = CopylcModel(CopylcConfig.from_dict(config.to_dict()))
    weights, inherited = model.state_dict(), parent.state_dict()
    parent_rows = {relation: row for row, relation in enumerate([None, *parent.config.relations])}
    shared = {row: parent_rows[r] for row, r in enumerate([None, *config.relations]) if r in parent_rows}
    for key in weights.keys() & inherited.keys():
        rows, old_rows = (list(shared), list(shared.values())) if key in RELATION_TABLES else (..., ...)
        if weights[key][rows].shape != inherited[key][old_rows].shape:
            raise InputError(f"the recipe's config changes the shape of {key}, so it cannot start from here", name)
        weights[key][rows] = inherited[key][old_rows]
    return model, parent.processor.tokenizer
