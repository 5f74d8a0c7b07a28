"""How long a user waits: for a command to start, and for a live turn's facts."""

from itertools import islice
from typing import Any

import numpy as np

from etcdre.records import Turn

from . import inputs
from .bench import ROOT, Bench
from .table import Measurement, Row

IMPORTS = "import torch; from transformers import AutoModel, BertModel"
USAGE_ERROR = 2
OPENING_TURNS = 20  # the first window is still filling, which would flatter the start
FLAT = 1.25


def usage(bench: Bench, row: Row) -> None:
    row.input = "a fresh process"
    for name, option, status in (("--help", "--help", 0), ("usage error", "--no-such-option", USAGE_ERROR)):
        row.result(name, _seconds(bench, "-m", "etcdre.cli", option, status=status), " s", at_most=0.3)


def short_transcript(bench: Bench, row: Row) -> None:
    row.input = "examples/call.txt"
    imports = row.note("importing torch and transformers", _seconds(bench, "-c", IMPORTS))
    command = row.note("command", bench.seconds(lambda: bench.extract("etcdre", ROOT / row.input), bench.sizes.starts))
    row.result("difference", command - imports, " s", at_most=1)


def stream(bench: Bench, row: Row) -> None:
    """The same turns are timed at the start and at the end. Those between go in as one transcript."""
    sizes, turns = bench.sizes, inputs.varied_turns(bench.sizes.turn_words)
    opening, timed = list(islice(turns, OPENING_TURNS)), list(islice(turns, sizes.timed_turns))
    between = list(islice(turns, max(0, sizes.stream_turns - len(opening) - 2 * len(timed))))
    row.input = f"the first and last {len(timed):,} of {sizes.stream_turns:,} turns{sizes.turn_limit}"
    row.input += "; those between fed at once" if between else ""
    for name, onnx in (("PyTorch", False), ("ONNX", True)):
        live = bench.pipeline("etcdre", onnx=onnx).stream()
        _milliseconds(bench, live, opening)
        first = _milliseconds(bench, live, timed)
        if between:
            live.add("\n".join(f"{turn['speaker']}: {turn['text']}" for turn in between))
        last = _milliseconds(bench, live, timed)
        row.note(f"{name} median", float(np.median(first + last)), " ms")
        row.note("p99", float(np.percentile(first + last, 99)), " ms")
        row.result(f"{name} end over start", float(np.mean(last) / np.mean(first)), at_most=FLAT)


def _milliseconds(bench: Bench, live: Any, turns: list[Turn]) -> list[float]:
    times = [bench.clock()]
    for turn in turns:
        live.add(turn)
        times.append(bench.clock())
    return list(1000 * np.diff(times))


def _seconds(bench: Bench, *arguments: str, status: int = 0) -> float:
    return bench.seconds(lambda: bench.python(*arguments, status=status), bench.sizes.starts)


START_UP = [Measurement("`etcdre --help`", usage), Measurement("One short transcript, whole command", short_transcript)]
STREAM = [Measurement("Stream, one turn", stream)]
