"""Variations on CopyLC's training sentences, so that it learns more than one benchmark's spelling and names."""

import random
import re
from collections.abc import Callable, Container, Iterable
from typing import Any

import torch.nn.functional as F
from torch import Tensor

from etcdre.copylc_steps import Triple
from etcdre.copylc_windows import TokenSpan, Window
from etcdre.records import Record

NEIGHBOURS = 40

_TO_ORDINARY = [
    (re.compile(r"`` ?"), "“"),
    (re.compile(r" ?''"), "”"),
    (re.compile(r" (?=[,.;:!?%)\]]+(?:[\s”]|$)|'s\b|n't\b)|(?<=[(\[$#]) "), ""),
]
_TO_TOKENISED = [
    (re.compile(r'(?<!\S)"|“'), "`` "),
    (re.compile(r'["”]'), " ''"),
    (re.compile(r"(?<=\S)(?=[,.;:!?%)]+(?:\s|$)|'s\b|n't\b)|(?<=[($])(?=\S)"), " "),
]
_RECASINGS: dict[Callable[[str], str], float] = {str: 0.88, str.lower: 0.1, str.upper: 0.02}
_STRAIGHT_QUOTES = str.maketrans("“”", '""')
_LATER_CAPITAL = re.compile(r"(?<=\S )[A-Z][a-z]+\b")
_STATEMENT = re.compile(r"(?P<topic>[^,;]+?) (?P<verb>is|was|are|were) (?P<rest>[^,;]+?) ?\.?")
_SUBORDINATE = re.compile(r"\b(which|who|whose|that|where|and|not)\b| \. ")


def restyled(record: Record, rng: random.Random) -> Record:
    """Space-tokenised text as people write it, and the reverse. Otherwise punctuation would give the label away."""
    tokenised = bool(re.search(r" [.,](?: |$)", record["text"]))
    straight, curly_apostrophe = rng.random() < 0.7, rng.random() < 0.2
    recase = rng.choices(list(_RECASINGS), list(_RECASINGS.values()))[0]

    def restyle(text: str) -> str:
        for pattern, replacement in _TO_ORDINARY if tokenised else _TO_TOKENISED:
            text = pattern.sub(replacement, text)
        text = text.translate(_STRAIGHT_QUOTES) if straight else text
        return recase(text.replace("'", "’") if tokenised and curly_apostrophe else text)

    changed = _renamed(record, restyle(record["text"]), lambda name: restyle(name).strip('"“” ') or name)
    if rng.random() < 0.15:
        changed["text"] = changed["text"].removesuffix(".")
    return changed


def cut_name(record: Record, common_words: Container[str], rng: random.Random) -> Record:
    """Lower-case one common noun of a name, and end the name before it, as WebNLG does: "Agra airport" is "Agra"."""
    names = sorted({fact[role] for fact in record["relations"] for role in ("subject", "object")})
    words = [
        (name, word) for name in names for word in _LATER_CAPITAL.finditer(name) if word[0].lower() in common_words
    ]
    if not words:
        return record
    name, word = rng.choice(words)
    text = record["text"].replace(name, name[: word.start()] + word[0].lower() + name[word.end() :])
    return _renamed(record, text, lambda other: name[: word.start()].rstrip() if other == name else other)


def joined(first: Record, second: Record) -> Record:
    """Two unrelated texts in a row, as in a document."""
    return {"text": f"{first['text']} {second['text']}", "relations": first["relations"] + second["relations"]}


def denied(record: Record, rng: random.Random) -> Record | None:
    """A simple statement of one fact, negated or made a question; None if the sentence is not that simple."""
    match = _STATEMENT.fullmatch(record["text"])
    if len(record["relations"]) != 1 or match is None or _SUBORDINATE.search(record["text"]):
        return None
    topic, verb, rest = match.group("topic", "verb", "rest")
    names = record["relations"][0]["subject"], record["relations"][0]["object"]
    if not any(one in topic and other in rest for one, other in (names, names[::-1])):
        return None
    negations = [f"{verb} not", f"{verb}n't", f"{verb} not" if verb in ("is", "are") else f"{verb} never"]
    question = f"{verb.capitalize()} {re.sub('^The ', 'the ', topic)} {rest}?"
    return {"text": question if rng.random() < 0.4 else f"{topic} {rng.choice(negations)} {rest}.", "relations": []}


