"""Training runs of a second or so, for both models, on a few records written for them."""

import json

import yaml

MODELS = ("etcdre", "copylc")
TASK_NAMES = {"etcdre": "dialogue-relation-extraction", "copylc": "triple-extraction"}
INPUTS = {
    "etcdre": "Ana: My brother Tom lives in Oslo.\nBen: I work with him.",
    "copylc": "Tom lives in Oslo and works with Ben.",
}
PEOPLE = ["Tom", "Ivy", "Max", "Zoe", "Kai", "Una", "Leo"]


def dialogue(person, chatter):
    return {
        "turns": [
            {"speaker": "Ana", "text": f"My brother {person} lives in Oslo."},
            {"speaker": "Ben", "text": "I work with him. " * chatter + "And you?"},
        ],
        "entities": [
            *({"name": name, "type": "PER"} for name in ("Ana", "Ben", person)),
            {"name": "Oslo", "type": "GPE"},
        ],
        "relations": [
            {"subject": "Ana", "relation": "per:siblings", "object": person, "trigger": "brother"},
            {"subject": person, "relation": "per:place_of_residence", "object": "Oslo"},
        ],
    }


def sentence(person, chatter):
    return {
        "text": f"{person} lives in Oslo and works with Ben" + " and his sister" * chatter + ".",
        "relations": [
            {"subject": person, "relation": "residence", "object": "Oslo"},
            {"subject": person, "relation": "colleague", "object": "Ben"},
        ],
    }


def write_recipe(folder, model, encoder):
    """Write seven records and a recipe of three epochs of four steps. Return the recipe's path as a string."""
    make = dialogue if model == "etcdre" else sentence
    data = folder / f"{model}.jsonl"
    data.write_text("".join(json.dumps(make(person, n)) + "\n" for n, person in enumerate(PEOPLE)))
    recipe = {
        "model": model,
        "encoder": encoder,
        "train": str(data),
        "validation": f"{data}[:2]",
        "test": f"{data}[2:4]",
        "config": {"hidden_size": 32} if model == "etcdre" else {"decoder_size": 32},
        "head_learning_rate": 0.01,
        "card": {"licence": "For tests only."},
        "training": {"num_train_epochs": 3, "per_device_train_batch_size": 2, "save_steps": 3, "use_cpu": True},
    }
    path = folder / f"{model}.yaml"
    path.write_text(yaml.safe_dump(recipe))
    return str(path)


def same_weights(first, second):
    import torch

    first, second = first.state_dict(), second.state_dict()
    return first.keys() == second.keys() and all(torch.equal(first[name], second[name]) for name in first)
