import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_talk import conversations

from etcdre.records import InputError

TALK = [("Ana", "Hi, I live in Oslo."), ("Ben", "Since when?")]


@pytest.mark.parametrize(
    "text",
    [
        'speaker,text\nAna,"Hi, I live in Oslo."\nBen,Since when?',
        "speaker,text\nAna,Hi, I live in Oslo.\nBen,Since when?",
        'Speaker Name, Text\nAna, "Hi, I live in Oslo."\nBen, Since when?',
        "sep=;\nSPEAKER;UTTERANCE\nAna;Hi, I live in Oslo.\nBen;Since when?",
        "Call, 4 May;;\n;;\n;Text;Name\n;Hi, I live in Oslo.;Ana\n;;\n;Since when?;Ben\n;;",
        'role\tname\tcontent\nuser\tAna\t"Hi, I live\nin Oslo."\nuser\tBen\tSince when?',
        'speaker,text\nAna:,"Hi,"\n,I live in Oslo.\nspeaker,text\nBen:,Since when?',
        "# Call\n\n| Speaker | Text |\n|:--|---|\n| **Ana** | Hi, I live in Oslo. |\n| Ben | Since when? |\n\nThe end.",
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "<stdin>"])
def test_tables_with_a_header(turns, text, name):
    assert turns(text, name) == [(*turn, None) for turn in TALK]


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ('Ana,"Hi, I live in Oslo."\nBen,Since when?', [None, None]),
        ("1;Ana;Hi, I live in Oslo.\n2;Ben;Since when?", [None, None]),
        ("Call\n0:05\tAna\tHi, I live in Oslo.\n0:09\tBen\tSince when?", [5, 9]),
        ("Tid;Taler;Tekst\n1,5;Ana;Hi, I live in Oslo.\n2,25;Ben;Since when?", [1.5, 2.25]),
    ],
)
def test_tables_without_a_known_header(turns, text, times):
    assert turns(text, "a.csv") == [(*turn, time) for turn, time in zip(TALK, times, strict=True)]


@pytest.mark.parametrize(
    ("header", "values", "seconds"),
    [
        ("Start (s)", ["1.5", "62"], [1.5, 62]),
        ("start_ms", ["1500", "62000"], [1.5, 62]),
        ("Time", ["00:01.5", "0:01:02"], [1.5, 62]),
        ("Time", ["11:59:00 AM", "12:00 PM"], [43140, 43200]),
        ("timestamp", ["2024-05-31T14:30:00Z", "2024-05-31T16:31:00+02:00"], [0, 60]),
        ("timestamp", ["31.05.2024 14:30", "31.05.2024 14:31"], [0, 60]),
        ("timestamp", ["1717165800000", "1717165860000"], [0, 60]),
        ("time", ["", "noon"], [None, None]),
    ],
)
def test_times(turns, caplog, header, values, seconds):
    text = f"{header};speaker;text\n{values[0]};Ana;Hi.\n{values[1]};Ben;Hi."
    assert [time for *_, time in turns(text)] == seconds
    assert ("'noon'" in caplog.text) == ("noon" in values)


def test_tsv_without_quoting(turns):
    assert turns('speaker\ttext\nAna\t"Go" he said.\nBen\tWhy?', "a.tsv")[0][1] == '"Go" he said.'


def test_several_conversations_and_prose(read):
    text = "call_id,speaker,text\nx,Ana,Hi.\ny,Kim,Yes.\nx,Ben,Hello."
    assert [(record["id"], len(record["turns"])) for record in read(text)] == [("x", 2), ("y", 1)]
    assert read("Text\nOne, two.\nThree.", "a.csv", prose=True) == [
        {"id": "a#1", "text": "One, two."},
        {"id": "a#2", "text": "Three."},
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start,end,text\n0,1,Hello there.", "cannot tell which columns"),
        ("Ana,Oslo,Hello there.\nBen,Rome,Hi there.", "cannot tell which columns"),
        ("Taler,Tekst\nAna,Hello there.", "cannot tell which columns"),
        ("Ana: Hi, dear Ben.\nBen: Hello, Ana.", "cannot tell which columns"),
        ("speaker,text\n", "no rows"),
        ("speaker,text\n,Hello.", "names no speakers"),
        ('speaker,text\nAna,Hi.\nBen,"Open\nAna,Lost?', "a.csv:3: a quoted cell"),
        ("speaker,text,time\nAna,Hi, Ben.,3", "a.csv:2: has 4 cells"),
        ("speaker,text\nAna,Hi.\nBen;Lost?\nAna,Bye.", "a.csv:3: has too few cells"),
        ("speaker,text\nAna," + "a" * 200_000, "a.csv:2: a cell is longer"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "a.csv")


@settings(derandomize=True, deadline=None, max_examples=100)
@given(conversations(), st.sampled_from(",;\t"), st.permutations(range(3)), st.booleans(), st.booleans())
def test_any_table_that_a_spreadsheet_saves(turns, talk, separator, order, has_header, quotes_all):
    expected = [(*turn, n + 0.5) for n, turn in enumerate(talk)]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL if quotes_all else csv.QUOTE_MINIMAL)
    writer.writerows([row[index] for index in order] for row in [("Speaker", "Text", "Time")] * has_header + expected)
    assert turns(file.getvalue(), "a.csv") == expected
