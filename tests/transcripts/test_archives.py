import io
import struct
import tracemalloc
import zipfile

import docx
import pytest
from docx.oxml import OxmlElement
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_talk import conversations

from etcdre.records import InputError
from etcdre.text_files import MAX_TEXT_BYTES

CHAT = "31/05/2024, 14:30 - Ana: Hi.\n"


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def word(*paragraphs):
    document = docx.Document()
    document.add_heading("Apollo: kick-off")
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return document


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


@settings(derandomize=True, deadline=None, max_examples=15)
@given(
    conversations(),
    st.sampled_from(["\n{s}   0:{t:02}\n{x}", "0:0:{t}.0 --> 0:1:0.0\n{s}\n{x}", "00:00:{t:02} {s}\n{x}"]),
)
def test_teams_and_word_layouts(turns, talk, layout):
    paragraphs = [layout.format(s=speaker, x=text, t=n) for n, (speaker, text) in enumerate(talk)]
    document = word(
        "May 4, 2024, 10:00AM", "45m 12s", "Zoë started transcription", *paragraphs, "Zoë stopped transcription"
    )
    assert turns(saved(document)) == [(*turn, n) for n, turn in enumerate(talk)]


@pytest.mark.parametrize("header", [[], [("Speaker", "Text")]])
def test_a_word_table(turns, header):
    talk = [("Ana", "Hi, Ben."), ("Ben", '"Hi" yourself.'), ("Ana", "Oslo: cold.")]
    document = word()
    table = document.add_table(0, 2)
    for row in header + talk:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    assert turns(saved(document), "a.docx") == [(*turn, None) for turn in talk]


def test_tracked_changes_are_read_as_accepted(turns):
    document = word()
    paragraph = document.add_paragraph("Ana: I live in ")
    for change, text in (("w:del", "Rome"), ("w:ins", "Oslo")):
        element = OxmlElement(change)
        element.append(paragraph.add_run(text).element)
        paragraph._p.append(element)
    assert turns(saved(document)) == [("Ana", "I live in Oslo", None)]


def test_word_prose(read):
    data = saved(word("Tom lives in Oslo.", "He is a cook."))
    assert read(data, "a.docx", prose=True)[0]["text"].endswith("kick-off\n\nTom lives in Oslo.\n\nHe is a cook.")
    with pytest.raises(InputError, match=r"^a\.docx: names no speakers"):
        read(data, "a.docx")


def test_a_zipped_chat(turns):
    assert turns(zipped({"_chat.txt": CHAT, "notes.txt": "x", "1.jpg": b"\0"}), "a.zip") == [("Ana", "Hi.", 0)]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": CHAT, "b.txt": CHAT}, "holds 2 text files"),
        ({"[Content_Types].xml": "<a/>", "xl/workbook.xml": "<a/>"}, "save a spreadsheet as CSV"),
        ({"[Content_Types].xml": "<a", "word/document.xml": "<a"}, "damaged Word document"),
        ({"[Content_Types].xml": "", "word/document.xml": "<p/>" * 3_000_001}, "XML tags"),
    ],
)
def test_refusals(read, files, message):
    with pytest.raises(InputError, match=message):
        read(zipped(files), "a.docx")


def test_a_zip_bomb_is_not_unpacked_even_if_it_understates_its_size(read):
    honest = zipped({"[Content_Types].xml": "", "word/document.xml": b" " * (MAX_TEXT_BYTES + 1)})
    lying = honest.replace(struct.pack("<I", MAX_TEXT_BYTES + 1), struct.pack("<I", 100))
    tracemalloc.start()
    try:
        for data, message in ((honest, "unpacks to more than the limit"), (lying, "damaged")):
            with pytest.raises(InputError, match=message):
                read(data, "a.docx")
        # Reading reserves room for a file of the largest size; unpacking would take as much again.
        assert tracemalloc.get_traced_memory()[1] < 1.2 * MAX_TEXT_BYTES
    finally:
        tracemalloc.stop()


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(4, 140), st.integers(0, 255))
def test_a_damaged_archive_gives_the_chat_or_a_message(read, place, byte):
    data = bytearray(zipped({"_chat.txt": CHAT}))
    data[place] = byte
    errors = []
    records = read(bytes(data), "a.zip", on_error=errors.append)
    assert errors or records[0]["turns"][0]["text"] == "Hi."
