"""ETC-DRE's processor: transcripts and records into windows and tensors."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from torch import Tensor
from transformers import BatchFeature

from .configuration_etcdre import EtcdreConfig
from .conversation import Conversation, related_types
from .dialogue_inputs import Scene, graph_inputs, token_inputs
from .dialogue_windows import Labels, Window, WindowLayout
from .name_search import lowered_turns, occurrences
from .processing_base import RelationProcessor
from .records import InputError, Record, check_record
from .speaker_lines import parse_transcript


class EtcdreProcessor(RelationProcessor):
    """Lays conversations out for `EtcdreModel`. Training, evaluation and the pipeline all go through it.

    >>> inputs = processor({"turns": turns, "pairs": [{"subject": "Ana", "object": "Tom"}]})
    >>> model(**inputs).logits[0]  # that pair's logits, in the order of `model.config.relations`
    """

    config_class = EtcdreConfig
    config: EtcdreConfig

    def __call__(self, inputs: Any, return_tensors: str = "pt") -> BatchFeature:  # type: ignore[override]
        """The model's inputs for one transcript or record, or a list of them; `scenes` says what each row means."""
        if return_tensors != "pt":
            raise ValueError(f'return_tensors must be "pt", not {return_tensors!r}')
        return BatchFeature(self.collate(self.scenes(inputs)))

    def scenes(self, inputs: Any) -> list[Scene]:
        """Each window with its listed entities and its pairs. Finding entities takes the model: use the pipeline."""
        related = related_types(self.config)
        scenes = []
        for item in [inputs] if isinstance(inputs, str | Mapping) else inputs:
            conversation = self.conversation({"entities": [], **self.as_record(item)})
            scenes += [conversation.scene(at, window, None, related) for at, window in enumerate(conversation.windows)]
        if not scenes:
            raise InputError("there are no turns to encode")
        return scenes

    def as_record(self, item: Any) -> Record:
        record = check_record({"turns": parse_transcript(item)} if isinstance(item, str) else item)
        if "turns" not in record:
            raise InputError('this model reads conversations, so a record needs "turns"; for prose use copylc-mini')
        self._check_types(record)
        if "entities" not in record:
            _check_pairs(record)
        return record

    def conversation(self, record: Record) -> Conversation:
        size = self.config.pair_window_tokens if "pairs" in record else self.config.window_tokens
        return Conversation(record, self.layout(size), self.config)

    def layout(self, size: int) -> WindowLayout:
        return WindowLayout(self.tokenizer, self.config, size, self._labels)

    def encode_windows(self, windows: Sequence[Window]) -> dict[str, Tensor]:
        return token_inputs(windows, self.tokenizer.pad_token_id or 0)

    def collate(self, scenes: Sequence[Scene]) -> dict[str, Tensor]:
        tokens = self.encode_windows([scene.window for scene in scenes])
        return tokens | graph_inputs(scenes, range(len(scenes)), tokens["input_ids"].shape[1], self.config)

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self.tokenizer)

    def _check_types(self, record: Record) -> None:
        types = self.config.entity_types
        for entity in record.get("entities", []):
            if types and entity.get("type") and entity["type"] not in types:
                known = ", ".join(types)
                raise InputError(
                    f"{entity['name']!r} has the unknown type {entity['type']!r}; this model knows {known}"
                )


def _check_pairs(record: Record) -> None:
    """Without a list of entities, a name that is neither spoken nor a speaker's is a typing error."""
    names = dict.fromkeys(name for pair in record.get("pairs", []) for name in (pair["subject"], pair["object"]))
    text = lowered_turns(record["turns"]) if names else ""
    for name in names:
        if not any(occurrences(text, name)):
            raise InputError(f"the pair's {name!r} names no entity: it is not a speaker, and no turn says it")
