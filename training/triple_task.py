"""How CopyLC is built, fed, tuned and scored."""

import logging
import random
from dataclasses import dataclass, fields
from typing import Any

from etcdre.copylc_windows import Window
from etcdre.metrics.triple_f1.triple_f1 import triple_f1
from etcdre.pipeline_copylc import TriplePipeline
from etcdre.processing_copylc import as_text_record
from etcdre.records import InputError, Record, Relation, located
from etcdre.sentences import sentence_spans
from etcdre.training.recipe import Recipe, refuse_unknown
from etcdre.training.task import Task
from etcdre.training.triple_augmentation import (
    add_decoy,
    cut_name,
    denied,
    joined,
    mask_words,
    restyled,
    similar_tokens,
    swap_names,
)
from etcdre.training.triple_building import build_model

logger = logging.getLogger(__name__)

STOP_THRESHOLDS = (0.5, 0.8, 0.95)
TRIPLE_THRESHOLDS = (0.0, 0.01, 0.02, *(step / 20 for step in range(1, 19)))


@dataclass(frozen=True)
class TripleSettings:
    """A recipe's `task` section. Each number is a chance, drawn for every record in every epoch."""

    restyle: float = 0.0
    join: float = 0.0
    swap_names: float = 0.0
    cut_names: float = 0.0
    mask_words: float = 0.0  # drawn for every word
    deny: float = 0.0
    decoy: float = 0.0
    idle_turn: float = 0.0  # that a conversation lends one of its turns without names, as a text without triples
    freeze_word_embeddings: bool = False
    tune_thresholds: bool = True


class TripleTask(Task):
    def __init__(self, recipe: Recipe, train: dict[str, list[Record]]) -> None:
        super().__init__(recipe, train)
        self.settings = _settings(recipe.task)
        self.texts: list[Record] = []
        for spec, records in train.items():
            with located(spec):
                self.texts += _labelled([r for r in records if not ("turns" in r and self.settings.idle_turn)])
        # Text edits would move `mentions`, and pass over aliases.
        self.editable = [record for record in self.texts if _names_are_slices(record)]
        self.fact_free = [record for record in self.editable if not record["relations"]]
        self.common_words = {word for record in self.texts for word in record["text"].split() if word.islower()}
        self.similar: dict[int, list[int]] = {}

    def build(self) -> TriplePipeline:
        model = build_model(self.recipe, self.texts)
        self.processor = model.processor
        if self.settings.decoy and not model.config.order_free:
            raise InputError("task.decoy needs config.order_free")
        windows = self.processor.windows([record["text"] for record in self.texts])
        unused = [fact for pair in zip(self.texts, windows, strict=True) for fact in self.processor.label(*pair)]
        _report_unused(unused, sum(len(record["relations"]) for record in self.texts))
        if any("pairs" in record for record in self.texts):
            logger.warning('CopyLC learns from whole texts: a pair outside a record\'s "pairs" counts as unrelated')
        embeddings = model.get_input_embeddings().weight
        if self.settings.swap_names and model.config.encoder_config is not None:
            tokens = {token for own in windows for window in own for token in window.input_ids}
            self.similar = similar_tokens(self.processor.tokenizer, embeddings, tokens)
        embeddings.requires_grad_(not self.settings.freeze_word_embeddings)
        return TriplePipeline(model=model, device="cpu")

    def examples(self, record: Record, rng: random.Random) -> list[Window]:
        if "turns" in record:
            turns = idle_turns(record) if rng.random() < self.settings.idle_turn else []
            return self.examples({"text": rng.choice(turns), "relations": []}, rng) if turns else []
        record = _with_relations(record)
        if not _names_are_slices(record):
            return self._encoded(record, rng)
        denial = denied(record, rng) if rng.random() < self.settings.deny else None
        return [window for text in (record, denial) if text for window in self._varied(text, rng)]

    def collate(self, examples: list[Window]) -> dict[str, Any]:
        # A CPU compiles and keeps a bfloat16 kernel for every shape, so fewer shapes save time and memory.
        batch: dict[str, Any] = self.processor.collate(examples, pad_to_multiple_of=4)
        return batch

    def validate(self, pipeline: Any, validation: dict[str, list[Record]]) -> dict[str, float]:
        threshold, scores = self._best_threshold(pipeline, validation)
        return {
            "score": scores["f1"],
            "precision": scores["precision"],
            "recall": scores["recall"],
            "threshold": threshold,
        }

    def tune(self, pipeline: Any, validation: dict[str, list[Record]]) -> None:
        if not self.settings.tune_thresholds:
            return
        config, trials = pipeline.model.config, []
        for config.stop_threshold in STOP_THRESHOLDS:
            threshold, scores = self._best_threshold(pipeline, validation)
            trials.append((scores["f1"], config.stop_threshold, threshold))
        _, config.stop_threshold, config.triple_threshold = max(trials, key=lambda trial: trial[0])

    @staticmethod
    def evaluate(pipeline: Any, records: list[Record]) -> dict[str, Any]:
        """`triple_f1` from the texts alone, and how many triples the texts without any were given."""
        records = _labelled(records)
        gold = [record["relations"] for record in records]
        known = set(pipeline.model.config.relations)
        if unknown := [fact["relation"] for facts in gold for fact in facts if fact["relation"] not in known]:
            logger.warning(
                "%d gold triple(s) have a relation that the model lacks, such as %r", len(unknown), unknown[0]
            )
        predicted = [result["relations"] for result in pipeline([record["text"] for record in records])]
        report = triple_f1(predicted, gold) if any(gold) else {}
        empty = [(record, found) for record, found in zip(records, predicted, strict=True) if not record["relations"]]
        if sentences := sum(len(sentence_spans(record["text"])) for record, _ in empty):
            false = sum(len(found) for _, found in empty)
            row = {"sentences": sentences, "false_triples": false, "per_100_sentences": 100 * false / sentences}
            report |= {
                "fact_free_accuracy": sum(not found for _, found in empty) / len(empty),
                "fact_free": {"all": row},
            }
        return report

    def _varied(self, record: Record, rng: random.Random) -> list[Window]:
        changed = cut_name(record, self.common_words, rng) if rng.random() < self.settings.cut_names else record
        if rng.random() < self.settings.join:
            other = rng.choice(self.fact_free if self.fact_free and rng.random() < 0.5 else self.editable)
            changed = joined(*rng.sample([changed, other], 2))
        if rng.random() < self.settings.restyle:
            changed = restyled(changed, rng)
        return self._encoded(changed, rng, whole=changed is not record) or self._encoded(record, rng)

    def _encoded(self, record: Record, rng: random.Random, *, whole: bool = False) -> list[Window]:
        """A record's windows; with `whole`, none if a gold triple is lost, which an edit must not cause."""
        windows: list[Window] = self.processor.windows([record["text"]])[0]
        if self.processor.label(record, windows) and whole:
            return []
        for window in windows:
            if self.processor.config.order_free:
                rng.shuffle(window.triples or [])
            if rng.random() < self.settings.swap_names:
                swap_names(window, record["text"], self.similar, rng)
            if self.settings.mask_words:
                tokenizer = self.processor.tokenizer
                mask_words(window, tokenizer.mask_token_id or tokenizer.unk_token_id, self.settings.mask_words, rng)
            if rng.random() < self.settings.decoy:
                add_decoy(window, len(self.processor.config.relations), rng)
        return windows

    def _best_threshold(self, pipeline: Any, validation: dict[str, list[Record]]) -> tuple[float, dict[str, Any]]:
        records = _labelled([record for own in validation.values() for record in own])
        results = pipeline([record["text"] for record in records], threshold=0.0)
        gold = [record["relations"] for record in records]
        tried = TRIPLE_THRESHOLDS if self.settings.tune_thresholds else [pipeline.model.config.triple_threshold]
        reports = {t: triple_f1([[f for f in r["relations"] if f["score"] >= t] for r in results], gold) for t in tried}
        # Among equals, the one nearest a half: a small validation set has many ties.
        return max(reports.items(), key=lambda item: (item[1]["f1"], -abs(item[0] - 0.5)))


