"""From the arguments to a command, and from whatever happens to an exit status."""

import argparse
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from etcdre.cli.arguments import build_parser
from etcdre.records import InputError

BAD_INPUT = 1
INTERRUPTED = 130  # as shells report SIGINT
CLOSED_PIPE = 141  # and SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. `--help` and usage errors raise `SystemExit`, as argparse does."""
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] == ["train"]:
        from etcdre.training.command import main as train

        return train(words[1:])
    arguments = _parse(words)
    try:
        with _terminating_like_ctrl_c():
            return _run(arguments)
    except KeyboardInterrupt:
        print("etcdre: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return CLOSED_PIPE


def _parse(words: list[str]) -> argparse.Namespace:
    parser = build_parser()
    command = parser.parse_known_args(words)[0]
    # Only a command's own parser takes paths on both sides of an option.
    own: argparse.ArgumentParser = command.parser
    rest = words[words.index(command.command) + 1 :]
    if words[0] != command.command:
        parser.error(f"options go after the command: etcdre {command.command} {words[0]}")
    arguments = own.parse_args(rest) if "--" in rest else own.parse_intermixed_args(rest)
    arguments.command = command.command
    if command.command == "extract":
        if not arguments.paths and (sys.stdin is None or sys.stdin.isatty()):
            own.error("name a file or folder, or pipe a transcript in")
        if arguments.resume and arguments.output in (None, "-"):
            own.error("--resume needs -o FILE")
    return arguments


def _run(arguments: argparse.Namespace) -> int:
    from etcdre.cli.commands import COMMANDS
    from etcdre.corpus.console import Console

    with Console(quiet=getattr(arguments, "quiet", False)) as console:
        try:
            COMMANDS[arguments.command](arguments, console)
            sys.stdout.flush()
        except InputError as error:
            console.fault(error)
        except BrokenPipeError:
            raise
        except OSError as error:  # a full disk, for one
            console.fault(InputError(error.strerror or str(error), error.filename))
            _discard_output()
        return BAD_INPUT if console.faults else 0


def _discard_output() -> None:
    """Python flushes standard output as it exits, and would report the same failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def _terminating_like_ctrl_c() -> Iterator[None]:
    """Schedulers and launchers stop a job with SIGTERM, after which it must clean up just the same."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
