"""Find a public set's file in the user's data folder, or download it from its pinned source."""

import hashlib
import logging
import os
import tempfile
import urllib.request
from http.client import HTTPException
from pathlib import Path

from etcdre.dataset_scripts.catalogue import DATA_SETS, PublicFile
from etcdre.records import InputError
from etcdre.text_files import read_bytes

DOWNLOAD_ROOT = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 30

logger = logging.getLogger(__name__)


class MissingFileError(InputError):
    """The data folder lacks a split's file."""


def locate(file: PublicFile, data_dir: str | Path | None = None) -> Path:
    """The file's path in `data_dir` or $ETCDRE_DATA_DIR. Only when neither is set is the network used."""
    folder = data_dir or os.environ.get("ETCDRE_DATA_DIR")
    return _find(file, Path(folder).expanduser()) if folder else _download(file)


def blob_hash(content: bytes) -> str:
    """What `git hash-object` prints."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def _find(file: PublicFile, folder: Path) -> Path:
    # A folder of all sets, of one set's versions, a clone of the source, or the set's own folder.
    places = (Path(file.folder, file.name), Path(Path(file.folder).name, file.name), Path(file.path), Path(file.name))
    path = next((folder / place for place in places if (folder / place).is_file()), None)
    if path is None:
        raise MissingFileError(f"holds neither {places[0]} nor {file.name}; the file is at {_url(file)}", str(folder))
    # The versions of a set share their file names, and a score must not be reported under the wrong one.
    blob = blob_hash(read_bytes(path))
    if blob != file.blob:
        for name, data_set in DATA_SETS.items():
            if any(isinstance(other, PublicFile) and other.blob == blob for other in data_set.splits.values()):
                raise InputError(f"this is a file of {name}, and {places[0]} was asked for", str(path))
        logger.warning("%s differs from the published file, so scores on it may not compare", path)
    return path


def _download(file: PublicFile) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = cache / "etcdre" / file.folder / file.name
    if path.is_file() and blob_hash(read_bytes(path)) == file.blob:
        return path
    url = _url(file)
    logger.info("Downloading %s", url)
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content = read_bytes(response)
    except (OSError, HTTPException, InputError) as error:
        cause = error.fault if isinstance(error, InputError) else error
        raise InputError(f"the download failed ({cause}); put the file in a folder and pass --data-dir", url) from None
    if (blob := blob_hash(content)) != file.blob:
        raise InputError(f"the download has the hash {blob}, not {file.blob}, and was not kept", url)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:  # so that no reader meets half a file
        whole = Path(scratch, file.name)
        whole.write_bytes(content)
        whole.replace(path)
    return path


def _url(file: PublicFile) -> str:
    return f"{DOWNLOAD_ROOT}/{file.repository}/{file.commit}/{file.path}"
