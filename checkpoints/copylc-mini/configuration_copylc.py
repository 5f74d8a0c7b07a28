"""Settings of CopyLC. The defaults are the extended model; `recipes/copylc-paper.yaml` is the published one."""

from .configuration_base import RelationConfig
from .copylc_steps import StepLayout
from .records import InputError

SHORTEST_WINDOW = 8


class CopylcConfig(RelationConfig):
    """CopyLC's relations, switches and decoding thresholds; docs/copylc.md explains each."""

    model_type = "copylc"

    # The BiLSTM, which is the encoder when there is no `encoder_config`.
    vocab_size: int | None = None
    embedding_size: int = 128
    lstm_size: int = 128
    lstm_layers: int = 1

    # Decoder, as published.
    decoder_size: int = 256
    attention_heads: int = 8
    decoders: int = 1  # 1 is CopyLC-One, more is CopyLC-Mul
    use_label_correction: bool = True
    allow_same_span: bool = False  # whether a subject may be its own object; taken from the training data

    # Extensions.
    entities_first: bool = True
    order_free: bool = True
    correct_copy_logits: bool = True
    use_coverage: bool = True
    use_case_feature: bool = True  # for a pretrained encoder; the BiLSTM's words keep their case

    # Training.
    dropout: float = 0.1
    correction_loss_weight: float = 1.0
    confidence_loss_weight: float = 0.5

    # Reading and decoding.
    window_tokens: int = 128
    packed_tokens: int = 48
    stop_threshold: float = 0.5
    triple_threshold: float = 0.0

    def __post_init__(self, **kwargs: object) -> None:
        super().__post_init__(**kwargs)
        if self.decoders < 1:
            raise InputError(f"decoders must be 1 (CopyLC-One) or more (CopyLC-Mul), not {self.decoders}")
        if self.attention_heads < 1 or self.decoder_size % self.attention_heads:
            raise InputError(f"decoder_size {self.decoder_size} must divide by attention_heads {self.attention_heads}")
        if self.window_tokens < SHORTEST_WINDOW:
            raise InputError(f"window_tokens must be at least {SHORTEST_WINDOW}, not {self.window_tokens}")
        if not 0 < self.stop_threshold <= 1:
            raise InputError(f"stop_threshold must be above 0 and at most 1, not {self.stop_threshold}")

    @property
    def layout(self) -> StepLayout:
        return StepLayout(len(self.relations), self.entities_first)

    @property
    def scores_pairs(self) -> bool:
        """Whether the decoder can be asked about any pair: it names the relation last, and expects no fixed order."""
        return self.entities_first and self.order_free
