import io
import itertools
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_talk import said

from etcdre.records import InputError
from etcdre.text_files import MAX_TEXT_BYTES
from etcdre.transcripts import read_documents, transcript_files

EXAMPLES = Path(__file__).parents[2] / "examples"
CALLS = sorted(EXAMPLES.glob("call.*"))
CALL = [tuple(line.split(": ", 1)) for line in (EXAMPLES / "call.txt").read_text("utf-8").splitlines()]
LINE = '{"turns": [{"speaker": "Ana", "text": "Hi."}]}\n'


@pytest.mark.parametrize("path", CALLS, ids=lambda path: path.name)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_same_call_in_every_format_and_encoding(read, path, encoding, line_end):
    data = path.read_text("utf-8").replace("\n", line_end).encode(encoding, errors="ignore")
    for name in (path.name, "<stdin>"):
        assert [said(record["turns"]) for record in read(data, name)] == [CALL]


@pytest.mark.parametrize("name", ["call.txt", "call.srt", "call.whatsapp.txt"])
def test_no_break_spaces_and_colour_codes(read, name):
    text = (EXAMPLES / name).read_text("utf-8")
    for changed in (text.replace(": ", ":\xa0"), text.replace("Ben Carter:", "\x1b[32mBen\xa0Carter\x1b[0m:")):
        assert said(read(changed, name)[0]["turns"]) == CALL


def test_too_many_lines(read):
    with pytest.raises(InputError, match="limit of 1,000,000 lines"):
        read("A: b\n" * 1_000_001)


def test_a_file_gives_its_name_and_times():
    ((record, source, line),) = read_documents(EXAMPLES / "meeting.vtt")
    assert (record["id"], source, line) == ("meeting", str(EXAMPLES / "meeting.vtt"), None)
    assert len(record["turns"]) == 40 and len({turn["speaker"] for turn in record["turns"]}) == 4
    assert record["turns"][0]["time"] == 2


@pytest.mark.parametrize("suffix", ["txt", "vtt", "srt", "csv", "json", "jsonl", "docx"])
@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b" \r\n\r\n"])
def test_an_empty_file(read, suffix, content):
    with pytest.raises(InputError, match=rf"^a\.{suffix}: the file is empty"):
        read(content, f"a.{suffix}")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"%PDF-1.7\n", "a.txt", "is a PDF file"),
        (b"{\\rtf1 Ana: hi}", "a.txt", "is an RTF file"),
        (b"\x89PNG\r\n\0\0", "a.txt", "not text"),
        (b"Ana: hi", "a.docx", "is not a .docx file"),
    ],
)
def test_other_kinds_of_file(read, content, name, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name)


def test_faults_of_a_whole_file_go_to_on_error(tmp_path):
    with (tmp_path / "big.txt").open("wb") as big:
        big.truncate(MAX_TEXT_BYTES + 1)
    errors = []
    for name in ("absent.txt", "big.txt"):
        assert list(read_documents(tmp_path / name, on_error=errors.append)) == []
    assert "absent.txt: cannot be read" in str(errors[0]) and "big.txt: larger than the limit" in str(errors[1])


def test_the_format_can_be_forced(read):
    assert read("Ana,Hello there.\nBen,Hi.", format="csv")[0]["turns"][1] == {"speaker": "Ben", "text": "Hi."}
    with pytest.raises(InputError, match="unknown format 'pdf'"):
        read("Ana: hi", format="pdf")


def test_prose(read):
    assert read("# Tom\n\nNote: he lives in Oslo.", "a.md", prose=True) == [
        {"id": "a", "text": "# Tom\n\nNote: he lives in Oslo."}
    ]
    assert read("Tom lives in Oslo.", prose=True) == [{"id": "stdin", "text": "Tom lives in Oslo."}]
    lines = '{"text": "One.", "author": "Kim"}\n{"id": 7, "text": "Two."}'
    assert [(each["id"], each["text"]) for each in read(lines, "a.jsonl", prose=True)] == [
        ("a:1", "One."),
        ("7", "Two."),
    ]
    with pytest.raises(InputError, match=r"a\.jsonl:1: .*copylc-mini"):
        read('{"text": "One."}', "a.jsonl")


