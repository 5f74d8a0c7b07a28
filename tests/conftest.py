"""Fixtures for every test: a tiny encoder that needs no network, and the public data where it is at hand."""

import functools
import os
import string
from pathlib import Path

import pytest
from tiny_runs import MODELS, write_recipe

# Before any Hugging Face library is imported: no test may reach the real Hub.
os.environ["HF_HUB_OFFLINE"] = "1"

WORDS = """a about airport an and are at boss brother by city dad friend from he her him his i in is it lives me
mom my of on s serves she sister speaker that the this to was we wife with work works you your ana ben tom oslo"""


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder, as a string, of a random one-layer BERT whose tokenizer spells out most words."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters]
    tokens += [*(f"##{letter}" for letter in letters), *WORDS.split(), *(f"[unused{n}]" for n in range(100))]
    vocabulary = {token: index for index, token in enumerate(dict.fromkeys(tokens))}
    config = BertConfig(
        vocab_size=len(vocabulary), hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=64
    )
    folder = tmp_path_factory.mktemp("tiny-encoder")
    torch.manual_seed(0)
    BertModel(config).save_pretrained(folder)
    BertTokenizer(vocab=vocabulary, model_max_length=512).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def tiny_tokenizer(tiny_encoder):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(tiny_encoder)


@pytest.fixture
def tiny_encoder_config(tiny_encoder):
    from transformers import AutoConfig

    return AutoConfig.from_pretrained(tiny_encoder)


@pytest.fixture(scope="session")
def data_dir():
    """The folder of the public data sets. A test that asks for it is skipped without one."""
    if not os.environ.get("ETCDRE_DATA_DIR"):
        pytest.skip("set ETCDRE_DATA_DIR to test on the public data sets")
    return Path(os.environ["ETCDRE_DATA_DIR"])


@pytest.fixture(scope="session")
def tiny_recipes(tmp_path_factory, tiny_encoder):
    """A recipe file for each model type."""
    folder = tmp_path_factory.mktemp("recipes")
    return {model: write_recipe(folder, model, tiny_encoder) for model in MODELS}


@pytest.fixture(scope="session")
def tiny_checkpoints(tmp_path_factory, tiny_recipes):
    """A function from a model type to the folder of its finished tiny run. Leave the folder as it is."""
    from etcdre.training.command import main

    @functools.cache
    def trained(model):
        folder = tmp_path_factory.mktemp(f"tiny-{model}")
        assert main([tiny_recipes[model], "--output_dir", str(folder)]) == 0
        return folder

    return trained
