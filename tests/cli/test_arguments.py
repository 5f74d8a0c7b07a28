import io
from importlib.metadata import version

import pytest

from etcdre import export, transcripts
from etcdre.cli import arguments
from etcdre.cli.commands import COMMANDS


def test_the_formats_on_offer_are_those_of_the_readers_and_writers():
    assert (arguments.INPUT_FORMATS, arguments.OUTPUT_FORMATS) == (transcripts.FORMATS, export.FORMATS)


@pytest.mark.parametrize("command", [*COMMANDS, "train"])
def test_each_command_is_listed_and_has_help(etcdre_command, command):
    assert f"\n    {command}" in etcdre_command("--help").out
    result = etcdre_command(command, "--help")
    assert (result.status, result.out.split()[:3]) == (0, ["usage:", "etcdre", command])


def test_version(etcdre_command):
    assert etcdre_command("--version") == (0, f"etcdre {version('etcdre')}\n", [])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "required: COMMAND"),
        ("extrat a.txt", "invalid choice: 'extrat'"),
        ("--quiet extract a.txt", "options go after the command"),
        ("extract a.txt --colour", "unrecognized arguments: --colour"),
        ("extract a.txt --format pdf", "invalid choice: 'pdf'"),
        ("extract a.txt --threshold 50", "from 0 to 1, not '50'"),
        ("extract a.txt --threshold nan", "from 0 to 1, not 'nan'"),
        ("extract a.txt --batch-size 0", "1 or more, not '0'"),
        ("extract a.txt --resume", "--resume needs -o FILE"),
        ("evaluate", "required: --dataset"),
    ],
)
def test_a_usage_error_names_its_cause(etcdre_command, words, cause):
    result = etcdre_command(*words.split())
    assert (result.status, result.out) == (2, "")
    assert cause in result.messages[-1]


def test_without_paths_a_terminal_is_not_waited_for(etcdre_command, monkeypatch):
    monkeypatch.setattr("sys.stdin", type("Terminal", (io.StringIO,), {"isatty": lambda _: True})())
    result = etcdre_command("extract")
    assert result.status == 2
    assert "name a file or folder" in result.messages[-1]


def test_paths_may_stand_around_options_and_after_two_dashes(etcdre_command):
    missing = [f"etcdre: {name}: no such file or folder" for name in ("a", "-b")]
    assert etcdre_command("extract", "a", "--quiet", "./-b").messages == missing
    assert etcdre_command("extract", "--", "a", "-b").messages == missing


def test_help_needs_no_torch(without_torch):
    assert without_torch("extract", "--help").status == 0
