import json
import re

import pytest

from etcdre.dataset_scripts.catalogue import BUNDLED_DATA
from etcdre.dataset_scripts.everyday_drafts import main

DRAFT = re.search(r"```\n(.*?)```", (BUNDLED_DATA / "everyday" / "GUIDE.md").read_text(), re.DOTALL)[1]


def test_the_guides_example_becomes_a_record_with_inverses(tmp_path, capsys):
    (tmp_path / "mine.txt").write_text(DRAFT)
    assert main([str(tmp_path / "mine.txt")]) == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["id"], len(record["turns"]), len(record["entities"])) == ("mine-001", 4, 7)
    assert record["relations"][4:] == [
        {"subject": "Teodor", "relation": "per:siblings", "object": "Speaker 2", "trigger": "brother"},
        {"subject": "Leeds", "relation": "gpe:residents_of_place", "object": "Teodor", "trigger": "moved to"},
    ]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("1: Is", "2: Is", ":11: number the speakers"),
        ("Boeing=ORG", "Airbus=ORG", ":15: the entity 'Airbus' is not in the text"),
        ("Boeing=ORG", "Boeing=FIRM", ":15: write 'Boeing=FIRM' as NAME=TYPE"),
        ("siblings", "sibling", ":17: unknown relation 'sibling'; did you mean 'siblings'?"),
        ("| moved to", "| lives in", ":18: the trigger 'lives in'"),
        ("title | barista", "title | Leeds", ":19: the object 'Leeds' must be listed above as STRING"),
        ("S2 | siblings", "Wanjiru | siblings", ":11: put the facts of 'Wanjiru'"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, capsys, right, wrong, message):
    (tmp_path / "mine.txt").write_text(f"{DRAFT}\n{DRAFT.replace(right, wrong)}")
    assert main([str(tmp_path / "mine.txt")]) == 1
    assert f"mine.txt{message}" in capsys.readouterr().err
