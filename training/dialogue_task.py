"""How ETC-DRE is built, fed, validated and tuned."""

import logging
import random
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from transformers import AutoConfig, AutoTokenizer

from etcdre.configuration_etcdre import EtcdreConfig
from etcdre.conversation import Conversation, related_types
from etcdre.dialogue_entities import WindowEntity
from etcdre.dialogue_windows import Window
from etcdre.loading import load_model
from etcdre.modeling_etcdre import EtcdreModel
from etcdre.name_search import NameIndex, find_names
from etcdre.pipeline_etcdre import DialogueRelationPipeline
from etcdre.processing_etcdre import EtcdreProcessor
from etcdre.records import InputError, Record
from etcdre.relation_scheme import with_inverses
from etcdre.speakers import fold
from etcdre.training import dialogue_evaluation as evaluation
from etcdre.training import dialogue_rewrites as rewrites
from etcdre.training.dialogue_examples import DialogueExample, Labeller, label_tensors, teacher_weights
from etcdre.training.dialogue_labels import inherit_weights, label_settings
from etcdre.training.dialogue_tuning import tune_facts, tune_pairs
from etcdre.training.distillation import Teacher, excerpt
from etcdre.training.recipe import check_settings
from etcdre.training.task import Task
from etcdre.training.vocabulary import trim_vocabulary

logger = logging.getLogger(__name__)

MOST_DECOYS = 2
RECAST_EXCERPTS = 0.4


@dataclass
class Settings:
    """A recipe's `task` section. Each float is the share of records that an epoch rewrites so."""

    prefix: float = 0.0  # records with `pairs`: cut after a random turn, as F1c asks
    recast_pairs: float = 0.0  # records with `pairs`: other names
    recast: float = 0.0  # exhaustively labelled records, like the three below: other names
    name_speakers: float = 0.0
    recognised_speech: float = 0.0
    decoys: float = 0.0  # add words that are values elsewhere, such as job titles, as entities without a fact
    recast_types: list[str] = field(default_factory=lambda: ["GPE"])  # replaced as well as people's names
    repeat_pairs: int = 1  # how often an epoch reads each record with `pairs`
    vocabulary_size: int = 0  # if set, the encoder keeps only this many of its commonest pieces
    freeze_word_embeddings: bool = False
    teacher: str | None = None  # a checkpoint whose answers are learnt beside the gold ones
    excerpts: int = 0  # of each record with `pairs`, in each epoch, for the teacher alone to label


