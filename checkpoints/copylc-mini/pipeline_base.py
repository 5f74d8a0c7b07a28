"""What both pipelines share: the kinds of input, streaming in flat memory, precision and saving."""

import inspect
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, ClassVar

import torch
from huggingface_hub import CommitInfo
from transformers import Pipeline

from .checkpoint_files import PathLike
from .cpu_linear import onednn_layers
from .records import InputError, Record, characters

# Enough documents at a time to sort into batches of like length, and few enough to keep memory flat.
CHUNK_RECORDS = 1024
CHUNK_CHARACTERS = 500_000


class RelationPipeline(Pipeline):
    """Text or records in, records out. A subclass sets `task_name` and implements `as_record` and `extract`.

    One string or record gives a record, a list gives a list, and a `Dataset` or any other iterable gives a lazy
    iterator, in order. Options of `extract` may be given when the pipeline is built, or with each call.
    """

    task_name: ClassVar[str]
    model: Any
    processor: Any

    _load_processor: Any = True
    _load_tokenizer: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    def __init__(self, model: Any, processor: Any = None, **kwargs: Any) -> None:
        processor = model.processor if processor is None else processor
        if processor is None:
            raise InputError("this model has no processor: load a whole checkpoint, or pass `processor=`")
        model.processor, processor.config = processor, model.config
        kwargs.pop("local_files_only", None)  # `pipeline()` uses it, and hands it on all the same
        batch_size = kwargs.pop("batch_size", None)
        super().__init__(model=model, processor=processor, **{"task": self.task_name, **kwargs})
        self._forward_params |= self._checked({"batch_size": batch_size})

    @abstractmethod
    def as_record(self, item: Any) -> Record:
        """A string or a mapping as a checked record."""

    @abstractmethod
    def extract(
        self,
        records: list[Record],
        *,
        threshold: float | None = None,
        batch_size: int | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> list[Record]:
        """The records with their relations. `progress(n)` reports that n more characters have been read."""

    def __call__(self, inputs: Any, **options: Any) -> Any:  # type: ignore[override]
        options = self._forward_params | self._checked(options)
        if isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable):
            return self._forward([self.as_record(inputs)], **options)[0]
        if isinstance(inputs, list | tuple):
            return list(self._stream([self.as_record(item) for item in inputs], options))
        return self._stream(map(self.as_record, inputs), options)

    @contextmanager
    def inference(self) -> Iterator[None]:
        """Run the model without dropout or gradients, and in mixed precision on a GPU."""
        with ExitStack() as stack:
            if self.model.training:
                self.model.eval()
                stack.callback(self.model.train)
            stack.enter_context(torch.inference_mode())
            if self.device.type == "cpu":
                stack.enter_context(onednn_layers(self.model))
            if self.device.type == "cuda" and not torch.is_autocast_enabled("cuda"):
                native_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
                stack.enter_context(torch.autocast("cuda", torch.bfloat16 if native_bfloat16 else torch.float16))
            yield

    def save_pretrained(self, save_directory: PathLike, **kwargs: Any) -> None:
        self.model.save_pretrained(save_directory, **kwargs)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> CommitInfo:
        commit: CommitInfo = self.model.push_to_hub(repo_id, **kwargs)
        return commit

    def _stream(self, records: Iterable[Record], options: dict[str, Any]) -> Iterator[Record]:
        for chunk in _chunks(records):
            yield from self._forward(chunk, **options)

    def _checked(self, options: dict[str, Any]) -> dict[str, Any]:
        known = list(inspect.signature(self.extract).parameters)[1:]
        if unknown := sorted(options.keys() - known):
            raise TypeError(f"{self.task_name} has no option {unknown[0]!r}; it takes {', '.join(known)}")
        options = {name: value for name, value in options.items() if value is not None}
        if not 0 <= options.get("threshold", 0) <= 1:
            raise InputError(f"the threshold must lie between 0 and 1, not {options['threshold']}")
        if options.get("batch_size", 1) < 1:
            raise InputError(f"the batch size must be at least 1, not {options['batch_size']}")
        return options

    # The four steps of transformers' Pipeline. Batches cross documents, so they work on lists of records.

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, self._checked(options), {}

    def preprocess(self, input_: Any, **_: Any) -> Any:
        return [self.as_record(input_)]

    def _forward(self, input_tensors: Any, **options: Any) -> Any:
        with self.inference():
            return self.extract(input_tensors, **options)

    def postprocess(self, model_outputs: Any, **_: Any) -> Any:
        return model_outputs[0]


def _chunks(records: Iterable[Record]) -> Iterator[list[Record]]:
    chunk: list[Record] = []
    filled = 0
    try:
        for record in records:
            chunk.append(record)
            filled += characters(record)
            if len(chunk) >= CHUNK_RECORDS or filled >= CHUNK_CHARACTERS:
                yield chunk
                chunk, filled = [], 0
    except InputError:
        if chunk:
            yield chunk  # the documents before a faulty one still get their results
        raise
    if chunk:
        yield chunk
