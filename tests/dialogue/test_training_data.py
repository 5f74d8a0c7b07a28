import random

import pytest
import torch

from etcdre.conversation import related_types
from etcdre.dataset_scripts import load_records
from etcdre.records import check_record
from etcdre.training import dialogue_rewrites as rewrites
from etcdre.training.dialogue_evaluation import evaluate
from etcdre.training.dialogue_examples import Labeller
from etcdre.training.dialogue_labels import inherit_weights, label_settings
from etcdre.training.dialogue_tuning import best_threshold, fit_calibration


@pytest.fixture
def labelled():
    names = {"Speaker 1": "PER", "Speaker 2": "PER", "Ana": "PER", "Tom Lee": "PER", "Tom": "PER", "Oslo": "GPE"}
    return {
        "turns": [
            {"speaker": "Speaker 1", "text": "Who is Tom Lee, Ana?"},
            {"speaker": "Speaker 2", "text": "My brother. Tom lives in Oslo."},
        ],
        "entities": [{"name": name, "type": kind} for name, kind in names.items()],
        "relations": [
            {"subject": "Speaker 2", "relation": "per:alternate_names", "object": "Ana", "trigger": ""},
            {"subject": "Speaker 2", "relation": "per:siblings", "object": "Tom Lee", "trigger": "brother"},
        ],
    }


def triples(record):
    return [(fact["subject"], fact["relation"], fact["object"]) for fact in record["relations"]]


def test_named_speakers_take_over_their_facts(labelled):
    named = check_record(rewrites.with_named_speakers(labelled, "PER", ["Tom", "Kofi"]))
    assert [turn["speaker"] for turn in named["turns"]] == ["Kofi", "Ana"]
    assert triples(named) == [("Ana", "per:siblings", "Tom Lee")]


def test_recasting_keeps_a_short_name_short_for_the_full_one(labelled):
    pool = rewrites.NamePool(load_records("everyday:train[:200]"), ["PER", "GPE"], "PER")
    recast = check_record(pool.recast(labelled, random.Random(0)))
    _, _, ana, tom_lee, tom, oslo = (entity["name"] for entity in recast["entities"])
    assert not {ana, tom, oslo} & {"Ana", "Tom", "Oslo"}
    assert tom_lee.split()[0] == tom
    assert [turn["text"] for turn in recast["turns"]] == [
        f"Who is {tom_lee}, {ana}?",
        f"My brother. {tom} lives in {oslo}.",
    ]


def test_recognised_speech_has_no_case_or_punctuation(labelled):
    plain = check_record(rewrites.as_recognised_speech(labelled))
    assert plain["turns"][1]["text"] == "my brother tom lives in oslo"
    assert triples(plain)[1] == ("Speaker 2", "per:siblings", "tom lee")


def test_corrected_output_teaches_its_aliases_as_links(labelled):
    entities = [{"name": "Ana", "type": "PER", "aliases": ["Speaker 2"]}, {"name": "Tom", "type": "PER"}]
    fact = {"subject": "Ana", "relation": "per:siblings", "object": "Tom"}
    unfolded = check_record(rewrites.with_alias_links({**labelled, "entities": entities, "relations": [fact]}))
    assert triples(unfolded) == [("Speaker 2", "per:siblings", "Tom"), ("Speaker 2", "per:alternate_names", "Ana")]


def test_a_window_is_taught_only_the_facts_that_it_shows(make_pipeline, labelled):
    processor = make_pipeline(window_tokens=48).processor
    labelled["turns"] += [{"speaker": "Speaker 1", "text": "it is a city"}] * 10
    labelled["turns"].append({"speaker": "Speaker 2", "text": "I work with Tom Lee."})
    conversation = processor.conversation(labelled)
    labeller = Labeller(conversation, related_types(processor.config))
    taught = []
    for window in (conversation.windows[0], conversation.windows[-1]):
        example = labeller.example(window, random.Random(0))
        names = [entity.name for entity in example.scene.entities]
        row = example.scene.pairs.index((names.index("Speaker 2"), names.index("Tom Lee")))
        taught.append(example.labels[row].relations)
    assert taught == [[0], []]


def test_labels_and_constraints_come_from_the_data(labelled):
    labelled["relations"][0]["relation"] = "mentors"
    settings = label_settings([labelled], {})
    assert settings["relations"] == ["mentors", "per:siblings"]
    assert settings["constraints"] == [["PER", "mentors", "PER"], ["PER", "per:siblings", "PER"]]
    assert (settings["speaker_type"], settings["inverses"]) == ("PER", {"per:siblings": "per:siblings"})


def test_fine_tuning_keeps_the_rows_of_labels_with_the_same_name(make_pipeline):
    parent = make_pipeline().model
    labels = {"relations": ["uses", "per:boss"], "entity_types": ["Tool", "Person"], "speaker_type": "Person"}
    model = make_pipeline(**labels, constraints=[], inverses={}).model
    inherit_weights(model, parent)
    assert torch.equal(model.classifier.weight[1], parent.classifier.weight[1])
    assert torch.equal(model.tagger.weight[3:5], parent.tagger.weight[1:3])
    assert torch.equal(model.reader.layers[0].query.weight, parent.reader.layers[0].query.weight)


