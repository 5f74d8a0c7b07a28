import json
import subprocess
import sys
from typing import NamedTuple

import pytest
from tiny_runs import PEOPLE, dialogue

from etcdre.cli import main


class Result(NamedTuple):
    status: int
    out: str
    messages: list

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def etcdre_command(capsys):
    """Runs the command in this process."""

    def run(*words):
        capsys.readouterr()
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        captured = capsys.readouterr()
        return Result(status, captured.out, captured.err.splitlines())

    return run


@pytest.fixture
def model(tiny_checkpoints):
    return str(tiny_checkpoints("etcdre"))


@pytest.fixture
def write_lines(tmp_path):
    """Writes JSON Lines. A string stands as it is."""

    def write(name, *lines):
        text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    return write


@pytest.fixture
def corpus(write_lines):
    """Seven labelled conversations of different lengths, each with its person's name as its id."""
    return write_lines("corpus.jsonl", *({"id": name, **dialogue(name, n)} for n, name in enumerate(PEOPLE)))


@pytest.fixture
def small_chunks(monkeypatch):
    """Two of `corpus`'s documents at a time."""
    monkeypatch.setattr("etcdre.corpus.chunks.FIRST_CHARACTERS", 500)
    monkeypatch.setattr("etcdre.corpus.chunks.MOST_CHARACTERS", 500)


@pytest.fixture
def without_torch():
    """Runs the command in a process in which importing torch or transformers fails."""

    def run(*words, **options):
        code = "import sys; sys.modules.update(torch=None, transformers=None); import etcdre.cli.__main__ as cli"
        command = [sys.executable, "-c", f"{code}; sys.exit(cli.main())", *words]
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **options}
        process = subprocess.run(command, stderr=subprocess.PIPE, text=True, **options)
        return Result(process.returncode, process.stdout, process.stderr.splitlines())

    return run
