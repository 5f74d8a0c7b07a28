"""Ten times the job: time and peak memory, each size in a fresh process."""

import json
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from etcdre.records import Record, Turn

from . import inputs
from .bench import Bench
from .table import Measurement, Row

JOB = Path(__file__).with_name("scaling_job.py")
GROWTH = 10
NOISE = 1.1  # linear growth measures a little over or under the job's own


def turns(bench: Bench, row: Row) -> None:
    def records(count: int) -> list[Record]:
        return [inputs.long_dialogue(count, bench.sizes.turn_words)]

    _compare(bench, row, records, bench.sizes.long_turns, f"turns{bench.sizes.turn_limit} in one dialogue")


def documents(bench: Bench, row: Row) -> None:
    def records(count: int) -> list[Record]:
        return [{"turns": [turn]} for turn in islice(inputs.varied_turns(bench.sizes.turn_words), count)]

    what = f"streamed documents of one turn{bench.sizes.turn_limit}"
    _compare(bench, row, records, bench.sizes.documents, what, memory_growth=NOISE)


def entities(bench: Bench, row: Row) -> None:
    def records(count: int) -> list[Record]:
        names = inputs.people(count)
        talk = zip(inputs.varied_turns(bench.sizes.turn_words), names, strict=False)
        return [_listed(names, [{**turn, "text": f"{turn['text']} Ask {name}."} for turn, name in talk])]

    _compare(bench, row, records, bench.sizes.entities, "entities in one dialogue, one to a turn")


def crowd(bench: Bench, row: Row) -> None:
    def records(count: int) -> list[Record]:
        names = inputs.people(count)
        return [_listed(names, [{"speaker": "Host", "text": f"Welcome, {', '.join(names)}."}])]

    what = "entities in one turn, so 100× the pairs"
    _compare(bench, row, records, bench.sizes.crowd, what, time_growth=NOISE * GROWTH**2)


def _listed(names: list[str], talk: list[Turn]) -> Record:
    return {"turns": talk, "entities": [{"name": name, "type": "PER"} for name in names]}


def _compare(
    bench: Bench,
    row: Row,
    records: Callable[[int], list[Record]],
    most: int,
    what: str,
    *,
    time_growth: float = NOISE * GROWTH,
    memory_growth: float = GROWTH,
) -> None:
    row.input = f"{most // GROWTH:,} and {most:,} {what}"
    runs = []
    for count in (most // GROWTH, most):
        path = inputs.write_records(bench.scratch / "job.jsonl", records(count))
        runs.append(json.loads(bench.python("-P", JOB, bench.models["etcdre"], bench.device, path)))
        row.note(f"{count:,}:", runs[-1]["seconds"])
        row.note("peak", runs[-1]["megabytes"], " MB")
    small, large = runs
    row.result("time", large["seconds"] / small["seconds"], at_most=time_growth)
    row.result("memory", large["megabytes"] / small["megabytes"], at_most=memory_growth)


MEASUREMENTS = [
    Measurement("Ten times the turns", turns),
    Measurement("Ten times the documents", documents),
    Measurement("Ten times the entities", entities),
    Measurement("Ten times the entities", crowd),
]
