"""Saved checkpoints on their way out: to the Hub, or into the package."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from .checkpoint_files import WEIGHT_FILES, PathLike, upload
from .loading import CHECKPOINTS, bundled_checkpoints, find_checkpoint, first_line, load_model
from .records import InputError


def export_checkpoint(source: PathLike, destination: PathLike) -> None:
    """Copy a checkpoint's weights as they are, with current code and a new card, and none of a run's other files."""
    folder, target = find_checkpoint(source), Path(destination)
    model = load_model(source)
    target.mkdir(parents=True, exist_ok=True)
    if not target.samefile(folder):
        for pattern in WEIGHT_FILES:
            for file in target.glob(pattern):
                file.unlink()
            for file in folder.glob(pattern):
                shutil.copyfile(file, target / file.name)
    model.config.save_pretrained(target)
    model.save_companions(target)


def push_checkpoint(source: PathLike, hub_id: str, private: bool | None = None, token: str | None = None) -> str:
    """Upload a bundled checkpoint or a folder as one commit, and return the repository's address."""
    with TemporaryDirectory() as staging:
        export_checkpoint(source, staging)
        try:
            return str(upload(Path(staging), hub_id, private=private, token=token).repo_url)
        except Exception as error:  # the HTTP client, and so the type of a network fault, varies by version
            raise InputError(f"cannot push (is `hf auth login` done?): {first_line(error)}", hub_id) from error


def refresh_bundled_code() -> None:
    """Bring the code and the card in each bundled checkpoint up to date: `make checkpoint-code`."""
    for name in bundled_checkpoints():
        for file in (CHECKPOINTS / name).glob("*.py"):
            file.unlink()
        export_checkpoint(name, CHECKPOINTS / name)
