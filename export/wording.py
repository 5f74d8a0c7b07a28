"""How labels and users' text are put before a reader."""

import re

from .documents import Value

# Each reads from subject to object. "Ana per:boss Tom" leaves open who is whose boss; "Ana has boss Tom" does not.
PHRASES = {
    "per:positive_impression": "thinks well of",
    "per:negative_impression": "thinks ill of",
    "per:acquaintance": "knows",
    "per:alumni": "studied with",
    "per:boss": "has boss",
    "per:subordinate": "is boss of",
    "per:client": "has client",
    "per:dates": "dates",
    "per:friends": "has friend",
    "per:girl/boyfriend": "has partner",
    "per:neighbor": "has neighbor",
    "per:roommate": "has roommate",
    "per:children": "has child",
    "per:other_family": "has relative",
    "per:parents": "has parent",
    "per:siblings": "has sibling",
    "per:spouse": "has spouse",
    "per:place_of_residence": "lives in",
    "per:place_of_birth": "was born in",
    "per:visited_place": "visited",
    "per:origin": "comes from",
    "per:employee_or_member_of": "belongs to",
    "per:schools_attended": "attended",
    "per:works": "created",
    "per:age": "is aged",
    "per:date_of_birth": "was born on",
    "per:major": "studied",
    "per:place_of_work": "works at",
    "per:title": "has title",
    "per:alternate_names": "is also called",
    "per:pet": "has pet",
    "gpe:residents_of_place": "is home of",
    "gpe:births_in_place": "is birthplace of",
    "gpe:visitors_of_place": "was visited by",
    "org:employees_or_members": "has member",
    "org:students": "has student",
}

_CONTROLS = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff"
_UNSTORABLE = re.compile(f"[{_CONTROLS}]")
# Line breaks and changes of writing direction can also make one row pass for another.
_UNSHOWABLE = re.compile(rf"[{_CONTROLS}\t\n\r\u2028-\u202e\u2066-\u2069]")


def cell_text(value: Value) -> str:
    """A value as the text of one cell or element, with the characters that XML and spreadsheets refuse spelled out."""
    return _spell_out(_UNSTORABLE, "; ".join(value) if isinstance(value, list) else str(value))


def line_text(text: str) -> str:
    r"""Text that stays on one line and gives a terminal no orders.

    >>> print(line_text("Ana\x1b[2J\n"))
    Ana\x1b[2J\n
    """
    return _spell_out(_UNSHOWABLE, text)


def _spell_out(characters: re.Pattern[str], text: str) -> str:
    return characters.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
