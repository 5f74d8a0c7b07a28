import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from tiny_runs import MODELS, same_weights

import etcdre
from etcdre.loading import load_model
from etcdre.training import finishing
from etcdre.training.command import main
from etcdre.training.task import task_class
from etcdre.training.trainer import RelationTrainer

both_models = pytest.mark.parametrize("model", MODELS)


def read(path):
    return json.loads(path.read_text())


def last_state(folder):
    return max((read(file) for file in folder.glob("*/trainer_state.json")), key=lambda state: state["global_step"])


def last_weights(folder):
    return load_model(folder / f"checkpoint-{last_state(folder)['global_step']}")


def interrupt(monkeypatch, method, step):
    original = getattr(RelationTrainer, method)

    def interrupted(trainer, *args, **kwargs):
        if trainer.state.global_step == step:
            raise KeyboardInterrupt
        return original(trainer, *args, **kwargs)

    monkeypatch.setattr(RelationTrainer, method, interrupted)


@both_models
def test_a_run_interrupted_again_and_again_ends_as_an_uninterrupted_one(
    model, tiny_recipes, tiny_checkpoints, tmp_path
):
    whole = tiny_checkpoints(model)
    command = [tiny_recipes[model], "--output_dir", str(tmp_path)]
    # In an evaluation, half-way through writing a checkpoint, within an epoch, and in the last evaluation.
    for method, step in (("evaluate", 4), ("_save_rng_state", 6), ("training_step", 7), ("evaluate", 12)):
        with pytest.MonkeyPatch.context() as monkeypatch:
            interrupt(monkeypatch, method, step)
            assert main(command) == 130
    assert main(command) == 0
    assert same_weights(last_weights(whole), last_weights(tmp_path))
    for name in ("model.safetensors", "config.json", "README.md"):
        assert (whole / name).read_bytes() == (tmp_path / name).read_bytes()
    assert not list(tmp_path.rglob("*.bin"))


def test_the_best_score_wins_and_a_fault_in_tuning_loses_nothing(tiny_recipes, tmp_path, monkeypatch):
    task, scores = task_class("copylc"), iter([0.1, 0.9, 0.5])
    command = [tiny_recipes["copylc"], "--output_dir", str(tmp_path), "--save_total_limit", "1"]
    with monkeypatch.context() as faulty, pytest.raises(ZeroDivisionError):
        faulty.setattr(task, "validate", lambda *_: {"score": next(scores)})
        faulty.setattr(task, "tune", lambda *_: 1 / 0)
        main(command)
    assert same_weights(load_model(tmp_path), load_model(tmp_path / "checkpoint-8"))
    monkeypatch.delattr("transformers.Trainer.train")
    assert main(command) == 0
    assert same_weights(load_model(tmp_path), load_model(tmp_path / "checkpoint-8"))
    assert load_model(tmp_path).config.card["scores"]


@both_models
def test_half_precision_is_rounded_before_scoring(model, tiny_recipes, tiny_checkpoints, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny_checkpoints(model), tmp_path / "run")
    monkeypatch.setattr(finishing, "SHARD_SIZE", "30KB")
    monkeypatch.delattr("transformers.Trainer.train")
    tuned = []
    monkeypatch.setattr(task_class(model), "tune", lambda _, pipeline, __: tuned.append(pipeline.model))
    assert (
        main([tiny_recipes[model], "--output_dir", str(folder), "--half_precision_weights", "--card.notes", "New"]) == 0
    )
    shards = [load_file(file) for file in folder.glob("*.safetensors")]
    assert len(shards) > 1
    assert {t.dtype for shard in shards for t in shard.values() if t.is_floating_point()} == {torch.float16}
    assert same_weights(tuned[0], load_model(folder)) and "| f1 |" in (folder / "README.md").read_text()


def test_the_head_and_the_encoder_learn_at_their_own_rates(tiny_recipes, tiny_encoder, tmp_path):
    line = ["--output_dir", str(tmp_path), "--learning_rate", "0", "--num_train_epochs", "2", "--save_total_limit", "9"]
    assert main([tiny_recipes["copylc"], *line]) == 0
    early, late = load_model(tmp_path / "checkpoint-3"), last_weights(tmp_path)
    assert same_weights(early.encoder, late.encoder) and not same_weights(early, late)


