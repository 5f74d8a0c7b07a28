import io
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etcdre import text_files
from etcdre.records import InputError
from etcdre.text_files import decode_text, read_json_lines, read_lines, read_text

SAVED_AS = [
    ("", "utf-8"),
    ("\ufeff", "utf-8"),
    ("\ufeff", "utf-16-le"),
    ("\ufeff", "utf-16-be"),
    ("", "windows-1252"),
]


@pytest.mark.parametrize(("mark", "encoding"), SAVED_AS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", ["", "é", "Zoë: ça va?\n", "A: “it’s” €5…\n\nB: Søren\n"])
def test_every_way_of_saving_gives_the_same_text(text, line_end, mark, encoding, caplog):
    data = (mark + text.replace("\n", line_end)).encode(encoding)
    assert decode_text(data) == text
    assert list(read_lines(io.BytesIO(data))) == [(n, line) for n, line in enumerate(text.split("\n"), 1) if line]
    assert not caplog.records


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")), st.sampled_from(SAVED_AS[:4]))
def test_any_unicode_survives_and_only_line_ends_split(text, saved_as):
    mark, encoding = saved_as
    data = (mark + text).encode(encoding)
    assert decode_text(data) == text
    assert [line for _, line in read_lines(io.BytesIO(data))] == [line for line in text.split("\n") if line.strip()]


@pytest.mark.parametrize(
    "data",
    [
        b"PK\x03\x04\x14\x00\x00",
        "Ana: hi".encode("utf-16-le"),
        "Ana: hi".encode("utf-16")[:-1],
        b"\x81\x8d\x90",
        b"\xef\xbb\xbfZo\xeb",
    ],
)
def test_what_is_not_text_is_refused_whole_and_streamed(data):
    with pytest.raises(InputError, match="save it as UTF-8"):
        decode_text(data)
    with pytest.raises(InputError, match="save it as UTF-8"):
        list(read_lines(io.BytesIO(data)))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path in (tmp_path / "gone.txt", tmp_path):
        with pytest.raises(InputError, match="cannot be read") as caught:
            read_text(path)
        assert caught.value.source == str(path)


def test_the_limit_is_on_a_whole_file_but_on_each_streamed_line(monkeypatch):
    monkeypatch.setattr(text_files, "MAX_TEXT_BYTES", 20)
    with pytest.raises(InputError, match="limit"):
        read_text(io.BytesIO(b"short\n" * 10))
    assert len(list(read_lines(io.BytesIO(b"short\n" * 10)))) == 10
    with pytest.raises(InputError, match=":2: larger than the limit"):
        list(read_lines(io.BytesIO(b"short\n" + b"x" * 30)))


@pytest.mark.parametrize(
    ("bad", "message"), [('{"text": ', "broken JSON"), ("[" * 5000, "broken JSON"), ('{"id": 1}', "a record needs")]
)
def test_json_lines_names_the_faulty_line_after_giving_the_good_ones(tmp_path, bad, message):
    path = tmp_path / "in.jsonl"
    path.write_text(f'{{"text": "a"}}\n\n{bad}\n')
    records = read_json_lines(path)
    assert next(records) == (1, {"text": "a"})
    with pytest.raises(InputError, match=rf"in\.jsonl:3: {message}"):
        next(records)


def test_a_stream_is_left_open():
    stream = io.BytesIO(b'{"text": "a"}\n')
    assert list(read_json_lines(stream)) == [(1, {"text": "a"})]
    assert not stream.closed


def test_json_lines_are_read_in_flat_memory(tmp_path):
    path = tmp_path / "big.jsonl"
    path.write_text(f'{{"text": "{"x" * 5000}"}}\n' * 1000)
    tracemalloc.start()
    count = sum(1 for _ in read_json_lines(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1000
    assert peak < path.stat().st_size / 10
