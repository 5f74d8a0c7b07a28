"""Records as a `datasets.DatasetDict`, and as a Parquet folder that `load_dataset` and the Hub take.

`datasets` is imported on first use, which keeps `load_records` quick to start.
"""

import logging
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from etcdre.dataset_scripts.loading import describe, load_records, parse_spec, splits_of
from etcdre.dataset_scripts.public_files import MissingFileError
from etcdre.records import InputError, Record

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict, Features

Specs = str | Path | Mapping[str, str | Path]

_CARD_MARK = "<!-- Written by etcdre.dataset_scripts.export_parquet -->"

logger = logging.getLogger(__name__)


def load(name_or_files: Specs, data_dir: str | Path | None = None) -> "DatasetDict":
    """Every split of a named set or folder; or a file as "train"; or one data spec for each split name.

    A field that a record lacks is None, never an empty list. The files are read afresh at each call.

    >>> list(load("everyday")), list(load({"test": "everyday:validation[:5]"}))
    (['train', 'validation'], ['test'])
    """
    from datasets import DatasetDict

    splits: dict[str, list[Record]] = {}
    missing: list[MissingFileError] = []
    for split, spec in _specs_by_split(name_or_files).items():
        try:
            splits[split] = load_records(spec, split=split, data_dir=data_dir)
        except MissingFileError as error:
            missing.append(error)
    if missing and (not splits or isinstance(name_or_files, Mapping)):
        raise missing[0]
    for absent in missing:
        logger.warning("A split is left out. %s", absent)
    return DatasetDict({split: _dataset(records) for split, records in splits.items()})


def export_parquet(name_or_files: Specs, out_dir: str | Path, data_dir: str | Path | None = None) -> Path:
    """Write what `load` gives as `data/SPLIT.parquet` with a data set card, and return the folder."""
    folder = Path(out_dir).expanduser()
    card = folder / "README.md"
    if card.exists() and _CARD_MARK.encode() not in card.read_bytes():
        raise InputError("would be overwritten by the card; choose another folder", str(card))
    splits = load(name_or_files, data_dir)
    (folder / "data").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:  # so that a failure leaves no half-written file
        for split, dataset in splits.items():
            dataset.to_parquet(Path(scratch, f"{split}.parquet"))
        for path in Path(scratch).iterdir():
            shutil.move(path, folder / "data" / path.name)
    card.write_text(_card(name_or_files, splits), encoding="utf-8")
    return folder


def record_features() -> "Features":
    """The one record type as `datasets` features."""
    from datasets import Features, List, Value

    text, number, offset = Value("string"), Value("float64"), Value("int64")
    spans = List({"turn": offset, "start": offset, "end": offset})
    return Features(
        {
            "id": text,
            "turns": List({"speaker": text, "text": text, "time": number}),
            "text": text,
            "entities": List({"name": text, "type": text, "aliases": List(text), "mentions": spans}),
            "pairs": List({"subject": text, "object": text, "relations": List(text)}),
            "relations": List(
                {"subject": text, "relation": text, "object": text, "score": number, "trigger": text, "evidence": spans}
            ),
        }
    )


def _specs_by_split(name_or_files: Specs) -> Mapping[str, str | Path]:
    if isinstance(name_or_files, Mapping):
        return name_or_files
    spec = parse_spec(name_or_files)
    if spec.split:
        return {spec.split: name_or_files}
    is_file = isinstance(spec.source, Path) and not spec.source.is_dir()
    return dict.fromkeys(([] if is_file else splits_of(spec.source)) or ["train"], name_or_files)


def _dataset(records: list[Record]) -> "Dataset":
    import pyarrow
    from datasets import Dataset

    features = record_features()
    if unknown := sorted({field for record in records for field in record} - set(features)):
        logger.warning("These fields are not of the record type and are left out: %s", ", ".join(unknown))
    return Dataset(pyarrow.Table.from_pylist(records, schema=features.arrow_schema))


def _card(name_or_files: Specs, splits: "DatasetDict") -> str:
    from huggingface_hub import DatasetCardData

    sources = [describe(spec) for spec in _specs_by_split(name_or_files).values()]
    title = ", ".join(dict.fromkeys(source["title"] for source in sources))
    credits = dict.fromkeys(f"**Credit.** {source['credit']}." for source in sources if source["credit"])
    limits = dict.fromkeys(f"**Licence.** {source['licence']}" for source in sources if source["licence"])
    files = [{"split": split, "path": f"data/{split}.parquet"} for split in splits]
    metadata = DatasetCardData(
        pretty_name=title,
        license="other" if limits else None,
        tags=["relation-extraction", "etcdre"],
        configs=[{"config_name": "default", "data_files": files}],
    )
    rows = [
        f"| {split} | {len(dataset):,} | {sum(len(facts or []) for facts in dataset['relations']):,} |"
        for split, dataset in splits.items()
    ]
    paragraphs = [
        f"---\n{metadata.to_yaml()}\n---",
        _CARD_MARK,
        f"# {title}",
        *credits,
        *limits,
        "\n".join(["| Split | Records | Relations |", "|---|--:|--:|", *rows]),
        "Each row is an etcdre record: a conversation (`turns`) or prose (`text`), with its `entities` and `relations`."
        " Where `pairs` is given, only those pairs are labelled. A null field is absent, which differs from empty.",
    ]
    return "\n\n".join(paragraphs) + "\n"
