import tomllib
from pathlib import Path

import pytest

import etcdre
from etcdre import loading, publishing
from etcdre.checkpoint_files import code_files
from etcdre.model_card import card_text

ROOT = Path(etcdre.__file__).parent


def stale_files(folder):
    model = loading.load_model(folder)
    current = {file.name: file.read_bytes() for file in code_files(type(model))}
    current["README.md"] = card_text(model).encode()
    saved = {file.name: file.read_bytes() for file in [*folder.glob("*.py"), folder / "README.md"]}
    return sorted(name for name in current | saved if current.get(name) != saved.get(name))


@pytest.mark.parametrize("name", loading.bundled_checkpoints())
def test_bundled_checkpoints_hold_the_current_code_and_card(name):
    assert stale_files(loading.CHECKPOINTS / name) == [], "run `make checkpoint-code`"


def test_refreshing_mends_code_and_card_and_leaves_the_weights(tiny_checkpoints, tmp_path, monkeypatch):
    folder = tmp_path / "bundled"
    publishing.export_checkpoint(tiny_checkpoints("etcdre"), folder)
    for name in ("README.md", "deleted.py", "records.py"):
        (folder / name).write_text("old")
    assert stale_files(folder) == ["README.md", "deleted.py", "records.py"]
    for module in (loading, publishing):
        monkeypatch.setattr(module, "CHECKPOINTS", tmp_path)
    publishing.refresh_bundled_code()
    assert stale_files(folder) == []
    assert (folder / "model.safetensors").read_bytes() == (
        tiny_checkpoints("etcdre") / "model.safetensors"
    ).read_bytes()


def test_the_wheel_lists_every_package():
    def packages(folder, name):
        yield name
        for init in folder.glob("*/__init__.py"):
            yield from packages(init.parent, f"{name}.{init.parent.name}")

    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == set(packages(ROOT, "etcdre")) - {"etcdre.benchmarks"}


def test_a_push_that_cannot_reach_the_hub_gets_one_line(tiny_checkpoints):
    with pytest.raises(etcdre.InputError, match=r"^me/model: cannot push[^\n]*offline mode[^\n]*$"):
        publishing.push_checkpoint(tiny_checkpoints("copylc"), "me/model", token="hf_dummy")
