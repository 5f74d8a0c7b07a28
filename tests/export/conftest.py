"""Records as the two models give them, and one full of names that mean something to some format."""

import pytest

AWKWARD_NAMES = [
    "=1+1", "@x", "+47 555", "-2+3", "O'Neil", 'say "hi"', "<script>", "</script>", "<!--<script>", "a & b ]]>",
    "<img src=x onerror=\"document.title='ran'\">", "a`b", "back\\slash\\", "\\u0027", "\\\\u0022", "two\nlines",
    "lone\rreturn", "tab\there", "a, b; c // d", "$x {y} %s", "😀 李雷", "__proto__", "line\u2028break",
    "\x1b[2J\x07", "nul\x00",
]  # fmt: skip


def span(text, words, **place):
    return {**place, "start": text.index(words), "end": text.index(words) + len(words)}


@pytest.fixture
def call():
    texts = ["Hi 😀😀! My father Tom is here. He says hello.", "Nice. My boss is Ida.", "Dad lives in Oslo now."]
    return {
        "id": "call",
        "turns": [
            {"speaker": "Speaker 1", "text": texts[0], "time": 12.5},
            {"speaker": "Zoë", "text": texts[1]},
            {"speaker": "Speaker 1", "text": texts[2], "time": 3725},
        ],
        "entities": [
            {"name": "Ana", "type": "PER", "aliases": ["Speaker 1", "Annie"]},
            {"name": "Tom", "type": "PER", "mentions": [span(texts[0], "Tom", turn=0)]},
            {"name": "Ida"},
            {"name": "Oslo", "type": "GPE"},
            {"name": "Unrelated"},
        ],
        "relations": [
            {"subject": "Ana", "relation": "per:parents", "object": "Tom", "score": 0.97, "trigger": "father",
             "evidence": [span(texts[0], "father", turn=0), span(texts[2], "Dad", turn=2)]},
            {"subject": "Zoë", "relation": "per:boss", "object": "Ida", "score": 0.6,
             "evidence": [span(texts[1], "boss", turn=1)]},
            {"subject": "Tom", "relation": "per:place_of_residence", "object": "Oslo"},
        ],
    }  # fmt: skip


@pytest.fixture
def prose():
    text = "😀 A title\n\nIt rains 😀. Aarhus\nAirport serves Aarhus. The end."
    evidence = [span(text, "Aarhus\nAirport"), {"start": text.rindex("Aarhus"), "end": text.rindex("Aarhus") + 6}]
    fact = {"subject": "Aarhus Airport", "relation": "cityServed", "object": "Aarhus", "score": 0.9}
    return {"text": text, "relations": [{**fact, "evidence": evidence}]}


@pytest.fixture
def awkward():
    """Each name is a speaker, a turn, an entity, its type and alias, and a relation from it to the one before."""
    names = AWKWARD_NAMES
    return {
        "id": "=</script>'\"\\",
        "turns": [{"speaker": name, "text": name} for name in names],
        "entities": [{"name": name, "type": name, "aliases": [name]} for name in names],
        "relations": [
            {"subject": name, "relation": name, "object": names[turn - 1], "score": 1e-7, "trigger": name,
             "evidence": [span(name, name, turn=turn)]}
            for turn, name in enumerate(names)
        ],
    }  # fmt: skip


@pytest.fixture
def triples():
    """A function from a record to its (subject, relation, object) triples."""
    return lambda record: [(fact["subject"], fact["relation"], fact["object"]) for fact in record["relations"]]
