"""Merging names and claims, from readings written by the test."""

import pytest

from etcdre.dialogue_entities import WindowEntity
from etcdre.dialogue_facts import Claim, FactMerger, Reading, with_rivals
from etcdre.speakers import is_personal_name

TYPES = {"Oslo": "GPE", "Leeds": "GPE", "Mum": "STRING", "pilot": "STRING"}
TURNS = [{"speaker": "A", "text": f"turn {n}"} for n in range(30)]


@pytest.fixture
def merge(config):
    def run(*windows, speakers=()):
        """Each window is a list of (subject, relation, object, logit), or of names alone."""
        readings = []
        for index, items in enumerate(windows):
            claims = [item for item in items if isinstance(item, tuple)]
            names = [name for item in items for name in ([item] if isinstance(item, str) else item[:3:2])]
            names = list(dict.fromkeys(names))
            entities = [
                WindowEntity(name, "PER", [], (name,), is_personal_name(name))
                if name.startswith("Speaker") or name in speakers
                else WindowEntity(name, TYPES.get(name, "PER"))
                for name in names
            ]
            span = {"turn": index, "start": 0, "end": 4}
            made = [Claim(names.index(s), f"per:{r}", names.index(o), logit, span) for s, r, o, logit in claims]
            readings.append(Reading(index, entities, [[] for _ in names], with_rivals(made)))
        return FactMerger(config, None).record({"turns": TURNS}, readings)

    return run


def facts(record):
    return [(fact["subject"], fact["relation"].removeprefix("per:"), fact["object"]) for fact in record["relations"]]


def aliases(record):
    return {entity["name"]: entity["aliases"] for entity in record["entities"]}


def test_a_label_a_first_name_and_a_full_name_are_one_person(merge):
    record = merge(
        [("Speaker 2", "alternate_names", "Ingrid", 3), ("Speaker 2", "place_of_residence", "Oslo", 2)],
        [("Ingrid Olsen", "place_of_residence", "Oslo", 4)],
    )
    assert aliases(record) == {"Ingrid Olsen": ["Speaker 2", "Ingrid"], "Oslo": []}
    assert facts(record) == [("Ingrid Olsen", "place_of_residence", "Oslo")]
    assert [span["turn"] for span in record["relations"][0]["evidence"]] == [1, 0]


def test_two_people_with_one_first_name_stay_two(merge):
    record = merge(
        [("Tom Baker", "alternate_names", "Tom", 3), ("Tom", "place_of_residence", "Oslo", 3)],
        [("Tom Lee", "alternate_names", "Tom", 3), ("Tom", "place_of_residence", "Leeds", 3)],
        [("Tom Lee", "alternate_names", "Tom Baker", 5)],
    )
    assert facts(record) == [("Tom Baker", "place_of_residence", "Oslo"), ("Tom Lee", "place_of_residence", "Leeds")]


def test_two_speakers_never_merge(merge):
    record = merge([("Speaker 1", "alternate_names", "Tom", 2), ("Speaker 2", "alternate_names", "Tom", 4)])
    assert aliases(record) == {"Speaker 1": [], "Tom": ["Speaker 2"]}


def test_a_named_speaker_takes_a_nickname_but_no_stranger_s_name(merge):
    links = [("Ingrid Olsen", "alternate_names", name, 0.5) for name in ("Inga", "Tom", "Mum")]
    assert aliases(merge(links, speakers=["Ingrid Olsen"])) == {"Ingrid Olsen": ["Mum", "Inga"], "Tom": []}


def test_related_namesakes_are_not_merged(merge):
    record = merge([("Speaker 1", "alternate_names", "Tom", 3), ("Speaker 1", "boss", "Tom Hanks", 3)])
    assert facts(record) == [("Tom", "boss", "Tom Hanks")]


def test_a_symmetric_fact_is_reported_once(merge):
    assert facts(merge([("Ana", "siblings", "Tom", 2)], [("tom", "siblings", "ana", 3)])) == [
        ("Ana", "siblings", "Tom")
    ]


def test_a_weak_claim_among_many_chances_is_dropped(merge, config):
    config.window_penalty = 1.0
    quiet = [["Ana", "Tom"]] * 20
    assert facts(merge([("Ana", "boss", "Tom", 1)])) == [("Ana", "boss", "Tom")]
    assert facts(merge([("Ana", "boss", "Tom", 1)], *quiet)) == []
    assert facts(merge([("Ana", "boss", "Tom", 3)], *quiet)) == [("Ana", "boss", "Tom")]


def test_a_claim_loses_to_a_likelier_rival_in_its_window_only(merge, config):
    sure, unsure = ("Ana", "place_of_residence", "Oslo", 4), ("Tom", "place_of_residence", "Oslo", 0.5)
    assert len(facts(merge([sure, unsure]))) == 2
    config.rival_penalty = 4.0
    assert facts(merge([sure, unsure])) == [sure[:3]]
    assert facts(merge([sure, ("Ana", "place_of_residence", "Leeds", 0.5)])) == [sure[:3]]
    assert len(facts(merge([sure, (*unsure[:3], 3)]))) == 2
    assert len(facts(merge([sure], [unsure]))) == 2


def test_a_value_without_a_fact_is_no_entity(merge):
    assert list(aliases(merge(["Tom", "pilot", "Oslo"]))) == ["Tom", "Oslo"]


def test_a_sure_link_gives_a_named_speaker_any_nickname(merge):
    assert aliases(merge([("William", "alternate_names", "Bill", 3)], speakers=["William"])) == {"William": ["Bill"]}


def test_titles_tell_namesakes_apart(merge):
    assert list(aliases(merge(["Mrs Olsen"], ["Dr Olsen"]))) == ["Mrs Olsen", "Dr Olsen"]


def test_a_person_and_a_place_of_one_name_stay_two(config):
    windows = [[WindowEntity("Jordan", "PER")], [WindowEntity("Ana", "PER"), WindowEntity("Jordan", "GPE")]]
    claims = [[], [Claim(0, "per:place_of_residence", 1, 3, None)]]
    readings = [Reading(n, windows[n], [[] for _ in windows[n]], claims[n]) for n in (0, 1)]
    record = FactMerger(config, None).record({"turns": TURNS}, readings)
    assert aliases(record) == {"Jordan": [], "Ana": [], "Jordan (GPE)": []}
    assert facts(record) == [("Ana", "place_of_residence", "Jordan (GPE)")]


def test_a_role_keeps_its_label_and_a_number_takes_the_likeliest_name(merge):
    links = [("Chair", "alternate_names", "Sarah", 3)]
    links += [("Speaker 2", "alternate_names", name, 3) for name in ("intrepid", "Bo")]
    assert aliases(merge(links, speakers=["Chair"])) == {"Chair": ["Sarah"], "Bo": ["Speaker 2", "intrepid"]}
