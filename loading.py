"""From a bundled name, a folder or a Hub id to a pipeline, with this package's classes and no remote code."""

import importlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .records import InputError, located

if TYPE_CHECKING:
    from .modeling_base import RelationModel
    from .pipeline_base import RelationPipeline

CHECKPOINTS = Path(__file__).parent / "checkpoints"
MODEL_CLASSES = {"etcdre": "EtcdreModel", "copylc": "CopylcModel"}
ONNX_SETTING = "onnx_precision"  # in config.json, it marks a folder as an export


def load(name: str | os.PathLike[str], *, device: Any = None, **pipeline_options: Any) -> "RelationPipeline":
    """The pipeline of a bundled checkpoint, a folder or a Hub id; on a GPU if there is one and `device` is None.

    An ONNX export runs on the CPU.

    >>> extract = etcdre.load("etcdre-mini")
    >>> extract("Ana: My brother Tom lives in Oslo.")["relations"]
    """
    folder = find_checkpoint(name)
    with located(name):
        if is_onnx_export(folder):
            model, device = _read_export(folder, device), "cpu"
        else:
            model = _read_checkpoint(folder)
    pipeline_class: type[RelationPipeline] = model.companions()[1]
    return pipeline_class(model=model, device=_checked_device(device), **pipeline_options)


def load_model(name: str | os.PathLike[str], **config_overrides: Any) -> "RelationModel":
    """The model alone, with its processor as `model.processor`."""
    folder = find_checkpoint(name)
    with located(name):
        if is_onnx_export(folder):
            raise InputError(
                "this is an ONNX export, which can only extract: give the checkpoint that it was made from"
            )
        return _read_checkpoint(folder, **config_overrides)


def bundled_checkpoints() -> list[str]:
    return sorted(config.parent.name for config in CHECKPOINTS.glob("*/config.json"))


def find_checkpoint(name: str | os.PathLike[str]) -> Path:
    """The folder of a checkpoint, downloaded if `name` is a Hub id. A bundled name wins over a folder of that name."""
    if name in bundled_checkpoints():
        return CHECKPOINTS / name
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    if path.exists():
        raise InputError("a checkpoint is a folder, and this is a file", str(name))
    if isinstance(name, str) and name.count("/") == 1 and name[0] not in "./~":
        return _download(name)
    bundled = ", ".join(bundled_checkpoints())
    raise InputError(f"no such model: give a folder, a Hub id (owner/name) or a bundled name ({bundled})", str(name))


def is_onnx_export(folder: Path) -> bool:
    return (folder / "config.json").is_file() and ONNX_SETTING in _read_config(folder)


def read_model_type(folder: Path) -> str:
    model_type = str(_read_config(folder).get("model_type"))
    if model_type not in MODEL_CLASSES:
        raise InputError(f"not an ETC-DRE or CopyLC checkpoint: its model type is {model_type}")
    return model_type


def model_class(model_type: str) -> "type[RelationModel]":
    module = importlib.import_module(f".modeling_{model_type}", __package__)
    found: type[RelationModel] = getattr(module, MODEL_CLASSES[model_type])
    return found


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide transformers' progress bars and loading reports for a while."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda factory, args, kwargs: factory(*args, **{**kwargs, "disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(hook)
        logging.set_verbosity(verbosity)


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def _read_checkpoint(folder: Path, **config_overrides: Any) -> "RelationModel":
    model_type = read_model_type(folder)  # before torch is imported, so that a wrong path is refused at once
    from safetensors import SafetensorError

    with quiet_transformers():
        try:
            loaded: tuple[RelationModel, dict[str, Any]] = model_class(model_type).from_pretrained(
                folder, use_safetensors=True, output_loading_info=True, **config_overrides
            )
        except InputError:
            raise
        except (OSError, RuntimeError, SafetensorError, ValueError) as error:
            raise InputError(f"the checkpoint cannot be loaded: {first_line(error)}") from error
    model, report = loaded
    if report["missing_keys"]:
        raise InputError(f"the checkpoint has no weights for {min(report['missing_keys'])}")
    if model.processor is None:
        raise InputError("the checkpoint has no processor_config.json")
    return model


def _read_export(folder: Path, device: Any) -> "RelationModel":
    if device is not None and str(device) not in ("cpu", "-1"):
        raise InputError(f"an ONNX export runs on the CPU, and not on the device {device!r}")
    from .deployment.export_folder import read_export

    with quiet_transformers():
        return read_export(model_class(read_model_type(folder)), folder)


def _read_config(folder: Path) -> dict[str, Any]:
    try:
        config = json.loads((folder / "config.json").read_bytes())
    except OSError as error:
        raise InputError(f"not a checkpoint: config.json: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"config.json is broken: {error}") from None
    return config if isinstance(config, dict) else {}


def _download(hub_id: str) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        with located(hub_id):
            # Look before fetching gigabytes of some other kind of model.
            read_model_type(Path(hf_hub_download(hub_id, "config.json")).parent)
        wanted = ["*.json", "*.safetensors", "*.onnx", "*.txt", "*.model"]
        return Path(snapshot_download(hub_id, allow_patterns=wanted, ignore_patterns=["*/*"]))
    except InputError:
        raise
    except Exception as error:  # the HTTP client, and so the type of a network fault, varies by version
        raise InputError(f"no such folder, and the Hub gave no such model: {first_line(error)}", hub_id) from error


def _checked_device(device: Any) -> Any:
    import torch

    if isinstance(device, str):
        try:
            torch.empty(0, device=device)
        except (AssertionError, ImportError, RuntimeError) as error:  # torch raises each, by backend
            raise InputError(f"the device {device!r} cannot be used: {first_line(error)}") from None
    return device
