import sys
from pathlib import Path

import evaluate
import pytest

from etcdre.metrics.install import METRICS, install_metrics

ROOT = Path(__file__).parents[2]
PAIR = {
    "turns": ["Speaker 1: Hi.", "Speaker 2: Hi, old friend."],
    "subject": "Speaker 1",
    "object": "Speaker 2",
    "relations": ["per:friends"],
    "triggers": [""],
}


@pytest.fixture(autouse=True)
def private_offline_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(evaluate.config, "HF_MODULES_CACHE", tmp_path / "modules")
    monkeypatch.setattr(evaluate.config, "HF_METRICS_CACHE", tmp_path / "metrics")
    monkeypatch.setattr(evaluate.config, "HF_EVALUATE_OFFLINE", True)
    (tmp_path / "modules").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "modules")  # before the user's own cache, which transformers may have added
    forget_loaded_modules()
    yield
    forget_loaded_modules()


def forget_loaded_modules():
    """An imported `evaluate_modules` would go on looking in the cache of the test that imported it."""
    for name in [name for name in sys.modules if name.startswith("evaluate_modules")]:
        del sys.modules[name]


def test_f1c_loads_by_its_bare_name_in_a_clone(monkeypatch):
    monkeypatch.chdir(ROOT)
    scores = evaluate.load("f1c").compute(
        predictions=[[[], []], [["per:boss"], ["per:friends"]]],
        references=[{**PAIR, "relations": [], "triggers": []}, PAIR],
    )
    assert scores == pytest.approx({"precision": 1, "recall": 0.5, "f1c": 2 / 3})


def test_every_metric_loads_anywhere_once_installed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError):
        evaluate.load("f1c")
    assert install_metrics() == install_metrics()
    modules = {name: evaluate.load(name) for name in METRICS}
    assert [type(module).__module__.rpartition(".")[2] for module in modules.values()] == list(METRICS)

    modules["f1c"].add(prediction=[[], ["per:friends"]], reference=PAIR)
    assert modules["f1c"].compute()["f1c"] == 1
    assert modules["relation_f1"].compute(predictions=[[], ["a"]], references=[["a"], ["a"]])["recall"] == 0.5
    tail = modules["hit_at_k"].compute(
        predictions=[["a", "b"]], references=[["a", "b"]], k=[1], train_counts={"a": 9}, below=5
    )
    assert tail == {"hit@1": 0, "macro_hit@1": 0, "support": 1}


@pytest.mark.parametrize("name", ["hit_at_k", "relation_f1"])
def test_a_metric_loads_from_its_folder(name):
    scores = evaluate.load(str(ROOT / "metrics" / name)).compute(predictions=[["a"]], references=[["a"]])
    assert scores.get("f1", scores.get("hit@5")) == 1
