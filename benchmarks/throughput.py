"""From raw text to facts: the bare encoder, then our model, pipeline, command line and ONNX back end."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from transformers import AutoModel

from etcdre.records import Record

from . import inputs
from .baselines import bare_rows, best_seconds
from .bench import Bench
from .table import Measurement, Row

SHARE_OF_ENCODER = {"etcdre": 0.7, "copylc": 0.6}
MODEL_STEPS = {"etcdre": ("encode", "classify"), "copylc": ("encode", "decode")}
ONNX_GAIN = 1.5
SHORT_REPEATS = 10
DENSE_WORDS = 2


def dialogre(bench: Bench, row: Row) -> None:
    _data_set(bench, row, "etcdre", "DialogRE test", bench.records("dialogre", "test"), with_stock=True)


def everyday(bench: Bench, row: Row) -> None:
    _data_set(bench, row, "etcdre", "everyday validation", bench.records("everyday", "validation"))


def transcripts(bench: Bench, row: Row) -> None:
    files = inputs.real_transcripts(bench)
    row.input = f"{len(files)} real transcripts"
    _compare(bench, row, "etcdre", [record for own in files.values() for record in own], files=list(files))


def short_dialogue(bench: Bench, row: Row) -> None:
    """The one of median length."""
    records = sorted(bench.records("everyday", "validation"), key=lambda record: len("".join(inputs.texts_of(record))))
    record = records[len(records) // 2]
    row.input = f"one dialogue of {len(record['turns'])} turns"
    _compare(bench, row, "etcdre", [record], files=[], repeats=SHORT_REPEATS * bench.sizes.repeats)


def long_dialogue(bench: Bench, row: Row) -> None:
    row.input = f"one dialogue of {bench.sizes.long_turns:,} turns"
    files: list[Path] | None = None if bench.sizes.long_command else []
    _compare(bench, row, "etcdre", [inputs.meeting(bench.sizes.long_turns)], files=files, repeats=1)


def dense_dialogue(bench: Bench, row: Row) -> None:
    """A hard case: very short turns are mostly names, so a window has several times the usual pairs."""
    turns = bench.sizes.long_turns // 10
    row.input = f"one dialogue dense with names, {turns:,} turns of up to {DENSE_WORDS} words"
    _compare(bench, row, "etcdre", [inputs.long_dialogue(turns, DENSE_WORDS)], files=[], repeats=1)


def webnlg(bench: Bench, row: Row) -> None:
    _data_set(bench, row, "copylc", "WebNLG test", bench.records("webnlg", "test"), with_stock=True)


def long_document(bench: Bench, row: Row) -> None:
    records, _ = inputs.sample(bench.records("webnlg", "test"), bench.sizes.sample_characters)
    row.input = f"one document of {len(records):,} WebNLG texts"
    document: Record = {"text": " ".join(record["text"] for record in records)}
    _compare(bench, row, "copylc", [document], piece=bench.pipeline("copylc").model.config.packed_tokens)


def _data_set(
    bench: Bench, row: Row, model_type: str, title: str, records: list[Record], *, with_stock: bool = False
) -> None:
    records, share = inputs.sample(records, bench.sizes.sample_characters)
    row.input = f"{title}, {share}"
    _compare(bench, row, model_type, records, with_stock=with_stock)


def _compare(
    bench: Bench,
    row: Row,
    model_type: str,
    records: list[Record],
    *,
    files: list[Path] | None = None,
    piece: int | None = None,
    repeats: int | None = None,
    with_stock: bool = False,
) -> None:
    """The command reads `files`, or else the records as JSON Lines. `piece` is the bare encoder's longest row."""
    pipeline, records, repeats = bench.pipeline(model_type), inputs.raw(records), repeats or bench.sizes.repeats
    rows = bare_rows(pipeline.processor.tokenizer, records, piece or pipeline.model.config.window_tokens)
    row.input += f": {sum(map(len, rows)):,} tokens"
    if sum(map(len, rows)) > bench.sizes.timed_tokens:
        row.input += f"; the encoder scaled from {bench.sizes.timed_tokens:,}"
    bare_runs = max(1, repeats // bench.sizes.repeats)
    bare = min(best_seconds(bench, pipeline, pipeline.model.encoder, rows) for _ in range(bare_runs))
    whole, model = min(_pipeline_and_model(bench, pipeline, model_type, records) for _ in range(repeats))
    scale, unit = (1000, " ms") if whole < 1 else (1, " s")
    for name, seconds in (("encoder", bare), ("model", model), ("pipeline", whole)):
        row.note(name, scale * seconds, unit)
    if with_stock:
        stock = AutoModel.from_config(copy.deepcopy(pipeline.model.config.encoder_config)).to(pipeline.device).eval()
        row.note("transformers' own encoder", scale * best_seconds(bench, pipeline, stock, rows, stock=True), unit)
    row.result("pipeline at", bare / whole, " of the encoder", at_least=SHARE_OF_ENCODER[model_type])

    if files is None:
        files = [inputs.write_records(bench.scratch / "input.jsonl", records)]
    if files:
        row.note("command, with start-up,", bench.seconds(lambda: bench.extract(model_type, *files)))

    exported = bench.pipeline(model_type, onnx=True)
    onnx = bench.seconds(lambda: exported(records), repeats)
    row.note("ONNX", scale * onnx, unit)
    row.result("ONNX", whole / onnx, "× the pipeline", at_least=ONNX_GAIN)


def _pipeline_and_model(bench: Bench, pipeline: Any, model_type: str, records: list[Record]) -> tuple[float, float]:
    with _timed_calls(bench, pipeline.model, MODEL_STEPS[model_type]) as calls:
        return bench.seconds(lambda: pipeline(records)), sum(calls)


@contextmanager
def _timed_calls(bench: Bench, model: Any, methods: tuple[str, ...]) -> Iterator[list[float]]:
    """The time of each call to these methods."""
    calls: list[float] = []

    def timed(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            started = bench.clock()
            output = method(*args, **kwargs)
            calls.append(bench.clock() - started)
            return output

        return call

    for name in methods:
        setattr(model, name, timed(getattr(model, name)))
    try:
        yield calls
    finally:
        for name in methods:
            delattr(model, name)


DIALOGUES = [
    Measurement("ETC-DRE from raw turns", run)
    for run in (dialogre, everyday, transcripts, short_dialogue, long_dialogue, dense_dialogue)
]
TRIPLES = [Measurement("CopyLC from text", run) for run in (webnlg, long_document)]
