"""Check drafts written as data/everyday/GUIDE.md describes, and print them as records.

python -m etcdre.dataset_scripts.everyday_drafts DRAFT... > out.jsonl
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from etcdre.dataset_scripts.faults import DataFaultsError, suggestion
from etcdre.records import InputError, Record, Relation, Turn, located
from etcdre.relation_scheme import ALIAS_RELATION, DIALOGRE_RELATIONS, ENTITY_TYPES, PERSON, with_inverses
from etcdre.text_files import read_text

# The types that each relation's object may have. The subject is always a person.
OBJECT_TYPES = {name: (PERSON,) for name in DIALOGRE_RELATIONS if name.startswith("per:")} | {
    ALIAS_RELATION: (PERSON, "STRING"),
    **dict.fromkeys(["per:place_of_residence", "per:place_of_birth", "per:visited_place"], ("GPE",)),
    **dict.fromkeys(["per:origin", "per:place_of_work"], ("GPE", "STRING")),
    **dict.fromkeys(["per:employee_or_member_of", "per:schools_attended"], ("ORG",)),
    **dict.fromkeys(["per:title", "per:major", "per:works", "per:pet"], ("STRING",)),
    **dict.fromkeys(["per:age", "per:date_of_birth"], ("VALUE",)),
}

_DIALOGUE = re.compile(r"(?:^.*\S.*\n?)+", re.MULTILINE)


def read_drafts(path: Path) -> list[Record]:
    """A draft file's dialogues, inverse relations added, or `DataFaultsError` with the first fault of each."""
    text = read_text(path)
    records: list[Record] = []
    faults = []
    for number, dialogue in enumerate(_DIALOGUE.finditer(text), 1):
        first_line = text.count("\n", 0, dialogue.start()) + 1
        try:
            with located(path, first_line):
                records.append({"id": f"{path.stem}-{number:03d}", **_record(dialogue[0], first_line)})
        except InputError as fault:
            faults.append(fault)
    if faults:
        raise DataFaultsError(faults)
    return records


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Check drafts of everyday dialogues and print them as JSON Lines.")
    parser.add_argument("drafts", nargs="+", type=Path)
    status = 0
    for path in parser.parse_args(arguments).drafts:
        try:
            print(*(json.dumps(record, ensure_ascii=False) for record in read_drafts(path)), sep="\n")
        except InputError as error:
            print(error, file=sys.stderr)
            status = 1
    return status


def _record(draft: str, first_line: int) -> Record:
    lines = [(number, *line.partition(": ")[::2]) for number, line in enumerate(draft.splitlines(), first_line)]
    turns: list[Turn] = [{"speaker": f"Speaker {key}", "text": text.strip()} for _, key, text in lines if key.isdigit()]
    types = {turn["speaker"]: PERSON for turn in turns}
    if list(types) != [f"Speaker {index + 1}" for index in range(len(types))]:
        raise InputError("number the speakers in order of appearance")
    spoken = "\n".join(turn["text"] for turn in turns)

    relations = []
    for number, key, text in lines:
        with located(line=number):
            if key == "E":
                types.update(_entities(text, spoken))
            elif key == "R":
                relations.append(_relation(text, types, spoken))
            elif not key.isdigit():
                raise InputError("a line starts with a speaker's number, E: or R:")

    relations = with_inverses(relations)
    aliases = {fact["object"] for fact in relations if fact["relation"] == ALIAS_RELATION}
    if misplaced := sorted(aliases & {fact["subject"] for fact in relations}):
        raise InputError(f"put the facts of {misplaced[0]!r} on the speaker or the fullest name")
    return {
        "turns": turns,
        "entities": [{"name": name, "type": kind} for name, kind in types.items()],
        "relations": relations,
    }


def _entities(line: str, spoken: str) -> Iterator[tuple[str, str]]:
    for item in line.split("|"):
        name, _, kind = item.strip().rpartition("=")
        if not name or kind not in ENTITY_TYPES:
            raise InputError(f"write {item.strip()!r} as NAME=TYPE, with one of {', '.join(ENTITY_TYPES)}")
        _require_spoken("entity", name, spoken)
        yield name, kind


def _relation(line: str, types: Mapping[str, str], spoken: str) -> Relation:
    fields = [re.sub(r"^S(\d+)$", r"Speaker \1", field.strip()) for field in line.split("|")]
    if len(fields) not in (3, 4):
        raise InputError("write a relation as subject | relation | object, and perhaps | trigger")
    subject, short_name, object_, trigger = [*fields, ""][:4]
    if (name := f"per:{short_name}") not in OBJECT_TYPES:
        short_names = [known.removeprefix("per:") for known in OBJECT_TYPES]
        raise InputError(f"unknown relation {short_name!r}{suggestion(short_name, short_names)}")
    if types.get(subject) != PERSON or subject == object_:
        raise InputError(f"the subject {subject!r} must be a person listed above, and not the object")
    if types.get(object_) not in OBJECT_TYPES[name]:
        raise InputError(f"the object {object_!r} must be listed above as {' or '.join(OBJECT_TYPES[name])}")
    if trigger:
        _require_spoken("trigger", trigger, spoken)
    return {"subject": subject, "relation": name, "object": object_, "trigger": trigger}


def _require_spoken(kind: str, phrase: str, spoken: str) -> None:
    if not re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", spoken):
        raise InputError(f"the {kind} {phrase!r} is not in the text")


if __name__ == "__main__":
    sys.exit(main())
