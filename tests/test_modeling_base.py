import json

import pytest
import torch
from tiny_runs import INPUTS, MODELS, same_weights
from transformers import AutoModel

import etcdre
from etcdre.loading import load_model

pytestmark = pytest.mark.parametrize("model_type", MODELS)


@pytest.fixture
def model(model_type, tiny_checkpoints):
    return load_model(tiny_checkpoints(model_type))


def test_a_round_trip_keeps_weights_buffers_settings_and_results(model_type, model, tmp_path):
    built = type(model)(model.config)  # its buffers are computed, and not read from a file
    built.processor = model.processor
    built.save_pretrained(tmp_path)
    loaded = etcdre.load(tmp_path, device="cpu", threshold=0.0)
    assert same_weights(built, loaded.model)
    assert all(torch.equal(buffer, loaded.model.get_buffer(name)) for name, buffer in built.named_buffers())
    assert loaded.model.config.to_diff_dict() == built.config.to_diff_dict()
    assert loaded.processor.config is loaded.model.config
    assert loaded(INPUTS[model_type]) == type(loaded)(model=built, device="cpu")(INPUTS[model_type], threshold=0.0)


def test_saving_over_a_checkpoint_leaves_none_of_its_weights(model, tmp_path):
    for shard_size in ("1GB", "50KB", "1GB"):
        with torch.no_grad():
            next(model.parameters()).add_(1)
        model.save_pretrained(tmp_path, max_shard_size=shard_size)
        assert (tmp_path / "model.safetensors").exists() != (tmp_path / "model.safetensors.index.json").exists()
        loaded = load_model(tmp_path)
        assert same_weights(model, loaded)
        model = loaded


def test_half_precision_weights_compute_in_float32_unless_asked(model, tmp_path):
    model.half().save_pretrained(tmp_path)
    assert type(model).from_pretrained(tmp_path, dtype="auto").dtype == torch.float32
    assert type(model).from_pretrained(tmp_path, dtype=torch.bfloat16).dtype == torch.bfloat16


def test_a_stale_processor_does_not_overwrite_the_models_settings(model_type, model, tiny_checkpoints, tmp_path):
    processor = type(model.processor).from_pretrained(tiny_checkpoints(model_type))
    model.config.card["notes"] = "newer"
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    assert type(processor).from_pretrained(tmp_path).config.card["notes"] == "newer"


def test_from_encoder_keeps_the_pretrained_weights_and_adds_rows(model, tiny_encoder):
    pretrained = AutoModel.from_pretrained(tiny_encoder)
    size = pretrained.config.vocab_size
    model.config.encoder_config.vocab_size = size + 2
    built = type(model).from_encoder(model.config, tiny_encoder)
    assert same_weights(built.encoder.encoder, pretrained.encoder) and built.encoder.pooler is None
    assert built.get_input_embeddings().num_embeddings == size + 2
    assert torch.equal(built.get_input_embeddings().weight[:size], pretrained.get_input_embeddings().weight)


def test_resized_embeddings_survive_saving(model, tmp_path):
    model.resize_token_embeddings(500, mean_resizing=False)
    model.save_pretrained(tmp_path)
    assert load_model(tmp_path).get_input_embeddings().num_embeddings == 500


def test_the_attention_implementation_reaches_the_encoder(model_type, model, tiny_checkpoints):
    assert model.encoder.config._attn_implementation == "sdpa"
    eager = type(model).from_pretrained(tiny_checkpoints(model_type), attn_implementation="eager")
    assert eager.encoder.config._attn_implementation == "eager"


def test_a_checkpoint_holds_no_local_path(model_type, tiny_checkpoints, tmp_path_factory):
    folder = tiny_checkpoints(model_type)
    for file in [folder / "README.md", *folder.glob("[!_]*.json")]:
        assert json.dumps(str(tmp_path_factory.getbasetemp()))[1:-1] not in file.read_text(), file.name
