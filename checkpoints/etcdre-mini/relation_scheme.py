"""DialogRE's relations and entity types, and which relations state one fact from its two ends."""

from collections.abc import Iterable, Mapping

from .records import Relation

PERSON = "PER"
ENTITY_TYPES = (PERSON, "GPE", "ORG", "STRING", "VALUE")
ALIAS_RELATION = "per:alternate_names"

# In the order of DialogRE's ids, 1 to 36.
DIALOGRE_RELATIONS = (
    "per:positive_impression", "per:negative_impression", "per:acquaintance", "per:alumni", "per:boss",
    "per:subordinate", "per:client", "per:dates", "per:friends", "per:girl/boyfriend", "per:neighbor", "per:roommate",
    "per:children", "per:other_family", "per:parents", "per:siblings", "per:spouse", "per:place_of_residence",
    "per:place_of_birth", "per:visited_place", "per:origin", "per:employee_or_member_of", "per:schools_attended",
    "per:works", "per:age", "per:date_of_birth", "per:major", "per:place_of_work", "per:title", ALIAS_RELATION,
    "per:pet", "gpe:residents_of_place", "gpe:births_in_place", "gpe:visitors_of_place", "org:employees_or_members",
    "org:students",
)  # fmt: skip

# From the direction in which a fact is reported to its inverse. A symmetric relation is its own inverse.
DIALOGRE_INVERSES = {
    "per:acquaintance": "per:acquaintance",
    "per:alumni": "per:alumni",
    "per:dates": "per:dates",
    "per:friends": "per:friends",
    "per:girl/boyfriend": "per:girl/boyfriend",
    "per:neighbor": "per:neighbor",
    "per:roommate": "per:roommate",
    "per:other_family": "per:other_family",
    "per:siblings": "per:siblings",
    "per:spouse": "per:spouse",
    "per:boss": "per:subordinate",
    "per:parents": "per:children",
    "per:place_of_residence": "gpe:residents_of_place",
    "per:place_of_birth": "gpe:births_in_place",
    "per:visited_place": "gpe:visitors_of_place",
    "per:employee_or_member_of": "org:employees_or_members",
    "per:schools_attended": "org:students",
}


def both_ways(inverses: Mapping[str, str]) -> dict[str, str]:
    """Each relation's inverse, whichever of the two is asked for."""
    return {**{inverse: relation for relation, inverse in inverses.items()}, **inverses}


def with_inverses(relations: Iterable[Relation], inverses: Mapping[str, str] = DIALOGRE_INVERSES) -> list[Relation]:
    """The relations, followed by each inverse or symmetric twin that they lack."""
    inverse_of = both_ways(inverses)
    facts = {(fact["subject"], fact["relation"], fact["object"]): fact for fact in relations}
    for (subject, relation, object_), fact in list(facts.items()):
        if relation in inverse_of:
            twin: Relation = {**fact, "subject": object_, "relation": inverse_of[relation], "object": subject}
            facts.setdefault((object_, twin["relation"], subject), twin)
    return list(facts.values())
