import pytest

from etcdre.dataset_scripts import load_records
from etcdre.metrics.facts import calibration_error, fact_scores, judge_facts
from etcdre.relation_scheme import ALIAS_RELATION, DIALOGRE_INVERSES

TURNS = [{"speaker": "Speaker 1", "text": "..."}, {"speaker": "Speaker 2", "text": "..."}]


def record(*facts, aliases=None):
    return {
        "turns": TURNS,
        "entities": [{"name": name, "aliases": others} for name, others in (aliases or {}).items()],
        "relations": [dict(zip(("subject", "relation", "object", "score"), fact, strict=False)) for fact in facts],
    }


GOLD = record(
    ("Speaker 2", ALIAS_RELATION, "Ingrid"),
    ("Teodor Wolski", ALIAS_RELATION, "Teo"),
    ("Speaker 2", "per:siblings", "Teodor Wolski"),
    ("Teodor Wolski", "per:siblings", "Speaker 2"),
    ("Speaker 1", "per:boss", "Speaker 2"),
    ("Speaker 2", "per:subordinate", "Speaker 1"),
)


def test_names_fold_and_a_fact_counts_once():
    predicted = record(
        ("teo", "per:siblings", "INGRID"),
        ("Speaker 2", "per:siblings", "Teodor Wolski"),
        ("Ingrid", "per:subordinate", "Speaker 1"),
        ("Ingrid", "per:boss", "Speaker 1"),
    )
    assert judge_facts(predicted, GOLD, DIALOGRE_INVERSES) == [True, True, True, False]
    scores = fact_scores([predicted], [GOLD], DIALOGRE_INVERSES)
    assert (scores["precision"], scores["recall"]) == pytest.approx((2 / 3, 1))
    assert scores["link_recall"] == 0
    assert {name: row["support"] for name, row in scores["per_relation"].items()} == {"per:boss": 1, "per:siblings": 1}


def test_an_entity_that_holds_a_label_is_that_speaker_even_if_wrongly():
    facts = [("Ingrid", "per:siblings", "Teo"), ("Ingrid", "per:boss", "Speaker 2")]
    assert judge_facts(record(*facts, aliases={"Ingrid": ["Speaker 1"]}), GOLD) == [False, True]
    assert judge_facts(record(*facts, aliases={"Ingrid": ["Speaker 2"]}), GOLD) == [True, False]


def test_predicted_aliases_of_a_third_party_earn_nothing():
    predicted = record(("Speaker 2", "per:siblings", "Ted"), aliases={"Ted": ["Teo"]})
    assert judge_facts(predicted, GOLD) == [False]


def test_links_are_scored_for_speakers_only():
    predicted = record(aliases={"Ingrid": ["Speaker 2", "Inga"], "Teodor Wolski": ["Teo"]})
    scores = fact_scores([predicted], [GOLD])
    assert (scores["link_precision"], scores["link_recall"]) == (0.5, 1)


def test_gold_may_be_corrected_output():
    gold = record(("Ingrid Olsen", "per:title", "vet"), aliases={"Ingrid Olsen": ["Ingrid", "Speaker 2"]})
    predicted = record(("Speaker 2", "per:title", "vet"), ("Speaker 2", ALIAS_RELATION, "Ingrid"))
    assert judge_facts(predicted, gold) == [True, True]
    scores = fact_scores([predicted], [gold])
    assert (scores["f1"], scores["link_precision"], scores["link_recall"]) == (1, 1, 0.5)


def test_a_shared_pet_name_or_a_circle_of_aliases_joins_no_two_speakers():
    gold = record(
        ("Speaker 1", ALIAS_RELATION, "honey"),
        ("Speaker 2", ALIAS_RELATION, "honey"),
        ("Ann", ALIAS_RELATION, "Annie"),
        ("Annie", ALIAS_RELATION, "Ann"),
        ("Speaker 1", "per:friends", "Ann"),
    )
    predicted = record(("Speaker 1", "per:friends", "Annie"), ("Speaker 2", "per:friends", "Ann"))
    assert judge_facts(predicted, gold) == [True, False]


def test_calibration_error_weighs_bins_by_size():
    assert calibration_error([(0.9, True), (1.0, False), (0.25, False)]) == pytest.approx((0.9 + 0.25) / 3)
    assert calibration_error([]) == 0
    twice = record(("Speaker 1", "per:boss", "Ingrid", 0.6), ("Speaker 1", "per:boss", "Speaker 2", 0.8))
    assert fact_scores([twice], [GOLD])["calibration_error"] == pytest.approx(0.2)


def test_gold_scores_perfectly_against_itself():
    gold = load_records("everyday:validation")
    scores = fact_scores(gold, gold)
    assert (scores["f1"], scores["link_f1"], scores["calibration_error"]) == (1, 1, 0)
