import random

import numpy as np
import pytest
import torch
from transformers import AutoConfig

from etcdre.conversation import related_types
from etcdre.records import InputError
from etcdre.training.dialogue_evaluation import pair_logits
from etcdre.training.dialogue_examples import Labeller, label_tensors

PUBLISHED = {
    "encoding": "utterance",
    "use_case_feature": False,
    "gated_graph": False,
    "use_mention_tagger": False,
    "reader_layers": 0,
    "use_pair_gate": False,
    "average_inverses": False,
}
VARIANTS = {
    "extended": {},
    "published": PUBLISHED,
    "causal": {"turn_causal": True},
    "no dialogue graph": {"use_dialogue_graph": False, "use_trigger_evidence": False},
    "no constraint graph": {**PUBLISHED, "use_constraint_graph": False},
    "no type information": {**PUBLISHED, "use_type_information": False},
    "no constraint information": {**PUBLISHED, "use_constraint_information": False},
    "no types": {"entity_types": [], "speaker_type": None, "constraints": [], "hidden_size": 48},
}
OTHER = {
    "turns": [
        {"speaker": f"Speaker {n % 5}", "text": "We work with Ben in the city, and he is my dad."} for n in range(9)
    ],
    "entities": [{"name": "Ben", "type": "PER"}],
    "pairs": [{"subject": f"Speaker {n}", "object": "Ben"} for n in range(5)],
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_result_does_not_depend_on_the_batch(make_pipeline, record, variant):
    pipeline = make_pipeline(**VARIANTS[variant])
    alone = np.concatenate([pair_logits(pipeline, [one]) for one in (record, OTHER)])
    np.testing.assert_allclose(pair_logits(pipeline, [record, OTHER]), alone, atol=1e-4)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_learns(make_pipeline, record, variant):
    pipeline = make_pipeline(**VARIANTS[variant], dropout=0.0)
    model, processor = pipeline.model, pipeline.processor
    record["relations"] = [{"subject": "Ana", "relation": "per:siblings", "object": "Tom", "trigger": "brother"}]
    conversation = processor.conversation(record)
    example = Labeller(conversation, related_types(model.config)).example(conversation.windows[0], random.Random(0))
    batch = {**processor.collate([example.scene]), "labels": label_tensors([example], model.config)}
    optimizer = torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(25):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    model.config.average_inverses = False  # the twin is not labelled here
    (fact,) = pipeline(record, threshold=0.5)["relations"]
    assert (fact["subject"], fact["relation"], fact["object"]) == ("Ana", "per:siblings", "Tom")
    assert fact["trigger"] == ("Tom" if variant.startswith(("pub", "no c", "no d", "no type ")) else "brother")


@pytest.mark.parametrize("variant", ["extended", "published", "causal"])
@pytest.mark.parametrize("window", [512, 40])
def test_scores_by_turn_equal_reading_each_prefix(make_pipeline, record, variant, window):
    pipeline = make_pipeline(**VARIANTS[variant], pair_window_tokens=window)
    record["turns"] += [{"speaker": "Cy", "text": "It is a city. " * 12}, *record["turns"]]
    record["pairs"].append({"subject": "Cy", "object": "Oslo"})
    record["entities"].append({"name": "Cy", "type": "PER"})
    record["entities"] += [{"name": name, "type": "PER"} for name in ("Ana", "Ben")]
    (by_turn,) = pipeline.logits_by_turn([record])
    for count in range(5, len(record["turns"]) + 1):  # from where every speaker is known
        prefix = {**record, "turns": record["turns"][:count]}
        np.testing.assert_allclose(by_turn[:, count - 1], pair_logits(pipeline, [prefix]), atol=1e-4)


def test_a_turn_causal_model_encodes_once_for_all_prefixes(make_pipeline, record):
    pipeline, rows = make_pipeline(turn_causal=True), []
    pipeline.model.encoder.register_forward_hook(lambda _, __, output: rows.append(len(output.last_hidden_state)))
    list(pipeline.logits_by_turn([record]))
    assert rows == [1]


def test_constraints_forbid_a_relation_between_the_wrong_types(make_pipeline, record):
    constrained, free = (pair_logits(make_pipeline(use_constraint_information=on), [record]) for on in (True, False))
    assert (constrained[1] > -1e3).tolist() == [False, False, False, True, False]  # Tom and Oslo
    assert (free > -1e3).all()


@pytest.mark.parametrize("model_type", ["roberta", "distilbert", "electra", "modernbert", "mpnet", "albert"])
def test_any_bert_like_encoder_serves(make_pipeline, tiny_tokenizer, record, model_type):
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    encoder_config = AutoConfig.for_model(model_type, vocab_size=len(tiny_tokenizer), pad_token_id=0, **sizes)
    pipeline = make_pipeline(encoder_config)
    long = {**OTHER, "turns": OTHER["turns"] * 10}
    together = pair_logits(pipeline, [record, long])
    np.testing.assert_allclose(together[:3], pair_logits(pipeline, [record]), atol=1e-4)


def test_the_processor_feeds_the_model(make_pipeline, record):
    pipeline = make_pipeline(average_inverses=False)
    output = pipeline.model(**pipeline.processor(record))
    np.testing.assert_allclose(output.logits[:3].detach(), pair_logits(pipeline, [record]), atol=1e-5)
    assert pipeline.model(**pipeline.processor("Ana: Alone here.")).logits.shape == (0, 5)


def test_spacy_features_reach_the_model(make_pipeline, record, tmp_path):
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("en")
    nlp.add_pipe("attribute_ruler").add([[{"LOWER": "lives"}]], {"POS": "VERB"})
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "Oslo"}])
    nlp.to_disk(tmp_path)
    pipeline = make_pipeline(**PUBLISHED, spacy_model=str(tmp_path))
    inputs = pipeline.processor(record)
    tokens = pipeline.processor.tokenizer.convert_ids_to_tokens(inputs["input_ids"][0])
    marked = {
        token: ids for token, ids in zip(tokens, inputs["token_features"][0, :, 2:].tolist(), strict=True) if any(ids)
    }
    assert marked == {"lives": [16, 0], "oslo": [0, 5]}
    assert pipeline.model(**inputs).logits.isfinite().all()


def test_a_missing_spacy_model_says_how_to_get_it(make_pipeline, record):
    with pytest.raises(InputError, match="spacy download xx_missing"):
        make_pipeline(spacy_model="xx_missing")(record)
