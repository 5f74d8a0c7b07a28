"""An export on disk: the graph, the other weights, the configuration, the tokenizer and a card."""

import copy
from pathlib import Path
from typing import Any, NoReturn

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers.initialization import no_init_weights

from etcdre.deployment.onnx_encoder import OnnxEncoder
from etcdre.loading import ONNX_SETTING, first_line
from etcdre.model_card import CARD_NAME, card_text
from etcdre.modeling_base import RelationModel
from etcdre.records import InputError

GRAPH_NAME = "encoder.onnx"
HEAD_NAME = "head.safetensors"  # under no name that transformers looks for, so it cannot load a model without layers
REFUSAL_MODULE = "onnx_export"
ADVICE = "this is an ONNX export: open it with etcdre.load(folder), or etcdre extract --model FOLDER"
CARD = """\
# ONNX export

This folder's encoder runs on ONNX Runtime in {precision}. It needs etcdre with its `onnx` extra, and opens with
`etcdre.load(folder)` or `etcdre extract --model FOLDER`. It cannot be trained, or opened by transformers alone.

The card of the original checkpoint follows. Its licence holds for the export too; its usage and scores are the
original's.

{original}"""


def write_export(model: RelationModel, graph: Any, precision: str, folder: Path) -> None:
    (folder / GRAPH_NAME).write_bytes(graph.SerializeToString())
    head = {name: tensor for name, tensor in model.state_dict().items() if not name.startswith("encoder.")}
    head |= model.get_input_embeddings().state_dict(prefix="encoder.word_embeddings.")
    save_file({name: _smallest_exact(tensor) for name, tensor in head.items()}, folder / HEAD_NAME)

    config = copy.deepcopy(model.config)
    # Whichever way transformers tries to open the folder, it is led to a module that says how to.
    auto_map = dict.fromkeys(("AutoConfig", "AutoModel", "AutoProcessor"), f"{REFUSAL_MODULE}.Export")
    config.update({ONNX_SETTING: precision, "auto_map": auto_map})
    config.save_pretrained(folder)
    (folder / f"{REFUSAL_MODULE}.py").write_text(f"raise OSError({ADVICE!r})\n", encoding="utf-8")
    model.processor.tokenizer.save_pretrained(folder)
    _, _, original = card_text(model).partition("\n---\n\n")  # the header names transformers as the library
    (folder / CARD_NAME).write_text(CARD.format(precision=precision, original=original), encoding="utf-8")


def read_export(model_class: type[RelationModel], folder: Path) -> RelationModel:
    """The model with an `OnnxEncoder`, and its processor."""
    try:
        config = model_class.config_class.from_pretrained(folder)
        with no_init_weights():  # the encoder's layers are never written to, so they take no memory
            model = model_class(config)
        model.encoder = OnnxEncoder(model.get_input_embeddings(), folder / GRAPH_NAME)
        model.load_state_dict(load_file(folder / HEAD_NAME))
        model.processor = model_class.companions()[0].from_pretrained(folder, config=config)
    except InputError:
        raise
    except (OSError, RuntimeError, SafetensorError, ValueError) as error:
        raise InputError(f"the export cannot be loaded: {first_line(error)}") from error
    model.register_state_dict_pre_hook(_refuse_saving)
    model.requires_grad_(False).eval()
    return model


def _smallest_exact(tensor: Tensor) -> Tensor:
    """Weights that were stored in half precision go back to it."""
    return (tensor.half() if tensor.half().float().equal(tensor) else tensor).contiguous()


def _refuse_saving(*_: Any) -> NoReturn:
    raise InputError("an ONNX export cannot be saved as a checkpoint: copy its folder, or save the original")
