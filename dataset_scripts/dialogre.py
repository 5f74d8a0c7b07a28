"""DialogRE's published format as records."""

import re
from collections import Counter, defaultdict
from typing import Any

from etcdre.records import Entity, InputError, Pair, Record, Relation, Turn

NO_RELATION = "unanswerable"

# A few turns have no space after the colon, or two colons.
_TURN = re.compile(r"([^:]+):+ ?(.*)", re.DOTALL)


class RepeatedPair(Pair):
    """A pair that the file lists twice with different labels. The authors' scorer counts each listing apart."""

    relations: list[str]


def from_dialogre(dialogue: list[Any]) -> Record:
    """The record of one `[turns, labelled pairs]` item. Its `pairs` keep the file's order."""
    lines, labelled = dialogue
    listings = Counter((item["x"], item["y"]) for item in labelled)
    pairs: list[Pair] = []
    relations: list[Relation] = []
    for item in labelled:
        pair: Pair = {"subject": item["x"], "object": item["y"]}
        triggers = {name: trigger for name, trigger in zip(item["r"], item["t"], strict=True) if name != NO_RELATION}
        relations += [
            {"subject": item["x"], "relation": name, "object": item["y"], "trigger": trigger}
            for name, trigger in triggers.items()
        ]
        pairs.append(RepeatedPair(**pair, relations=list(triggers)) if listings[item["x"], item["y"]] > 1 else pair)
    return {
        "turns": [_turn(line) for line in lines],
        "entities": _entities(labelled),
        "pairs": pairs,
        "relations": relations,
    }


def _turn(line: str) -> Turn:
    if not (match := _TURN.fullmatch(line)):
        raise InputError(f"the turn {line[:40]!r} does not start with a speaker and a colon")
    return {"speaker": match[1], "text": match[2]}


def _entities(labelled: list[dict[str, Any]]) -> list[Entity]:
    types: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for item in labelled:
        for role in ("x", "y"):
            types[item[role]][item.get(f"{role}_type", "")] += 1
    # Version 1 gives a few names two types, and the Chinese set gives none.
    commonest = {name: counts.most_common(1)[0][0] for name, counts in types.items()}
    return [{"name": name, "type": kind} if kind else {"name": name} for name, kind in commonest.items()]