def similar_tokens(tokenizer: Any, embeddings: Tensor, token_ids: Iterable[int]) -> dict[int, list[int]]:
    """For each word or number, the tokens of its shape that a pretrained encoder finds most like it: Oslo, Helsinki."""
    shapes: dict[tuple[str, bool], list[int]] = {}
    for token, index in sorted(tokenizer.get_vocab().items()):
        if match := re.fullmatch(r"(##|Ġ|▁|)(?:[^\W\d_]{2,}|(\d+))", token):
            shapes.setdefault((match[1], bool(match[2])), []).append(index)
    vectors, wanted = F.normalize(embeddings.detach().float(), dim=-1), set(token_ids)
    similar: dict[int, list[int]] = {}
    for group in shapes.values():
        candidates, sources = vectors[group], sorted(wanted.intersection(group))
        for first in range(0, len(sources), 512):  # bounds the table of similarities
            block = sources[first : first + 512]
            nearest = (vectors[block] @ candidates.T).topk(min(NEIGHBOURS, len(group))).indices.tolist()
            similar |= {source: [group[index] for index in row] for source, row in zip(block, nearest, strict=True)}
    return similar


def swap_names(window: Window, text: str, similar: dict[int, list[int]], rng: random.Random) -> None:
    """Replace most of the entities' capitalised words and numbers, wherever they recur, so that context must tell."""
    swaps = {}
    for first, last in _entity_spans(window):
        capitalised = False
        for position in range(first, last + 1):
            if window.word_starts[position]:
                capitalised = not text[window.offsets[position][0]].islower()
            token = window.input_ids[position]
            if capitalised and token in similar and token not in swaps:
                swaps[token] = rng.choice(similar[token]) if rng.random() < 0.7 else token
    window.input_ids = [swaps.get(token, token) for token in window.input_ids]


def mask_words(window: Window, mask_id: int, chance: float, rng: random.Random) -> None:
    """Hide some of the words between the entities, so that no single one is relied on."""
    names = {position for first, last in _entity_spans(window) for position in range(first, last + 1)}
    for position, opens_word in enumerate(window.word_starts):
        if opens_word and position not in names and rng.random() < chance:
            window.input_ids[position] = mask_id


def add_decoy(window: Window, relation_count: int, rng: random.Random) -> None:
    """Feed the decoder one pair that has no relation, so that it learns to doubt its own wrong choices."""
    triples = window.triples or []
    spans = _entity_spans(window)
    if len(spans) < 2 or rng.random() < 0.2:
        words = [
            position for position, opens in enumerate(window.word_starts) if opens and any(window.word_ends[position:])
        ]
        spans += [(first, window.word_ends.index(True, first)) for first in rng.sample(words, min(2, len(words)))]
    related = {triple[:-1] for triple in triples}
    unrelated = [(*one, *other) for one in spans for other in spans if one != other and (*one, *other) not in related]
    if unrelated:
        decoy = Triple(*rng.choice(unrelated), rng.randrange(relation_count))
        triples.insert(rng.randint(0, len(triples)), decoy)
        window.triples, window.decoys = triples, {decoy}


def _entity_spans(window: Window) -> list[TokenSpan]:
    triples = window.triples or []
    return sorted(
        {(t.subject_start, t.subject_end) for t in triples} | {(t.object_start, t.object_end) for t in triples}
    )


def _renamed(record: Record, text: str, rename: Callable[[str], str]) -> Record:
    return {
        "text": text,
        "relations": [
            {"subject": rename(fact["subject"]), "relation": fact["relation"], "object": rename(fact["object"])}
            for fact in record["relations"]
        ],
    }
