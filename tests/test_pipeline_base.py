import itertools

import pytest
from datasets import Dataset
from tiny_runs import INPUTS, MODELS, PEOPLE

import etcdre
from etcdre import InputError, pipeline_base


@pytest.fixture(params=MODELS)
def extract(request, tiny_checkpoints):
    return etcdre.load(tiny_checkpoints(request.param), device="cpu")


@pytest.fixture
def records(extract):
    text = INPUTS[extract.model.config.model_type]
    return [{**extract.as_record(text.replace("Tom", person)), "id": person} for person in PEOPLE]


def test_each_kind_of_input_gives_its_kind_of_output_in_order(extract, records, monkeypatch):
    monkeypatch.setattr(pipeline_base, "CHUNK_RECORDS", 3)
    assert extract(records[0])["id"] == "Tom"
    assert extract([]) == []
    results = extract(records)
    assert [result["id"] for result in results] == PEOPLE
    for lazy in (iter(records), Dataset.from_list(records)):
        stream = extract(lazy)
        assert next(stream) == results[0] and list(stream) == results[1:]


def test_an_endless_stream_is_read_one_chunk_at_a_time(extract, records, monkeypatch):
    monkeypatch.setattr(pipeline_base, "CHUNK_CHARACTERS", 100)
    taken = itertools.count()
    next(extract(records[0] for _ in taken))
    assert next(taken) == 3


def test_the_documents_before_a_faulty_one_keep_their_results(extract, records):
    stream = extract(iter([*records[:2], {"neither": "text nor turns"}]))
    assert [next(stream)["id"], next(stream)["id"]] == PEOPLE[:2]
    with pytest.raises(InputError):
        next(stream)


def test_options_of_a_call_win_over_those_of_the_pipeline(extract, records):
    strict = type(extract)(model=extract.model, device="cpu", threshold=1.0, batch_size=2)
    assert strict(records[0])["relations"] == []
    assert strict(records[0], threshold=0.0)["relations"]


def test_bad_options_are_refused(extract, records):
    with pytest.raises(TypeError, match="no option 'treshold'; it takes threshold"):
        extract(records, treshold=0.5)
    for options in ({"threshold": 50}, {"threshold": float("nan")}, {"batch_size": 0}):
        with pytest.raises(InputError):
            extract(records, **options)


def test_a_model_in_training_extracts_without_dropout_and_stays_in_training(extract, records):
    expected = extract(records, threshold=0.0)
    extract.model.train()
    assert extract(records, threshold=0.0) == expected and extract.model.training
