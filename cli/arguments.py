"""The commands' arguments and help."""

import argparse
from typing import Any

DEFAULT_MODEL = "etcdre-mini"
# Spelled out, because importing the writers and readers would slow `--help`. A test keeps the lists equal to theirs.
OUTPUT_FORMATS = ("table", "jsonl", "csv", "graphml", "turtle", "cypher", "html")
INPUT_FORMATS = ("text", "vtt", "srt", "whatsapp", "csv", "docx", "zip", "json", "jsonl")

_MODEL_HELP = "etcdre-mini for conversations, copylc-mini for prose, a folder or a Hub id"
_EXAMPLES = """\
examples:
  etcdre extract call.txt
  etcdre extract meeting.vtt -o report.html
  etcdre extract calls/ -o facts.jsonl --resume
  echo "Aarhus Airport serves Aarhus." | etcdre extract --model copylc-mini"""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="etcdre",
        description="Find the relations between people, places and organisations in conversations and text.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, purpose: str, **options: Any) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.", **options)
        own.set_defaults(parser=own)
        return own

    _extract(
        command("extract", "find the relations in files", epilog=_EXAMPLES, formatter_class=parser.formatter_class)
    )
    _evaluate(command("evaluate", "score a model on labelled data"))
    command("train", "train or fine-tune a model from a recipe")  # it reads its own arguments
    _push(command("push", "upload a checkpoint to the Hugging Face Hub"))
    _export_onnx(command("export-onnx", "write a model as a folder that runs on ONNX Runtime"))
    _export_data(command("export-data", "write labelled data as Parquet with a data set card"))
    command("install-metrics", 'make evaluate.load("f1c") and its siblings work in any folder')
    return parser


def _extract(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files, folders, or - for standard input (the default)")
    add("-o", "--output", metavar="FILE", help="write to this file, whole or not at all (default: standard output)")
    add("-f", "--format", type=str.lower, choices=OUTPUT_FORMATS, help="default: by the output's extension, or table")
    add("--input-format", type=str.lower, choices=INPUT_FORMATS, help="default: by each file's extension and content")
    add("--threshold", type=_share, metavar="0..1", help="the lowest score to report (default: the model's own)")
    add("--resume", action="store_true", help="continue an interrupted run to the same -o FILE")
    add("--batch-size", type=_count, metavar="N", help="windows in a batch (default: to suit the device)")
    _model_options(parser)


def _evaluate(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    _data(parser, "--dataset", required=True)
    add("--split", help="train, validation or test (default: test, or validation where there is none)")
    add("--recast", action="store_true", help="replace people's names first, so that knowing the cast cannot help")
    add("--json", action="store_true", help="print JSON, with scores from 0 to 1, in place of tables")
    _model_options(parser)


def _push(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="DIR", help="a checkpoint's folder or a bundled name")
    parser.add_argument("hub_id", metavar="HUB_ID", help="owner/name; log in first with `hf auth login`")
    parser.add_argument("--private", action="store_true", default=None, help="make a new repository private")


def _export_onnx(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=_MODEL_HELP)
    parser.add_argument("folder", metavar="DIR", help="where to write it; run it with --model DIR")
    parser.add_argument("--no-int8", dest="int8", action="store_false", help="keep the weights in float32")


def _export_data(parser: argparse.ArgumentParser) -> None:
    _data(parser, "dataset")
    parser.add_argument("folder", metavar="DIR", help="where to write it")


def _data(parser: argparse.ArgumentParser, name: str, **options: Any) -> None:
    described = "a data set such as dialogre, everyday or webnlg, or a labelled file or folder"
    parser.add_argument(name, metavar="NAME|FILE", help=described, **options)
    parser.add_argument("--data-dir", metavar="DIR", help="where the public data sets are (default: $ETCDRE_DATA_DIR)")


def _model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-m", "--model", default=DEFAULT_MODEL, help=f"{_MODEL_HELP} (default: %(default)s)")
    parser.add_argument("--device", help="cpu, cuda, cuda:1, mps, ... (default: a GPU if there is one)")
    parser.add_argument("-q", "--quiet", action="store_true", help="show faults only: no progress and no notes")


def _share(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a number from 0 to 1, not {text!r}")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of 1 or more, not {text!r}")
    return int(text)


class _Version(argparse.Action):
    """argparse's own action needs the version in advance, and looking it up would slow every other call."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"etcdre {version('etcdre')}")
        parser.exit()