def test_calibration_recovers_a_known_distortion():
    torch.manual_seed(0)
    logits = torch.randn(4000) * 2
    truths = torch.rand(4000) < (0.5 * logits - 1).sigmoid()
    with torch.inference_mode():
        assert fit_calibration(logits.sigmoid().tolist(), truths.tolist()) == pytest.approx((0.5, -1), abs=0.1)


def test_the_report_has_every_score_and_a_baseline_that_reads_no_text(make_pipeline, labelled):
    report = evaluate(make_pipeline(), [labelled])
    assert {"f1", "f1c", "per_relation", "facts_f1", "link_f1", "named_facts_f1"} <= report.keys()
    assert report["hit_at_k"]["all relations, types only"]["hit@5"] == 1
    assert report["hit_at_k"]["under 100"]["support"] == 0


def test_corrected_output_keeps_only_the_mentions_that_tell_namesakes_apart():
    def entity(name, start, end, *aliases):
        return {
            "name": name,
            "type": "PER",
            "aliases": [*aliases],
            "mentions": [{"turn": 0, "start": start, "end": end}],
        }

    toms = [entity("Tom 1", 0, 3, "Tom"), entity("Tom 2", 5, 8, "Tom")]
    turns = [{"speaker": "Ana", "text": "Tom, Tom and Eve, our Mum"}]
    unfolded = rewrites.with_alias_links({"turns": turns, "entities": [*toms, entity("Eve", 13, 16, "Mum")]})
    assert unfolded["entities"] == [*toms, {"name": "Eve", "type": "PER"}, {"name": "Mum", "type": "STRING"}]


def test_a_fact_told_under_an_alias_is_taught_there(make_pipeline, labelled):
    processor = make_pipeline(window_tokens=48).processor
    labelled["turns"][1:1] = [{"speaker": "Speaker 1", "text": "it is a city"}] * 10
    labelled["relations"] = [
        {"subject": "Tom Lee", "relation": "per:alternate_names", "object": "Tom"},
        {"subject": "Tom Lee", "relation": "per:place_of_residence", "object": "Oslo", "trigger": "lives in"},
    ]
    conversation = processor.conversation(labelled)
    example = Labeller(conversation, related_types(processor.config)).example(
        conversation.windows[-1], random.Random(0)
    )
    assert [example.scene.entities[end].name for end in example.scene.pairs[0]] == ["Tom", "Oslo"]
    assert example.labels[0].relations == [3]


def test_an_inverse_is_kept_in_one_direction(labelled):
    labelled["relations"][0]["relation"], labelled["relations"][1]["relation"] = "per:parents", "per:children"
    assert label_settings([labelled], {"per:children": "per:parents"})["inverses"] == {"per:children": "per:parents"}


def test_a_form_of_address_does_not_stand_in_for_its_owner(make_pipeline, labelled):
    processor = make_pipeline(window_tokens=48).processor
    labelled["turns"] += [{"speaker": "Speaker 1", "text": "it is a city"}] * 10
    labelled["turns"].append({"speaker": "Speaker 1", "text": "Mum lives in Oslo."})
    labelled["entities"].append({"name": "Mum", "type": "STRING"})
    labelled["relations"] = [
        {"subject": "Speaker 2", "relation": "per:alternate_names", "object": "Mum"},
        {"subject": "Speaker 2", "relation": "per:place_of_residence", "object": "Oslo", "trigger": "lives in"},
    ]
    conversation = processor.conversation(labelled)
    labeller = Labeller(conversation, related_types(processor.config))
    assert not any(label.relations for label in labeller.example(conversation.windows[-1], random.Random(0)).labels)


def test_a_speakers_facts_are_also_taught_of_their_name(make_pipeline, labelled):
    processor = make_pipeline().processor
    conversation = processor.conversation(labelled)
    example = Labeller(conversation, related_types(processor.config)).example(conversation.windows[0], random.Random(0))
    names = [entity.name for entity in example.scene.entities]
    taught = {
        (names[subject], processor.config.relations[relation], names[object_])
        for (subject, object_), label in zip(example.scene.pairs, example.labels, strict=True)
        for relation in label.relations
    }
    assert taught == {*triples(labelled), ("Ana", "per:siblings", "Tom Lee")}


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ([(0.84, 0.71), (0.86, 0.69), (0.92, 0.61)], 0.6),  # precision to spare goes to recall
        ([(0.75, 0.70), (0.78, 0.55), (0.88, 0.34)], 0.5),  # but is not bought at any price
        ([(0.60, 0.70), (0.75, 0.50), (0.76, 0.30)], 0.6),
        ([(0, 0), (0, 0), (0, 0)], 0.5),
    ],
)
def test_the_fact_threshold_favours_precision_until_there_is_enough(curve, expected):
    scores = [{"precision": p, "recall": r, "f1": 2 * p * r / (p + r or 1)} for p, r in curve]
    assert best_threshold(dict(zip((0.5, 0.6, 0.7), scores, strict=True))) == expected
