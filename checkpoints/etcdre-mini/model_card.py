"""The model card, generated from a checkpoint's configuration."""

import functools
import html
import re
import sys
import zlib
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import ModelCardData

CARD_NAME = "README.md"

# By model type: its name, what it does, and an input for the usage example.
MODELS = {
    "etcdre": (
        "ETC-DRE",
        "Finds the people, places and organisations in a conversation, and the relations between them.",
        "Ana: My brother Tom lives in Oslo.\nBen: I work with him at Nordlys Bank.",
    ),
    "copylc": (
        "CopyLC",
        "Extracts (subject, relation, object) triples from plain text, with the offsets of both entities.",
        "Aarhus Airport serves the city of Aarhus, Denmark.",
    ),
}

USAGE = """\
Set `checkpoint` to this folder or its Hub id. It holds its own code, and needs only torch and transformers.

```python
from transformers import pipeline

extract = pipeline("{task}", model=checkpoint, trust_remote_code=True)
record = extract({example!r})
for fact in record["relations"]:
    print(fact["subject"], fact["relation"], fact["object"], fact["score"])
```

`AutoModel` and `AutoProcessor` load it in the same way. With the `etcdre` package, `etcdre.load(checkpoint)` gives
the same pipeline without running remote code."""


def write_card(model: Any, folder: Path, tags: list[str] | None = None) -> None:
    (folder / CARD_NAME).write_text(card_text(model, tags), encoding="utf-8")


def card_text(model: Any, tags: list[str] | None = None) -> str:
    """The card. It draws on `config.card`: `title`, `base_model`, `data`, `scores`, `example` and notes."""
    config, card = model.config, model.config.card
    name, purpose, example = MODELS[config.model_type]
    task = model.companions()[1].task_name
    base_model = card.get("base_model") or ""
    header = ModelCardData(
        library_name="transformers",
        base_model=base_model if "/" in base_model else None,
        tags=list(dict.fromkeys([task, "relation-extraction", "etcdre", *(model.model_tags or []), *(tags or [])])),
    )
    size = f"{model.num_parameters() / 1e6:.1f} million parameters"
    sections = {
        "Usage": USAGE.format(task=task, example=card.get("example", example)),
        **_notes(card),
        "Scores": _scores(model),
        "Training data": "\n".join(_credit(entry) for entry in card.get("data", [])) or "Not recorded.",
        "Licence": _licence(card),
        "Labels": f"{len(config.relations)} relations: {', '.join(map(_text, config.relations))}.",
    }
    parts = [
        f"---\n{header.to_yaml()}\n---",
        f"# {_text(card.get('title', name))}",
        f"{purpose} {name} with {size}" + (f", trained from {_text(base_model)}." if base_model else "."),
        *(f"## {title}\n\n{body}" for title, body in sections.items()),
    ]
    return "\n\n".join(parts) + "\n"


def weights_digest(model: torch.nn.Module) -> str:
    """A checksum that tells whether the scores on a card were measured on these weights."""
    checksum = 0
    for _, parameter in sorted(model.named_parameters()):
        checksum = zlib.crc32(parameter.detach().to("cpu", torch.float16).contiguous().numpy().data, checksum)
    return f"{checksum:08x}"


def keep_card_under_trainer() -> None:
    """Have transformers' Trainer write this card for our models, and its own for any other.

    `Trainer.push_to_hub` saves the model and then overwrites README.md, which would drop the licence limit. It offers
    a model no say in that, so its method is wrapped, and only where the Trainer has already been imported.
    """
    trainer_class = getattr(sys.modules.get("transformers.trainer"), "Trainer", None)
    if trainer_class is None or hasattr(trainer_class.create_model_card, "keeps_relation_cards"):
        return
    create_model_card = trainer_class.create_model_card

    @functools.wraps(create_model_card)
    def create_card(trainer: Any, *args: Any, **kwargs: Any) -> None:
        if not hasattr(trainer.model, "write_relation_card"):
            create_model_card(trainer, *args, **kwargs)
        elif trainer.is_world_process_zero():
            tags = kwargs.get("tags")
            trainer.model.write_relation_card(Path(trainer.args.output_dir), [tags] if isinstance(tags, str) else tags)

    create_card.keeps_relation_cards = True  # type: ignore[attr-defined]
    trainer_class.create_model_card = create_card


def _notes(card: dict[str, Any]) -> dict[str, str]:
    """Every other key is the author's own Markdown: a section with a paragraph or a list."""
    generated = ("title", "base_model", "data", "scores", "scored_weights", "example", "licence")
    return {
        key.replace("_", " ").capitalize(): (
            "\n".join(f"- {item}" for item in value) if isinstance(value, list) else str(value).strip()
        )
        for key, value in sorted(card.items())
        if key not in generated
    }


def _scores(model: Any) -> str:
    card = model.config.card
    if not card.get("scores"):
        return "None have been measured."
    if "scored_weights" in card and card["scored_weights"] != weights_digest(model):
        return "None have been measured since the weights last changed."
    columns = dict(sorted(card["scores"].items()))  # as config.json has them, so that a reload gives the same card
    rows = [["", *map(_text, columns)], ["---", *["---:"] * len(columns)]]
    for name in sorted({name for scores in columns.values() for name in scores}):
        rows.append([_text(name), *(f"{100 * own[name]:.1f}" if name in own else "" for own in columns.values())])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"In percent, measured on these weights. Validation data chose the checkpoint and its thresholds.\n\n{table}"


def _credit(entry: dict[str, str]) -> str:
    return f"- {_text(entry['title'])}" + (f" ({_text(entry['credit'])})" if entry.get("credit") else "")


def _licence(card: dict[str, Any]) -> str:
    limits = dict.fromkeys(entry["licence"] for entry in card.get("data", []) if entry.get("licence"))
    inherited = [f"The limits of the training data pass to these weights. {' '.join(limits)}"] if limits else []
    return "\n\n".join([*inherited, *filter(None, [card.get("licence")])]) or "No limit is recorded for the data."


def _text(value: object) -> str:
    """Labels and file names are users' text: keep them from being read as Markdown or HTML."""
    plain = html.escape(" ".join(str(value).split()), quote=False)
    return re.sub(r"[\\`*\[\]|~$]|\b_|_\b", r"\\\g<0>", plain)
