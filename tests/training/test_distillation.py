import json
import random
import shutil

import pytest
import torch
from tiny_deberta import save_deberta
from tiny_runs import dialogue

from etcdre.dataset_scripts import load_records
from etcdre.loading import load_model
from etcdre.training.command import main
from etcdre.training.dialogue_task import DialogueTask
from etcdre.training.recipe import load_recipe

TALK = dialogue("Tom", 3)
ASKED = {
    **TALK,
    "turns": TALK["turns"] * 4,
    "pairs": [{"subject": fact["subject"], "object": fact["object"]} for fact in TALK["relations"]],
}


@pytest.fixture
def teacher(tiny_checkpoints):
    return str(tiny_checkpoints("etcdre"))


@pytest.fixture
def task(tiny_recipes, teacher):
    recipe = load_recipe(tiny_recipes["etcdre"], {"task.teacher": teacher, "task.excerpts": 30})
    task = DialogueTask(recipe, {"asked": [ASKED], "talk": load_records(recipe.train[0])})
    task.student = task.build().model.eval()
    return task


def test_only_a_student_that_differs_from_its_teacher_pays_for_it(task, teacher):
    def teacher_term(model):
        batch = task.collate(
            [example for record in (ASKED, TALK) for example in task.examples(record, random.Random(0))]
        )
        gold = model(**{name: value for name, value in batch.items() if name != "teacher_weights"}).loss
        return (task.loss(model, batch) - gold).item()

    assert teacher_term(task.student) > 0.1
    assert teacher_term(load_model(teacher)) == pytest.approx(0, abs=1e-4)


def test_learning_from_excerpts_alone_brings_the_student_to_the_teachers_answers(task, teacher):
    excerpts = task.examples(ASKED, random.Random(0))[1:]
    inputs = task.processor.collate([example.scene for example in excerpts])
    asked = task.collate(excerpts)["teacher_weights"] > 0
    wanted = load_model(teacher)(**inputs).logits.sigmoid()

    def gap():
        return (task.student(**inputs).logits.sigmoid() - wanted)[asked].abs().mean().item()

    before, optimizer = gap(), torch.optim.Adam(task.student.parameters(), 0.01)
    for _ in range(30):
        optimizer.zero_grad()
        task.loss(task.student, task.collate(excerpts)).backward()
        optimizer.step()
    assert gap() < before / 3


def test_excerpts_are_varied_and_claim_no_gold_answer(task):
    whole, *excerpts = task.examples(ASKED, random.Random(0))
    assert task.collate([whole])["labels"]["relation_weights"].sum() == 2
    assert len({example.scene.window.text for example in excerpts}) > 8
    labels = task.collate(excerpts)["labels"]
    assert not any(labels[name].any() for name in ("relations", "relation_weights", "gate_weights", "triggers"))


def test_a_student_inherits_the_limits_of_its_teachers_data_and_none_of_its_weights(tiny_recipes, teacher, tmp_path):
    limited = shutil.copytree(teacher, tmp_path / "teacher")
    config = json.loads((limited / "config.json").read_text())
    config["card"]["data"] = [{"title": "Secret calls", "credit": "Us", "licence": "Never for sale."}]
    (limited / "config.json").write_text(json.dumps(config))
    student = tmp_path / "student"
    assert main([tiny_recipes["etcdre"], "--task.teacher", str(limited), "--output_dir", str(student)]) == 0
    assert "Never for sale" in (student / "README.md").read_text()
    assert str(tmp_path) not in (student / "config.json").read_text()
    assert load_model(student).state_dict().keys() == load_model(teacher).state_dict().keys()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--task.teacher", "copylc"], "a teacher must be an ETC-DRE model"),
        (["--task.teacher", "etcdre", "--config.use_pair_gate", "false"], "the student's use_pair_gate"),
        (["--task.teacher", "etcdre", "--encoder", "deberta"], "the student's vocabulary"),
        (["--task.teacher", "./nowhere"], "nowhere"),
        (["--task.excerpts", "2"], "needs a task.teacher"),
    ],
)
def test_an_unfit_teacher_is_refused(options, message, tiny_recipes, tiny_checkpoints, tmp_path, capsys):
    folders = {name: str(tiny_checkpoints(name)) for name in ("etcdre", "copylc")}
    folders["deberta"] = save_deberta(tmp_path / "deberta")
    options = [folders.get(option, option) for option in options]
    assert main([tiny_recipes["etcdre"], *options, "--output_dir", str(tmp_path / "run")]) == 1
    assert message in capsys.readouterr().err
