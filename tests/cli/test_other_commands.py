import json
from pathlib import Path

import pytest


def test_train_is_the_training_command(etcdre_command):
    result = etcdre_command("train", "no-such-recipe", "--learning_rate", "1e-4")
    assert result.status == 1
    assert result.messages[0].startswith("etcdre train: no recipe 'no-such-recipe'")


def test_push_uploads_a_whole_checkpoint_and_prints_its_address(etcdre_command, model, monkeypatch):
    uploads = []

    def upload(folder, hub_id, **options):
        uploads.append(((folder / "model.safetensors").exists(), hub_id, options["private"]))
        return type("Commit", (), {"repo_url": "address"})

    monkeypatch.setattr("etcdre.publishing.upload", upload)
    assert etcdre_command("push", model, "me/model", "--private")[:2] == (0, "address\n")
    assert uploads == [(True, "me/model", True)]


def test_export_data_writes_parquet_and_a_card(etcdre_command, corpus):
    import pandas

    assert etcdre_command("export-data", corpus, "set").status == 0
    assert len(pandas.read_parquet("set/data/train.parquet")) == 7
    assert "data/train.parquet" in Path("set/README.md").read_text()


def test_install_metrics_fills_evaluates_cache(etcdre_command, tmp_path, monkeypatch):
    monkeypatch.setattr("etcdre.metrics.install.init_dynamic_modules", lambda: str(tmp_path))
    assert etcdre_command("install-metrics").status == 0
    assert len(list(tmp_path.glob("metrics/evaluate-metric--f1c/*/f1c.py"))) == 1


def test_an_onnx_export_extracts_what_its_checkpoint_does(etcdre_command, model, corpus):
    pytest.importorskip("onnxscript")
    assert etcdre_command("export-onnx", model, "fast", "--no-int8").status == 0

    def facts(folder):
        [record, *_] = etcdre_command("extract", corpus, "-m", folder, "-f", "jsonl", "--threshold", 0).records
        return {json.dumps([f["subject"], f["relation"], f["object"]]): f["score"] for f in record["relations"]}

    assert facts("fast") == pytest.approx(facts(model), abs=2e-3) != {}
