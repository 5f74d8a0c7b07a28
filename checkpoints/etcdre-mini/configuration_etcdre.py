"""Settings of ETC-DRE. The defaults are the extended model; the recipe `etcdre-paper` is the published one."""

from dataclasses import field

from .configuration_base import RelationConfig


class EtcdreConfig(RelationConfig):
    """ETC-DRE's labels, switches and decoding thresholds; docs/etcdre.md explains each."""

    model_type = "etcdre"

    # Labels and constraints, taken from the training data.
    entity_types: list[str] = field(default_factory=list)
    speaker_type: str | None = None
    value_types: list[str] = field(default_factory=list)  # such as STRING: an entity only as part of a fact
    constraints: list[list[str]] = field(default_factory=list)  # [subject type, relation, object type]
    constraint_counts: list[int] = field(default_factory=list)  # each one's training instances, for Hit@K
    inverses: dict[str, str] = field(default_factory=dict)

    # Encoder.
    encoding: str = "dialogue"  # or "utterance": each turn on its own, as published
    turn_causal: bool = False
    use_case_feature: bool = True
    spacy_model: str | None = None
    word_feature_size: int = 32
    named_speakers: bool = True
    window_tokens: int = 320
    pair_window_tokens: int = 512
    window_overlap: int = 32

    # Dialogue graph.
    hidden_size: int = 384
    use_dialogue_graph: bool = True
    graph_heads: int = 4
    graph_head_size: int = 16
    graph_feed_forward_size: int = 64
    gated_graph: bool = True

    # Constraint graph; the three switches are the paper's ablations.
    constraint_size: int = 64
    use_constraint_graph: bool = True
    use_type_information: bool = True
    use_constraint_information: bool = True

    # Extensions of the classifier.
    use_mention_tagger: bool = True
    reader_layers: int = 2
    reader_heads: int = 8
    use_trigger_evidence: bool = True
    use_pair_gate: bool = True
    average_inverses: bool = True

    # Training.
    dropout: float = 0.1
    tagger_loss_weight: float = 3.0
    trigger_loss_weight: float = 0.3

    # Decoding, tuned on validation data.
    relation_threshold: float = 0.5
    fallback_threshold: float = 0.3
    mention_threshold: float = 0.5
    link_threshold: float = 0.5
    fact_threshold: float = 0.5
    window_penalty: float = 0.0
    rival_penalty: float = 0.0
    calibration_scale: float = 1.0
    calibration_shift: float = 0.0

    def __post_init__(self, **kwargs: object) -> None:
        super().__post_init__(**kwargs)
        if self.encoding not in ("dialogue", "utterance"):
            raise ValueError(f'encoding must be "dialogue" or "utterance", not {self.encoding!r}')
        if self.turn_causal and getattr(self.encoder_config, "conv_kernel_size", 0) > 0:
            raise ValueError("turn_causal needs an encoder without a convolution, which would see the next turn")
        if self.reader_layers and self.hidden_size % self.reader_heads:
            raise ValueError(f"hidden_size {self.hidden_size} must divide by reader_heads {self.reader_heads}")

    @property
    def type_count(self) -> int:
        """The entity types and, last, one for entities without a type."""
        return len(self.entity_types) + 1

    @property
    def keeps_prefix_states(self) -> bool:
        """Whether a turn's states ignore later turns, so that one encoding serves every prefix of a dialogue."""
        return self.turn_causal or self.encoding == "utterance"

    def type_id(self, entity_type: str | None) -> int:
        return self.entity_types.index(entity_type) if entity_type in self.entity_types else len(self.entity_types)
