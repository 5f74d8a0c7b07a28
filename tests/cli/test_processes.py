"""`accelerate launch` with two CPU processes, on seven documents, against one process."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etcdre.corpus.processes import Processes
from etcdre.corpus.sharding import deal


def launch(*words):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launcher = f"-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port} -m etcdre.cli"
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    process = subprocess.run(
        [sys.executable, *launcher.split(), *words],
        env=os.environ | {"GLOO_SOCKET_IFNAME": loopback, "CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert process.returncode == 0, process.stderr[-3000:]
    return process.stdout


def approximately(text):
    """JSON whose fractions are equal within the rounding that other batches bring."""
    return json.loads(text, parse_float=lambda number: pytest.approx(float(number), abs=2e-4))


def test_extract_does_each_document_once_and_in_order(etcdre_command, model, corpus):
    words = ["extract", corpus, "--model", model, "--format", "jsonl", "--threshold", "0", "--device", "cpu"]
    alone = etcdre_command(*words).out.splitlines()
    assert len(alone) == len(Path(corpus).read_text().splitlines()) == 7
    assert [json.loads(line) for line in launch(*words).splitlines()] == list(map(approximately, alone))


def test_evaluate_gives_the_same_report(etcdre_command, model, corpus):
    words = ["evaluate", "--dataset", corpus, "--model", model, "--json", "--device", "cpu"]
    assert json.loads(launch(*words)) == approximately(etcdre_command(*words).out)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(0, 1000)), st.integers(1, 5))
def test_dealing_gives_each_document_to_one_process_and_evens_the_work(lengths, count):
    shares = deal(lengths, count)
    assert sorted(index for share in shares for index in share) == list(range(len(lengths)))
    loads = [sum(lengths[index] + 1 for index in share) for share in shares]
    assert max(loads) - min(loads) <= max(lengths, default=0) + 1


def test_a_clusters_variables_alone_start_no_waiting(monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "4")
    monkeypatch.setenv("RANK", "3")
    assert Processes.from_environment() == Processes(count=1, rank=0)
    monkeypatch.setenv("LOCAL_RANK", "1")
    assert Processes.from_environment() == Processes(count=4, rank=3, local_rank=1)
