"""Faults that need no model. Each command runs where torch cannot be imported."""

from pathlib import Path

import pytest

TALK = "Ana: Hello."
BOTH = "calls/a.txt: is both an input and the output"


@pytest.fixture(autouse=True)
def files(in_empty_folder):
    for folder in ("calls", "model", "nothing"):
        Path(folder).mkdir()
    Path("model/config.json").write_text('{"model_type": "etcdre"}')
    Path("calls/a.txt").write_text(TALK)
    Path("empty.txt").touch()
    Path("blank.txt").write_text("\n \n")
    Path("broken.jsonl").write_text('\n{"turns": [\n')
    Path("link.txt").symlink_to("calls/a.txt")
    Path("hard.txt").hardlink_to("calls/a.txt")
    Path("shortcut").symlink_to("calls")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("missing.txt", "missing.txt: no such file or folder"),
        ("empty.txt", "empty.txt: the file is empty"),
        ("blank.txt", "blank.txt: the file is empty"),
        ("-", "<stdin>: the file is empty"),
        ("nothing", "nothing: this folder holds no transcripts"),
        ("broken.jsonl -o facts.csv", "broken.jsonl:2: broken JSON"),
        ("calls -o facts.pdf", "facts.pdf: no output format has the extension .pdf"),
        ("calls -o nowhere/facts.csv", "nowhere/facts.csv: cannot be written: its folder does not exist"),
        ("calls -o nothing -f csv", "nothing: cannot be written: it names a folder"),
        ("calls/a.txt -o calls/../calls/a.txt", BOTH),
        ("calls/a.txt -o link.txt", BOTH),
        ("calls -o hard.txt", BOTH),
        ("calls -o shortcut/new.jsonl", "shortcut/new.jsonl: lies in the input folder calls"),
        ("- -o facts.csv --resume", "--resume needs files on disk"),
        ("calls --model no-such-model", "no-such-model: no such model"),
    ],
)
def test_one_line_and_no_change_on_disk(without_torch, words, message):
    before = sorted(Path().rglob("*"))
    result = without_torch("extract", "--model", "model", *words.split())
    assert (result.status, result.out, len(result.messages)) == (1, "", 1)
    assert result.messages[0].startswith(f"etcdre: {message}")
    assert sorted(Path().rglob("*")) == before
    assert Path("calls/a.txt").read_text() == TALK


def test_a_shells_redirection_cannot_lead_over_an_input(without_torch):
    with Path("calls/a.txt").open("a") as appended:
        assert BOTH in without_torch("extract", "calls", stdout=appended).messages[0]
    with Path("calls/a.txt").open() as read:
        assert "<stdin>: is both" in without_torch("extract", "-o", "calls/a.txt", stdin=read).messages[0]


def test_an_empty_path_is_not_the_current_folder(without_torch):
    assert without_torch("extract", "") == (1, "", ["etcdre: a path is empty"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("evaluate --model model --dataset everday", "everday: no such file or data set; did you mean 'everyday'?"),
        ("evaluate --model model --dataset empty.txt", "empty.txt: holds no records"),
        ("evaluate --model model --dataset everyday --split test", "everyday: there is no split 'test'"),
        ("evaluate --dataset everyday:train --split test", "everyday:train: names the split 'train'"),
        ("push calls me/model", "calls: not a checkpoint"),
        ("export-onnx calls out", "calls: not a checkpoint"),
    ],
)
def test_the_other_commands(without_torch, words, message):
    result = without_torch(*words.split())
    assert (result.status, len(result.messages)) == (1, 1)
    assert result.messages[0].startswith(f"etcdre: {message}")
