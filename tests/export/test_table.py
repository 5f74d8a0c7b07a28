import io
import os
import unicodedata

import pytest

from etcdre import export
from etcdre.export.wording import PHRASES
from etcdre.relation_scheme import DIALOGRE_RELATIONS


def piped(records):
    stream = io.StringIO()
    export.write(records, "table", stream)
    return stream.getvalue()


@pytest.fixture
def on_terminal(monkeypatch):
    def lines(records, columns):
        stream = io.StringIO()
        stream.isatty, stream.fileno = lambda: True, lambda: 1
        with monkeypatch.context() as patch:
            patch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((columns, 24)))
            export.write(records, "table", stream)
        return stream.getvalue().splitlines()

    return lines


def cells(text):
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def facts(*triples):
    relations = [{"subject": s, "relation": r, "object": o, "score": 0.5} for s, r, o in triples]
    return {"text": "", "relations": relations}


def test_the_table_shows_direction_evidence_and_aliases(call, prose):
    assert piped([call, prose, {"id": "quiet.txt", "turns": []}]).splitlines() == [
        "call: 3 facts found",
        "",
        "Subject  Relation                           Object  Score",
        "-------  ---------------------------------  ------  -----",
        "Ana      has parent (per:parents)           Tom     0.97",
        '    [0:12] Speaker 1: "My father Tom is here." (also 1:02:05)',
        "Zoë      has boss (per:boss)                Ida     0.60",
        '    [turn 1] Zoë: "My boss is Ida."',
        "Tom      lives in (per:place_of_residence)  Oslo    -",
        "",
        "Also called",
        "    Ana: Speaker 1, Annie",
        "",
        "document 2: 1 fact found",
        "",
        "Subject         Relation    Object  Score",
        "--------------  ----------  ------  -----",
        "Aarhus Airport  cityServed  Aarhus  0.90",
        '    "Aarhus Airport serves Aarhus."',
        "",
        "quiet.txt: no facts found",
    ]


def test_every_relation_has_its_own_phrase():
    assert len({PHRASES[relation] for relation in DIALOGRE_RELATIONS}) == len(DIALOGRE_RELATIONS)


def test_users_text_gives_the_terminal_no_orders(awkward):
    table = piped([awkward, {**facts(("\u202eevil", "\x9b1m", "\x7f")), "id": "\x1b]0;title\x07"}])
    assert all(character.isprintable() or character == "\n" for character in table)
    assert all(shown in table for shown in (r"\x1b[2J\x07", r"two\nlines", r"\u202eevil", "=1+1", "😀 李雷"))


def test_wide_and_combining_characters_keep_the_columns():
    rows = piped(facts(("李雷", "a", "😀"), ("Zoe\u0308", "b", "東京都庁"), ("Ana", "c", "Tom"))).splitlines()[-3:]
    assert len({cells(row) for row in rows}) == 1


@pytest.mark.parametrize("columns", [40, 80, 120])
def test_long_text_wraps_to_the_terminal_and_none_is_lost(on_terminal, awkward, columns):
    record = facts(("Wolfgang Amadeus " * 6, "per:employee_or_member_of", "東京" * 50), ("@" * 300, "b", "c"))
    record["text"] = "§ word " * 40
    record["relations"][0]["evidence"] = [{"start": 0, "end": len(record["text"])}]
    lines = on_terminal(record, columns)
    assert max(map(cells, lines + on_terminal(awkward, columns))) <= columns
    assert ["".join(lines).count(character) for character in "W東@§"] == [6, 50, 300, 40]


def test_names_wrap_before_a_label_is_broken(on_terminal):
    record = facts(("Maria del Carmen Fernandez Ruiz", "per:employee_or_member_of", "The Royal Society of Chemistry"))
    assert "(per:employee_or_member_of)" in "\n".join(on_terminal(record, 80))
