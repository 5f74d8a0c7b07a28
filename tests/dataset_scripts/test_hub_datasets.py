import json

import datasets
import pytest
from huggingface_hub import DatasetCard

from etcdre.dataset_scripts import export_parquet, load, load_records
from etcdre.records import InputError, check_record

RECORDS = [
    {"turns": [{"speaker": "Ana", "text": "Hi."}]},
    {"turns": [{"speaker": "Ana", "text": "Hi.", "time": 2}], "entities": [], "pairs": [], "relations": []},
    {
        "id": "prose",
        "text": "Oslo, Norway",
        "entities": [{"name": "Oslo", "aliases": [], "mentions": [{"start": 0, "end": 4}]}, {"name": "Norway"}],
        "relations": [{"subject": "Oslo", "relation": "in", "object": "Norway", "score": 0.97, "evidence": []}],
    },
]


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "mine.jsonl"
    path.write_text("\n".join(map(json.dumps, RECORDS)))
    return path


def test_absent_stays_apart_from_empty(file):
    assert [check_record(row) for row in load(file)["train"]] == RECORDS


def test_a_changed_file_is_read_afresh(file):
    assert len(load({"test": file})["test"]) == 3
    file.write_text('{"text": "new"}')
    assert load({"test": file})["test"][0]["text"] == "new"


def test_every_set_has_the_same_features(file):
    everyday = load("everyday-long")
    assert list(everyday) == ["train", "validation"]
    assert everyday["train"].features == load(file)["train"].features
    assert [check_record(row) for row in everyday["validation"]] == load_records("everyday-long:validation")


def test_a_split_that_the_data_folder_lacks_is_left_out_aloud(tmp_path, caplog):
    with pytest.raises(InputError, match="holds neither"):
        load("nyt", tmp_path)
    (tmp_path / "test_triples.json").write_text('[{"text": "a", "triple_list": []}]')
    assert list(load("nyt", tmp_path)) == ["test"]
    assert "train_triples.json" in caplog.text


def test_load_dataset_takes_the_export(file, tmp_path):
    folder = export_parquet({"train": file, "test": "everyday:validation[:2]"}, tmp_path / "out")
    loaded = datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))
    assert [check_record(row) for row in loaded["train"]] == RECORDS
    assert len(loaded["test"]) == 2
    assert "model-labelled" in DatasetCard.load(folder / "README.md").text


def test_the_card_states_the_licence_and_replaces_only_its_own_kind(tmp_path):
    (tmp_path / "dev.json").write_text('[[["Speaker 1: Hi."], []]]')
    for _ in range(2):
        card = export_parquet("dialogre:validation", tmp_path / "out", tmp_path) / "README.md"
    assert "non-commercial research only" in card.read_text()
    card.write_text("My notes")
    with pytest.raises(InputError, match="overwritten"):
        export_parquet("everyday", card.parent)
    assert card.read_text() == "My notes"
