import io
import json
import runpy
import sys
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

import etcdre
from etcdre.benchmarks import command
from etcdre.benchmarks.baselines import PerPairPeer, bare_rows, estimated_seconds, sorted_batches
from etcdre.benchmarks.bench import Bench
from etcdre.benchmarks.table import Measurement
from etcdre.dataset_scripts import load_records
from etcdre.training.dialogue_task import DialogueTask
from etcdre.training.recipe import Recipe

TALK = {"turns": [{"speaker": "Ana", "text": "my brother tom"}, {"speaker": "Ben", "text": "he lives in oslo"}]}


@pytest.fixture(scope="module")
def dialogue_model(tiny_encoder, tmp_path_factory):
    """Untrained, with the labels of the smoke run's data."""
    folder, records = tmp_path_factory.mktemp("model"), load_records("everyday:validation[:8]")
    recipe = Recipe(model="etcdre", encoder=tiny_encoder, config={"hidden_size": 32})
    DialogueTask(recipe, {"everyday": records}).build().save_pretrained(folder)
    return str(folder)


@pytest.fixture
def no_new_processes(monkeypatch):
    """Each would spend seconds importing torch, so their programs run in this one."""

    def python(_, option, program, *arguments, status=0):
        run = {"-m": runpy.run_module, "-P": runpy.run_path, "-c": lambda code, **_: exec(code, {})}[option]
        monkeypatch.setattr(sys, "argv", [str(part) for part in (program, *arguments)])
        output, code = io.TextIOWrapper(io.BytesIO()), 0
        try:
            with redirect_stdout(output):
                run(str(program), run_name="__main__")
        except SystemExit as stop:
            code = stop.code
        assert code == status
        output.seek(0)
        return output.read()

    monkeypatch.setattr(Bench, "python", python)


@pytest.mark.skipif(not find_spec("onnxscript"), reason="needs the onnx extra")
@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="peak memory is read from Linux's /proc")
def test_a_smoke_run_fills_every_row(dialogue_model, tiny_checkpoints, no_new_processes, tmp_path, capsys):
    models = ["--model", dialogue_model, "--triple-model", str(tiny_checkpoints("copylc"))]
    capsys.readouterr()
    status = command.main(["--smoke", *models, "--json", str(tmp_path / "rows.json")])
    report = json.loads((tmp_path / "rows.json").read_text())
    assert [row["fault"] for row in report["rows"]] == [None] * sum(map(len, command.GROUPS.values())) and status == 0
    assert all(row["input"] and row["results"] for row in report["rows"])
    machine, _, *table = capsys.readouterr().out.splitlines()
    assert machine == report["hardware"] and [line.count("|") for line in table] == [5] * (2 + len(report["rows"]))


def test_a_failing_row_keeps_its_figures_and_the_next_row(monkeypatch, capsys):
    def broken(_, row):
        row.note("ours", 1.5)
        raise RuntimeError("a | b\nc")

    def slow(_, row):
        row.result("", 3.0, "× the peer", at_least=4)

    monkeypatch.setitem(command.GROUPS, "peer", [Measurement("First", broken), Measurement("Second", slow)])
    assert command.main(["--only", "peer"]) == 1
    assert capsys.readouterr().out.splitlines()[-2:] == [
        "| First |  | ours 1.50 s | **not measured:** RuntimeError: a \\| b c |",
        "| Second |  |  | 3.00× the peer (≥ 4, **missed**) |",
    ]


def test_the_bare_encoder_reads_each_token_once(tiny_tokenizer):
    (whole,), pieces = (bare_rows(tiny_tokenizer, [TALK], longest) for longest in (100, 7))
    assert [token for piece in pieces for token in piece] == whole and [len(piece) for piece in pieces] == [5, 5, 5]


def test_the_peer_reads_the_dialogue_and_the_pair(dialogue_model):
    peer, pair = PerPairPeer(etcdre.load(dialogue_model)), {"subject": "Ana", "object": "Tom"}
    first, second = map(peer.tokenizer.decode, peer.rows(TALK, pair, by_turn=True))
    assert first == "[CLS] [UNK] : my brother tom [SEP] [UNK] [SEP] tom [SEP]"
    assert second == "[CLS] [UNK] : my brother tom ben : he lives in oslo [SEP] [UNK] [SEP] tom [SEP]"
    assert [len(row) for row in peer.rows({"turns": TALK["turns"] * 100}, pair)] == [peer.longest]


def test_a_sample_of_batches_is_scaled_by_its_tokens():
    batches = sorted_batches([[0] * length for length in range(1, 41)], 60)
    assert sorted(len(row) for batch in batches for row in batch) == list(range(1, 41))
    timed = []
    a_second_a_token = SimpleNamespace(seconds=lambda work: sum(work()))

    def run(batch):
        timed.append(batch)
        return len(batch) * max(map(len, batch))

    estimate = estimated_seconds(a_second_a_token, run, batches, 3)
    assert len(timed) == 3 and estimate == pytest.approx(sum(map(run, batches)))
