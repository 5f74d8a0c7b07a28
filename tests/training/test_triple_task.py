import logging
import random
from pathlib import Path

import pytest
import torch
from tiny_copylc import CHAIN, CITY, CROWD, IDLE, RECORDS, fitted_pipeline, labelled

import etcdre
from etcdre.configuration_copylc import CopylcConfig
from etcdre.dataset_scripts import load_records
from etcdre.records import InputError
from etcdre.training.recipe import Recipe, bundled_recipes, load_recipe
from etcdre.training.triple_task import TripleTask

CHAT = {
    "turns": [{"speaker": "Ana", "text": "tom lives in Oslo."}, {"speaker": "Ben", "text": "It rained."}],
    "entities": [{"name": "Tom"}],
}


def task_of(records, **keys):
    return TripleTask(Recipe(**{"model": "copylc", "config": {"decoder_size": 16}, **keys}), {"mine.jsonl": records})


def test_labels_come_from_the_data_and_the_unusable_share_is_reported(caplog):
    records = [CHAIN, labelled("Tom is Tom.", ("Tom", "is", "Tom"), ("Tom", "is", "To"))]
    with caplog.at_level(logging.INFO, "etcdre"):
        config = task_of(records).build().model.config
    assert (config.relations, config.allow_same_span) == (["is", "knows", "residence"], True)
    assert "1 of 4 gold triples (25.0%) cannot be used, such as ('Tom', 'is', 'To')" in caplog.text


def test_augmentation_is_seeded_and_keeps_every_gold_triple(tiny_encoder):
    chances = dict.fromkeys(["restyle", "join", "swap_names", "cut_names", "mask_words", "deny", "decoy"], 0.7)
    task = task_of(RECORDS, encoder=tiny_encoder, task=chances)
    model = task.build().model
    for seed in range(10):
        windows = task.examples(CROWD, random.Random(seed))
        assert windows == task.examples(CROWD, random.Random(seed))
        assert sum(len(window.triples) - len(window.decoys) for window in windows) >= len(CROWD["relations"])
        assert model(**task.collate(windows)).loss.isfinite()


def test_a_conversation_lends_only_turns_without_names():
    task = task_of([CHAIN, CHAT], task={"idle_turn": 1})
    task.build()
    assert {(len(w), len(w.triples)) for seed in range(8) for w in task.examples(CHAT, random.Random(seed))} == {(3, 0)}


@pytest.mark.parametrize(
    ("records", "keys", "message"),
    [
        ([CHAIN, CHAT], {}, r"mine.jsonl: CopyLC reads"),
        ([IDLE], {}, "no relations"),
        ([CHAIN], {"task": {"decoys": 1}}, "did you mean 'decoy'"),
        ([CHAIN], {"task": {"join": 2}}, "a chance from 0 to 1"),
        ([CHAIN], {"task": {"decoy": 1}, "config": {"order_free": False}}, "needs config.order_free"),
    ],
)
def test_bad_recipes_and_data_are_explained(records, keys, message):
    with pytest.raises(InputError, match=message):
        task_of(records, **keys).build()


def test_fine_tuning_takes_new_relations_and_keeps_what_it_knows(tmp_path):
    parent = fitted_pipeline().model
    parent.save_pretrained(tmp_path)
    records = [labelled(CHAIN["text"], ("Tom", "admires", "Ivy"), ("Ivy", "residence", "Oslo"))]
    model = task_of(records, init_from=str(tmp_path), config={}).build().model
    assert model.config.relations == ["admires", "residence"]
    assert torch.equal(model.decoder.predict.weight[[0, 2]], parent.decoder.predict.weight[[0, 3]])
    assert torch.equal(model.encoder.embeddings.weight, parent.encoder.embeddings.weight)
    with pytest.raises(InputError, match="changes the shape"):
        task_of(records, init_from=str(tmp_path)).build()


def test_evaluation_reads_only_the_text_and_counts_false_triples(caplog):
    records = [
        CITY | {"entities": [{"name": "Zoë Marchand"}, {"name": "São Paulo"}], "pairs": []},
        labelled(CHAIN["text"]),
        labelled(IDLE["text"], ("It", "weather", "rained")),
        IDLE,
    ]
    report = TripleTask.evaluate(fitted_pipeline(), records)
    assert (report["precision"], report["recall"]) == pytest.approx((2 / 4, 2 / 3))
    assert report["fact_free"]["all"] == {"sentences": 2, "false_triples": 2, "per_100_sentences": 100}
    assert "such as 'weather'" in caplog.text


def test_tuning_mends_bad_thresholds(tmp_path):
    fitted_pipeline().save_pretrained(tmp_path)
    pipeline = etcdre.load(tmp_path, device="cpu")
    pipeline.model.config.update({"triple_threshold": 1.0, "stop_threshold": 1e-9})
    assert TripleTask.evaluate(pipeline, RECORDS)["f1"] == 0
    task_of(RECORDS).tune(pipeline, {"mine": RECORDS})
    assert TripleTask.evaluate(pipeline, RECORDS)["f1"] == 1


@pytest.mark.parametrize("name", [name for name in bundled_recipes() if name.startswith("copylc")])
def test_bundled_recipes_use_real_settings(name):
    recipe = load_recipe(name, {"train": "mine.jsonl", "validation": "mine.jsonl"})
    assert recipe.config.keys() <= CopylcConfig().to_dict().keys()
    assert TripleTask(recipe, {"mine.jsonl": RECORDS}).settings.tune_thresholds == ("paper" not in name)


@pytest.mark.parametrize("spec", ["prose", str(Path(etcdre.__file__).parent / "examples" / "sentences")])
def test_our_held_out_sentences_are_not_trained_on(spec):
    train, validation, test = (
        {r["text"] for r in load_records(spec, split=s)} for s in ("train", "validation", "test")
    )
    assert not train & validation
    assert not train & test
