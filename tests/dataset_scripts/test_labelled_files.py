import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from etcdre.dataset_scripts import DataFaultsError, load_records
from etcdre.records import InputError, check_record

TURNS = [{"speaker": "Zoë", "text": "My brother Tom lives in Oslo."}]
FACT = {"subject": "Zoë", "relation": "per:siblings", "object": "Tom", "trigger": "brother"}
GOOD = {"turns": TURNS, "entities": [{"name": "Tom", "type": "PER"}], "relations": [FACT]}


def write(path, *items):
    path.write_text("\n".join(item if isinstance(item, str) else json.dumps(item) for item in items))
    return path


def faults_of(path, **options):
    with pytest.raises(DataFaultsError) as caught:
        load_records(path, **options)
    assert str(caught.value).splitlines() == [f"{path}:{each.line}: {each.fault}" for each in caught.value.faults]
    return [(each.line, each.fault) for each in caught.value.faults]


def test_inverses_are_added_only_to_a_conversation_without_pairs(tmp_path):
    with_pairs = {**GOOD, "pairs": [{"subject": "Zoë", "object": "Tom"}]}
    prose = {"text": "Zoë has a brother, Tom.", "relations": [FACT]}
    records = load_records(write(tmp_path / "in.jsonl", GOOD, with_pairs, prose))
    assert records[0]["relations"] == [FACT, {**FACT, "subject": "Tom", "object": "Zoë"}]
    assert records[1:] == [with_pairs, prose]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.jsonl", f"\n{json.dumps(GOOD, ensure_ascii=False)}\n\n"),
        ("in.json", json.dumps([GOOD], ensure_ascii=False)),
        ("in.jsonl", json.dumps([GOOD], ensure_ascii=False)),
        ("in.json", json.dumps([GOOD], ensure_ascii=False, indent=2)),
        ("in.json", json.dumps(GOOD, ensure_ascii=False, indent=2)),
    ],
)
def test_any_way_of_saving_gives_the_same_records(tmp_path, name, content, encoding):
    (tmp_path / name).write_text(content, encoding=encoding, newline="\r\n")
    assert load_records(tmp_path / name) == load_records(write(tmp_path / "clean.jsonl", GOOD))


def test_corrected_output_is_training_data(tmp_path):
    output = {
        "turns": [{"speaker": "Speaker 1", "text": "I'm a vet.", "time": 1.5}],
        "entities": [{"name": "Ingrid Olsen", "aliases": ["Speaker 1"]}, {"name": "vet", "type": "STRING"}],
        "relations": [
            {
                "subject": "Ingrid Olsen",
                "relation": "per:title",
                "object": "vet",
                "score": 0.9,
                "evidence": [{"turn": 0, "start": 0, "end": 3}],
            }
        ],
    }
    assert load_records(write(tmp_path / "out.jsonl", output)) == [output]


def test_every_fault_is_listed_with_its_line(tmp_path):
    path = write(
        tmp_path / "in.jsonl",
        '{"turns": [',
        GOOD,
        {**GOOD, "entities": [{"name": "Tom"}, {"name": "Bergen"}], "relations": [{**FACT, "trigger": "sister"}]},
        "",
        {**GOOD, "pairs": [{"subject": "Zoe", "object": "Tomm"}]},
        {"text": "Oslo is in Norway.", "relations": [{"subject": "Oslo", "relation": "in", "object": "Sweden"}]},
        {**GOOD, "relations": [{**FACT, "relation": "per:sibling"}]},
        {"turns": "Zoë: hi"},
    )
    assert faults_of(path, known_relations=["per:siblings", "in"]) == [
        (1, "broken JSON at column 12: Expecting value"),
        (3, "entities[1]: 'Bergen' does not occur in the text"),
        (3, "relations[0]: the trigger 'sister' does not occur in the text"),
        (5, "pairs[0]: the subject 'Zoe' names no entity of this record; did you mean 'Zoë'?"),
        (5, "pairs[0]: the object 'Tomm' names no entity of this record; did you mean 'Tom'?"),
        (5, "relations[0]: 'Zoë' to 'Tom' is not among this record's \"pairs\""),
        (6, "relations[0]: the object 'Sweden' does not occur in the text"),
        (7, "relations[0]: unknown relation 'per:sibling'; did you mean 'per:siblings'?"),
        (8, '"turns" must be a list, not str'),
    ]


def test_a_name_inside_another_word_is_not_in_a_conversation(tmp_path):
    record = {
        "turns": [{"speaker": "Bo", "text": "Planning with TOM."}],
        "entities": [{"name": "Ann"}, {"name": "Tom"}],
    }
    assert faults_of(write(tmp_path / "in.jsonl", record)) == [
        (1, "entities[0]: 'Ann' occurs only inside a longer word")
    ]


def test_a_fault_in_a_json_list_has_its_line_and_place(tmp_path):
    path = write(tmp_path / "in.json", "[", f"{json.dumps(GOOD)},", "", '{"text": 3}', "]")
    assert faults_of(path) == [(4, 'item 2: the record needs a string "text", and has 3')]
    with pytest.raises(InputError, match=r"in\.json:3: broken JSON"):
        load_records(write(path, "[", '{"text": "a"}', '{"text": "b"}', "]"))


@pytest.mark.parametrize("content", ["", "\n \n", "[]"])
def test_an_empty_file_is_refused(tmp_path, content):
    with pytest.raises(InputError, match="holds no records"):
        load_records(write(tmp_path / "in.json", content))


def test_a_folder_has_a_file_for_each_split(tmp_path):
    write(tmp_path / "train.jsonl", {"text": "a"}, {"text": "b"})
    write(tmp_path / "Dev.json", {"text": "c"})
    assert load_records(tmp_path, split="validation") == [{"text": "c"}]
    assert load_records(f"{tmp_path}:train[1:]") == load_records(f"{tmp_path}/train.jsonl[1:]") == [{"text": "b"}]


FIELDS = """id text turns speaker entities name pairs relations subject object relation triple_list data annotations
result type value start_offset end_offset label from_id to_id"""
JSON_VALUES = st.recursive(
    st.none() | st.integers(-1, 3) | st.sampled_from(["", "a", "A: b", "labels", "relation"]),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.sampled_from(FIELDS.split()), values, max_size=5),
)


@settings(derandomize=True, max_examples=200, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(JSON_VALUES, max_size=2))
def test_any_json_gives_sound_records_or_a_located_fault(tmp_path, items):
    path = write(tmp_path / "in.jsonl", *map(json.dumps, items))
    try:
        records = load_records(path)
    except InputError as error:
        assert error.source == str(path)
    else:
        assert records == [check_record(record) for record in records]
