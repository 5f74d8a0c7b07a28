"""Tiny CopyLC models, and one that has learnt a few sentences by heart."""

import functools
import random

import torch

from etcdre.configuration_copylc import CopylcConfig
from etcdre.modeling_copylc import CopylcModel
from etcdre.pipeline_copylc import TriplePipeline
from etcdre.processing_copylc import CopylcProcessor
from etcdre.training.triple_augmentation import add_decoy
from etcdre.training.triple_building import word_tokenizer

PAPER = {"entities_first": False, "order_free": False, "correct_copy_logits": False, "use_coverage": False}
DESIGNS = {
    "extended": {},
    "one": PAPER,
    "mul": PAPER | {"decoders": 3},
    "one without correction": PAPER | {"use_label_correction": False},
}


def labelled(text, *triples):
    return {"text": text, "relations": [dict(zip(("subject", "relation", "object"), t, strict=True)) for t in triples]}


def triples_of(record):
    return {(fact["subject"], fact["relation"], fact["object"]) for fact in record["relations"]}


CITY = labelled(
    "Zoë Marchand was born in São Paulo, and lives there.",
    ("Zoë Marchand", "birthplace", "São Paulo"),
    ("Zoë Marchand", "residence", "São Paulo"),
)
CHAIN = labelled("Tom knows Ivy, who lives in Oslo.", ("Tom", "knows", "Ivy"), ("Ivy", "residence", "Oslo"))
CROWD = labelled(
    "Ana knows Ben, Cy, Di, Ed, Flo, Gus and Hal.",
    *(("Ana", "knows", name) for name in ("Ben", "Cy", "Di", "Ed", "Flo", "Gus", "Hal")),
)
IDLE = labelled("It rained all day.")
RECORDS = [CITY, CHAIN, CROWD, IDLE]


def tiny_model(tokenizer=None, **settings):
    torch.manual_seed(0)
    tokenizer = tokenizer or word_tokenizer([record["text"] for record in RECORDS] * 2)
    sizes = {"embedding_size": 16, "lstm_size": 16, "decoder_size": 32, "attention_heads": 2, "dropout": 0.0}
    config = CopylcConfig(
        relations=["birthplace", "knows", "residence"], vocab_size=len(tokenizer), **(sizes | settings)
    )
    model = CopylcModel(config).eval()
    model.processor = CopylcProcessor(tokenizer, config)
    return model


@functools.cache
def fitted_pipeline(design="extended"):
    model = tiny_model(window_tokens=20, packed_tokens=4, **DESIGNS[design]).train()
    optimizer, rng = torch.optim.Adam(model.parameters(), 1e-2), random.Random(0)
    for _ in range(120):
        batch = []
        for record in RECORDS * (2 if model.config.order_free else 1):
            (window,) = model.processor.windows([record["text"]])[0]
            model.processor.label(record, [window])
            if model.config.order_free:
                rng.shuffle(window.triples)
                if rng.random() < 0.7:
                    add_decoy(window, 3, rng)
            batch.append(window)
        model(**model.processor.collate(batch)).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    model.config.triple_threshold = 0.4
    return TriplePipeline(model=model.eval(), device="cpu")
