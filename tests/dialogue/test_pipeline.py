import numpy as np
import pytest

from etcdre.dialogue_pairs import decide
from etcdre.records import InputError, check_record


def triples(relations):
    return [(fact["subject"], fact["relation"], fact["object"]) for fact in relations]


def test_exactly_the_asked_pairs_are_classified(make_pipeline, record):
    record["entities"].append({"name": "Nobody", "type": "PER"})
    record["pairs"].append({"subject": "Nobody", "object": "Ana"})
    result = make_pipeline()(record, threshold=0)
    assert {(s, o) for s, _, o in triples(result["relations"])} == {
        (p["subject"], p["object"]) for p in record["pairs"]
    }
    assert result["entities"] == record["entities"]


def test_a_pair_that_shares_no_window_is_still_answered(make_pipeline, record):
    record["turns"] += [{"speaker": "Ben", "text": "it is a city"}] * 60 + [{"speaker": "Cy", "text": "Hello."}]
    record["pairs"] = [{"subject": "Cy", "object": "Oslo"}]
    result = make_pipeline(pair_window_tokens=48)(record, threshold=0)
    assert triples(result["relations"]) == [("Cy", "per:place_of_residence", "Oslo")]


def test_listed_entities_are_used_and_each_fact_appears_once(make_pipeline, record):
    del record["pairs"]
    pipeline = make_pipeline(link_threshold=1.0)
    pipeline.model.classifier.bias.data += 6
    result = check_record(pipeline(record, threshold=0))
    found = triples(result["relations"])
    assert {entity["name"] for entity in result["entities"]} == {"Ana", "Ben", "Tom", "Oslo"}
    assert len(found) == len(set(found)) == 3 + 6 + 3  # siblings, bosses both ways, residences
    assert not any(relation == "per:subordinate" for _, relation, _ in found)


def test_output_is_valid_input(make_pipeline, record):
    pipeline = make_pipeline()
    first = check_record(pipeline({"id": "a", "turns": record["turns"]}, threshold=0))
    assert {entity["name"] for entity in pipeline(first)["entities"]} == {e["name"] for e in first["entities"]}


@pytest.mark.parametrize("turns", [[], [{"speaker": "Ana", "text": ""}]])
def test_silence_has_no_facts(make_pipeline, turns):
    assert make_pipeline()({"turns": turns})["relations"] == []


def test_progress_adds_up_to_the_text(make_pipeline, record):
    turns, steps = record["turns"] * 9, []
    make_pipeline(window_tokens=48)({"turns": turns}, progress=steps.append)
    assert len(steps) > 3
    assert sum(steps) == sum(len(turn["text"]) for turn in turns)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"turns": None, "pairs": None, "text": "Prose."}, 'needs "turns"'),
        ({"entities": None, "pairs": [{"subject": "Tmo", "object": "Oslo"}]}, "'Tmo' names no entity"),
        ({"turns": [{"speaker": "Ana", "text": "", "time": 10**400}]}, "must be a number"),
        ({"pairs": [{"subject": "Ana", "object": "Eve"}]}, "'Eve' names no entity"),
        ({"pairs": None, "entities": [{"name": "Tom", "type": "PERSON"}]}, "unknown type 'PERSON'"),
    ],
)
def test_bad_records_are_refused(make_pipeline, record, change, message):
    with pytest.raises(InputError, match=message):
        make_pipeline()(record | change)


def test_a_model_without_a_tagger_needs_entities(make_pipeline):
    with pytest.raises(InputError, match="no mention tagger"):
        make_pipeline(use_mention_tagger=False)("Ana: Hello Tom.")


def test_the_best_relation_needs_only_the_fallback_threshold(config):
    scores = np.array([[0.6, 0.7, 0.4], [0.35, 0.4, 0.1], [0.2, 0.1, 0.1]])
    assert decide(np.log(scores / (1 - scores)), config).tolist() == [[1, 1, 0], [0, 1, 0], [0, 0, 0]]


def test_a_stream_reads_one_window_a_turn_and_ends_as_the_pipeline_does(make_pipeline):
    pipeline = make_pipeline(window_tokens=64, mention_threshold=1.0, link_threshold=1.0)
    pipeline.model.classifier.bias.data += 4
    turns = [{"speaker": f"Speaker {n % 3 + 1}", "text": "my brother is your boss " * (1 + n % 2)} for n in range(30)]
    tokens = []
    pipeline.model.norm.register_forward_hook(lambda _, __, output: tokens.append(output.shape[:2].numel()))
    stream = pipeline.stream(threshold=0)
    reported = triples(fact for turn in turns for fact in stream.add(turn))
    assert len(tokens) == len(turns)
    assert max(tokens) <= 64
    expected = triples(pipeline({"turns": turns}, threshold=0)["relations"])
    assert sorted(reported) == sorted(triples(stream.record()["relations"])) == sorted(expected) != []


def test_listed_entities_keep_the_user_s_own_fields(make_pipeline, record):
    pipeline = make_pipeline(link_threshold=0.0)
    pipeline.model.classifier.bias.data += 9
    entities = [{"name": "Tom", "type": "PER", "crm": 1}, {"name": "friend", "type": "PER", "crm": 2}]
    result = pipeline({"turns": record["turns"], "entities": entities})
    assert sorted(entity["crm"] for entity in result["entities"] if "crm" in entity) == [1, 2]


def test_records_scored_together_by_turn_count_as_progress_together(make_pipeline, record):
    reported = []
    next(make_pipeline().logits_by_turn([record] * 3, reported.append))
    assert reported == [3 * sum(len(turn["text"]) for turn in record["turns"])]