@pytest.mark.parametrize("name", ["a.jsonl", "<stdin>"])
@pytest.mark.parametrize("bad", [b'{"turns": [', b'{"turns": 3}', b'{"turns": "\x81\0"}', b"[]", b"null", b"oops"])
@pytest.mark.parametrize("place", [1, 2])
def test_a_bad_line_hides_no_other(name, bad, place):
    lines = [LINE.encode()] * 3
    lines.insert(place - 1, bad + b"\n")
    errors = []
    documents = list(read_documents(io.BytesIO(b"".join(lines)), name=name, on_error=errors.append))
    assert [document.line for document in documents] == [line for line in (1, 2, 3, 4) if line != place]
    assert [(error.source, error.line) for error in errors] == [(name, place)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_json_lines_in_any_encoding(read, encoding):
    records = read(f"\n\n\n{LINE}\n{LINE}".replace("Ana", "Zoë").replace("\n", "\r\n").encode(encoding))
    assert [(each["id"], each["turns"][0]["speaker"]) for each in records] == [("stdin:4", "Zoë"), ("stdin:6", "Zoë")]


def test_json_lines_are_streamed():
    class Endless(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            buffer[: len(LINE)] = LINE.encode()
            return len(LINE)

    documents = itertools.islice(read_documents(io.BufferedReader(Endless())), 50)
    assert [document.line for document in documents] == list(range(1, 51))


def test_our_own_records_are_left_as_they_are(read):
    turns = [{"speaker": "Ana", "text": "Tom  ."}, {"speaker": "Ana", "text": ""}]
    record = {"id": "x", "turns": turns, "entities": [{"name": "Tom"}], "topic": "family"}
    assert read(json.dumps(record), "a.jsonl") == read(json.dumps([record], indent=1), "a.json") == [record]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(CALLS), st.integers(0, 900), st.integers(0, 60), st.text('\n",:[]{}<>-0 é', max_size=4))
def test_a_damaged_file_gives_records_or_a_message(read, path, start, length, inserted):
    text = path.read_text("utf-8")
    errors = []
    records = read(text[:start] + inserted + text[start + length :], path.name, on_error=errors.append)
    assert records or errors
    assert all(str(error).startswith(path.name) and "\n" not in str(error) for error in errors)


def test_folders(tmp_path):
    for name in ["b.txt", "a/z.VTT", "a/.hidden.txt", ".git/c.txt", "~$b.docx", "c.pdf", "empty/Thumbs.db"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    skipped, errors = [], []
    paths = [tmp_path, tmp_path / "empty", tmp_path / "c.pdf"]
    files = list(transcript_files(paths, on_skip=skipped.append, on_error=errors.append))
    assert files == [tmp_path / "a/z.VTT", tmp_path / "b.txt", tmp_path / "c.pdf"]
    assert skipped == [tmp_path / "a/loop", tmp_path / "c.pdf"]
    assert [str(error) for error in errors] == [f"{tmp_path / 'empty'}: this folder holds no transcripts"]


def test_importing_loads_no_formats_library():
    code = "import sys, etcdre.transcripts; print({'torch', 'webvtt', 'docx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_public_files(data_dir):
    folder = data_dir / "transcripts"
    messages = json.loads((folder / "chat-miner/target.json").read_text("utf-8"))
    chats = [next(read_documents(path)).record["turns"] for path in (folder / "chat-miner").glob("test_*")]
    assert len(chats) == 5 and all(chat == chats[0] for chat in chats)
    assert said(chats[0]) == [(message["author"], message["message"]) for message in reversed(messages)]
    podcast = next(read_documents(folder / "podcast-namespace/example.srt")).record["turns"]
    assert {turn["speaker"] for turn in podcast} == {"Travis", "Sarah", "Gilon"}
    meeting = next(read_documents(folder / "qmsum/ES2004a.json")).record["turns"]
    assert len({turn["speaker"] for turn in meeting}) == 4 and "{" not in "".join(turn["text"] for turn in meeting)
