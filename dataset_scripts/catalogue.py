"""The named data sets: what each is, whom to credit, and which files make its splits."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypedDict

SPLITS = ("train", "validation", "test")
BUNDLED_DATA = Path(__file__).parent / "data"


class Description(TypedDict):
    """What a card says of a data set. `licence` is the limit on its use, and empty where none is known."""

    title: str
    credit: str
    licence: str


@dataclass(frozen=True)
class PublicFile:
    """A file of a GitHub repository, pinned by commit and by git blob hash."""

    repository: str
    commit: str
    path: str
    blob: str
    folder: str  # its place in a data folder
    rows: slice = field(default_factory=lambda: slice(None))

    @property
    def name(self) -> str:
        return Path(self.path).name


@dataclass(frozen=True)
class DataSet:
    """Each split is a public file, or a sequence of patterns for files under `BUNDLED_DATA`."""

    description: Description
    splits: Mapping[str, PublicFile | tuple[str, ...]]


def _dialogre(title: str, folder: str, path: str, *blobs: str) -> DataSet:
    source = "nlpdata/dialogre", "b23e6cd7d811a68cf0aafa40e299143b857964e2"
    return DataSet(
        {
            "title": title,
            "credit": "Yu, Sun, Cardie and Yu, Dialogue-Based Relation Extraction, ACL 2020",
            "licence": "DialogRE is for non-commercial research only.",
        },
        {
            split: PublicFile(*source, f"{path}/{stem}.json", blob, f"dialogre/{folder}")
            for split, stem, blob in zip(SPLITS, ("train", "dev", "test"), blobs, strict=True)
        },
    )


def _triple_files(path: str, *blobs: str) -> dict[str, PublicFile]:
    source = "hy-struggle/PRGC", "8bbaf340472d232f09a0b8004457b712e1ff1a66"
    return {
        split: PublicFile(*source, f"data/{path}/{stem}_triples.json", blob, path.lower())
        for split, stem, blob in zip(SPLITS, ("train", "val", "test"), blobs, strict=True)
    }


def _webnlg(title: str) -> Description:
    return {
        "title": title,
        "credit": "Gardent, Shimorina, Narayan and Perez-Beltrachini, 2017, as prepared for PRGC (Zheng et al., 2021)",
        "licence": "WebNLG is published under CC BY-NC-SA 4.0: non-commercial use only.",
    }


def _nyt(title: str) -> Description:
    return {
        "title": title,
        "credit": "Riedel, Yao and McCallum, 2010, as prepared for PRGC (Zheng et al., 2021)",
        "licence": "NYT's sentences are the New York Times's copyright: treat them as for research only.",
    }


def _ours(title: str) -> Description:
    return {"title": title, "credit": "Part of etcdre; model-written and model-labelled", "licence": ""}


_NYT = _triple_files(
    "NYT",
    "1146fd8ac90cf3e284475d69efdfdf7e92e19efd",
    "27fbebdc71d7f23deac5f69c1c3b77ebf86a247d",
    "ab0ab88d5282089f038da581d3cc98d6350455dc",
)

DATA_SETS = {
    "dialogre-v1": _dialogre(
        "DialogRE v1",
        "v1",
        "data",
        "f344bde2c794106eb5310dc2ed06b12957dac914",
        "713f5143bcb816b24bfb420da8fcfb3ababa79a9",
        "a629d635e672f61eb3132a82ba50debd0010b239",
    ),
    "dialogre-v2-en": _dialogre(
        "DialogRE v2 English",
        "v2-en",
        "data_v2/en/data",
        "35e9ca14545fd8ffdc1f9cce2cc924cdadd0ae2b",
        "68695919ccbc35b32515ae03e42b0f52ac2a0a27",
        "2eb93c373e503e0eefbbc2b0d2cf97dec2268ecf",
    ),
    "dialogre-v2-cn": _dialogre(
        "DialogRE v2 Chinese",
        "v2-cn",
        "data_v2/cn/data",
        "0d014abf722d7aaed6ceb53b4aff96b1b45f73fb",
        "f3b7443900d495bf983386d0047782409652fd93",
        "8f26eca3cce3751c573109107f9ee22933c9dc61",
    ),
    "everyday": DataSet(
        _ours("Everyday dialogues"),
        {
            "train": ("everyday/train.jsonl", "everyday/train-extra*.jsonl", "everyday/train-further*.jsonl"),
            "validation": ("everyday/validation.jsonl",),
        },
    ),
    "everyday-long": DataSet(
        _ours("Long everyday dialogues"),
        {"train": ("everyday/train-long.jsonl",), "validation": ("everyday/validation-long.jsonl",)},
    ),
    "everyday-test": DataSet(_ours("Held-out everyday dialogues"), {"test": ("everyday/test.jsonl",)}),
    "prose": DataSet(_ours("Prose without facts"), {split: (f"prose/{split}.jsonl",) for split in SPLITS}),
    "webnlg": DataSet(
        _webnlg("WebNLG"),
        _triple_files(
            "WebNLG",
            "be0b6b3e1fb7b26bfcdac581696c49a3107ae2e3",
            "d7179662173c6118dcd5fcd6df89487a50a24762",
            "01f584f53d84b67d7e0889a9adf4a7a8b2c2aac7",
        ),
    ),
    "webnlg-star": DataSet(
        _webnlg("WebNLG* (each entity's last word)"),
        _triple_files(
            "WebNLG-star",
            "ba70fe91656d808f6719ed1f5f9396df631eb2b2",
            "bae5c0e5d091a91072f4c5cef30d2db6c0f92507",
            "ec1f562bcc5bbab3276e3592d82887e48d348526",
        ),
    ),
    "nyt": DataSet(_nyt("NYT"), _NYT),
    "nyt-star": DataSet(
        _nyt("NYT* (each entity's last word)"),
        _triple_files(
            "NYT-star",
            "fa19372b0fb2b433879dbae7e251d754f38bb6db",
            "c8589c44419d61cdcd7492c4f2623abc104d02c9",
            "3a076015ffaf8f2403e1efe42d2d5f876e9eb6e6",
        ),
    ),
    "nyt-4.5k": DataSet(
        _nyt("NYT-4.5k (NYT's validation file, split 4,500 to 500, and its test file)"),
        {
            "train": replace(_NYT["validation"], rows=slice(4500)),
            "validation": replace(_NYT["validation"], rows=slice(4500, None)),
            "test": _NYT["test"],
        },
    ),
}
DATA_SETS["dialogre"] = DATA_SETS["dialogre-v2-en"]
NAMES = tuple(sorted(DATA_SETS))
