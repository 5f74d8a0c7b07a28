"""spaCy's part-of-speech tags and entity types, which the published model joins to each word's state."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from .records import InputError

# Universal Dependencies' tags and OntoNotes' types. Id 0 is "none".
POS_TAGS = (
    "", "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ",
    "SYM", "VERB", "X",
)  # fmt: skip
NER_TYPES = (
    "", "CARDINAL", "DATE", "EVENT", "FAC", "GPE", "LANGUAGE", "LAW", "LOC", "MONEY", "NORP", "ORDINAL", "ORG",
    "PERCENT", "PERSON", "PRODUCT", "QUANTITY", "TIME", "WORK_OF_ART",
)  # fmt: skip


def word_features(spacy_model: str, text: str, token_ends: Sequence[int]) -> list[tuple[int, int]]:
    """The part-of-speech id and entity-type id of the word in which each of the encoder's tokens ends."""
    starts, features = _annotate(spacy_model, text)
    return [features[max(bisect_right(starts, end - 1) - 1, 0)] for end in token_ends]


@lru_cache(maxsize=32768)  # training meets the same turns in every epoch
def _annotate(spacy_model: str, text: str) -> tuple[list[int], list[tuple[int, int]]]:
    words = _load(spacy_model)(text)
    features = [(_id(POS_TAGS, word.pos_), _id(NER_TYPES, word.ent_type_)) for word in words]
    return [word.idx for word in words], features


def _id(labels: tuple[str, ...], label: str) -> int:
    return labels.index(label) if label in labels else 0


@cache
def _load(spacy_model: str) -> Any:
    try:
        import spacy

        return spacy.load(spacy_model, exclude=["parser", "lemmatizer"])
    except (ImportError, OSError) as error:
        raise InputError(
            f"this model needs spaCy's {spacy_model}: pip install spacy && python -m spacy download {spacy_model}"
        ) from error