class DialogueTask(Task):
    def build(self) -> DialogueRelationPipeline:
        recipe = self.recipe
        check_settings(recipe.task, Settings, "task key")
        self.settings = Settings(**recipe.task)
        if self.settings.excerpts and not self.settings.teacher:
            raise InputError("task.excerpts needs a task.teacher to label them")
        inverses = recipe.config.get("inverses", {})
        self.train = {spec: [_prepared(record, inverses, spec) for record in data] for spec, data in self.train.items()}
        records = [record for data in self.train.values() for record in data]
        labels = label_settings(records, inverses)
        settings = {**labels, **recipe.config, "inverses": labels["inverses"]}
        if recipe.init_from:
            parent: Any = load_model(recipe.init_from)
            parent.config.encoder_config.update(recipe.encoder_config)
            model, tokenizer = (
                EtcdreModel(EtcdreConfig(**parent.config.to_dict() | settings)),
                parent.processor.tokenizer,
            )
            inherit_weights(model, parent)
        elif recipe.encoder:
            encoder_config = AutoConfig.from_pretrained(
                recipe.encoder, trust_remote_code=False, **recipe.encoder_config
            )
            model = EtcdreModel.from_encoder(EtcdreConfig(encoder_config=encoder_config, **settings), recipe.encoder)
            tokenizer = AutoTokenizer.from_pretrained(recipe.encoder, trust_remote_code=False)
            if self.settings.vocabulary_size:
                tokenizer = trim_vocabulary(model.encoder, tokenizer, self.settings.vocabulary_size)
        else:
            raise InputError('the recipe needs "encoder" or "init_from"')
        model.get_input_embeddings().requires_grad_(not self.settings.freeze_word_embeddings)
        self.config = config = model.config
        self.processor, self.related = EtcdreProcessor(tokenizer, config), related_types(config)

        self.teacher = Teacher(self.settings.teacher, self.processor) if self.settings.teacher else None
        if self.teacher:
            config.card = config.card | {"data": [*config.card.get("data", []), *self.teacher.data]}

        exhaustive = [record for record in records if "pairs" not in record]
        self.names = rewrites.NamePool(exhaustive or records, self.settings.recast_types, config.speaker_type)
        entities = (entity for record in exhaustive for entity in record["entities"])
        self.values = {
            entity["name"]: entity["type"] for entity in entities if entity.get("type") in config.value_types
        }
        self.value_index = NameIndex(self.values)
        self._log_unusable(records)
        return DialogueRelationPipeline(model=model, processor=self.processor, device="cpu")

    def examples(self, record: Record, rng: random.Random) -> list[DialogueExample]:
        readings = self.settings.repeat_pairs if "pairs" in record else 1
        examples = [example for _ in range(readings) for example in self._read(record, rng)]
        if "pairs" in record and record["turns"]:
            examples += filter(None, (self._excerpt(record, rng) for _ in range(self.settings.excerpts)))
        return examples

    def _excerpt(self, record: Record, rng: random.Random) -> DialogueExample | None:
        if rng.random() < RECAST_EXCERPTS and not rewrites.has_offsets(record):
            record = self.names.recast(record, rng)
        conversation = self.processor.conversation(evaluation.unlabelled(record))
        window = conversation.layout.render(excerpt(rng.choice(conversation.windows).passages, rng))
        example = Labeller(conversation, self.related).example(window, rng)
        return example and replace(example, is_excerpt=True)

    def _read(self, record: Record, rng: random.Random) -> list[DialogueExample]:
        conversation = self.processor.conversation(self._rewritten(record, rng))
        labeller, windows = Labeller(conversation, self.related), conversation.windows
        if "pairs" in record and windows and rng.random() < self.settings.prefix:
            passages = windows[-1].passages
            prefix = conversation.layout.render(passages[: rng.randint(1, len(passages))])
            if labeller.has_relation(prefix):
                windows = [*windows[:-1], prefix]
        examples = (labeller.example(window, rng, self._decoys(conversation, window, rng)) for window in windows)
        return [example for example in examples if example is not None]

    def batch_weight(self, example: DialogueExample) -> float:
        """Batches hold equally many tokens, or a step on one-line dialogues would count as much as one on long ones."""
        return len(example)

    def collate(self, examples: list[DialogueExample]) -> dict[str, Any]:
        inputs = self.processor.collate([example.scene for example in examples])
        batch = {**inputs, "labels": label_tensors(examples, self.config)}
        return batch | {"teacher_weights": teacher_weights(examples)} if self.teacher else batch

    def loss(self, model: Any, batch: dict[str, Any]) -> Any:
        if self.teacher is None:
            return super().loss(model, batch)
        weights = batch.pop("teacher_weights")
        output = model(**batch)
        return output.loss + self.teacher.loss(output, batch, weights)

    def validate(self, pipeline: Any, validation: dict[str, list[Record]]) -> dict[str, float]:
        config, scores = pipeline.model.config, {}
        asked, exhaustive = _by_kind(validation, config)
        if asked:
            scores["f1"] = evaluation.pairs_f1(pipeline, asked)
        if exhaustive:
            scores["facts_f1"] = evaluation.facts_report(pipeline, exhaustive)["f1"]
        return {**scores, "score": fmean(scores.values() or [0.0])}

    def tune(self, pipeline: Any, validation: dict[str, list[Record]]) -> None:
        asked, exhaustive = _by_kind(validation, pipeline.model.config)
        if asked:
            tune_pairs(pipeline, asked)
        if exhaustive:
            tune_facts(pipeline, exhaustive)

    evaluate = staticmethod(evaluation.evaluate)

    def _rewritten(self, record: Record, rng: random.Random) -> Record:
        shares = self.settings
        if rewrites.has_offsets(record):
            return record
        if "pairs" in record:
            return self.names.recast(record, rng) if rng.random() < shares.recast_pairs else record
        if rng.random() < shares.recast:
            record = self.names.recast(record, rng, share=0.8)
        if rng.random() < shares.name_speakers:
            record = rewrites.with_named_speakers(record, self.config.speaker_type, self.names.people(rng, 8))
        return rewrites.as_recognised_speech(record) if rng.random() < shares.recognised_speech else record

    def _decoys(self, conversation: Conversation, window: Window, rng: random.Random) -> list[WindowEntity]:
        """What the tagger will wrongly mark. The data lists a value only with its fact, so the gate would trust any."""
        if "pairs" in conversation.record or rng.random() >= self.settings.decoys:
            return []
        listed = set(map(fold, conversation.listed.entities))
        taken = [span for entity in conversation.listed.in_window(window).values() for span in entity.spans]
        candidates = [name for name in self.value_index.candidates(window.text) if fold(name) not in listed]
        found = list(find_names(window.text, candidates, taken).items())
        chosen = rng.sample(found, min(len(found), MOST_DECOYS))
        return [WindowEntity(name, self.values[name], spans) for name, spans in chosen]

    def _log_unusable(self, records: list[Record]) -> None:
        total = lost = 0
        for record in records:
            conversation = self.processor.conversation(record)
            total += len(record["relations"])
            if len(conversation.windows) > 1 or "pairs" not in record:
                met = [conversation.listed.in_window(window) for window in conversation.windows]
                lost += sum(not any(r["subject"] in e and r["object"] in e for e in met) for r in record["relations"])
        share = lost / max(total, 1)
        logger.info("%d of %d gold relations (%.1f%%) are unused: no window holds both ends", lost, total, 100 * share)


def _prepared(record: Record, inverses: dict[str, str], spec: str) -> Record:
    """With every argument listed as an entity, aliases as links, and the recipe's own inverses added."""
    if "turns" not in record:
        raise InputError('ETC-DRE learns from conversations, and these records have no "turns"', spec)
    entities = {entity["name"]: entity for entity in record.get("entities", [])}
    for item in (*record.get("pairs", []), *record.get("relations", [])):
        entities |= {name: {"name": name} for name in (item["subject"], item["object"]) if name not in entities}
    relations = record.get("relations", [])
    if "pairs" not in record:
        relations = with_inverses(relations, inverses)
    return rewrites.with_alias_links({**record, "entities": list(entities.values()), "relations": relations})


def _by_kind(validation: dict[str, list[Record]], config: EtcdreConfig) -> tuple[list[Record], list[Record]]:
    """The records to score by pair, and those to score from raw turns, which takes a mention tagger."""
    records = [record for data in validation.values() for record in data]
    if not config.use_mention_tagger:
        records = [evaluation.with_pairs(record, config) for record in records]
    return [record for record in records if record.get("pairs")], [one for one in records if "pairs" not in one]
