"""What the ONNX back end costs in F1, on whole validation sets."""

from collections.abc import Callable
from typing import Any

from etcdre.metrics.triple_f1.triple_f1 import triple_f1
from etcdre.records import Record
from etcdre.training.dialogue_evaluation import facts_report, pairs_f1, with_pairs

from . import inputs
from .bench import Bench
from .table import Measurement, Row

MOST_LOSS = 0.5


def _pairs(pipeline: Any, records: list[Record]) -> float:
    return pairs_f1(pipeline, [with_pairs(record, pipeline.model.config) for record in records])


def _facts(pipeline: Any, records: list[Record]) -> float:
    return float(facts_report(pipeline, records)["f1"])


def _triples(pipeline: Any, records: list[Record]) -> float:
    found = [record["relations"] for record in pipeline(inputs.raw(records))]
    return float(triple_f1(found, [record["relations"] for record in records])["f1"])


def _comparison(model_type: str, name: str, title: str, score: Callable[[Any, list[Record]], float]) -> Measurement:
    def run(bench: Bench, row: Row) -> None:
        records = bench.records(name, "validation")
        row.input = f"{title}, all {len(records):,}"
        before = row.note("PyTorch", 100 * score(bench.pipeline(model_type), records), "")
        after = row.note("ONNX", 100 * score(bench.pipeline(model_type, onnx=True), records), "")
        row.result("F1 lost", before - after, "", at_most=MOST_LOSS)

    return Measurement("ONNX accuracy", run)


MEASUREMENTS = [
    _comparison("etcdre", "dialogre", "DialogRE validation, labelled pairs", _pairs),
    _comparison("etcdre", "everyday", "everyday validation, facts from raw turns", _facts),
    _comparison("copylc", "webnlg", "WebNLG validation, triples", _triples),
]
