"""A whole run of `extract`: from paths to written results, with a line for each document that fails."""

import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from etcdre.corpus.chunks import chunks
from etcdre.corpus.console import Console
from etcdre.corpus.inputs import Document, Input, list_inputs, read_inputs, refuse_output_over_input
from etcdre.corpus.journal import Entry, Journal, digest, model_files, open_journal
from etcdre.corpus.outputs import check_writable, is_plain_file, write_results
from etcdre.corpus.sharding import Progress, ShardedPipeline, sharded
from etcdre.dataset_scripts.dialogre import NO_RELATION
from etcdre.dataset_scripts.faults import label_faults, suggestion
from etcdre.export import format_of
from etcdre.loading import find_checkpoint, read_model_type
from etcdre.records import InputError, Record, characters, located


@dataclass(frozen=True, kw_only=True)
class Extraction:
    """The options of `etcdre extract`. Without `output`, results go to standard output."""

    paths: Sequence[str]
    model: str
    output: str | None = None
    format: str | None = None
    input_format: str | None = None
    threshold: float | None = None
    device: str | None = None
    batch_size: int | None = None
    resume: bool = False


def extract_corpus(job: Extraction, console: Console) -> None:
    """Do every document that can be done. A fault of one goes to `console`; a fault of the whole run is raised."""
    format = job.format or ("table" if job.output is None else format_of(job.output))
    if job.output is not None:
        check_writable(job.output)
    inputs = list_inputs(job.paths, console.fault)
    refuse_output_over_input(job.output, job.paths, inputs)
    if not inputs:
        return
    folder = find_checkpoint(job.model)
    with located(job.model):
        prose = read_model_type(folder) == "copylc"
    with ExitStack() as stack:
        journal = _journal(job, inputs, folder, console, stack)
        # Everything up to the first good document needs no model, so its faults are reported at once.
        if not (documents := _unless_empty(read_inputs(inputs, job.input_format, prose, console.fault))):
            return
        pipeline = stack.enter_context(sharded(folder, job.device))
        sizes = [source.size or 0 for source in inputs]
        entries = _entries(job, pipeline, documents, sum(sizes) if all(sizes) else None, journal, console)
        stack.callback(entries.close)  # takes the bar down before any last message
        if journal is None:
            records = _as_they_come(entries, console)
        else:
            for entry in entries:
                journal.add(entry)
            records = (record for entry in journal.entries() for record in entry["records"])
        if results := _unless_empty(records):  # a run in which nothing could be done leaves an older output alone
            write_results(results, job.output, format)
        if journal is not None:
            journal.finish()


def _journal(job: Extraction, inputs: list[Input], folder: Path, console: Console, stack: ExitStack) -> Journal | None:
    """The journal of a run from files to a file. Nothing else can be resumed."""
    files = [(os.path.normpath(source.name), source.path) for source in inputs if source.path and source.size]
    if job.output is None or not is_plain_file(job.output) or len(files) < len(inputs):
        if job.resume:
            raise InputError("--resume needs files on disk as input and output: a pipe cannot be read twice")
        return None
    settings = {
        "inputs": digest(files),
        "model": digest((path.name, path) for path in model_files(folder)),
        "code": digest((path.name, path) for path in sorted(Path(__file__).parents[1].glob("*.py"))),
        "threshold": job.threshold,
        "input format": job.input_format,
    }
    with located(job.output):
        journal = stack.enter_context(open_journal(Path(job.output), settings))
        if job.resume:
            journal.resume()
    if journal.documents:
        console.note(f"resuming after {journal.documents:,} documents")
        for fault in (fault for entry in journal.entries() for fault in entry["faults"]):
            console.fault(InputError(fault))
    elif journal.holds_work():
        console.note(f"{job.output}: starting again; to keep the interrupted run's work, stop now and add --resume")

    def say_what_is_kept(failure: type[BaseException] | None, *_: object) -> None:
        if failure is not None and journal.documents:
            console.note(f"{journal.documents:,} documents are kept in {journal.path}; add --resume to go on")

    stack.push(say_what_is_kept)
    return journal


def _entries(
    job: Extraction,
    pipeline: ShardedPipeline,
    documents: Iterable[Document],
    size: int | None,
    journal: Journal | None,
    console: Console,
) -> Generator[Entry, None, None]:
    """What becomes of each chunk. Finished documents are chunked too, so that a resumed run has the same batches."""
    finished = journal.documents if journal else 0
    accepted = _accepted(documents, pipeline.pipeline, console.fault)
    with console.progress("Reading", size) as bar:
        for chunk in chunks(accepted, lambda document: characters(document.record), pipeline.processes.count):
            old, new = chunk[: max(finished - bar.documents, 0)], chunk[max(finished - bar.documents, 0) :]
            bar.skip(sum(document.size for document in old), len(old))
            if new:
                length = sum(characters(document.record) for document in new)
                with bar.step(sum(document.size for document in new), len(new), length) as progress:
                    entry = _extracted(job, pipeline, new, progress)
                for fault in entry["faults"]:
                    console.fault(InputError(fault))
                yield entry


def _extracted(job: Extraction, pipeline: ShardedPipeline, documents: list[Document], progress: Progress) -> Entry:
    records = [document.record for document in documents]
    try:
        results = pipeline.extract(records, progress, threshold=job.threshold, batch_size=job.batch_size)
    except InputError as error:
        if len(documents) == 1:
            return {"records": [], "faults": [str(InputError(str(error), documents[0].source, documents[0].line))]}
        # The fault does not say whose it is. Halving finds out, and the others stay in batches.
        middle = len(documents) // 2
        first, last = (_extracted(job, pipeline, half, progress) for half in (documents[:middle], documents[middle:]))
        return {"records": first["records"] + last["records"], "faults": first["faults"] + last["faults"]}
    return {"records": results, "faults": []}


def _accepted(
    documents: Iterable[Document], pipeline: Any, on_fault: Callable[[InputError], object]
) -> Iterator[Document]:
    relations = {*pipeline.model.config.relations}
    for document in documents:
        try:
            with located(document.source, document.line):
                record = pipeline.as_record(document.record)
                _check_labels(record, relations)
        except InputError as error:
            on_fault(error)
        else:
            yield document._replace(record=record)


def _check_labels(record: Record, relations: set[str]) -> None:
    """The result replaces a record's `relations`, so labels of another scheme would vanish without a word."""
    for index, fact in enumerate(record.get("relations", [])):
        if (name := fact["relation"]) not in relations and name != NO_RELATION:
            raise InputError(f"relations[{index}]: this model has no relation {name!r}{suggestion(name, relations)}")
    if "pairs" in record and "entities" not in record:
        for fault in label_faults({**record, "relations": []}):
            raise InputError(fault)


def _as_they_come(entries: Iterable[Entry], console: Console) -> Iterator[Record]:
    for entry in entries:
        console.make_room()
        yield from entry["records"]
        sys.stdout.flush()


def _unless_empty(items: Iterator[Any]) -> Iterator[Any] | None:
    first = next(items, None)
    return None if first is None else chain([first], items)
