"""A tiny ETC-DRE with random weights, and a conversation for it to read."""

import pytest
import torch
from transformers import AutoConfig, AutoTokenizer

from etcdre.configuration_etcdre import EtcdreConfig
from etcdre.modeling_etcdre import EtcdreModel
from etcdre.pipeline_etcdre import DialogueRelationPipeline
from etcdre.processing_etcdre import EtcdreProcessor

LABELS = {
    "relations": ["per:siblings", "per:boss", "per:subordinate", "per:place_of_residence", "per:alternate_names"],
    "entity_types": ["PER", "GPE", "STRING"],
    "speaker_type": "PER",
    "value_types": ["STRING"],
    "constraints": [
        ["PER", "per:siblings", "PER"],
        ["PER", "per:boss", "PER"],
        ["PER", "per:subordinate", "PER"],
        ["PER", "per:place_of_residence", "GPE"],
        ["PER", "per:alternate_names", "PER"],
        ["PER", "per:alternate_names", "STRING"],
    ],
    "constraint_counts": [300, 150, 150, 50, 500, 100],
    "inverses": {"per:siblings": "per:siblings", "per:boss": "per:subordinate"},
}


@pytest.fixture
def config():
    return EtcdreConfig(**LABELS)


@pytest.fixture
def make_pipeline(tiny_encoder):
    def make(encoder_config=None, **settings):
        torch.manual_seed(0)
        encoder_config = encoder_config or AutoConfig.from_pretrained(tiny_encoder)
        settings = {**LABELS, "hidden_size": 32, "constraint_size": 8, **settings}
        model = EtcdreModel(EtcdreConfig(encoder_config=encoder_config, **settings)).eval()
        with torch.no_grad():  # new weights are so small that a leak between documents would hide in the rounding
            for parameter in model.parameters():
                parameter.add_(torch.randn_like(parameter) * 0.1)
        processor = EtcdreProcessor(AutoTokenizer.from_pretrained(tiny_encoder), model.config)
        return DialogueRelationPipeline(model=model, processor=processor, device="cpu")

    return make


@pytest.fixture
def record():
    return {
        "turns": [
            {"speaker": "Ana", "text": "My brother Tom lives in Oslo."},
            {"speaker": "Ben", "text": "Is he your boss, Ana?"},
            {"speaker": "Ana", "text": "He is. We work in the city."},
            {"speaker": "Ben", "text": "Tom was my friend."},
        ],
        "entities": [{"name": "Tom", "type": "PER"}, {"name": "Oslo", "type": "GPE"}],
        "pairs": [
            {"subject": "Ana", "object": "Tom"},
            {"subject": "Tom", "object": "Oslo"},
            {"subject": "Ben", "object": "Ana"},
        ],
    }
