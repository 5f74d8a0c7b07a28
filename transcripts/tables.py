"""CSV and TSV files as spreadsheets save them, and Markdown tables, into records."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, islice
from typing import Literal, NamedTuple

from etcdre.records import InputError, Record
from etcdre.speaker_labels import LabelKind, label_kind, sounds_spoken
from etcdre.transcripts.fields import CONVERSATION, SPEAKER, TEXT, TIME, field_key, find_field, in_milliseconds
from etcdre.transcripts.times import column_seconds, is_time
from etcdre.turn_joining import Fragment, join_turns

TITLE_ROWS = 30  # the header is sought among this many rows

_SEPARATORS = "\t,;|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*+\n', re.IGNORECASE)
_NO_COLUMNS = 'cannot tell which columns hold the speaker and the words: head them "speaker" and "text"'

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


class Columns(NamedTuple):
    text: int
    speaker: int | None
    time: int | None = None
    conversation: int | None = None
    header: tuple[str, ...] = ()


def has_header(text: str) -> bool:
    """Whether a text that is not named as a table starts like one."""
    for separator in _SEPARATORS:
        rows = _first_rows(text, separator)
        if found := _header(rows, False):
            line, columns = found
            are_full = [len(cells) > max(columns.text, columns.speaker or 0) for at, cells in rows if at > line]
            if 2 * sum(are_full) > len(are_full):
                return True
    return bool(_SEPARATOR_LINE.match(text))


def table_records(text: str, *, prose: bool = False) -> list[Record]:
    """A conversation, or one for each value of a column such as "call_id". With `prose`, a record for each row."""
    separators = _SEPARATORS
    if stated := _SEPARATOR_LINE.match(text):
        separators, text = stated[1], "\n" + text[stated.end() :]
    separator, first_line, columns = _layout(text, separators, prose)
    rows = [row for row in _rows(text, separator) if row[0] >= first_line and not _repeats_header(row[1], columns)]
    if not rows:
        raise InputError("the table has no rows below its header")
    cells = [_fitted(row, columns, separator) for row in rows]
    if prose or columns.speaker is None:
        return [{"text": row[columns.text].strip()} for row in cells]
    return _conversations(cells, columns, columns.speaker)


def _conversations(rows: list[list[str]], columns: Columns, speaker: int) -> list[Record]:
    groups: defaultdict[str, list[list[str]]] = defaultdict(list)
    key = ""
    for row in rows:
        key = key if columns.conversation is None else row[columns.conversation].strip() or key
        groups[key].append(row)
    if not any(row[speaker].strip() for row in rows):
        raise InputError("names no speakers: the speaker column is empty")
    records: list[Record] = []
    for key, group in groups.items():
        stamps = [None if columns.time is None else row[columns.time] for row in group]
        unit = columns.header[columns.time] if columns.header and columns.time is not None else ""
        times = column_seconds(stamps, milliseconds=in_milliseconds(unit))
        turns = join_turns(
            Fragment(row[speaker].strip(" *").removesuffix(":").strip() or None, row[columns.text], time)
            for row, time in zip(group, times, strict=True)
        )
        records.append({"id": key, "turns": turns} if key else {"turns": turns})
    return records


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that are not empty. A quotation mark that opens a field but does not close it is text, as in TSV."""
    is_quoted = separator in ",;" or not re.search(rf'(?m)(?:^|[{separator}])"(?:[^"]|"")*+"[^{separator}\n]', text)
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if is_quoted and separator != "|" else csv.QUOTE_NONE
    reader = csv.reader(io.StringIO(text), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip(" -:" if separator == "|" else None) for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        too_long = f"a cell is longer than the limit of {csv.field_size_limit():,} characters"
        unclosed = 'a quoted cell does not end at a separator; write a quotation mark inside it as ""'
        raise InputError(too_long if "limit" in str(error) else unclosed, line=line) from None


def _first_rows(text: str, separator: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(InputError):  # the separator may be the wrong one
        rows.extend(islice(_rows(text, separator), TITLE_ROWS))
    return rows


def _layout(text: str, separators: str, prose: bool) -> tuple[str, int, Columns]:
    """The separator, the first line below the header, and the columns."""
    samples = {separator: _first_rows(text, separator) for separator in separators}
    headers = [(found, each) for each, rows in samples.items() if (found := _header(rows, prose))]
    if headers:
        (line, columns), separator = min(headers, key=lambda each: (each[0][0], -len(each[0][1].header)))
        return separator, line + 1, columns
    if not any(_header(rows, True) for rows in samples.values()):
        for separator, rows in sorted(samples.items(), key=lambda sample: -len(sample[1])):
            if guessed := _guessed_columns(rows):
                return separator, *guessed
    raise InputError('has no column headed "text"' if prose else _NO_COLUMNS)


def _header(rows: list[Row], prose: bool) -> tuple[int, Columns] | None:
    for line, cells in rows:
        text, speaker, time, conversation = (
            None if (name := find_field(cells, wanted)) is None else cells.index(name)
            for wanted in (TEXT, SPEAKER, TIME, CONVERSATION)
        )
        is_speech = text is not None and cells[text].rstrip().endswith((".", "?", "!"))
        if text is not None and (speaker is not None or prose) and not is_speech:
            return line, Columns(text, speaker, time, conversation, tuple(cells))
    return None


def _guessed_columns(rows: list[Row]) -> tuple[int, Columns] | None:
    """Without a header, there must be just one column of names, and one of longer text."""
    rows = list(dropwhile(lambda row: sum(bool(cell.strip()) for cell in row[1]) < 2, rows))  # a title
    if not rows:
        return None
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    table = [[cell.strip() for cell in cells] for _, cells in rows if len(cells) == width]
    columns = [[cell for cell in column if cell] for column in zip(*table, strict=True)]
    timed = [index for index, column in enumerate(columns) if column and all(map(is_time, column[1:] or column))]
    rest = [index for index, column in enumerate(columns) if column and index not in timed]
    if len(rest) != 2 or len(table) < 0.8 * len(rows):
        return None
    named = [index for index in rest if _are_names(columns[index])]
    speaker, text = sorted(rest, key=lambda index: (index not in named, sum(map(len, set(columns[index])))))
    is_spoken = any(" " in said or not said.isascii() for said in columns[text])
    # A column that only counts the rows is no time.
    times = [index for index in timed if not all(cell.isdigit() for cell in columns[index][1:])]
    has_unknown_header = any(not is_time(table[0][index]) for index in timed if table[0][index])
    may_have_one = not timed and columns[speaker].count(table[0][speaker]) == 1 and table[0][text].isalpha()
    if not named or not is_spoken or may_have_one:
        return None
    return rows[0][0] + has_unknown_header, Columns(text, speaker, times[0] if times else None)


def _are_names(cells: list[str]) -> bool:
    are_labels = all(label_kind(cell) in (LabelKind.NAME, LabelKind.PHRASE) for cell in cells)
    return are_labels and not all(map(sounds_spoken, cells))


def _repeats_header(cells: list[str], columns: Columns) -> bool:
    return len(cells) == len(columns.header) and all(
        field_key(cell) == field_key(name) for cell, name in zip(cells, columns.header, strict=True)
    )


def _fitted(row: Row, columns: Columns, separator: str) -> list[str]:
    """A row with a cell for every column. Typed by hand, its last column may hold separators without quotes."""
    line, cells = row
    needed = max(index or 0 for index in columns[:4]) + 1
    named = max((index + 1 for index, name in enumerate(columns.header) if name.strip()), default=needed)
    if len(cells) > len(columns.header) and any(cell.strip() for cell in cells[named:]):
        if columns.text == named - 1:
            return [*cells[: columns.text], f"{separator} ".join(filter(None, cells[columns.text :]))]
        if columns.header:
            fault = f"has {len(cells)} cells, but the header has {named}; put quotes round a cell with {separator!r}"
            raise InputError(fault, line=line)
    if len(cells) <= columns.text and separator != "|" and re.search(r"[,;\t]|[.?!]$", cells[-1]):
        raise InputError("has too few cells; use one separator, and quotes round a cell with line breaks", line=line)
    return cells + [""] * (needed - len(cells))
