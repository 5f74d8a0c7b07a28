"""Make `evaluate.load("f1c")` and its siblings work in any directory, offline too."""

import hashlib
from pathlib import Path

from evaluate.loading import init_dynamic_modules

METRICS = ("f1c", "hit_at_k", "relation_f1", "triple_f1")


def install_metrics() -> list[Path]:
    """Put a module for each metric into evaluate's cache, under Hugging Face's home, and return the files.

    Each only imports the installed package's class, so an upgrade of etcdre needs no second call.
    """
    cache = Path(init_dynamic_modules(), "metrics")
    written = []
    for name in METRICS:
        source = f"from etcdre.metrics.{name}.{name} import *\n"
        # evaluate looks here once the Hub has no such metric, and takes any folder with a 64-character name.
        folder = cache / f"evaluate-metric--{name}" / hashlib.sha256(source.encode()).hexdigest()
        folder.mkdir(parents=True, exist_ok=True)
        for package in (folder, folder.parent, cache):
            (package / "__init__.py").touch()
        written.append(folder / f"{name}.py")
        written[-1].write_text(source, encoding="utf-8")
    return written
