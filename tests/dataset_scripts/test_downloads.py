import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from etcdre.dataset_scripts import public_files
from etcdre.dataset_scripts.catalogue import PublicFile
from etcdre.dataset_scripts.public_files import locate
from etcdre.records import InputError

# The hash is that of `echo hello | git hash-object --stdin`.
FILE = PublicFile("owner/name", "abc", "data/dev.json", "ce013625030ba8dba906f756967f9e9ca394464a", "set")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The one file of a server on loopback that stands for GitHub."""
    path = tmp_path / "site/owner/name/abc/data/dev.json"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"hello\n")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(public_files, "DOWNLOAD_ROOT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("ETCDRE_DATA_DIR", raising=False)
        yield path
        server.shutdown()


def test_a_file_is_downloaded_once(served):
    path = locate(FILE)
    served.unlink()
    assert locate(FILE) == path
    assert path.read_bytes() == b"hello\n"


def test_a_damaged_copy_is_downloaded_again(served):
    locate(FILE).write_bytes(b"hel")
    assert locate(FILE).read_bytes() == b"hello\n"


def test_a_download_with_another_hash_is_not_kept(served, tmp_path):
    served.write_bytes(b"changed\n")
    with pytest.raises(InputError, match="hash"):
        locate(FILE)
    assert not (tmp_path / "cache").exists()


def test_a_failed_download_says_what_to_do(served):
    with pytest.raises(InputError, match=r"gone\.json: the download failed .*404.*--data-dir"):
        locate(replace(FILE, path="gone.json"))


def test_a_data_folder_rules_out_the_network(served, tmp_path, monkeypatch):
    monkeypatch.setenv("ETCDRE_DATA_DIR", str(tmp_path))
    with pytest.raises(InputError, match="holds neither"):
        locate(FILE)
