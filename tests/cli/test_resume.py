import functools
import os
import shutil
import signal
from pathlib import Path

import pytest
from tiny_runs import PEOPLE

from etcdre import InputError
from etcdre.corpus.journal import open_journal
from etcdre.pipeline_etcdre import DialogueRelationPipeline

JOURNAL = Path(".facts.jsonl.resume")
OUTPUT = Path("facts.jsonl")


@pytest.fixture
def run(etcdre_command, model, corpus, small_chunks, monkeypatch):
    """Runs `extract` to OUTPUT, sending this process a signal when the model reaches `stop_at`. Notes what is read."""
    extract = DialogueRelationPipeline.extract

    def run(*options, stop_at=None, stop_with=signal.SIGTERM, refuse=None):
        run.read = []

        @functools.wraps(extract)
        def watched(self, records, **options):
            ids = [record["id"] for record in records]
            if stop_at in ids:
                signal.raise_signal(stop_with)
            if refuse in ids:
                raise InputError("not this one")
            run.read += ids
            return extract(self, records, **options)

        monkeypatch.setattr(DialogueRelationPipeline, "extract", watched)
        return etcdre_command("extract", corpus, "-m", model, "--threshold", 0, "-o", OUTPUT, *options)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
    yield run
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def whole(run):
    """The bytes that an undisturbed run writes."""
    assert run().status == 0
    content = OUTPUT.read_bytes()
    OUTPUT.unlink()
    return content


def names():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize("stop_with", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_output_and_resumes(run, whole, stop_with):
    stopped = run(stop_at="Kai", stop_with=stop_with)
    assert (stopped.status, names()) == (130, [JOURNAL.name, "corpus.jsonl"])
    assert "4 documents are kept" in stopped.messages[0]
    assert run("--resume") == (0, "", ["etcdre: resuming after 4 documents"])
    assert run.read == PEOPLE[4:]
    assert (OUTPUT.read_bytes(), names()) == (whole, ["corpus.jsonl", OUTPUT.name])


def test_an_early_interruption_leaves_the_folder_as_it_was(run):
    OUTPUT.write_text("older")
    assert run(stop_at="Tom") == (130, "", ["etcdre: interrupted"])
    assert (OUTPUT.read_text(), names()) == ("older", ["corpus.jsonl", OUTPUT.name])


def test_a_journal_cut_anywhere_loses_and_doubles_nothing(run, whole):
    run(stop_at="Kai")
    written = JOURNAL.read_bytes()
    settings, first, _ = written.splitlines(keepends=True)
    cases = [(written[:cut], 0) for cut in (0, 20, len(settings), len(settings) + 20)]
    cases += [(settings + first, 2), (written[:-20], 2), (written[:-1], 2), (written + b"\0" * 9 + b"\n", 4)]
    for left, done in cases:
        JOURNAL.write_bytes(left)
        JOURNAL.with_suffix(".lock").touch()  # as a killed process leaves it
        assert run("--resume").status == 0
        assert (run.read, OUTPUT.read_bytes()) == (PEOPLE[done:], whole)


def test_it_can_be_interrupted_again_and_resumed_with_other_chunks(run, monkeypatch):
    run(stop_at="Max")
    run("--resume", stop_at="Kai")
    monkeypatch.setattr("etcdre.corpus.chunks.FIRST_CHARACTERS", 750)
    run("--resume")
    assert run.read == PEOPLE[4:]
    assert [line.split('"')[3] for line in OUTPUT.read_text().splitlines()] == PEOPLE


def test_earlier_faults_still_decide_the_exit_status(run, corpus):
    Path(corpus).write_text("[broken\n" + Path(corpus).read_text())
    run(stop_at="Kai", refuse="Ivy")
    resumed = run("--resume", "--quiet")
    assert sorted(message.split(": ")[1] for message in resumed.messages) == ["corpus.jsonl:1", "corpus.jsonl:3"]
    assert (resumed.status, len(OUTPUT.read_text().splitlines())) == (1, len(PEOPLE) - 1)


@pytest.mark.parametrize("changed", ["inputs", "model", "threshold", "input format"])
def test_a_change_is_refused_and_the_work_is_kept(run, corpus, model, changed):
    run(stop_at="Kai")
    kept = JOURNAL.read_bytes()
    copy = Path(shutil.copytree(model, "copy", ignore=shutil.ignore_patterns("checkpoint-*")))
    if changed in ("inputs", "model"):  # to the same size and time
        file = Path(corpus) if changed == "inputs" else copy / "model.safetensors"
        status, content = file.stat(), file.read_bytes()
        file.write_bytes(content[:-9] + bytes([content[-9] ^ 1]) + content[-8:])
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    options = {"threshold": ["--threshold", 0.9], "input format": ["--input-format", "jsonl"]}.get(changed, [])
    result = run("--resume", "-m", copy, *options)
    cause = f"cannot resume: the {changed} changed since the interrupted run; leave out --resume to start again"
    assert result == (1, "", [f"etcdre: facts.jsonl: {cause}"])
    assert (JOURNAL.read_bytes(), OUTPUT.exists()) == (kept, False)


def test_without_the_option_a_run_starts_again(run, whole):
    run("--threshold", 0.9, stop_at="Kai")
    assert "starting again" in run().messages[0]
    assert (run.read, OUTPUT.read_bytes()) == (PEOPLE, whole)


def test_two_runs_cannot_write_one_file(run):
    with open_journal(OUTPUT, {}):
        assert run() == (1, "", ["etcdre: facts.jsonl: another run is writing this file"])
