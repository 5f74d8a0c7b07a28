"""Finding names in text as whole words, in time linear in the text however many names there are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from .records import Turn

Stretch = tuple[int, int]

# One character for one, so that offsets hold: typographic marks are read as the plain ones.
PLAIN_MARKS = str.maketrans("‘’“”\xa0\n\r\t", "''\"\"    ")
# Thai, Japanese and Chinese put no spaces between words, so each of their characters counts as one.
_LETTER = r"(?:[^\W\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[\u0300-\u036f])"
_IS_LETTER = re.compile(_LETTER).match
_UNIT = re.compile(rf"{_LETTER}+|\S")
# `lower` would make İ two letters. Line ends stay, so that no name is found across two turns.
_SAME_LENGTH = {**PLAIN_MARKS, ord("İ"): ord("i"), ord("\n"): ord("\n")}


def lowered(text: str) -> str:
    """Lower case with plain quotation marks, and every offset kept."""
    return text.translate(_SAME_LENGTH).lower()


def lowered_turns(turns: Iterable[Turn]) -> str:
    """All that a conversation's names may be found in: its speakers' labels and its speech."""
    return lowered("\n".join(f"{turn['speaker']}: {turn['text']}" for turn in turns))


def inside_word(text: str, offset: int) -> bool:
    return offset > 0 and bool(_IS_LETTER(text, offset - 1) and _IS_LETTER(text, offset))


def whole_words(text: str, start: int, end: int) -> Stretch:
    """A stretch widened to whole words, without the spaces and punctuation at its ends."""
    while inside_word(text, start):
        start -= 1
    while inside_word(text, end):
        end += 1
    while start < end and not (text[start].isalnum() or _IS_LETTER(text, start)):
        start += 1
    while start < end and not (text[end - 1].isalnum() or _IS_LETTER(text, end - 1)):
        end -= 1
    return start, end


def occurrences(lowered_text: str, phrase: str) -> Iterator[Stretch]:
    """Where a phrase stands as whole words, whatever its case."""
    phrase = lowered(phrase).strip()
    start = lowered_text.find(phrase) if phrase else -1
    while start >= 0:
        if not (inside_word(lowered_text, start) or inside_word(lowered_text, start + len(phrase))):
            yield start, start + len(phrase)
        start = lowered_text.find(phrase, start + 1)


def find_names(text: str, names: Iterable[str], taken: Iterable[Stretch] = ()) -> dict[str, list[Stretch]]:
    """The mentions of each name. The longest name takes a place, so "Tom Baker" is no mention of "Tom".

    "Will" matches "will" only on a line without capitals. Names that are not found are left out.
    """
    lower = lowered(text)
    used = bytearray(len(text))
    for start, end in taken:
        used[start:end] = b"\1" * (end - start)
    found: dict[str, list[Stretch]] = {}
    for name in sorted(names, key=len, reverse=True):
        for start, end in occurrences(lower, name):
            if not any(used[start:end]) and _case_fits(text, start, name):
                used[start:end] = b"\1" * (end - start)
                found.setdefault(name, []).append((start, end))
    return found


def _case_fits(text: str, start: int, name: str) -> bool:
    if not (name[0].isupper() and text[start].islower()):
        return True
    line_end = text.find("\n", start)
    return text[text.rfind("\n", 0, start) + 1 : None if line_end < 0 else line_end].islower()


class NameIndex:
    """Names by their rarest word, to tell quickly which of many may stand in a short text."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = [(name, _UNIT.findall(lowered(name))) for name in names]
        counts = Counter(word for _, words in self._names for word in words)
        self._by_rarest_word: defaultdict[str, list[int]] = defaultdict(list)
        for number, (_, words) in enumerate(self._names):
            self._by_rarest_word[min(words, key=counts.__getitem__)].append(number)

    def candidates(self, text: str) -> list[str]:
        """The names whose words are all in the text, in the order in which their first words come."""
        places = {word: place for place, word in enumerate(dict.fromkeys(_UNIT.findall(lowered(text))))}
        numbers = sorted(number for word in places for number in self._by_rarest_word.get(word, ()))
        likely = (self._names[number] for number in numbers)
        found = [(name, places[words[0]]) for name, words in likely if all(word in places for word in words)]
        return [name for name, _ in sorted(found, key=lambda item: item[1])]
