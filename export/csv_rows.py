"""CSV: one row a fact, safe to open in a spreadsheet."""

import csv
import re
from typing import TextIO

from .documents import COLUMNS, Records, Value, documents
from .wording import cell_text

_FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@－＋＝＠]")


def write_csv(records: Records, stream: TextIO) -> None:
    # A stream that translates line ends would double the "\r" of "\r\n". Quoting all text protects a lone "\r".
    writer = csv.DictWriter(stream, list(COLUMNS), lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    stream.write(",".join(COLUMNS) + "\n")
    for document in documents(records):
        writer.writerows({column: _cell(value) for column, value in row.items()} for row in document.rows())


def _cell(value: Value) -> Value:
    if isinstance(value, int | float):
        return value
    text = cell_text(value)
    return "'" + text if _FORMULA.match(text) else text
