import json
import shutil
from pathlib import Path

import pytest

from etcdre.dataset_scripts import NAMES, SPLITS, describe, load_records, loading
from etcdre.dataset_scripts.catalogue import DATA_SETS
from etcdre.metrics.references import pair_references
from etcdre.records import InputError
from etcdre.relation_scheme import DIALOGRE_RELATIONS

TUTORIAL = Path(__file__).parents[2] / "examples" / "tutorial"


def pair(x, y, relations, triggers, types=("PER", "PER")):
    return {"x": x, "y": y, "r": relations, "t": triggers, "x_type": types[0], "y_type": types[1]}


DIALOGUE = [
    ["Speaker 1:Hi, sis: you're late.", "Speaker 2, Speaker 3:: Sorry, honey!", "Speaker 1:"],
    [
        pair("Speaker 1", "Speaker 2", ["per:siblings", "per:friends"], ["sis", ""]),
        pair("Speaker 1", "honey", ["per:alternate_names"], [""], ("PER", "STRING")),
        pair("Speaker 2", "honey", ["unanswerable"], [""], ("PER", "STRING")),
        pair("honey", "Unheard", ["unanswerable"], [""], ("PER", "")),
    ],
]


@pytest.mark.parametrize("folder", ["dialogre/v2-en", "v2-en", "data_v2/en/data", "."])
def test_dialogre_is_read_from_any_usual_layout(tmp_path, folder):
    (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    (tmp_path / folder / "dev.json").write_text(json.dumps([DIALOGUE], indent=1))
    [record] = load_records("dialogre:dev", data_dir=tmp_path)
    assert record["turns"] == [
        {"speaker": "Speaker 1", "text": "Hi, sis: you're late."},
        {"speaker": "Speaker 2, Speaker 3", "text": "Sorry, honey!"},
        {"speaker": "Speaker 1", "text": ""},
    ]
    assert record["entities"][2:] == [{"name": "honey", "type": "STRING"}, {"name": "Unheard"}]
    assert [(each["relations"], each["triggers"]) for each in pair_references(record)] == [
        (["per:siblings", "per:friends"], ["sis", ""]),
        (["per:alternate_names"], [""]),
        ([], []),
        ([], []),
    ]
    assert len(record["relations"]) == 3  # no inverses beside `pairs`


def test_triples_are_kept_once_even_where_no_model_could_find_them(tmp_path):
    triples = [["Oslo", "in", "Norway"], ["Oslo", "in", "Norway"], ["Oslo", "is", "Oslo"]]
    (tmp_path / "train_triples.json").write_text(json.dumps([{"text": "Oslo .", "triple_list": triples}]))
    [record] = load_records("nyt", data_dir=tmp_path)
    assert [list(fact.values()) for fact in record["relations"]] == triples[1:]


def test_a_spec_selects_split_and_rows():
    validation = load_records("everyday", split="validation")
    assert load_records("Everyday:validation[3:5]", split="train") == validation[3:5]
    assert load_records("everyday[-2:]", split="validation") == validation[-2:]


def test_extra_files_join_everydays_training_split(tmp_path, monkeypatch):
    (tmp_path / "everyday").mkdir()
    for name in ("train", "train-extra2", "train-long", "validation"):
        (tmp_path / "everyday" / f"{name}.jsonl").write_text(json.dumps({"id": name, "turns": []}))
    monkeypatch.setattr(loading, "BUNDLED_DATA", tmp_path)
    assert [record["id"] for record in load_records("everyday")] == ["train", "train-extra2"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("evryday", "did you mean 'everyday'"),
        ("gone.jsonl", "gone.jsonl: no such file or data set"),
        ("everyday:test", "no split 'test'; it has train, validation"),
        ("everyday:validation[9000:]", "selects none"),
        ("webnlg", "neither webnlg/train_triples.json"),
        ("", "name a file"),
    ],
)
def test_a_bad_spec_is_explained(spec, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load_records(spec, data_dir=tmp_path)


def test_descriptions_carry_the_licence_limit():
    assert all(describe(name)["title"] and describe(name)["credit"] for name in NAMES)
    assert "non-commercial" in describe("dialogre-v1:test[:5]")["licence"]
    assert describe(TUTORIAL / "train.jsonl") == {"title": "train.jsonl", "credit": "", "licence": ""}


@pytest.mark.parametrize("name", ["everyday", "everyday-long", TUTORIAL])
def test_our_conversations_have_no_faults_and_no_split_repeats_another(name):
    splits = [load_records(name, split=split) for split in loading.splits_of(name)]
    talks = [json.dumps(record["turns"]) for records in splits for record in records]
    assert len(splits) > 1
    assert len(set(talks)) == len(talks)
    labels = {fact["relation"] for records in splits for record in records for fact in record["relations"]}
    assert labels.isdisjoint(DIALOGRE_RELATIONS) if name == TUTORIAL else labels <= set(DIALOGRE_RELATIONS)


def test_held_out_dialogues_are_not_among_those_trained_or_tuned_on():
    seen = {json.dumps(record["turns"]) for split in SPLITS[:2] for record in load_records("everyday", split=split)}
    held_out = {json.dumps(record["turns"]) for record in load_records("everyday-test:test")}
    assert len(held_out) == 160
    assert held_out.isdisjoint(seen)


@pytest.mark.parametrize("name", ["dialogre-v1", "dialogre-v2-en", "dialogre-v2-cn"])
@pytest.mark.parametrize(("split", "size"), list(zip(SPLITS, (1073, 358, 357), strict=True)))
def test_dialogre_keeps_all_that_its_scorer_reads(data_dir, name, split, size, caplog):
    file = DATA_SETS[name].splits[split]
    published = json.loads((data_dir / file.folder / file.name).read_text(encoding="utf-8"))
    records = load_records(name, split=split, data_dir=data_dir)
    assert len(records) == size
    assert not caplog.records  # the file has its pinned hash
    for (turns, pairs), record in zip(published, records, strict=True):
        assert all(("type" in entity) == (name != "dialogre-v2-cn") for entity in record["entities"])
        for item, ours in zip(pairs, pair_references(record), strict=True):
            gold = [each for each in zip(item["r"], item["t"], strict=True) if each[0] != "unanswerable"]
            assert sorted(zip(ours["relations"], ours["triggers"], strict=True)) == sorted(gold)
            assert (ours["subject"], ours["object"]) == (item["x"], item["y"])
            for phrase in (item["x"], item["y"], *item["t"]):
                assert turns_holding(phrase, ours["turns"]) == turns_holding(phrase, turns)


def turns_holding(phrase, turns):
    return [phrase.lower().strip() in turn.lower() for turn in turns]


def test_nyt_4_5k_divides_the_validation_file(data_dir):
    train, validation = (load_records(f"nyt-4.5k:{split}", data_dir=data_dir) for split in SPLITS[:2])
    whole = load_records("nyt:validation", data_dir=data_dir)
    assert (len(train), len(validation)) == (4500, 500)
    assert [record["text"] for record in train + validation] == [record["text"] for record in whole]


def test_one_versions_file_is_not_taken_for_anothers(data_dir, tmp_path):
    shutil.copy(data_dir / "dialogre" / "v1" / "dev.json", tmp_path)
    with pytest.raises(InputError, match="a file of dialogre-v1"):
        load_records("dialogre-v2-en:validation", data_dir=tmp_path)
