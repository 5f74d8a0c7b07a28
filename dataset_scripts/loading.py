"""Data specs into records: `NAME`, `NAME:SPLIT`, `NAME:SPLIT[a:b]`, where a file or a folder may stand for the name."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from etcdre.dataset_scripts.catalogue import BUNDLED_DATA, DATA_SETS, NAMES, SPLITS, Description, PublicFile
from etcdre.dataset_scripts.faults import suggestion
from etcdre.dataset_scripts.labelled_files import read_labelled
from etcdre.dataset_scripts.public_files import locate
from etcdre.records import InputError, Record

_SPEC = re.compile(r"(?P<name>.+?)(?::(?P<split>\w+))?(?:\[(?P<start>-?\d*):(?P<stop>-?\d*)\])?", re.DOTALL)
_SPLIT_ALIASES = {"dev": "validation", "val": "validation", "valid": "validation"}


@dataclass(frozen=True)
class Spec:
    """A parsed data spec. `source` is a key of `DATA_SETS`, or the path of a file or folder that exists."""

    source: str | Path
    split: str | None
    rows: slice


def load_records(
    spec: str | Path,
    *,
    split: str = "train",
    data_dir: str | Path | None = None,
    known_relations: Collection[str] | None = None,
) -> list[Record]:
    """The records of a named set's split, of a file, or of a folder with a file for each split.

    A split in `spec` wins over `split`. In a user's file, a label outside `known_relations` is a fault.

    >>> len(load_records("everyday:validation[:20]"))
    20
    """
    parsed = parse_spec(spec)
    split = (parsed.split or split).lower()
    split = _SPLIT_ALIASES.get(split, split)
    if isinstance(parsed.source, Path) and not parsed.source.is_dir():
        records = read_labelled(parsed.source, known_relations)
    elif split not in (splits := splits_of(parsed.source)):
        has = f"it has {', '.join(splits)}" if splits else "a folder needs train.jsonl, validation.jsonl or test.jsonl"
        raise InputError(f"there is no split {split!r}; {has}", str(parsed.source))
    elif isinstance(parsed.source, Path):
        records = read_labelled(_split_files(parsed.source)[split], known_relations)
    else:
        records = _named_records(parsed.source, split, data_dir)
    if not (selected := records[parsed.rows]):
        raise InputError(f"selects none of the {len(records)} records", str(spec))
    return selected


def describe(spec: str | Path) -> Description:
    """The title, credit and licence limit of a spec's data. A user's file is known only by its name."""
    source = parse_spec(spec).source
    if isinstance(source, Path):
        return {"title": source.resolve().name, "credit": "", "licence": ""}
    return DATA_SETS[source].description.copy()


def parse_spec(spec: str | Path) -> Spec:
    """Read a data spec. A set's name wins over a file of that name, which `./NAME` reaches."""
    if not (match := _SPEC.fullmatch(str(spec))):
        raise InputError(f"name a file or one of the data sets: {', '.join(NAMES)}")
    name, rows = match["name"], slice(*(int(bound) if bound else None for bound in match.group("start", "stop")))
    if isinstance(spec, str) and name.lower() in DATA_SETS:
        return Spec(name.lower(), match["split"], rows)
    if Path(spec).expanduser().exists():
        return Spec(Path(spec).expanduser(), None, slice(None))
    if (path := Path(name).expanduser()).exists():
        if match["split"] and not path.is_dir():
            raise InputError("a single file has no splits; select rows with FILE[a:b]", str(spec))
        return Spec(path, match["split"], rows)
    hint = suggestion(name, NAMES) or f"; the data sets are {', '.join(NAMES)}"
    raise InputError(f"no such file or data set{hint}", name)


def splits_of(source: str | Path) -> list[str]:
    """The splits of a named set or of a folder."""
    return list(_split_files(source) if isinstance(source, Path) else DATA_SETS[source].splits)


def _split_files(folder: Path) -> dict[str, Path]:
    paths = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in (".json", ".jsonl")]
    by_split = {_SPLIT_ALIASES.get(path.stem.lower(), path.stem.lower()): path for path in paths}
    return {split: by_split[split] for split in SPLITS if split in by_split}


def _named_records(name: str, split: str, data_dir: str | Path | None) -> list[Record]:
    files = DATA_SETS[name].splits[split]
    if isinstance(files, PublicFile):
        records = read_labelled(locate(files, data_dir))[files.rows]
    else:
        paths = [path for pattern in files for path in sorted(BUNDLED_DATA.glob(pattern))]
        records = [record for path in paths for record in read_labelled(path)]
    return [{"id": f"{split}-{index}", **record} for index, record in enumerate(records)]
