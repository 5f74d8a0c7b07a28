"""Minimal pairs for the bundled etcdre-mini: conversations that differ in a few words, and so in their facts."""

import pytest

import etcdre
from etcdre.relation_scheme import DIALOGRE_INVERSES

# name: (transcript, its facts, as "subject relation object" with "_" for a space)
CASES = {
    "my sister": ("Nora: My sister Edith is coming on Sunday.\nFelix: Lovely.", ["Nora siblings Edith"]),
    "your sister": ("Nora: Your sister Edith is coming on Sunday.\nFelix: Lovely.", ["Felix siblings Edith"]),
    "her sister": (
        "Nora: I saw Greta today. Her sister Edith is coming on Sunday.\nFelix: Lovely.",
        ["Greta siblings Edith"],
    ),
    "no name, no fact": ("Nora: My sister is coming on Sunday.\nFelix: Lovely.", []),
    "my boss": ("Nora: Hamid is my boss.\nFelix: I see.", ["Nora boss Hamid"]),
    "his boss": ("Nora: I'm Hamid's boss.\nFelix: I see.", ["Hamid boss Nora"]),
    "my father": ("Nora: Hamid is my father.\nFelix: I see.", ["Nora parents Hamid"]),
    "my son": ("Nora: Hamid is my son.\nFelix: I see.", ["Hamid parents Nora"]),
    "statement": ("Nora: I live in Porto.\nFelix: Nice.", ["Nora place_of_residence Porto"]),
    "denial": ("Nora: I don't live in Porto.\nFelix: Oh.", []),
    "question": ("Nora: Do you live in Porto?\nFelix: Why do you ask?", []),
    "yes": ("Nora: Do you live in Porto?\nFelix: Yes, I do.", ["Felix place_of_residence Porto"]),
    "no": ("Nora: Do you live in Porto?\nFelix: No, I don't.", []),
    "plan": ("Nora: I might move to Porto next year.\nFelix: Nice.", []),
    "birthplace": ("Nora: I was born in Porto.\nFelix: Nice.", ["Nora place_of_birth Porto"]),
    "employer": ("Nora: I work at Siemens.\nFelix: Nice.", ["Nora employee_or_member_of Siemens"]),
    "former employer": ("Nora: I used to work at Siemens, but I quit.\nFelix: Oh.", []),
    "firm mentioned": ("Nora: Our fridge is from Siemens.\nFelix: Nice.", []),
    "husband": ("Nora: My husband Hamid rang this morning.\nFelix: What about?", ["Nora spouse Hamid"]),
    "ex-husband": ("Nora: My ex-husband Hamid rang this morning.\nFelix: What about?", []),
    "self-correction": (
        "Nora: Hamid lives in Porto. Sorry, no, he lives in Braga.\nFelix: Okay.",
        ["Hamid place_of_residence Braga"],
    ),
    "correction": ("Nora: Edith is your wife, right?\nFelix: No, Edith is my sister.", ["Felix siblings Edith"]),
    "two people": (
        "Nora: Hamid is a plumber and Edith is a dentist.\nFelix: Handy.",
        ["Hamid title plumber", "Edith title dentist"],
    ),
    "pronoun": (
        "Nora: How is Hamid?\nFelix: Fine. He lives in Porto now.",
        ["Hamid place_of_residence Porto"],
    ),
    "lower case": (
        "nora: so yeah my brother hamid he lives in porto now\nfelix: oh nice",
        ["nora siblings hamid", "hamid place_of_residence porto"],
    ),
    "lower-case denial": ("nora: no hamid isnt my brother\nfelix: oh okay", []),
    "numbered speakers": (
        "Speaker 1: Where do you work, Felix?\nSpeaker 2: At Siemens.",
        ["Felix employee_or_member_of Siemens"],
    ),
    "first name of a speaker": (
        "Nora Quist: Felix lives in Porto, so he can host.\nFelix Adler: Happy to.",
        ["Felix_Adler place_of_residence Porto"],
    ),
    "Yoruba name": ("Nora: My cousin Oluwaseun is visiting.\nFelix: Fun.", ["Nora other_family Oluwaseun"]),
    "Polish name": ("Nora: My neighbour Przemysław is away.\nFelix: Oh.", ["Nora neighbor Przemysław"]),
    "Chinese name": ("Nora: My wife Xiaoling is away.\nFelix: Oh.", ["Nora spouse Xiaoling"]),
    "Irish name": ("Nora: My friend Siobhán O’Neill is away.\nFelix: Oh.", ["Nora friends Siobhán_O’Neill"]),
    "filler": ("Nora: Can you hear me?\nFelix: Yeah.\nNora: Okay, um, next slide.\nFelix: Mm-hmm.", []),
}


@pytest.fixture(scope="module")
def extract():
    return etcdre.load("etcdre-mini")


def comparable(subject, relation, object_):
    ends = sorted([subject, object_]) if DIALOGRE_INVERSES.get(relation) == relation else [subject, object_]
    return relation, *ends


KNOWN_ERRORS = {
    "birthplace": 'it also takes the answer "Nice." for a birthplace',
    "lower case": "it also takes the listener for the brother",
    "first name of a speaker": "it misses what is said of a present speaker in the third person",
}
MARKS = {name: pytest.mark.xfail(reason=reason, strict=True) for name, reason in KNOWN_ERRORS.items()}


@pytest.mark.parametrize("name", [pytest.param(name, marks=MARKS.get(name, ())) for name in CASES])
def test_facts(extract, name):
    transcript, facts = CASES[name]
    expected = {comparable(s.replace("_", " "), f"per:{r}", o.replace("_", " ")) for s, r, o in map(str.split, facts)}
    assert {comparable(f["subject"], f["relation"], f["object"]) for f in extract(transcript)["relations"]} == expected
