"""As much of the Hugging Face Hub as pushing and downloading a model needs, in memory, on loopback."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

REPO = r"(?P<repo>[\w.-]+/[\w.-]+)"


class Repository:
    def __init__(self, private):
        self.private, self.files, self.commits = private, {}, 0

    @property
    def sha(self):
        return digest(repr(sorted((name, digest(content)) for name, content in self.files.items())).encode())


def digest(content):
    return hashlib.sha1(content).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def create(self):
        request = json.loads(self.body)
        name = f"{request['organization'] or 'me'}/{request['name']}"
        private = request.get("private") or request.get("visibility") == "private"
        self.server.repositories.setdefault(name, Repository(private))
        self.answer({"url": f"{self.server.url}/{name}"})

    def validate(self):
        self.answer({})

    def preupload(self, repo):
        files = json.loads(self.body)["files"]
        self.answer({"files": [{"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in files]})

    def commit(self, repo):
        for operation in map(json.loads, self.body.splitlines()):
            if operation["key"] == "file":
                repo.files[operation["value"]["path"]] = base64.b64decode(operation["value"]["content"])
            elif operation["key"] == "deletedFile":
                del repo.files[operation["value"]["path"]]
        repo.commits += 1
        self.answer({"commitUrl": f"{self.server.url}/{self.name}/commit/{repo.sha}", "commitOid": repo.sha})

    def tree(self, repo):
        files = repo.files.items()
        self.answer([{"type": "file", "path": name, "size": len(data), "oid": digest(data)} for name, data in files])

    def info(self, repo):
        self.answer({"id": self.name, "sha": repo.sha, "siblings": [{"rfilename": name} for name in repo.files]})

    def resolve(self, repo, file):
        if file not in repo.files:
            return self.send(404, b"", {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": repo.sha})
        self.send(200, repo.files[file], {"ETag": f'"{digest(repo.files[file])}"', "X-Repo-Commit": repo.sha})

    ROUTES = (
        ("/api/repos/create", create),
        ("/api/validate-yaml", validate),
        (f"/api/models/{REPO}/preupload/main", preupload),
        (f"/api/models/{REPO}/commit/main", commit),
        (rf"/api/models/{REPO}/tree/\w+", tree),
        (rf"/api/models/{REPO}(?:/revision/\w+)?", info),
        (rf"/{REPO}/resolve/\w+/(?P<file>.+)", resolve),
    )

    def route(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        for pattern, action in self.ROUTES:
            if match := re.fullmatch(pattern, unquote(urlsplit(self.path).path)):
                arguments = match.groupdict()
                if "repo" in arguments:
                    self.name = arguments["repo"]
                    if self.name not in self.server.repositories:
                        return self.send(404, b"", {"X-Error-Code": "RepoNotFound"})
                    arguments["repo"] = self.server.repositories[self.name]
                return action(self, **arguments)
        self.send(404, b"", {"X-Error-Code": "EntryNotFound"})

    do_GET = do_HEAD = do_POST = route  # noqa: N815

    def answer(self, value):
        self.send(200, json.dumps(value).encode(), {"Content-Type": "application/json"})

    def send(self, status, content, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def mock_hub():
    """A running server. Its `environment` points a new process at it, and `repositories` holds what was pushed."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.repositories, server.url = {}, f"http://127.0.0.1:{server.server_port}"
        server.environment = {
            "HF_ENDPOINT": server.url,
            "HF_TOKEN": "hf_dummy",
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
