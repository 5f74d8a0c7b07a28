from pathlib import Path

import evaluate
import pytest

import etcdre
from etcdre.metrics.triple_f1.triple_f1 import overlap_types, triple_f1

GOLD = [
    [],
    [("Oslo", "country", "Norway"), ("Norway", "capital", "Oslo"), ("Oslo", "country", "Norway")],
    [("Zoë Holt", "born", "Lyon")],
]
PREDICTED = [
    [],
    [{"subject": "Oslo", "relation": "country", "object": "Norway", "score": 0.9}, ["Norway", "city", "Oslo"]],
    [("Holt", "born", "Lyon"), ("Zoe Holt", "born", "Lyon")],
]


def test_exact_and_partial_scores():
    scores = triple_f1(PREDICTED, GOLD)
    assert (scores["precision"], scores["recall"], scores["f1"]) == pytest.approx((1 / 4, 1 / 3, 2 / 7))
    assert (scores["relation_precision"], scores["relation_recall"]) == pytest.approx((2 / 3, 2 / 3))
    assert (scores["entity_pair_precision"], scores["entity_pair_recall"]) == pytest.approx((2 / 4, 2 / 3))


def test_breakdowns_follow_the_gold_triples():
    scores = triple_f1(PREDICTED, GOLD)
    assert {name: row["f1"] for name, row in scores["by_overlap"].items()} == {"normal": 0, "entity_pair_overlap": 0.5}
    assert {name: row["sentences"] for name, row in scores["by_triple_count"].items()} == {"0": 1, "1": 1, "2": 1}
    many = [[("a", "r", name) for name in "bcdefgh"]]
    assert list(triple_f1(many, many)["by_triple_count"]) == ["5+"]


@pytest.mark.parametrize(
    ("pairs", "kinds"),
    [
        (["ab", "cd"], {"normal"}),
        (["aa"], {"normal"}),
        (["ab", "bc"], {"single_entity_overlap"}),
        (["ab", "ba", "bc"], {"single_entity_overlap", "entity_pair_overlap"}),
    ],
)
def test_overlap_types(pairs, kinds):
    assert overlap_types({(subject, "r", object_) for subject, object_ in pairs}) == kinds


@pytest.mark.parametrize("predictions", [[["a", "r", "b"]], [["arb"]], [[("a", "r")]], [[{"subject": "a"}]], [[], []]])
def test_misshapen_input_is_refused(predictions):
    with pytest.raises(ValueError, match=r"needs a list of|2 predictions for 1"):
        triple_f1(predictions, [[]])


def test_the_evaluate_module_takes_batches_and_single_sentences(tmp_path):
    metric = evaluate.load(str(Path(etcdre.__file__).parent / "metrics" / "triple_f1"), cache_dir=str(tmp_path))
    assert metric.compute(predictions=PREDICTED, references=GOLD) == triple_f1(PREDICTED, GOLD)
    for prediction, reference in zip(PREDICTED, GOLD, strict=True):
        metric.add(prediction=prediction, reference=reference)
    assert metric.compute() == triple_f1(PREDICTED, GOLD)
