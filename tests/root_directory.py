"""A pytest plugin that lets the clone have any folder name.

The root holds an `__init__.py`, so pytest would import it as a package named after the folder.
"""

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path, parent):
    return pytest.Dir.from_parent(parent, path=path) if path == parent.config.rootpath else None
