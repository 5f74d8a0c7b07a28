"""A run's output folder: whose it is, and how far it got."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from etcdre.records import InputError, Record
from etcdre.training.recipe import Recipe

RUN_FILE = "_run.json"
WRITTEN_FILES = ("config.json", "README.md", "checkpoint-[0-9]*", "model*.safetensors", "tokenizer*.json", "*.py")
# Settings with no effect on the trained weights: they may change between a kill and the rerun.
FREE_KEYS = (
    "output_dir", "data_dir", "train", "validation", "test", "average_checkpoints", "half_precision_weights",
    "force_resume",
)  # fmt: skip
FREE_PREFIXES = (
    "card.", "training.dataloader_", "training.disable_tqdm", "training.hub_", "training.log", "training.push_to_hub",
    "training.report_to", "training.run_name", "training.save_",
)  # fmt: skip


def run_identity(
    recipe: Recipe, train: Mapping[str, list[Record]], validation: Mapping[str, list[Record]], processes: int
) -> dict[str, Any]:
    """All that decides a run's weights. Data counts by content, so it may be moved."""
    settings: dict[str, Any] = {}
    for key, value in asdict(recipe).items():
        settings |= {f"{key}.{name}": v for name, v in value.items()} if isinstance(value, dict) else {key: value}
    identity = _deciding(settings)
    identity |= {"training data": _digest(train), "validation data": _digest(validation), "processes": processes}
    return dict(json.loads(json.dumps(identity)))


class RunFolder:
    def __init__(self, path: str, identity: dict[str, Any]) -> None:
        self.path, self.identity = Path(path), identity

    def check(self, *, force: bool) -> None:
        """Refuse a folder that holds other work."""
        if self.path.exists() and not self.path.is_dir():
            raise self._refusal("this is a file")
        if not (self.path / RUN_FILE).exists():
            if at_risk := [file.name for pattern in WRITTEN_FILES for file in self.path.glob(pattern)]:
                raise self._refusal(f"training would overwrite {at_risk[0]}, which no run of etcdre made")
        elif not force and (self._checkpoints() or (self.path / "config.json").exists()):
            earlier = _deciding(self._read()["identity"])
            changed = sorted(key for key in earlier | self.identity if earlier.get(key) != self.identity.get(key))
            if changed:
                raise self._refusal(f"this folder holds a run that differs in {', '.join(changed)}")

    def open(self) -> None:
        """Claim the folder, and clear away any checkpoint that a kill cut short."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._write(self.finished())
        except OSError as error:
            raise InputError(f"cannot write here: {error.strerror}", str(self.path)) from None
        for folder in {*self.path.glob("checkpoint-[0-9]*"), *self.path.glob("_saving*")} - set(self._checkpoints()):
            shutil.rmtree(folder)

    def last_checkpoint(self) -> Path | None:
        return max(self._checkpoints(), key=lambda folder: _state(folder)["global_step"], default=None)

    def finished(self) -> Path | None:
        """The best checkpoint, if training has reached its end."""
        best = self._read()["best"] if (self.path / RUN_FILE).exists() else None
        last = self.last_checkpoint()
        if best is None and last is not None and _state(last)["global_step"] >= _state(last)["max_steps"]:
            best = Path(_state(last)["best_model_checkpoint"] or last).name
        # The periodic checkpoints may have been deleted to save space; the folder itself then holds the best.
        candidates = [] if best is None else [self.path / best, self.path]
        return next((folder for folder in candidates if (folder / "config.json").exists()), None)

    def finish(self, best: Path) -> None:
        self._write(best)

    def _checkpoints(self) -> list[Path]:
        return [folder for folder in self.path.glob("checkpoint-[0-9]*") if _state(folder)]

    def _read(self) -> dict[str, Any]:
        return dict(json.loads((self.path / RUN_FILE).read_bytes()))

    def _write(self, best: Path | None) -> None:
        name = None if best is None else "." if best == self.path else best.name
        draft = self.path / f"{RUN_FILE}.draft"
        draft.write_text(json.dumps({"identity": self.identity, "best": name}, indent=2) + "\n", encoding="utf-8")
        draft.replace(self.path / RUN_FILE)

    def _refusal(self, fault: str) -> InputError:
        return InputError(f"{fault}: choose another --output_dir", str(self.path))


def _deciding(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if not (key in FREE_KEYS or key.startswith(FREE_PREFIXES))}


def _state(checkpoint: Path) -> dict[str, Any]:
    """The Trainer writes its state last, so a checkpoint with a readable one is complete."""
    try:
        return dict(json.loads((checkpoint / "trainer_state.json").read_bytes()))
    except (OSError, ValueError):
        return {}


def _digest(data: Mapping[str, list[Record]]) -> str:
    digest = hashlib.sha256()
    for records in data.values():
        for record in records:
            # A record without an id is given one from its file's name.
            digest.update(json.dumps({**record, "id": None}, sort_keys=True, default=str).encode())
    return digest.hexdigest()[:16]
