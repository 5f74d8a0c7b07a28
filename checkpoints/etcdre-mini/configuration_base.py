"""The settings that both models share."""

from dataclasses import field
from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig

from .records import InputError

FORMAT_VERSION = 1


class RelationConfig(PreTrainedConfig):
    """The single home of a checkpoint's settings: the model, its processor and its pipeline all read it.

    A subclass declares its settings as annotated class attributes. One that checks them in `__post_init__` calls
    `super().__post_init__(**kwargs)`.

    Args:
        encoder_config: The pretrained encoder's configuration, or None for a model that has its own encoder.
        relations: The label names, in the order of the classifier's outputs.
        card: What the generated model card says: `data`, `scores`, `base_model` and `notes`.
        format_version: The checkpoint's layout. A newer one than this code knows is refused.
    """

    sub_configs: ClassVar[dict[str, Any]] = {"encoder_config": AutoConfig}

    encoder_config: Any = None
    relations: list[str] = field(default_factory=list)
    card: dict[str, Any] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise InputError(
                f"this checkpoint has format version {self.format_version}, and this etcdre reads up to "
                f"{FORMAT_VERSION}: upgrade etcdre"
            )
        if isinstance(self.encoder_config, dict):
            self.encoder_config = AutoConfig.for_model(**self.encoder_config)
        self.relations = list(self.relations)
        super().__post_init__(**kwargs)

    def to_dict(self) -> dict[str, Any]:
        settings: dict[str, Any] = super().to_dict()
        if settings["encoder_config"] is not None:
            settings["encoder_config"].pop("_name_or_path", None)  # it may be a path on the trainer's machine
        return settings
