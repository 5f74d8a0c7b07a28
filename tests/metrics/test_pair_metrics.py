import json
from collections import Counter

import pytest

from etcdre.dataset_scripts import load_records
from etcdre.dataset_scripts.dialogre import from_dialogre
from etcdre.metrics.f1c.f1c import conversational_f1
from etcdre.metrics.hit_at_k.hit_at_k import hit_at_k
from etcdre.metrics.references import pair_references
from etcdre.metrics.relation_f1.relation_f1 import relation_f1
from etcdre.metrics.type_baseline import rank_by_types
from etcdre.training.dialogue_labels import label_settings

TURNS = ["Ana: Hello.", "Ana: Is that TOM?", "Bo: Yes, my Brother.", "Ana: Nice."]


def type_counts(records):
    settings = label_settings([{"turns": [], **record} for record in records], {})
    return dict(zip(map(tuple, settings["constraints"]), settings["constraint_counts"], strict=True))


def reference(relations, triggers, object_="Tom"):
    return {"turns": TURNS, "subject": "Ana", "object": object_, "relations": relations, "triggers": triggers}


@pytest.mark.parametrize(
    ("after_turn", "gold", "precision", "recall"),
    [
        ([["x"], [], ["a"], ["a"]], reference(["a"], ["brother"]), 1, 1),  # nothing counts before Tom is named
        ([[], ["x"], ["a"], ["a"]], reference(["a"], ["brother"]), 2 / 3, 1),
        ([[], ["a"], [], ["a"]], reference(["a"], ["brother"]), 1, 1 / 2),  # right before the trigger is no gain
        ([["a"], ["a"], ["a"], []], reference(["a"], [""]), 1, 0),  # without a trigger, only the last turn counts
        ([["x"], ["x"], ["x"], ["a"]], reference(["a"], ["brother"], "Nobody"), 1, 1),
        ([["unanswerable"]] * 4, reference(["unanswerable"], [""]), 1, 0),
    ],
)
def test_f1c_counts_a_relation_once_it_can_be_known(after_turn, gold, precision, recall):
    scores = conversational_f1([after_turn], [gold])
    assert (scores["precision"], scores["recall"]) == pytest.approx((precision, recall))


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        ([[[]]], [reference([], [])], "4 turns and predictions after 1"),
        ([[[]] * 4], [reference(["a"], [])], "1 relations and 0 triggers"),
        ([["a"] * 4], [reference([], [])], "a list of relations"),
        ([], [reference([], [])], "0 predictions for 1"),
        ([], [], "at least one"),
    ],
)
def test_f1c_refuses_input_of_the_wrong_shape(predictions, references, message):
    with pytest.raises(ValueError, match=message):
        conversational_f1(predictions, references)


def test_relation_f1_is_micro_and_macro_and_ignores_unanswerable():
    scores = relation_f1([["a", "b"], ["a", "a"], ["unanswerable"], []], [["a"], ["a"], ["c"], ["unanswerable"]])
    assert [scores[key] for key in ("precision", "recall", "f1", "macro_f1")] == pytest.approx([2 / 3] * 3 + [1 / 3])
    assert list(scores["per_relation"]) == ["a", "c", "b"]
    assert scores["per_relation"]["b"] == {"precision": 0, "recall": 0, "f1": 0, "support": 0, "predicted": 1}


def test_hit_at_k_over_samples_relations_and_the_long_tail():
    rankings, gold = [["a", "b", "c"]] * 4, [["a"], ["a", "b"], ["d"], []]
    assert hit_at_k(rankings, gold, k=[1, 2]) == pytest.approx(
        {"hit@1": 2 / 4, "macro_hit@1": 1 / 3, "hit@2": 3 / 4, "macro_hit@2": 2 / 3, "support": 4}
    )
    tail = hit_at_k(rankings, gold, k=2, train_counts={"a": 100, "b": 99}, below=100)
    assert tail == {"hit@2": 0.5, "macro_hit@2": 0.5, "support": 2}
    with pytest.raises(ValueError, match="train_counts"):
        hit_at_k(rankings, gold, below=100)


def test_a_pair_listed_twice_keeps_each_listings_labels():
    listings = [{"x": "Speaker 1", "y": "Bo", "r": [name], "t": [""]} for name in ("per:client", "per:friends")]
    references = pair_references(from_dialogre([["Speaker 1: Hi, Bo."], listings]))
    assert [pair["relations"] for pair in references] == [["per:client"], ["per:friends"]]


def test_the_type_baseline_ranks_by_the_pairs_types_then_by_frequency():
    entities = [{"name": "a", "type": "PER"}, {"name": "b", "type": "PER"}, {"name": "c", "type": "GPE"}]
    facts = [("a", "knows", "b"), ("b", "knows", "a"), ("a", "lives_in", "c")]
    record = {
        "entities": entities,
        "relations": [{"subject": s, "relation": r, "object": o} for s, r, o in facts],
        "pairs": [{"subject": "b", "object": "c"}, {"subject": "c", "object": "a"}],
    }
    assert rank_by_types(type_counts([record]), [record]) == [["lives_in", "knows"], ["knows", "lives_in"]]


def test_f1_and_f1c_equal_the_authors_scorer(data_dir):
    path = data_dir / "golden" / "dialogre-dev-scores.json"
    if not path.exists():
        pytest.skip("the data folder has no scores from the authors' scorer")
    golden = json.loads(path.read_text())
    names = golden["relation_ids"]
    predictions = [[[names[str(id_)] for id_ in turn] for turn in pair] for pair in golden["predictions"]]
    references = [pair for record in load_records("dialogre:validation") for pair in pair_references(record)]

    assert conversational_f1(predictions, references) == pytest.approx(golden["conversational"], abs=1e-9, rel=0)
    standard = relation_f1([pair[-1] for pair in predictions], [pair["relations"] for pair in references])
    assert {key: standard[key] for key in golden["standard"]} == pytest.approx(golden["standard"], abs=1e-9, rel=0)


def test_the_type_baseline_is_strong_on_dialogres_long_tail(data_dir):
    train, test = load_records("dialogre:train"), load_records("dialogre:test")
    gold = [pair["relations"] for record in test for pair in pair_references(record)]
    counts = Counter(fact["relation"] for record in train for fact in record["relations"])
    scores = hit_at_k(rank_by_types(type_counts(train), test), gold, train_counts=counts, below=100)
    assert scores["hit@5"] == pytest.approx(0.572, abs=5e-4)
