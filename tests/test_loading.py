import json
import shutil
import subprocess
import sys

import pytest
from safetensors.torch import load_file, save_file
from tiny_runs import INPUTS

import etcdre
from etcdre import InputError, loading


@pytest.fixture
def folder(tiny_checkpoints, tmp_path):
    return shutil.copytree(
        tiny_checkpoints("copylc"), tmp_path / "model", ignore=shutil.ignore_patterns("checkpoint-*")
    )


def test_importing_the_package_and_refusing_a_name_need_no_torch():
    code = (
        "import etcdre, etcdre.training.command, sys\ntry: etcdre.load('absent')\nfinally: print(sorted(sys.modules))"
    )
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "'etcdre.loading'" in modules and "'torch'" not in modules and "'transformers'" not in modules


def test_loading_is_quiet_and_runs_none_of_the_checkpoints_code(folder, capfd):
    for file in folder.glob("*.py"):
        file.write_text("raise SystemExit")
    capfd.readouterr()
    assert etcdre.load(folder)(INPUTS["copylc"])["text"] == INPUTS["copylc"]
    assert capfd.readouterr() == ("", "")


def test_a_bundled_name_is_found_from_any_directory(folder, monkeypatch):
    monkeypatch.setattr(loading, "CHECKPOINTS", folder.parent)
    assert loading.find_checkpoint("model") == folder
    with pytest.raises(InputError, match=r"modle: no such model.*\(model\)"):
        etcdre.load("modle")


def edit_config(**changes):
    def edit(folder):
        config = json.loads((folder / "config.json").read_text())
        (folder / "config.json").write_text(json.dumps(config | changes))

    return edit


def drop_a_weight(folder):
    weights = {name: tensor.clone() for name, tensor in load_file(folder / "model.safetensors").items()}
    weights.popitem()
    save_file(weights, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "config.json").unlink(), "not a checkpoint"),
        (lambda folder: (folder / "config.json").write_text("{"), "config.json is broken"),
        (edit_config(model_type="bert"), "its model type is bert"),
        (edit_config(format_version=2), "format version 2.*upgrade etcdre"),
        (edit_config(relations=list("abcdefg")), "cannot be loaded"),
        (lambda folder: (folder / "model.safetensors").unlink(), "cannot be loaded"),
        (lambda folder: (folder / "model.safetensors").write_text("version https://git-lfs"), "cannot be loaded"),
        (drop_a_weight, "has no weights for"),
        (lambda folder: (folder / "processor_config.json").unlink(), "no processor_config.json"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer.json"),
    ],
)
def test_a_damaged_checkpoint_gets_one_line_that_names_it(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message) as caught:
        etcdre.load(folder)
    assert str(caught.value).startswith(str(folder)) and "\n" not in str(caught.value)


def test_a_file_and_a_device_that_does_not_exist_are_refused(folder):
    with pytest.raises(InputError, match="this is a file"):
        etcdre.load(folder / "config.json")
    with pytest.raises(InputError, match="the device 'gpu' cannot be used"):
        etcdre.load(folder, device="gpu")