def idle_turns(record: Record) -> list[str]:
    """A conversation's turns that name none of its entities, and so hold no triple."""
    names = [name.casefold() for e in record.get("entities", []) for name in (e["name"], *e.get("aliases", []))]
    texts = (turn["text"] for turn in record["turns"])
    return [text for text in texts if text.strip() and not any(name in text.casefold() for name in names)]


def _settings(section: dict[str, Any]) -> TripleSettings:
    kinds = {field.name: field.type for field in fields(TripleSettings)}
    refuse_unknown(section, kinds, "task key")
    for name, value in section.items():
        if not (isinstance(value, bool) if kinds[name] is bool else type(value) in (int, float) and 0 <= value <= 1):
            wanted = "true or false" if kinds[name] is bool else "a chance from 0 to 1"
            raise InputError(f"task.{name} must be {wanted}, not {value!r}")
    return TripleSettings(**section)


def _labelled(records: list[Record]) -> list[Record]:
    return [_with_relations(as_text_record(record)) for record in records]


def _with_relations(record: Record) -> Record:
    return {**record, "relations": record.get("relations", [])}


def _names_are_slices(record: Record) -> bool:
    entities = record.get("entities", [])
    return all(entity["name"] in record["text"] and not entity.get("aliases") for entity in entities)


def _report_unused(unused: list[Relation], total: int) -> None:
    message = f"{len(unused):,} of {total:,} gold triples ({len(unused) / total:.1%}) cannot be used"
    if not unused:
        logger.info(message)
        return
    example = tuple(unused[0][field] for field in ("subject", "relation", "object"))  # type: ignore[literal-required]
    logger.warning("%s, such as %r: both names must be whole words in one window", message, example)
