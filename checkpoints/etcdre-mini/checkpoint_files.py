"""The files of a checkpoint: its copy of the code, and their way to the Hub."""

import inspect
import os
import shutil
from pathlib import Path
from typing import Any

from huggingface_hub import CommitInfo, HfApi
from transformers.dynamic_module_utils import get_relative_import_files

PathLike = str | os.PathLike[str]

WEIGHT_FILES = ("model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json")
# What transformers' `from_pretrained` methods take to find a file.
DOWNLOAD_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")


def download_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in DOWNLOAD_OPTIONS if options.get(name) is not None}


def class_reference(cls: type) -> str:
    """A class as `auto_map` names it: `modeling_etcdre.EtcdreModel`."""
    return f"{cls.__module__.rpartition('.')[2]}.{cls.__name__}"


def code_files(cls: type) -> list[Path]:
    """The file that defines a class, and every sibling that it imports."""
    source = inspect.getfile(cls)
    return sorted({Path(file) for file in (source, *get_relative_import_files(source))})


def copy_code(cls: type, folder: Path) -> None:
    for file in code_files(cls):
        shutil.copyfile(file, folder / file.name)


def upload(
    folder: Path, repo_id: str, *, private: bool | None = None, token: str | bool | None = None, **commit: Any
) -> CommitInfo:
    """Upload a saved checkpoint as one commit. `commit` holds options of `HfApi.upload_folder`."""
    api = HfApi(token=token)
    repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
    revision = commit.get("revision")
    if revision is not None and not revision.startswith("refs/pr") and not commit.get("create_pr"):
        api.create_branch(repo_id, branch=revision, exist_ok=True)
    # Old weights must go: a leftover single file would be loaded in place of new shards.
    done: CommitInfo = api.upload_folder(repo_id=repo_id, folder_path=folder, delete_patterns=[*WEIGHT_FILES], **commit)
    return done
