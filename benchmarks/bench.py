"""What all measurements share: sizes, models, clocks and processes."""

import gc
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

import etcdre
from etcdre.dataset_scripts import load_records
from etcdre.deployment import export_onnx
from etcdre.records import Record

ROOT = Path(__file__).resolve().parent.parent
EVERYTHING = sys.maxsize


@dataclass(frozen=True)
class Sizes:
    sample_characters: int = 32_000  # of each data set
    trial_tokens: int = 3_000  # timed at each batch size, to find the best
    timed_tokens: int = 12_000  # of a baseline; the rest is scaled from these
    training_steps: int = 4
    step_tokens: int = 2_048
    repeats: int = 2  # of a pipeline's run; the quickest counts
    starts: int = 3  # of a short command; the quickest counts
    long_turns: int = 10_000
    long_command: bool = False  # whether the command line reads that dialogue too
    turn_words: int = 2  # the most in a turn of the stream and the scaling jobs
    documents: int = 10_240
    entities: int = 1_000
    crowd: int = 100
    stream_turns: int = 5_000
    timed_turns: int = 100  # at each end of the stream
    public_data: bool = True

    @property
    def turn_limit(self) -> str:
        return "" if self.turn_words == EVERYTHING else f" of up to {self.turn_words} words"


DEFAULT = Sizes()
FULL = replace(
    DEFAULT,
    sample_characters=EVERYTHING,
    trial_tokens=24_000,
    timed_tokens=500_000,
    training_steps=EVERYTHING,
    starts=5,
    long_command=True,
    turn_words=EVERYTHING,
    timed_turns=2_500,
)
SMOKE = Sizes(
    sample_characters=600,
    trial_tokens=100,
    timed_tokens=300,
    training_steps=1,
    step_tokens=512,
    repeats=1,
    starts=1,
    long_turns=100,
    documents=20,
    entities=20,
    crowd=20,
    stream_turns=100,
    timed_turns=5,
    public_data=False,
)
# What a smoke run reads in place of the public sets.
STAND_INS = {"dialogre": "everyday:validation[:8]", "webnlg": f"{ROOT / 'examples/sentences/test.jsonl'}[:8]"}


@dataclass
class Bench:
    models: dict[str, str]  # by model type
    data_dir: str | None
    device: str
    sizes: Sizes
    scratch: Path
    _pipelines: dict[str, Any] = field(default_factory=dict)

    def pipeline(self, model_type: str, *, onnx: bool = False) -> Any:
        name = self.export(model_type) if onnx else self.models[model_type]
        if name not in self._pipelines:
            self._pipelines[name] = etcdre.load(name, device="cpu" if onnx else self.device)
        return self._pipelines[name]

    def export(self, model_type: str) -> str:
        folder = self.scratch / f"{model_type}-onnx"
        if not (folder / "config.json").exists():
            export_onnx(self.models[model_type], folder)
        return str(folder)

    def records(self, name: str, split: str) -> list[Record]:
        if self.sizes.public_data:
            return load_records(name, split=split, data_dir=self.data_dir)
        return load_records(STAND_INS.get(name, f"{name}:{split}[:8]"))

    def seconds(self, work: Callable[[], object], repeats: int = 1) -> float:
        """The wall time of the quickest of some runs."""
        times = []
        gc.freeze()  # or a collection would charge the work for walking the benchmark's own data sets
        try:
            for _ in range(repeats):
                started = self.clock()
                work()
                times.append(self.clock() - started)
        finally:
            gc.unfreeze()
        return min(times)

    def clock(self) -> float:
        if self.device != "cpu":
            torch.accelerator.synchronize()
        return time.perf_counter()

    def python(self, *arguments: object, status: int = 0) -> str:
        """Run a fresh interpreter with this one's threads, and return its output."""
        environment = os.environ | {"OMP_NUM_THREADS": str(torch.get_num_threads())}
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, check=False)
        if done.returncode != status:
            raise RuntimeError(f"exit status {done.returncode}: {done.stderr.strip()[-300:]}")
        return done.stdout

    def extract(self, model_type: str, *paths: Path) -> None:
        """`etcdre extract`, as a user would run it."""
        options = ("--model", self.models[model_type], "--device", self.device, "--format", "jsonl")
        self.python("-m", "etcdre.cli", "extract", *paths, *options)


def hardware(device: str) -> str:
    cpu_info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpu_info.read_text()) if cpu_info.exists() else None
    processor = named[1] if named else platform.processor() or platform.machine()
    precision = f"{torch.cuda.get_device_name(device)}, mixed precision" if "cuda" in device else f"{device}, float32"
    libraries = ", ".join(f"{name} {version(name)}" for name in ("torch", "transformers"))
    return (
        f"{processor} ({torch.backends.cpu.get_cpu_capability()}), {os.cpu_count()} cores, "
        f"{torch.get_num_threads()} threads; {precision}, ONNX in int8; "
        f"Python {platform.python_version()}, {libraries}"
    )
