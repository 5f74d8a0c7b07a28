import json
from pathlib import Path

import pytest
from tiny_runs import PEOPLE, dialogue, sentence

import etcdre
from etcdre.cli.score_tables import score_tables
from etcdre.corpus import evaluation
from etcdre.corpus.console import Console
from etcdre.dataset_scripts import load_records
from etcdre.training.task import task_class


@pytest.mark.parametrize(
    ("kind", "make", "titles"),
    [
        ("etcdre", dialogue, ["Labelled pairs", "F1c", "types only", "Facts from raw turns", "Calibration"]),
        ("copylc", sentence, ["Triples", "Entity pairs alone", "By overlap", "By triple count"]),
    ],
)
def test_the_report_is_the_tasks(etcdre_command, tiny_checkpoints, write_lines, kind, make, titles):
    folder, data = tiny_checkpoints(kind), write_lines("gold.jsonl", *(make(name, 1) for name in PEOPLE))
    expected = task_class(kind).evaluate(etcdre.load(folder), load_records(data))
    scored = {"model": str(folder), "dataset": data, "split": None, "recast": False, "records": len(PEOPLE)}
    assert json.loads(etcdre_command("evaluate", "-m", folder, "--dataset", data, "--json").out) == scored | expected
    tables = etcdre_command("evaluate", "-m", folder, "--dataset", data)
    assert (tables.status, tables.messages) == (0, [])
    assert all(title in tables.out for title in titles)


def test_tables_show_percent_counts_and_a_dash_for_a_share_of_nothing():
    row = {"precision": 1.0, "recall": 0.0, "support": 1200, "predicted": 0}
    report = {"precision": 0.5, "recall": 0.25, "f1": 1 / 3, "f1c": 0.3, "per_relation": {"朋友": row}}
    assert score_tables(report).splitlines() == [
        "Task            Precision  Recall    F1",
        "--------------  ---------  ------  ----",
        "Labelled pairs       50.0    25.0  33.3",
        "",
        "Measure  Score",
        "-------  -----",
        "F1c       30.0",
        "",
        "Labelled pairs by relation  Precision  Recall  Support  Predicted",
        "--------------------------  ---------  ------  -------  ---------",
        "朋友                                -     0.0    1,200          0",
    ]


def test_the_split_is_test_or_else_validation_with_a_note(etcdre_command, model, write_lines):
    Path("set").mkdir()
    write_lines("set/validation.jsonl", dialogue("Tom", 0))

    def scored(*options):
        result = etcdre_command("evaluate", "-m", model, "--dataset", "set", "--json", *options)
        return json.loads(result.out)["split"], json.loads(result.out)["records"], result.messages

    assert scored() == ("validation", 1, ["etcdre: set has no test split, so its validation split is scored"])
    write_lines("set/test.jsonl", dialogue("Tom", 0), dialogue("Ivy", 0))
    assert scored() == ("test", 2, [])
    assert scored("--split", "validation") == ("validation", 1, [])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("per:siblings", "per:twin", "unknown relation 'per:twin'"), ("GPE", "CITY", "unknown type 'CITY'")],
)
def test_an_unknown_label_is_named_with_its_line(etcdre_command, model, write_lines, old, new, cause):
    good = json.dumps(dialogue("Tom", 0))
    data = write_lines("gold.jsonl", good, "", good.replace(old, new))
    result = etcdre_command("evaluate", "-m", model, "--dataset", data)
    assert (result.status, result.out, len(result.messages)) == (1, "", 1)
    assert result.messages[0].startswith("etcdre: gold.jsonl:3: ")
    assert cause in result.messages[0]


def test_data_for_the_other_model_gets_one_line(etcdre_command, tiny_checkpoints):
    result = etcdre_command("evaluate", "-m", tiny_checkpoints("etcdre"), "--dataset", "prose")
    assert (result.status, len(result.messages)) == (1, 1)
    assert "prose: record 1: this model reads conversations" in result.messages[0]


def test_recasting_replaces_people_alone_and_alike_in_every_run(etcdre_command, model, corpus, monkeypatch):
    monkeypatch.setattr(evaluation, "RECAST_NAMES", "everyday:validation")
    records = load_records(corpus)
    recast = evaluation.with_other_names(records, Console(quiet=True))
    assert recast == evaluation.with_other_names(records, Console(quiet=True))
    for old_name, record in zip(PEOPLE, recast, strict=True):
        name = record["entities"][2]["name"]
        assert name != old_name
        assert record["turns"][0] == {"speaker": "Ana", "text": f"My brother {name} lives in Oslo."}
        assert record["relations"][0]["object"] == name
    result = etcdre_command("evaluate", "-m", model, "--dataset", corpus, "--recast")
    assert result.messages == ["etcdre: replaced names in 7 of 7 conversations"]
    assert "names replaced" in result.out
