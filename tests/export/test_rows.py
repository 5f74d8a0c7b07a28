"""CSV and the pandas frame."""

import codecs
import csv
import io

import pandas

from etcdre import export


def test_a_csv_row_holds_a_fact_and_its_evidence(call, prose, tmp_path):
    export.save([call, prose], tmp_path / "a.csv")
    frame = pandas.read_csv(tmp_path / "a.csv")
    assert frame.iloc[0].dropna().to_dict() == {
        "document": "call", "subject": "Ana", "relation": "per:parents", "object": "Tom", "score": 0.97,
        "trigger": "father", "turn": 0, "time": 12.5, "speaker": "Speaker 1", "quote": "My father Tom is here.",
        "subject_type": "PER", "object_type": "PER", "subject_aliases": "Speaker 1; Annie", "document_number": 1,
    }  # fmt: skip
    assert frame["score"].isna().tolist() == [False, False, True, False]
    assert frame["quote"].iloc[-1] == "Aarhus Airport serves Aarhus."


def test_only_a_file_starts_with_the_mark_that_excel_needs(call, tmp_path):
    stream = io.StringIO()
    export.write(call, "csv", stream)
    export.save(call, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == codecs.BOM_UTF8 + stream.getvalue().encode()


def test_no_cell_is_a_formula_and_other_text_is_unchanged(awkward, tmp_path):
    awkward["turns"].append({"speaker": " =A1", "text": ""})
    awkward["relations"].append({"subject": " =A1", "relation": "\t=A2", "object": "@x"})
    export.save(awkward, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert not [cell for row in rows for cell in row.values() if cell.lstrip().startswith(tuple("=+-@"))]
    changed = {name: f"'{name}" for name in ("=1+1", "@x", "+47 555", "-2+3", " =A1")}
    changed |= {"\x1b[2J\x07": r"\x1b[2J\x07", "nul\x00": r"nul\x00"}
    expected = [changed.get(fact["subject"], fact["subject"]) for fact in awkward["relations"]]
    assert [row["subject"] for row in rows] == expected == pandas.read_csv(tmp_path / "a.csv")["subject"].tolist()


def test_the_frame_keeps_text_exact_and_numbers_numeric(call, awkward, triples):
    frame = export.to_pandas(iter([call, awkward]))
    assert list(zip(frame.subject, frame.relation, frame.object, strict=True)) == triples(call) + triples(awkward)
    assert frame.subject_aliases[:2].tolist() == [["Speaker 1", "Annie"], []]
    assert frame.turn[:3].tolist() == [0, 1, pandas.NA]
    assert frame.query("score > 0.9").object.tolist() == ["Tom"]


def test_without_facts_the_columns_remain(call, tmp_path):
    export.save([], tmp_path / "a.csv")
    empty = export.to_pandas({"turns": []})
    assert empty.dtypes.to_dict() == export.to_pandas(call).dtypes.to_dict()
    assert list(pandas.read_csv(tmp_path / "a.csv").columns) == list(empty.columns)