@both_models
def test_fine_tuning_starts_from_the_parent_and_keeps_its_data_on_the_card(
    model, tiny_recipes, tiny_checkpoints, tmp_path
):
    data = shutil.copy(Path(tiny_recipes[model]).with_suffix(".jsonl"), tmp_path / "mine.jsonl")
    line = ["--init_from", tiny_checkpoints(model), "--train", data, "--output_dir", tmp_path / "run"]
    line += ["--max_steps", 1, "--learning_rate", 0, "--head_learning_rate", 0, "--gradient_checkpointing"]
    assert main([tiny_recipes[model], *map(str, line)]) == 0
    tuned = load_model(tmp_path / "run")
    assert same_weights(tuned.encoder, load_model(tiny_checkpoints(model)).encoder)
    assert [entry["title"] for entry in tuned.config.card["data"]] == [f"{model}.jsonl", "mine.jsonl"]


@both_models
def test_fine_tuning_resumes_without_its_parent(model, tiny_recipes, tiny_checkpoints, tmp_path):
    parent = shutil.copytree(tiny_checkpoints(model), tmp_path / "parent")
    command = [tiny_recipes[model], "--init_from", str(parent), "--task.freeze_word_embeddings", "--output_dir"]
    whole, stopped = tmp_path / "whole", tmp_path / "stopped"
    assert main([*command, str(whole)]) == 0
    with pytest.MonkeyPatch.context() as monkeypatch:
        interrupt(monkeypatch, "training_step", 7)
        assert main([*command, str(stopped)]) == 130
    shutil.rmtree(parent)
    for _ in ("resumed", "finished"):
        assert main([*command, str(stopped)]) == 0
        for name in ("model.safetensors", "config.json", "README.md"):
            assert (whole / name).read_bytes() == (stopped / name).read_bytes()


def test_a_folder_of_other_work_is_refused_and_left_alone(
    tiny_recipes, tiny_checkpoints, tiny_encoder, tmp_path, capsys
):
    recipe, folder = tiny_recipes["copylc"], tiny_checkpoints("copylc")
    before = {file: file.stat().st_mtime_ns for file in folder.rglob("*")}
    for line, message in [
        ([folder, "--seed", 1], "differs in training.seed"),
        ([folder, "--train", f"{Path(recipe).with_suffix('.jsonl')}[1:]"], "differs in training data"),
        ([tiny_encoder], "would overwrite config.json"),
        ([recipe], "this is a file"),
    ]:
        assert main([recipe, "--output_dir", *map(str, line)]) == 1
        assert message in capsys.readouterr().err
    assert before == {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


TWO_RUNS = """
import os, sys
from safetensors.torch import save_model
from etcdre.training import command, trainer

train = trainer.RelationTrainer.train
def train_and_keep(self, **options):
    train(self, **options)
    save_model(self.model, f"{self.args.output_dir}-process-{os.environ['RANK']}")
trainer.RelationTrainer.train = train_and_keep

for recipe in sys.argv[1:]:
    assert command.main([recipe, "--output_dir", os.path.basename(recipe)]) == 0
"""


def test_two_processes_share_the_batches_and_agree_on_the_weights(tiny_recipes, tiny_checkpoints, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    (tmp_path / "two_runs.py").write_text(TWO_RUNS)
    launch = f"-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port} two_runs.py"
    process = subprocess.run(
        [sys.executable, *launch.split(), *tiny_recipes.values()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert process.returncode == 0, process.stderr[-3000:]
    for model in MODELS:
        folder = tmp_path / f"{model}.yaml"
        assert Path(f"{folder}-process-0").read_bytes() == Path(f"{folder}-process-1").read_bytes()
        assert last_state(folder)["global_step"] * 2 == last_state(tiny_checkpoints(model))["global_step"]
        assert etcdre.load(folder).model.config.card["scores"]


def test_held_out_data_that_the_model_cannot_take_stops_the_run_before_training(tiny_recipes, tmp_path, capsys):
    record = {
        "id": "odd",
        "turns": [{"speaker": "Ana", "text": "Figma"}],
        "entities": [{"name": "Figma", "type": "APP"}],
    }
    (tmp_path / "test.jsonl").write_text(json.dumps(record))
    run = tmp_path / "run"
    assert main([tiny_recipes["etcdre"], "--test", str(tmp_path / "test.jsonl"), "--output_dir", str(run)]) == 1
    assert "(odd): 'Figma' has the unknown type 'APP'" in capsys.readouterr().err
    assert not list(run.glob("checkpoint-*"))


def test_averaging_takes_the_mean_of_the_kept_checkpoints(tiny_recipes, tmp_path):
    assert main([tiny_recipes["etcdre"], "--average_checkpoints", "--output_dir", str(tmp_path)]) == 0
    first, second = (load_model(folder).classifier.weight for folder in tmp_path.glob("checkpoint-*"))
    assert not torch.equal(first, second)
    torch.testing.assert_close(load_model(tmp_path).classifier.weight, (first + second) / 2)
