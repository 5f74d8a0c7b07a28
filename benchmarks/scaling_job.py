"""`scaling_job.py MODEL DEVICE FILE`: stream a JSON Lines file through a model, and print the time and peak memory."""

import json
import sys
import time
from pathlib import Path

import etcdre


def run(model: str, device: str, path: str) -> dict[str, float]:
    pipeline = etcdre.load(model, device=device)
    pipeline("Ana: My brother Tom lives in Oslo.\nBen: Does he?")  # warms up
    started = time.perf_counter()
    with Path(path).open(encoding="utf-8") as lines:
        for _ in pipeline(map(json.loads, lines)):
            pass
    return {"seconds": time.perf_counter() - started, "megabytes": _peak_megabytes()}


def _peak_megabytes() -> float:
    """From Linux's /proc, because `getrusage` starts from the parent's peak."""
    fields = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(fields["VmHWM"].split()[0]) * 1024 / 1e6


if __name__ == "__main__":
    print(json.dumps(run(*sys.argv[1:])))
