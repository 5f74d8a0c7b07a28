import functools
import io
import json
import os
import re
import sys
from pathlib import Path

import pytest
from tiny_runs import INPUTS, PEOPLE, dialogue

import etcdre
from etcdre.corpus import extraction, progress
from etcdre.pipeline_etcdre import DialogueRelationPipeline

TALK = INPUTS["etcdre"]


def pipe_in(monkeypatch, data):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))


def test_results_are_the_pipelines_in_input_order(etcdre_command, model, corpus, small_chunks):
    result = etcdre_command("extract", corpus, "-m", model, "-f", "jsonl", "--threshold", 0, "--batch-size", 1)
    given = [json.loads(line) for line in Path(corpus).read_text().splitlines()]
    assert result.records == etcdre.load(model)(given, threshold=0, batch_size=1)
    assert all(record["relations"] for record in result.records)
    assert (result.status, result.messages) == (0, [])


def test_files_folders_and_standard_input_keep_their_order(etcdre_command, model, monkeypatch):
    for name in ("z.txt", "calls/monday/call.txt", "calls/tuesday/call.txt", "calls/photo.png"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(TALK)
    pipe_in(monkeypatch, "Zoë: Hello.".encode("utf-16"))
    result = etcdre_command("extract", "z.txt", "-", "calls", "-m", model, "-f", "jsonl")
    ids = [record["id"] for record in result.records]
    assert ids == ["z", "stdin", "calls/monday/call.txt", "calls/tuesday/call.txt"]
    assert result.records[1]["turns"] == [{"speaker": "Zoë", "text": "Hello."}]
    assert (result.status, len(result.messages)) == (0, 1)
    assert "photo.png: skipped" in result.messages[0]
    assert etcdre_command("extract", "calls", "-m", model, "--quiet").messages == []


def test_copylc_reads_prose_from_a_pipe(etcdre_command, tiny_checkpoints, monkeypatch):
    pipe_in(monkeypatch, b"Note: Tom lives in Oslo.")
    result = etcdre_command("extract", "-m", tiny_checkpoints("copylc"), "-f", "jsonl")
    assert [record["text"] for record in result.records] == ["Note: Tom lives in Oslo."]


def test_the_input_format_can_be_named(etcdre_command, model):
    Path("talk.json").write_text(TALK)
    assert etcdre_command("extract", "talk.json", "-m", model).status == 1
    assert etcdre_command("extract", "talk.json", "-m", model, "--input-format", "text").status == 0


def test_the_extension_chooses_the_format_unless_one_is_named(etcdre_command, model, corpus):
    assert etcdre_command("extract", corpus, "-m", model).out.startswith("Tom: ")
    assert etcdre_command("extract", corpus, "-m", model, "-o", "facts.CSV") == (0, "", [])
    assert Path("facts.CSV").read_text("utf-8-sig").startswith("document,subject,relation")
    etcdre_command("extract", corpus, "-m", model, "-o", "facts.data", "-f", "jsonl")
    assert Path("facts.data").read_text() == etcdre_command("extract", corpus, "-m", model, "-f", "jsonl", "-o-").out
    assert sorted(os.listdir()) == ["corpus.jsonl", "facts.CSV", "facts.data"]  # noqa: PTH208


GOOD = dialogue("Tom", 0)
FAULTS = {
    "broken JSON": '{"turns": [',
    "has no relation 'per:sibling'; did you mean 'per:siblings'?": GOOD
    | {"relations": [{"subject": "Ana", "relation": "per:sibling", "object": "Tom"}]},
    "unknown type 'CITY'": GOOD | {"entities": [{"name": "Oslo", "type": "CITY"}], "relations": []},
    "'Zed' names no entity": GOOD | {"pairs": [{"subject": "Ana", "object": "Zed"}]},
    "no turn says it": {"turns": GOOD["turns"], "pairs": [{"subject": "Ana", "object": "Zed"}]},
    "copylc-mini": {"text": "Tom lives in Oslo."},
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_record_gets_one_line_and_the_others_are_done(etcdre_command, model, write_lines, cause):
    name = write_lines("mixed.jsonl", GOOD, FAULTS[cause], GOOD)
    result = etcdre_command("extract", name, "-m", model, "-f", "jsonl", "--quiet")
    assert [record["id"] for record in result.records] == ["mixed:1", "mixed:3"]
    [message] = result.messages
    assert message.startswith("etcdre: mixed.jsonl:2: ")
    assert cause in message
    assert result.status == 1


def test_a_fault_inside_a_batch_is_traced_to_its_document(etcdre_command, model, corpus, monkeypatch):
    extract = DialogueRelationPipeline.extract

    @functools.wraps(extract)
    def refusing_max(self, records, **options):
        if any(record["id"] == "Max" for record in records):
            raise etcdre.InputError("not this one")
        return extract(self, records, **options)

    monkeypatch.setattr(DialogueRelationPipeline, "extract", refusing_max)
    result = etcdre_command("extract", corpus, "-m", model, "-f", "jsonl")
    assert [record["id"] for record in result.records] == [name for name in PEOPLE if name != "Max"]
    assert (result.status, result.messages) == (1, ["etcdre: corpus.jsonl:3: not this one"])


def test_a_bad_file_hides_no_other_and_its_name_stays_on_one_line(etcdre_command, model, corpus):
    result = etcdre_command("extract", "no\nsuch", corpus, "-m", model, "-o", "facts.jsonl")
    assert (result.status, result.messages) == (1, [r"etcdre: no\nsuch: no such file or folder"])
    assert len(Path("facts.jsonl").read_text().splitlines()) == len(PEOPLE)


def test_an_older_output_stays_when_nothing_can_be_done(etcdre_command, model, write_lines):
    Path("facts.csv").write_text("older")
    assert (
        etcdre_command("extract", write_lines("a.jsonl", {"text": "Hi."}), "-m", model, "-o", "facts.csv").status == 1
    )
    assert Path("facts.csv").read_text() == "older"


def test_reading_keeps_only_a_chunk_ahead_of_writing(etcdre_command, model, corpus, small_chunks, monkeypatch):
    read, ahead = [], []
    read_inputs = extraction.read_inputs
    monkeypatch.setattr(extraction, "read_inputs", lambda *args: (read.append(d) or d for d in read_inputs(*args)))
    monkeypatch.setattr(extraction, "write_results", lambda records, *_: ahead.extend(len(read) for _ in records))
    etcdre_command("extract", corpus, "-m", model)
    assert ahead == [2, 2, 4, 4, 6, 6, 7]


@pytest.mark.parametrize(("format", "spelling"), [("table", rb"\u6625"), ("jsonl", "春".encode())])
def test_any_console_encoding_serves(etcdre_command, model, write_lines, monkeypatch, format, spelling):
    monkeypatch.setattr("sys.stdout", console := io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert etcdre_command("extract", write_lines("a.jsonl", GOOD | {"id": "春"}), "-m", model, "-f", format).status == 0
    assert spelling in console.buffer.getvalue()


def test_a_closed_pipe_ends_the_run_in_silence(etcdre_command, model, corpus, monkeypatch):
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    with os.fdopen(writing_end, "w") as pipe:
        monkeypatch.setattr("sys.stdout", pipe)
        assert etcdre_command("extract", corpus, "-m", model) == (141, "", [])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line(etcdre_command, model, corpus, monkeypatch):
    with Path("/dev/full").open("w") as full:
        monkeypatch.setattr("sys.stdout", full)
        assert etcdre_command("extract", corpus, "-m", model) == (1, "", ["etcdre: No space left on device"])


@pytest.mark.parametrize("on_terminal", [True, False])
def test_one_long_meeting_shows_its_progress(etcdre_command, model, monkeypatch, on_terminal):
    monkeypatch.setattr(progress, "TERMINAL_SECONDS", 0)
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_terminal)
    Path("meeting.txt").write_text(f"{TALK}\n" * 60)
    result = etcdre_command("extract", "meeting.txt", "-m", model)
    shares = [int(share) for share in re.findall(r"Reading +(\d+)%", "\n".join(result.messages))]
    assert shares == sorted(shares)
    assert len(set(shares)) > 3
    assert shares[-1] == 100
    assert "Reading" not in result.out
    assert etcdre_command("extract", "meeting.txt", "-m", model, "-q").messages == []


def test_an_unknown_device_gets_one_line(etcdre_command, model, corpus):
    result = etcdre_command("extract", corpus, "-m", model, "--device", "gpu")
    assert (result.status, len(result.messages)) == (1, 1)
    assert "'gpu' cannot be used" in result.messages[0]
