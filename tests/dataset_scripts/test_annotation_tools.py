import json

import pytest

from etcdre.dataset_scripts import DataFaultsError, load_records

TALK = "Ana: 🎉 Ben owns the audit.\nBen: And I use Jira."
TURNS = [{"speaker": "Ana", "text": "🎉 Ben owns the audit."}, {"speaker": "Ben", "text": "And I use Jira."}]
MARKS = [("Ben ", "STAFF"), ("audit", "TASK"), ("Ben:", "STAFF"), ("Jira", "TOOL")]
ARROWS = [(0, "owns", 1), (2, "uses", 3)]
EXPECTED = {
    "id": "1",
    "turns": TURNS,
    "entities": [{"name": "Ben", "type": "STAFF"}, {"name": "audit", "type": "TASK"}, {"name": "Jira", "type": "TOOL"}],
    "relations": [
        {"subject": "Ben", "relation": "owns", "object": "audit"},
        {"subject": "Ben", "relation": "uses", "object": "Jira"},
    ],
}


def doccano(text, marks=(), arrows=()):
    entities = []
    for index, (phrase, label) in enumerate(marks):
        start = len(text[: text.index(phrase)].encode("utf-16-le")) // 2
        entities.append({"id": index, "label": label, "start_offset": start, "end_offset": start + len(phrase)})
    relations = [{"id": 0, "from_id": source, "to_id": target, "type": name} for source, name, target in arrows]
    return {"id": 1, "text": text, "entities": entities, "relations": relations, "Comments": []}


def label_studio(text, marks=(), arrows=(), direction="right"):
    result = []
    for index, (phrase, label) in enumerate(marks):
        value = {"start": text.index(phrase), "end": text.index(phrase) + len(phrase), "labels": [label]}
        result.append({"id": f"r{index}", "type": "labels", "from_name": "label", "to_name": "text", "value": value})
    result += [
        {"type": "relation", "from_id": f"r{source}", "to_id": f"r{target}", "direction": direction, "labels": [name]}
        for source, name, target in arrows
    ]
    return {"id": 1, "data": {"text": text, "source": "call"}, "annotations": [{"result": result}]}


@pytest.fixture
def load(tmp_path):
    def write_and_load(*items, **options):
        as_list = "data" in items[0]
        path = tmp_path / ("project.json" if as_list else "admin.jsonl")
        path.write_text(json.dumps(items) if as_list else "\n".join(map(json.dumps, items)))
        return load_records(path, **options)

    return write_and_load


@pytest.mark.parametrize("export", [doccano, label_studio])
def test_a_conversation_keeps_its_speakers_as_entities(load, export):
    unmarked, marked = load(export("Cy: Lunch?"), export(TALK, MARKS, ARROWS))
    assert marked == EXPECTED
    assert unmarked == {"id": "1", "turns": [{"speaker": "Cy", "text": "Lunch?"}], "entities": [], "relations": []}


@pytest.mark.parametrize("export", [doccano, label_studio])
def test_a_colon_does_not_turn_a_sentence_into_a_conversation(load, export):
    texts = ["Update: Ben owns the audit.", "Rain is due.", "So is snow."]
    records = load(export(texts[0], MARKS[:2], ARROWS[:1]), *map(export, texts[1:]))
    assert [record["text"] for record in records] == texts
    assert records[0]["relations"] == EXPECTED["relations"][:1]


@pytest.mark.parametrize("export", [doccano, label_studio])
def test_all_faults_of_an_export_are_listed(load, export):
    with pytest.raises(DataFaultsError) as caught:
        load(export(TALK, MARKS, [(0, "owns", 9), (2, "use", 3)]), known_relations=["owns", "uses"])
    lost, unknown = caught.value.faults
    assert "9" in lost.fault
    assert "did you mean 'uses'" in unknown.fault


def test_doccano_offsets_outside_the_text_are_a_fault(load):
    with pytest.raises(DataFaultsError, match=r"admin\.jsonl:1: .*outside the text"):
        load({**doccano(TALK, MARKS), "text": "Ana: Hi."})


def test_an_export_without_relations_is_refused(load):
    with pytest.raises(DataFaultsError, match=r"JSONL\(relation\)"):
        load({"id": 1, "text": "Ben is here.", "label": [[0, 3, "STAFF"]]})


@pytest.mark.parametrize(("direction", "subjects"), [("left", ["audit"]), ("bi", ["Ben", "audit"])])
def test_label_studio_arrows_keep_their_direction(load, direction, subjects):
    [record] = load(label_studio(TALK, MARKS, ARROWS[:1], direction))
    assert [fact["subject"] for fact in record["relations"]] == subjects


def test_label_studio_tasks_that_nobody_labelled_are_not_taught_as_empty(load, caplog):
    task = label_studio(TALK, MARKS, ARROWS)
    task["annotations"] = [{"result": []}, *task["annotations"], {"result": [], "was_cancelled": True}]
    assert load(task, {**task, "annotations": []}) == [EXPECTED]
    assert "1 of 2" in caplog.text


def test_label_studio_paragraphs_are_turns(load):
    task = label_studio(TALK, MARKS, ARROWS)
    task["data"] = {"dialogue": [{"author": turn["speaker"], "text": turn["text"]} for turn in TURNS]}
    for result, (phrase, label) in zip(task["annotations"][0]["result"], MARKS, strict=False):
        result.update(type="paragraphlabels", value={"text": phrase, "paragraphlabels": [label]})
    assert load(task) == [EXPECTED]
