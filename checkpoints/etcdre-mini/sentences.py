"""Rule-based sentence boundaries, which need no model and take linear time."""

import re
from collections.abc import Iterator

_ABBREVIATIONS = """
    mr mrs ms mx dr prof sr jr st mt ft gen col lt sgt capt cmdr gov sen rep rev hon pres messrs
    vs cf al approx dept fig vol pp ave blvd rd jan feb apr jun jul aug sep sept oct nov dec
"""
_NEVER_FINAL = frozenset(_ABBREVIATIONS.split())
# These close a sentence only when a capital follows: "Acme Inc. makes ...", "No. 5".
_SOMETIMES_FINAL = frozenset({"etc", "inc", "ltd", "co", "corp", "no", "nos", "est", "ca", "min", "max"})
_LONGEST_ABBREVIATION = 12

_CANDIDATE = re.compile(
    r"""
    (?P<stop>[.!?…]++) ["'”’»)\]]*+ (?:[ ]'')?+
    | [。！？]++ [”’」』）]*+
    | \n [^\S\n]*+ (?= \n | [-*•][ ] | \d{1,3}[.)][ ] )  # a blank line or a list item; other line breaks only wrap
    | \u2029
    """,
    re.VERBOSE,
)
_NEXT_CHARACTER = re.compile(r"\s++(\S)")
_LAST_WORD = re.compile(r"[\w.]*\Z")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[^\W\da-z]")
_LIST_NUMBER = re.compile(r"(?:\A|\n)[ \t]*\d{1,3}\Z")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence. Together they hold every character except the white space between them.

    >>> sentence_spans("Dr. Lee left. Why?")
    [(0, 13), (14, 18)]
    """
    spans = []
    start = 0
    for end in (*_boundaries(text), len(text)):
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return spans


def _boundaries(text: str) -> Iterator[int]:
    for match in _CANDIDATE.finditer(text):
        if match["stop"] is None or _ends_sentence(text, match):
            yield match.end()


def _ends_sentence(text: str, match: re.Match[str]) -> bool:
    following = _NEXT_CHARACTER.match(text, match.end())
    if following is None or following[1] in ",;:":
        return False
    if match[0] != match["stop"] or match["stop"].endswith(("..", "…")):  # '"Why?" she asked', "well... maybe"
        return not following[1].islower()
    if match["stop"] != ".":
        return True
    before = text[max(0, match.start() - _LONGEST_ABBREVIATION) : match.start()]
    word = _LAST_WORD.findall(before)[0]
    if word.lower() in _SOMETIMES_FINAL:
        return following[1].isupper()
    return not (word.lower() in _NEVER_FINAL or _INITIALS.fullmatch(word) or _LIST_NUMBER.search(before))
