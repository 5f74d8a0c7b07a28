"""A labelled record's pairs, in the form that the pair metrics take."""

from collections import defaultdict
from typing import TypedDict, cast

from etcdre.dataset_scripts.dialogre import RepeatedPair
from etcdre.records import Record


class PairReference(TypedDict):
    turns: list[str]  # "Speaker 1: Hey!"
    subject: str
    object: str
    relations: list[str]
    triggers: list[str]  # one for each relation, empty where there is none


def pair_references(record: Record) -> list[PairReference]:
    """One reference for each of the record's `pairs`, in their order.

    `f1c` takes these as they are; `relation_f1` and `hit_at_k` take their "relations".
    """
    turns = [f"{turn['speaker']}: {turn['text']}" for turn in record["turns"]]
    triggers: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for fact in record.get("relations", []):
        triggers[fact["subject"], fact["object"]][fact["relation"]] = fact.get("trigger", "")
    references: list[PairReference] = []
    for pair in record["pairs"]:
        gold = triggers[pair["subject"], pair["object"]]
        names = [name for name in gold if name in cast(RepeatedPair, pair).get("relations", gold)]
        references.append(
            {
                "turns": turns,
                "subject": pair["subject"],
                "object": pair["object"],
                "relations": names,
                "triggers": [gold[name] for name in names],
            }
        )
    return references
