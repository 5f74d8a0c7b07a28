"""Recipes: YAML files that describe a training run, and their overrides from the command line."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import yaml

from etcdre.records import InputError, located

RECIPES = Path(__file__).parent.parent / "recipes"
DATA_KEYS = ("train", "validation", "test")
SECTIONS = ("config", "encoder_config", "task", "card", "training")
TEXT_KEYS = ("model", "encoder", "init_from", "data_dir", "output_dir")
SCALARS: dict[Any, tuple[str, tuple[type, ...]]] = {
    bool: ("true or false", (bool,)),
    int: ("a whole number", (int,)),
    float: ("a number", (int, float)),
}


@dataclass
class Recipe:
    """A training run. docs/training.md describes each key."""

    model: str = ""
    encoder: str | None = None
    init_from: str | None = None
    train: list[str] = field(default_factory=list)
    validation: list[str] = field(default_factory=list)
    test: list[str] = field(default_factory=list)
    data_dir: str | None = None
    output_dir: str = "runs/model"
    config: dict[str, Any] = field(default_factory=dict)
    encoder_config: dict[str, Any] = field(default_factory=dict)
    task: dict[str, Any] = field(default_factory=dict)
    head_learning_rate: float | None = None
    average_checkpoints: bool = False
    half_precision_weights: bool = False
    force_resume: bool = False
    card: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)


RECIPE_KEYS = tuple(key.name for key in fields(Recipe))


class _Loader(yaml.SafeLoader):
    """YAML 1.2's scalars: `5e-4` is a number, and `no` is a word, as in `eval_strategy: no`."""


_Loader.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if not tag.endswith((":bool", ":timestamp"))]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile(r"(?i)(true|false)$"), list("tTfF"))
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)


def parse_yaml(text: str | bytes) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InputError(f"broken YAML: {error.problem}", line=line) from None
    except yaml.YAMLError as error:
        raise InputError(f"broken YAML: {str(error).splitlines()[0]}") from None


def bundled_recipes() -> list[str]:
    return sorted(file.stem for file in RECIPES.glob("*.yaml"))


def load_recipe(name: str | Path, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """Read a bundled recipe or a YAML file.

    An override's key is a recipe key (`encoder`), a dotted path (`config.use_graph`) or a training argument
    (`learning_rate`).
    """
    path = _find(str(name), Path())
    settings = {"output_dir": f"runs/{path.stem}", **_read(path, ())}
    overrides = overrides or {}
    if "train" in overrides:
        settings |= {"test": [], "card": {}}  # the recipe's benchmark and notes are about its own data
    for key, value in overrides.items():
        *sections, last = key.split(".") if key.split(".")[0] in RECIPE_KEYS or "." in key else ("training", key)
        override = {last: value}
        for section in reversed(sections):
            override = {section: override}
        settings = _merge(settings, _checked(override))
    recipe = Recipe(**settings)
    for key in ("model", "train", "validation"):
        if not getattr(recipe, key):
            raise InputError(f'the recipe needs "{key}": set it there, or give --{key}', str(path))
    return recipe


def refuse_unknown(keys: Iterable[str], known: Collection[str], kind: str) -> None:
    """Raise `InputError` for the first key that is not known, with the nearest one that is."""
    for key in keys:
        if key not in known:
            nearest = difflib.get_close_matches(str(key), known, n=1)
            raise InputError(f"unknown {kind} {key!r}" + (f"; did you mean {nearest[0]!r}?" if nearest else ""))


def check_settings(chosen: Mapping[str, Any], settings_class: Any, kind: str) -> None:
    """Refuse a key that is no field of the dataclass, and a switch or a number that is something else."""
    declared = {setting.name: setting.type for setting in fields(settings_class) if setting.init}
    refuse_unknown(chosen, declared, kind)
    for name, value in chosen.items():
        if declared[name] in SCALARS and type(value) not in SCALARS[declared[name]][1]:
            raise InputError(f"the {kind} {name!r} must be {SCALARS[declared[name]][0]}, not {value!r}")


def _find(name: str, beside: Path) -> Path:
    for path in (beside / name, beside / f"{name}.yaml", RECIPES / name, RECIPES / f"{name}.yaml"):
        if path.is_file():
            return path
    raise InputError(f"no recipe {name!r}: give a YAML file or one of {', '.join(bundled_recipes())}")


def _read(path: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    with located(path):
        if path.resolve() in children:
            raise InputError("this recipe extends itself")
        settings = parse_yaml(path.read_bytes())
        if not isinstance(settings, dict):
            raise InputError("a recipe is a YAML mapping, with keys such as model, train and validation")
        parent = settings.pop("extends", None)
        inherited = {} if parent is None else _read(_find(str(parent), path.parent), (*children, path.resolve()))
        return _merge(inherited, _checked(settings))


def _checked(settings: dict[str, Any]) -> dict[str, Any]:
    """Check the keys and the kinds of their values. One data set may stand for a list of one."""
    refuse_unknown(settings, RECIPE_KEYS, "recipe key")
    checked = {}
    for key, value in settings.items():
        if key in DATA_KEYS:
            value = [value] if isinstance(value, str) else value or []
            wanted, fits = "a list of data sets", isinstance(value, list) and all(isinstance(v, str) for v in value)
        elif key in SECTIONS:
            value = {} if value is None else value
            wanted, fits = "a mapping", isinstance(value, dict)
        elif key in TEXT_KEYS:
            wanted, fits = "text", isinstance(value, str) or (value is None and key != "output_dir")
        elif key == "head_learning_rate":
            wanted, fits = "a number, 0 or more", value is None or (type(value) in (int, float) and value >= 0)
        else:
            wanted, fits = "true or false", isinstance(value, bool)
        if not fits:
            raise InputError(f'"{key}" must be {wanted}, not {value!r}')
        checked[key] = value
    if "output_dir" in checked.get("training", {}):
        checked |= _checked({"output_dir": checked["training"].pop("output_dir")})
    return checked


def _merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_mappings = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merge(merged[key], value) if both_mappings else value
    return merged
