"""Seeded samples of the data sets, and long inputs built from `everyday`."""

import json
import os
import random
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import cycle, islice, product
from pathlib import Path

from etcdre.dataset_scripts import load_records
from etcdre.records import InputError, Record, Turn
from etcdre.transcripts import read_documents, transcript_files

from .bench import ROOT, Bench

SEED = 0
SPEAKERS = ("Ana Silva", "Ben Okafor", "Chloe Martin", "Dev Patel", "Eva Lindqvist", "Farid Haddad")


def texts_of(record: Record) -> list[str]:
    return [turn["text"] for turn in record["turns"]] if "turns" in record else [record["text"]]


def sample(records: list[Record], characters: int) -> tuple[list[Record], str]:
    """Whole records with about that much text, and words that say how many they are."""
    chosen = []
    for record in random.Random(SEED).sample(records, len(records)):
        chosen.append(record)
        characters -= sum(map(len, texts_of(record)))
        if characters <= 0:
            break
    whole = len(chosen) == len(records)
    return chosen, f"all {len(records):,}" if whole else f"a seeded {len(chosen):,} of {len(records):,}"


def raw(records: Iterable[Record]) -> list[Record]:
    """Without entities, pairs or relations."""
    return [{"turns": record["turns"]} if "turns" in record else {"text": record["text"]} for record in records]


def varied_turns(most_words: int) -> Iterator[Turn]:
    """`everyday`'s distinct turns, shuffled and then repeated without end, spoken by six named people."""
    rng = random.Random(SEED)
    texts = list(dict.fromkeys(text for record in _everyday() for text in texts_of(record)))
    texts = [text for text in texts if 0 < len(text.split()) <= most_words]
    rng.shuffle(texts)
    speaker = 0
    for text in cycle(texts):
        speaker = (speaker + rng.randrange(1, len(SPEAKERS))) % len(SPEAKERS)
        yield {"speaker": SPEAKERS[speaker], "text": " ".join(text.split())}


def long_dialogue(turns: int, most_words: int) -> Record:
    return {"turns": list(islice(varied_turns(most_words), turns))}


def meeting(turns: int) -> Record:
    """`everyday`'s conversations, whole and in a shuffled order, one after another among six named people."""
    rng = random.Random(SEED)

    def recast(record: Record) -> list[Turn]:
        labels = dict.fromkeys(turn["speaker"] for turn in record["turns"])
        cast = dict(zip(labels, cycle(rng.sample(SPEAKERS, len(SPEAKERS))), strict=False))
        return [{"speaker": cast[turn["speaker"]], "text": turn["text"]} for turn in record["turns"]]

    conversations = cycle(rng.sample(_everyday(), len(_everyday())))
    return {"turns": list(islice((turn for record in conversations for turn in recast(record)), turns))}


def people(count: int) -> list[str]:
    """Distinct full names, each made of two of `everyday`'s first names."""
    listed = (entity for record in _everyday() for entity in record["entities"] if entity.get("type") == "PER")
    names = sorted({entity["name"] for entity in listed if entity["name"].isalpha() and entity["name"].istitle()})
    pairs = list(product(random.Random(SEED).sample(names, 200), repeat=2))
    return [" ".join(pair) for pair in random.Random(SEED).sample(pairs, count)]


def real_transcripts(bench: Bench) -> dict[Path, list[Record]]:
    """The conversations in the data folder's `transcripts`. Licences and other files that hold none are left out."""
    data_dir = bench.data_dir or os.environ.get("ETCDRE_DATA_DIR")
    if not bench.sizes.public_data:
        paths = [ROOT / "examples" / "call.vtt"]
    elif data_dir:
        paths = [Path(data_dir, "transcripts")]
    else:
        raise InputError("give --data-dir, with some transcripts in its folder `transcripts`")
    found = {}
    for path in transcript_files(paths, on_skip=lambda _: None):
        faults: list[InputError] = []
        records = [document.record for document in read_documents(path, on_error=faults.append)]
        if records and not faults and all("turns" in record for record in records):
            found[path] = records
    return found


def write_records(path: Path, records: Iterable[Record]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


@cache
def _everyday() -> list[Record]:
    return load_records("everyday:validation") + load_records("everyday:train")
