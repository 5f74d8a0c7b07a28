"""Checkpoints as remote code, in a process that cannot import the package: offline, and through a mock Hub."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from mock_hub import mock_hub
from tiny_runs import INPUTS, MODELS

import etcdre

pytestmark = pytest.mark.parametrize("model", MODELS)


def as_user(mode, folder, tiny_checkpoints, environment):
    folders = json.dumps({model: str(tiny_checkpoints(model)) for model in MODELS})
    caches = {"HF_HOME": str(folder), "HF_HUB_CACHE": str(folder / "hub"), "HF_MODULES_CACHE": str(folder / "modules")}
    process = subprocess.run(
        [sys.executable, Path(__file__).with_name("hub_user.py"), mode, folders],
        cwd=folder,
        env={**os.environ, **caches, **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stderr[-3000:]
    assert "run the custom code?" not in process.stdout
    return json.loads((folder / "results.json").read_text())


@pytest.fixture(scope="module")
def expected(tiny_checkpoints):
    results = {
        model: etcdre.load(tiny_checkpoints(model), device="cpu")(INPUTS[model], threshold=0.0) for model in MODELS
    }
    assert all(result["relations"] for result in results.values())
    return results


@pytest.fixture(scope="module")
def offline(tmp_path_factory, tiny_checkpoints):
    return as_user("offline", tmp_path_factory.mktemp("offline"), tiny_checkpoints, {"HF_HUB_OFFLINE": "1"})


@pytest.fixture(scope="module")
def hub():
    with mock_hub() as server:
        yield server


@pytest.fixture(scope="module")
def pushed(tmp_path_factory, tiny_checkpoints, hub):
    return as_user("hub", tmp_path_factory.mktemp("pushed"), tiny_checkpoints, hub.environment)


def test_the_auto_classes_and_the_pipeline_run_the_checkpoints_own_code(model, offline, expected):
    assert all(module.startswith("transformers_modules.") for module in offline[model]["modules"])
    assert offline[model]["folder"] == expected[model]


@pytest.mark.parametrize("way", ["model", "pipeline"])
def test_remote_code_saves_itself_whole(model, way, offline, expected):
    assert offline[model][way] == expected[model]


def test_a_processor_saved_alone_keeps_its_settings(model, offline, tiny_checkpoints):
    config = json.loads((tiny_checkpoints(model) / "config.json").read_text())
    assert offline[model]["processor alone"] == config["relations"]


@pytest.mark.parametrize("way", ["model", "saved", "pipeline", "trainer", "command"])
def test_every_way_of_pushing_reloads_whole_with_our_card(model, way, pushed, hub, expected, tiny_checkpoints):
    assert pushed[model][way] == expected[model]
    files, source = hub.repositories[f"me/{model}-{way}"].files, tiny_checkpoints(model)
    for file in [*source.glob("*.py"), source / "README.md"]:
        assert files[file.name] == file.read_bytes()
    config = json.loads(files["config.json"])
    assert config["custom_pipelines"] and config["auto_map"].keys() == {"AutoConfig", "AutoModel", "AutoProcessor"}


def test_a_model_from_the_hub_saves_itself_whole(model, pushed, expected):
    assert pushed[model]["downloaded"] == expected[model]


def test_new_shards_replace_the_old_weights_on_the_hub(model, pushed, hub):
    files = hub.repositories[f"me/{model}-model"].files
    assert "model.safetensors.index.json" in files and "model.safetensors" not in files


def test_pushing_a_run_is_one_commit_without_its_working_files(model, pushed, hub):
    repository = hub.repositories[f"me/{model}-command"]
    assert (repository.private, repository.commits) == (True, 1)
    assert not [name for name in repository.files if name.startswith(("_", "checkpoint-"))]
    assert pushed[model]["address"] == f"{hub.url}/me/{model}-command"


def test_a_hub_id_that_does_not_exist_gets_one_line(model, pushed):
    assert pushed[model]["refusal"].startswith("me/absent: no such folder") and "\n" not in pushed[model]["refusal"]
