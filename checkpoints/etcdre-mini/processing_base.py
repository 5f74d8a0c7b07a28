"""Saving and loading for both models' processors."""

import json
from pathlib import Path
from typing import Any, ClassVar, Self

from transformers import AutoTokenizer, PreTrainedConfig, PreTrainedTokenizerBase, ProcessorMixin
from transformers.utils import CONFIG_NAME, PROCESSOR_NAME, cached_file

from .checkpoint_files import PathLike, class_reference, copy_code, download_options
from .configuration_base import RelationConfig


class RelationProcessor(ProcessorMixin):
    """A tokenizer and the model's configuration. A subclass sets `config_class`, and turns records into tensors."""

    config_class: ClassVar[type[RelationConfig]]

    def __init__(self, tokenizer: PreTrainedTokenizerBase, config: Any) -> None:
        super().__init__(tokenizer)
        self.tokenizer: Any = tokenizer
        self.config = config

    @classmethod
    def from_pretrained(  # type: ignore[override]
        cls, pretrained_model_name_or_path: PathLike, *, config: RelationConfig | None = None, **kwargs: Any
    ) -> Self:
        name, options = pretrained_model_name_or_path, download_options(kwargs)
        cached_file(name, "tokenizer.json", **options)  # without it, a tokenizer of no words would load in silence
        # Given no configuration, AutoTokenizer would ask on standard input whether it may run the checkpoint's code.
        tokenizer = AutoTokenizer.from_pretrained(name, config=PreTrainedConfig(), trust_remote_code=False, **options)
        return cls(tokenizer, cls._load_config(name, options) if config is None else config)

    @classmethod
    def _load_config(cls, name: PathLike, options: dict[str, Any]) -> RelationConfig:
        if cached_file(name, CONFIG_NAME, _raise_exceptions_for_missing_entries=False, **options):
            return cls.config_class.from_pretrained(name, **options)
        return cls.config_class.from_dict(cls.get_processor_dict(name, **options)[0]["config"])

    def to_dict(self) -> dict[str, Any]:
        return {"processor_class": type(self).__name__, "auto_map": {"AutoProcessor": class_reference(type(self))}}

    def save_pretrained(self, save_directory: PathLike, push_to_hub: bool = False, **kwargs: Any) -> list[str]:
        """Save what `AutoProcessor` needs. The model's config.json is never overwritten, and wins on loading."""
        folder = Path(save_directory)
        folder.mkdir(parents=True, exist_ok=True)
        self.tokenizer.save_pretrained(folder)
        copy_code(type(self), folder)
        settings = self.to_dict()
        if not (folder / CONFIG_NAME).exists():
            settings["config"] = self.config.to_diff_dict()
        (folder / PROCESSOR_NAME).write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")
        if push_to_hub:
            self.push_to_hub(kwargs.pop("repo_id", folder.name), **kwargs)
        return [str(folder / PROCESSOR_NAME)]
