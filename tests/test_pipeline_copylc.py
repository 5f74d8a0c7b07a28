import copy
import json

import pytest
from tiny_copylc import CHAIN, CITY, CROWD, IDLE, RECORDS, fitted_pipeline, triples_of

from etcdre.records import InputError, check_record

both_orders = pytest.mark.parametrize("design", ["extended", "one"])


def pairs(*names):
    return [{"subject": subject, "object": object_} for subject, object_ in names]


def test_a_document_is_read_whole_with_offsets_into_it():
    text = "\n\n".join(record["text"] for record in [*[IDLE] * 30, CITY, CHAIN, IDLE, CITY, CROWD]) + " \n"
    read = []
    result = fitted_pipeline()({"id": "doc", "text": text, "source": "kept"}, progress=read.append, batch_size=7)
    assert (result["id"], result["text"], result["source"], sum(read)) == ("doc", text, "kept", len(text))
    assert triples_of(result) == triples_of(CITY) | triples_of(CHAIN) | triples_of(CROWD)
    assert len(result["relations"]) == len(triples_of(result))
    for fact in result["relations"]:
        assert [text[span["start"] : span["end"]] for span in fact["evidence"]] == [fact["subject"], fact["object"]]
    assert [entity["name"] for entity in result["entities"]][:3] == ["Zoë Marchand", "São Paulo", "Tom"]
    assert len(result["entities"][0]["mentions"]) == 2
    assert check_record(json.loads(json.dumps(result))) == result


@pytest.mark.parametrize("text", ["", " \n\t", "\u200b", "Oslo"])
def test_text_without_two_words_has_no_triples(text):
    assert fitted_pipeline()(text) == {"text": text, "entities": [], "relations": []}


def test_batch_size_changes_nothing():
    texts = [record["text"] for record in RECORDS] * 12  # several of the encoder's batches, decoded as one
    for alone, batched in zip(fitted_pipeline()(texts, batch_size=1), fitted_pipeline()(texts), strict=True):
        assert triples_of(alone) == triples_of(batched)
        scores = [sorted(fact["score"] for fact in result["relations"]) for result in (alone, batched)]
        assert scores[0] == pytest.approx(scores[1], abs=2e-4)


def test_the_threshold_filters_by_score():
    facts = fitted_pipeline()(CROWD["text"])["relations"]
    threshold = sorted(fact["score"] for fact in facts)[3]
    kept = fitted_pipeline()(CROWD["text"], threshold=threshold)["relations"]
    assert kept == [fact for fact in facts if fact["score"] >= threshold]
    assert len(kept) < len(facts)


@both_orders
def test_given_entities_are_the_only_ones_and_keep_their_names(design):
    entities = [{"name": "Ivy Holt", "type": "PER", "aliases": ["Ivy"]}, {"name": "Oslo"}]
    record = {"text": CHAIN["text"], "entities": entities}
    before = copy.deepcopy(record)
    result = fitted_pipeline(design)(record)
    assert triples_of(result) == {("Ivy Holt", "residence", "Oslo")}
    assert result["entities"][0] == entities[0] | {"mentions": [{"start": 10, "end": 13}]}
    assert record == before


@both_orders
def test_exactly_the_given_pairs_are_classified(design):
    asked = [
        {"text": CHAIN["text"], "pairs": pairs(("Tom", "Ivy"), ("Oslo", "Ivy"))},
        {"text": CITY["text"], "pairs": pairs(("Zoë Marchand", "São Paulo"))},
        {"text": CHAIN["text"], "pairs": []},
        CHAIN["text"],
    ]
    results = fitted_pipeline(design)(asked)
    assert list(map(triples_of, results)) == [{("Tom", "knows", "Ivy")}, triples_of(CITY), set(), triples_of(CHAIN)]
    assert all(check_record(result) for result in results)


@both_orders
def test_names_and_pairs_that_cannot_be_read_are_reported(design, caplog):
    text = "\n\n".join([CHAIN["text"], CROWD["text"]])
    result = fitted_pipeline(design)({"id": "7", "text": text, "pairs": pairs(("Tom", "Una"), ("Tom", "Hal"))})
    assert result["relations"] == []
    assert "record 7: 1 given name(s), such as 'Una'" in caplog.text
    assert "'Tom' and 'Hal', never share a window" in caplog.text


def test_gold_relations_in_the_input_are_replaced_and_never_read():
    assert fitted_pipeline()({"text": IDLE["text"], "relations": CHAIN["relations"]})["relations"] == []


def test_a_conversation_is_sent_to_the_other_model():
    with pytest.raises(InputError, match="ETC-DRE"):
        fitted_pipeline()({"turns": [{"speaker": "Ana", "text": "Hello."}]})
