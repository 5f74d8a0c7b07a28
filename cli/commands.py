"""Each command, from its arguments to the call that does the work. Imports wait until a command needs them."""

import json
from argparse import Namespace
from collections.abc import Callable
from dataclasses import fields

from etcdre.corpus.console import Console
from etcdre.corpus.outputs import set_up_standard_output
from etcdre.corpus.processes import Processes
from etcdre.corpus.sharding import serve
from etcdre.loading import find_checkpoint, read_model_type
from etcdre.records import located


def extract(arguments: Namespace, console: Console) -> None:
    from etcdre.corpus.extraction import Extraction, extract_corpus

    if Processes.from_environment().rank:
        return serve(arguments.model, arguments.device)
    options = {field.name: getattr(arguments, field.name) for field in fields(Extraction)}
    options |= {"paths": arguments.paths or ["-"], "output": None if arguments.output == "-" else arguments.output}
    return extract_corpus(Extraction(**options), console)


def evaluate(arguments: Namespace, console: Console) -> None:
    from etcdre.cli.score_tables import score_tables
    from etcdre.corpus.evaluation import choose_split, evaluate_model

    if Processes.from_environment().rank:
        return serve(arguments.model, arguments.device)
    split = choose_split(arguments.dataset, arguments.split, console)
    options = {name: getattr(arguments, name) for name in ("data_dir", "recast", "device")}
    report, count = evaluate_model(arguments.model, arguments.dataset, split, console, **options)
    set_up_standard_output(for_people=not arguments.json)
    if arguments.json:
        scored = {"model": arguments.model, "dataset": arguments.dataset, "split": split, "recast": arguments.recast}
        return print(json.dumps({**scored, "records": count, **report}, indent=2))
    details = filter(None, [split, f"{count:,} records", arguments.recast and "names replaced"])
    return print(
        f"{arguments.model} on {arguments.dataset} ({', '.join(details)}), in percent\n\n{score_tables(report)}"
    )


def push(arguments: Namespace, console: Console) -> None:
    _check_model(arguments.model)
    from etcdre.publishing import push_checkpoint

    print(push_checkpoint(arguments.model, arguments.hub_id, private=arguments.private))


def export_onnx(arguments: Namespace, console: Console) -> None:
    _check_model(arguments.model)
    from etcdre import deployment

    deployment.export_onnx(arguments.model, arguments.folder, int8=arguments.int8)
    console.note(f"wrote {arguments.folder}; run it with: etcdre extract --model {arguments.folder} PATH")


def export_data(arguments: Namespace, console: Console) -> None:
    from etcdre.dataset_scripts import export_parquet

    folder = export_parquet(arguments.dataset, arguments.folder, arguments.data_dir)
    console.note(f"wrote {folder}; load it with: datasets.load_dataset({str(folder)!r})")


def install_metrics(arguments: Namespace, console: Console) -> None:
    from etcdre.metrics import install

    names = ", ".join(file.stem for file in install.install_metrics())
    console.note(f"evaluate.load now finds {names} from any folder")


def _check_model(name: str) -> None:
    """Refuse a wrong name before the seconds that importing torch takes."""
    with located(name):
        read_model_type(find_checkpoint(name))


COMMANDS: dict[str, Callable[[Namespace, Console], None]] = {
    command.__name__.replace("_", "-"): command
    for command in (extract, evaluate, push, export_onnx, export_data, install_metrics)
}
