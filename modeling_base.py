"""What makes both models Hub-native: a pretrained encoder inside, and checkpoints that load whole."""

import inspect
import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import torch
from huggingface_hub import CommitInfo
from transformers import MODEL_MAPPING, AutoConfig, PreTrainedConfig, PreTrainedModel
from transformers.utils import PROCESSOR_NAME, cached_file

from .checkpoint_files import WEIGHT_FILES, PathLike, class_reference, copy_code, download_options, upload
from .configuration_base import RelationConfig
from .deberta_encoder import adapt_deberta
from .model_card import keep_card_under_trainer, write_card
from .records import InputError

logger = logging.getLogger(__name__)

PUSH_OPTIONS = ("commit_description", "commit_message", "create_pr", "private", "revision", "token")


def build_encoder(encoder_config: PreTrainedConfig) -> Any:
    """A BERT-like encoder with random weights and no pooler."""
    encoder_class, options = _encoder_class(encoder_config)
    encoder = encoder_class(encoder_config, **options)
    adapt_deberta(encoder)
    return encoder


def _encoder_class(encoder_config: PreTrainedConfig) -> tuple[Any, dict[str, bool]]:
    encoder_class: Any = MODEL_MAPPING[type(encoder_config)]
    has_pooler = "add_pooling_layer" in inspect.signature(encoder_class.__init__).parameters
    return encoder_class, {"add_pooling_layer": False} if has_pooler else {}


class RelationModel(PreTrainedModel):
    """The base of both models.

    A subclass sets `config_class`, overrides `companions`, keeps its encoder as `self.encoder` and ends `__init__`
    with `self.post_init()`. That draws linear and embedding weights from N(0, 0.02); to change it, override
    `_init_weights`, which transformers calls only for modules that hold a parameter or a buffer of their own.
    """

    config_class = RelationConfig
    supports_gradient_checkpointing = True
    _supports_sdpa = True

    encoder: Any
    processor: Any = None
    build_encoder = staticmethod(build_encoder)

    @staticmethod
    def companions() -> tuple[Any, Any]:
        """The processor class and the pipeline class.

        Import both inside the override, with `from .processing_NAME import ...` and `from .pipeline_NAME import ...`.
        Those lines are how transformers finds their files, so that a model loaded as remote code can be saved whole.
        """
        raise NotImplementedError("override `companions` to import and return (processor class, pipeline class)")

    @classmethod
    def from_encoder(cls, config: RelationConfig, name_or_path: PathLike) -> Self:
        """A new model around a pretrained encoder. A larger `encoder_config.vocab_size` adds rows for new tokens."""
        if config.encoder_config is None:
            config.encoder_config = AutoConfig.from_pretrained(name_or_path, trust_remote_code=False)
        encoder_class, options = _encoder_class(config.encoder_config)
        pretrained = encoder_class.from_pretrained(name_or_path, dtype=torch.float32, **options)
        if pretrained.config.vocab_size != config.encoder_config.vocab_size:
            pretrained.resize_token_embeddings(config.encoder_config.vocab_size, mean_resizing=False)
        model = cls(config)
        model.encoder.load_state_dict(pretrained.state_dict())
        return model

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: PathLike, *args: Any, **kwargs: Any) -> Any:  # type: ignore[override]
        """Load the model and its processor; in float32 unless told otherwise, as half precision is slow on a CPU."""
        name, options = pretrained_model_name_or_path, download_options(kwargs)
        dtype = kwargs.pop("torch_dtype", None)
        dtype = kwargs.pop("dtype", None) or dtype
        loaded: Any = super().from_pretrained(
            name, *args, dtype=torch.float32 if dtype in (None, "auto") else dtype, **kwargs
        )
        model = loaded[0] if kwargs.get("output_loading_info") else loaded
        model._name_classes()  # `pipeline()` leaves objects in `custom_pipelines` that JSON cannot hold
        if cached_file(name, PROCESSOR_NAME, _raise_exceptions_for_missing_entries=False, **options):
            model.processor = cls.companions()[0].from_pretrained(name, config=model.config, **options)
        return loaded

    def save_pretrained(  # type: ignore[override]
        self, save_directory: PathLike, is_main_process: bool = True, *, push_to_hub: bool = False, **kwargs: Any
    ) -> None:
        """Save a whole checkpoint: weights, configuration, processor, code and card."""
        folder = Path(save_directory)
        if folder.is_file():
            raise InputError("a checkpoint is a folder, and this is a file", str(folder))
        repo_id = kwargs.pop("repo_id", folder.name)
        push_options = {name: kwargs.pop(name) for name in PUSH_OPTIONS if name in kwargs}
        if not is_main_process:
            super().save_pretrained(folder, is_main_process=False, **kwargs)
            return
        folder.mkdir(parents=True, exist_ok=True)
        self._name_classes()
        # Written aside, then moved: the weights being replaced may be the ones mapped into this process's memory.
        with TemporaryDirectory(dir=folder, prefix="_saving") as staging:
            super().save_pretrained(staging, **kwargs)
            self.save_companions(Path(staging))
            saved = _move_files(Path(staging), folder)
        if push_to_hub:
            upload(folder, repo_id, allow_patterns=saved, **push_options)

    def push_to_hub(  # type: ignore[override]
        self, repo_id: str, *, max_shard_size: int | str = "50GB", tags: list[str] | None = None, **options: Any
    ) -> CommitInfo:
        """Upload a whole checkpoint as one commit."""
        self.add_model_tags(tags or [])
        with TemporaryDirectory() as folder:
            self.save_pretrained(folder, max_shard_size=max_shard_size)
            return upload(Path(folder), repo_id, **options)

    def save_companions(self, folder: Path) -> None:
        """Save all that goes with the weights and the configuration."""
        for cls in (type(self), *self.companions()):
            copy_code(cls, folder)
        if self.processor is None:
            logger.warning("Saving a model without its tokenizer: set `model.processor` for a whole checkpoint.")
        else:
            self.processor.save_pretrained(folder)
        self.write_relation_card(folder)
        keep_card_under_trainer()

    def write_relation_card(self, folder: Path, tags: list[str] | None = None) -> None:
        write_card(self, folder, tags)

    def get_input_embeddings(self) -> Any:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: Any) -> None:
        self.encoder.set_input_embeddings(value)

    def resize_token_embeddings(self, *args: Any, **kwargs: Any) -> Any:
        # A pretrained encoder records the new size in its own configuration.
        owner: Any = self.encoder if isinstance(self.encoder, PreTrainedModel) else super()
        return owner.resize_token_embeddings(*args, **kwargs)

    def _name_classes(self) -> None:
        """Tell the Auto classes and `pipeline()` which file of the checkpoint holds each class."""
        processor_class, pipeline_class = self.companions()
        self.config.auto_map = {
            "AutoConfig": class_reference(type(self.config)),
            "AutoModel": class_reference(type(self)),
            "AutoProcessor": class_reference(processor_class),
        }
        self.config.custom_pipelines = {
            pipeline_class.task_name: {"impl": class_reference(pipeline_class), "pt": ["AutoModel"], "type": "text"}
        }


def _move_files(source: Path, target: Path) -> list[str]:
    """Move a checkpoint over an older one, whose weights may be sharded differently. Return the files' names."""
    old_weights = {file for pattern in WEIGHT_FILES for file in target.glob(pattern)}
    moved = {file.replace(target / file.name) for file in list(source.iterdir())}
    if any(file.match(pattern) for file in moved for pattern in WEIGHT_FILES):  # a `variant` replaces none
        for file in old_weights - moved:
            file.unlink()
    return [file.name for file in moved]
