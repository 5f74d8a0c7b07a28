import io
import json
import subprocess
import sys

import pytest

from etcdre import InputError, export


@pytest.mark.parametrize(
    ("name", "expected"),
    [("a.txt", "table"), ("a.b.JSONL", "jsonl"), ("a.csv", "csv"), ("a.graphml", "graphml"), ("a.ttl", "turtle"),
     ("a.cypher", "cypher"), ("a.htm", "html")],
)  # fmt: skip
def test_the_extension_names_the_format(name, expected):
    assert export.format_of(name) == expected


@pytest.mark.parametrize(("name", "cause"), [("a.xlsx", "extension .xlsx"), ("facts", "no extension")])
def test_an_unknown_extension_is_refused_with_the_known_ones(name, cause):
    with pytest.raises(InputError, match=rf"^{name}: .*{cause}.*\.csv"):
        export.format_of(name)


def test_an_unknown_format_leaves_no_file(call, tmp_path):
    with pytest.raises(InputError, match="choose from table"):
        export.save(call, tmp_path / "a.csv", "excel")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", export.FORMATS)
def test_each_record_is_written_before_the_next_is_read(format, call):
    stream = io.StringIO()

    def records():
        for name in ("first-id", "second-id"):
            yield {**call, "id": name}
            assert name in stream.getvalue()

    export.write(records(), format, stream)
    assert "second-id" in stream.getvalue()


@pytest.mark.parametrize("format", export.FORMATS)
def test_one_record_is_a_list_of_one_and_null_fields_are_absent(format, prose):
    one, many = io.StringIO(), io.StringIO()
    export.write(prose, format, one)
    export.write([{**prose, "turns": None, "entities": None}], format, many)
    assert one.getvalue() == many.getvalue()


@pytest.mark.parametrize("format", export.FORMATS)
def test_a_faulty_record_leaves_the_earlier_file(format, call, tmp_path):
    path = tmp_path / "facts"
    path.write_text("earlier")
    with pytest.raises(InputError, match='needs a string "object"'):
        export.save([call, {"text": "", "relations": [{"subject": "a"}]}], path, format)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("format", export.FORMATS)
def test_an_id_from_an_undecodable_file_name_can_be_written(format, call, tmp_path):
    export.save({**call, "id": "caf\udce9.txt"}, tmp_path / "facts", format)
    assert "udce9.txt" in (tmp_path / "facts").read_text(encoding="utf-8")


def test_json_lines_give_the_records_back(call, prose, awkward, tmp_path):
    records = [{**call, "own field": [1]}, prose, awkward]
    export.save(records, tmp_path / "a.jsonl")
    assert [json.loads(line) for line in (tmp_path / "a.jsonl").read_text(encoding="utf-8").splitlines()] == records


def test_importing_needs_no_large_library():
    code = "import sys, etcdre.export; print(sys.modules.keys() & {'torch', 'pandas', 'networkx', 'numpy'})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
