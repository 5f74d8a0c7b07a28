"""The command line that `python train.py` and `etcdre train` share. It imports torch only once it is needed."""

import logging
import sys
from collections.abc import Sequence
from typing import Any

from etcdre.records import InputError, located
from etcdre.training.recipe import DATA_KEYS, TEXT_KEYS, bundled_recipes, load_recipe, parse_yaml

USAGE = """\
usage: etcdre train RECIPE [--KEY VALUE ...]

Train a model. Run the same command again to resume.

RECIPE is a YAML file or one of: {recipes}

  --output_dir DIR            where checkpoints go (default: runs/RECIPE)
  --data_dir DIR              where the public data sets are
  --train DATA ...            data set names or JSON Lines files; also --validation and --test
  --init_from CHECKPOINT      fine-tune a bundled name, a folder or a Hub id
  --encoder NAME              the pretrained encoder to start from
  --config.KEY VALUE          a model setting; also --encoder_config.KEY, --task.KEY and --card.KEY
  --learning_rate 1e-4        or any other argument of transformers' TrainingArguments
"""


def main(argv: Sequence[str] | None = None) -> int:
    """Return the exit status: 0, 1 for bad input, 2 for a usage error, 130 when interrupted."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    if not arguments or {"-h", "--help"} & set(arguments):
        print(USAGE.format(recipes=", ".join(bundled_recipes())), end="", file=sys.stdout if arguments else sys.stderr)
        return 0 if arguments else 2
    handler = logging.StreamHandler()
    logger = logging.getLogger("etcdre")
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        recipe = load_recipe(*parse_arguments(arguments))
        from etcdre.training.run import train

        train(recipe)
    except InputError as error:
        print(f"etcdre train: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("etcdre train: interrupted; run the same command to resume", file=sys.stderr)
        return 130
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
    return 0


def parse_arguments(arguments: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """The recipe's name and its overrides. `--a-b=1` is `--a_b 1`, and a key without a value is true."""
    name, *rest = arguments
    if name.startswith("-"):
        raise InputError("the recipe comes first: RECIPE [--KEY VALUE ...]")
    words: dict[str, list[str]] = {}
    key = None
    for argument in rest:
        if argument.startswith("--"):
            key, equals, value = argument[2:].partition("=")
            key = key.replace("-", "_")
            earlier = words.get(key, []) if key in DATA_KEYS else []
            words[key] = [*earlier, value] if equals else earlier
        elif key is None:
            raise InputError(f"unexpected argument {argument!r}: overrides are written --KEY VALUE")
        else:
            words[key].append(argument)
    return name, {key: _value(key, values) for key, values in words.items()}


def _value(key: str, words: list[str]) -> Any:
    if key in DATA_KEYS:
        return words
    if len(words) > 1 or (key in TEXT_KEYS and not words):
        raise InputError(f"--{key} takes one value, and has {len(words)}")
    if not words:
        return True
    if key in TEXT_KEYS or key.startswith("card."):
        return None if words[0] == "null" else words[0]
    with located(f"--{key}"):
        return parse_yaml(words[0])
