"""The command: runs each measurement, and prints its row as soon as it is done."""

import argparse
import json
import sys
import time
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

from . import accuracy, against_peer, latency, scaling, throughput
from .bench import DEFAULT, FULL, SMOKE, Bench, hardware
from .table import HEADER, Measurement, Row

GROUPS: dict[str, list[Measurement]] = {
    "start-up": latency.START_UP,
    "dialogues": throughput.DIALOGUES,
    "triples": throughput.TRIPLES,
    "peer": against_peer.MEASUREMENTS,
    "stream": latency.STREAM,
    "scaling": scaling.MEASUREMENTS,
    "accuracy": accuracy.MEASUREMENTS,
}
ON_REQUEST = ("accuracy",)  # needs whole validation sets, and no idle machine


def main(argv: list[str] | None = None) -> int:
    """Return 1 if a row could not be measured. A missed target shows in the table alone."""
    arguments = _parser().parse_args(argv)
    sizes = SMOKE if arguments.smoke else FULL if arguments.full else DEFAULT
    groups = arguments.only or [group for group in GROUPS if sizes is not DEFAULT or group not in ON_REQUEST]
    started, machine = time.perf_counter(), hardware(arguments.device)
    rows: list[Row] = []
    print(f"{machine}\n\n{HEADER}", flush=True)
    with TemporaryDirectory() as scratch:
        models = {"etcdre": arguments.model, "copylc": arguments.triple_model}
        bench = Bench(models, arguments.data_dir, arguments.device, sizes, Path(scratch))
        for measurement in (measurement for group in groups for measurement in GROUPS[group]):
            rows.append(_measure(measurement, bench))
            print(rows[-1].markdown(), flush=True)
            if arguments.json:
                report = {"hardware": machine, "models": models, "rows": [row.as_dict() for row in rows]}
                arguments.json.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
    print(f"finished in {time.perf_counter() - started:.0f} s", file=sys.stderr)
    return int(any(row.fault for row in rows))


def _measure(measurement: Measurement, bench: Bench) -> Row:
    row = Row(measurement.work)
    try:
        measurement.run(bench, row)
    except Exception as error:  # the row keeps what it has, and the others still run
        traceback.print_exc()
        row.fault = f"{type(error).__name__}: {error}"
    return row


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Time etcdre against its limit and a peer."
    )
    add = parser.add_argument
    add("--data-dir", metavar="DIR", help="where the public data sets are (default: $ETCDRE_DATA_DIR)")
    add("--model", default="etcdre-mini", help="an ETC-DRE checkpoint (default: %(default)s)")
    add("--triple-model", default="copylc-mini", help="a CopyLC checkpoint (default: %(default)s)")
    add("--device", default="cpu", help="where PyTorch runs (default: %(default)s)")
    add("--only", nargs="+", choices=GROUPS, metavar="GROUP", help=f"some of: {', '.join(GROUPS)}")
    add("--json", type=Path, metavar="FILE", help="also write the rows to this file")
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--full", action="store_true", help="whole data sets in place of seeded samples")
    size.add_argument("--smoke", action="store_true", help="tiny bundled inputs, to see that every row runs")
    return parser
