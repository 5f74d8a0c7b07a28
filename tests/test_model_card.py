import re

import pytest
import torch
from huggingface_hub import ModelCard
from tiny_runs import MODELS, TASK_NAMES
from transformers import AutoModel, Trainer, TrainingArguments

from etcdre.loading import load_model
from etcdre.model_card import card_text


@pytest.fixture
def model(tiny_checkpoints):
    return load_model(tiny_checkpoints("copylc"))


@pytest.mark.parametrize("model_type", MODELS)
def test_the_card_has_labels_data_licence_scores_and_usage(model_type, tiny_checkpoints):
    card = ModelCard.load(tiny_checkpoints(model_type) / "README.md")
    config = load_model(tiny_checkpoints(model_type)).config
    assert card.data.library_name == "transformers" and TASK_NAMES[model_type] in card.data.tags
    assert all(text in card.text for text in [*config.relations, f"- {model_type}.jsonl", "For tests only."])
    assert len(config.card["scores"]) == 2
    for scores in config.card["scores"].values():
        assert f"{100 * scores['f1']:.1f} |" in card.text
    usage = re.search(r"```python\n(.*?)```", card.text, re.DOTALL)[1]
    assert f'pipeline("{TASK_NAMES[model_type]}"' in usage and compile(usage, "card", "exec")


def test_scores_leave_the_card_when_the_weights_change(model):
    assert "| f1 |" in card_text(model)
    with torch.no_grad():
        next(model.parameters()).add_(0.01)
    assert "| f1 |" not in card_text(model) and "since the weights last changed" in card_text(model)


def test_users_labels_stay_text(model):
    model.config.relations = ["<img src=x>", "[a](b)", "c|d\n# e", "place_of_birth", "_f_"]
    assert r"&lt;img src=x&gt;, \[a\](b), c\|d # e, place_of_birth, \_f\_." in card_text(model)


def test_a_plain_trainer_writes_our_card_for_our_models_and_its_own_for_others(model, tiny_encoder, tmp_path):
    for name, trained in (("ours", model), ("other", AutoModel.from_pretrained(tiny_encoder))):
        trainer = Trainer(model=trained, args=TrainingArguments(str(tmp_path / name), use_cpu=True))
        trainer.save_model()
        trainer.create_model_card()
    assert (tmp_path / "ours" / "README.md").read_text() == card_text(model)
    assert "generated_from_trainer" in (tmp_path / "other" / "README.md").read_text()
