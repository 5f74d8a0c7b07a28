import pytest

from etcdre import InputError
from etcdre.loading import model_class
from etcdre.training.arguments import training_arguments
from etcdre.training.command import main, parse_arguments
from etcdre.training.recipe import bundled_recipes, check_settings, load_recipe

BASE = """
model: etcdre
train: a
validation: [b]
test: [c]
head_learning_rate: 5e-4
config: {use_pair_gate: true, hidden_size: 8}
training: {eval_strategy: no}
"""


@pytest.fixture
def base(tmp_path):
    (tmp_path / "base.yaml").write_text(BASE)
    return str(tmp_path / "base.yaml")


def test_scalars_read_as_people_mean_them(base):
    recipe = load_recipe(base)
    assert (recipe.head_learning_rate, recipe.training, recipe.train) == (0.0005, {"eval_strategy": "no"}, ["a"])


def test_extends_merges_in_depth_and_names_the_run_after_the_child(base, tmp_path):
    (tmp_path / "child.yaml").write_text("extends: base\nconfig: {hidden_size: 16}", encoding="utf-16")
    recipe = load_recipe(tmp_path / "child.yaml")
    assert (recipe.config, recipe.output_dir) == ({"use_pair_gate": True, "hidden_size": 16}, "runs/child")


def test_every_kind_of_override(base):
    line = (
        "--learning-rate 1e-4 --config.use_pair_gate False --output_dir=2024 --validation x y[:3] --validation z --bf16"
    )
    recipe = load_recipe(*parse_arguments([base, *line.split()]))
    assert recipe.training == {"eval_strategy": "no", "learning_rate": 0.0001, "bf16": True}
    assert recipe.config == {"use_pair_gate": False, "hidden_size": 8}
    assert (recipe.output_dir, recipe.validation, recipe.test) == ("2024", ["x", "y[:3]", "z"], ["c"])


def test_other_training_data_drops_the_recipes_test_data(base):
    assert load_recipe(base, {"train": ["mine.jsonl"]}).test == []
    assert load_recipe(base, {"train": ["mine.jsonl"], "test": ["t.jsonl"]}).test == ["t.jsonl"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model: etcdre\ntrain: [a\nvalidation: b", r"bad.yaml:3: broken YAML"),
        ("extends: base\nencodr: x", r"bad.yaml: unknown recipe key 'encodr'; did you mean 'encoder'\?"),
        ("extends: base\nlearning_rate: 1e-4", "unknown recipe key 'learning_rate'"),
        ("extends: bad", "extends itself"),
        ("extends: absent", "no recipe 'absent'"),
        ("extends: base\nconfig: 3", '"config" must be a mapping'),
        ("model: etcdre\ntrain: a", 'needs "validation"'),
        ("model: !!python/name:os.getcwd", "broken YAML"),
        ("", "a recipe is a YAML mapping"),
    ],
)
def test_a_faulty_recipe_is_refused(base, tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_recipe(tmp_path / "bad.yaml")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--lerning_rate 1", "unknown training argument 'lerning_rate'; did you mean 'learning_rate'?"),
        ("--ouput_dir x", "did you mean 'output_dir'?"),
        ("--learning_rate fast", "'learning_rate' must be a number, not 'fast'"),
        ("--per_device_train_batch_size 0", "must be above 0"),
        ("--optim nadam", "nadam"),
        ("--metric_for_best_model absent", "metric_for_best_model"),
        ("--load_best_model_at_end", "cannot be set"),
        ("--config.use_pair_gat true", "unknown config key 'use_pair_gat'; did you mean 'use_pair_gate'?"),
        ("--config.use_pair_gate no", "must be true or false, not 'no'"),
        ("--config.encoding word", "encoding"),
        ("--encoder_config.dropuot 0", "unknown encoder_config key"),
        ("--task.absent 0", "absent"),
        ("--model bert", "unknown model 'bert'"),
        ("--encoder ./absent", "absent"),
        ("--train absent.jsonl", "absent.jsonl: no such file"),
        ("--seed 1 2", "takes one value"),
        ("stray", "unexpected argument 'stray'"),
    ],
)
def test_a_faulty_argument_gets_one_line(tiny_recipes, tmp_path, capsys, line, message):
    assert main([tiny_recipes["etcdre"], *line.split(), "--output_dir", str(tmp_path)]) == 1
    (error,) = [line for line in capsys.readouterr().err.splitlines() if line.startswith("etcdre train: ")]
    assert message in error


@pytest.mark.parametrize("name", bundled_recipes())
def test_bundled_recipes_hold_only_known_settings(name):
    recipe = load_recipe(name, {"train": "mine.jsonl", "validation": "held-out.jsonl"})
    check_settings(recipe.config, model_class(recipe.model).config_class, "config key")
    assert training_arguments(recipe).output_dir == f"runs/{name}"
