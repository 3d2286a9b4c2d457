"""As much of the Hub as the real client needs to push and load, on this machine's loopback address."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlparse

import yaml

TOKEN = "hf_write"
COMMIT = "a" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.empty()

    def empty(self):
        self.files, self.private, self.commits, self.requests = {}, {}, [], []
        self.failing = False


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, content, status=200, **headers):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_POST(self):
        hub, path = self.server, urlparse(self.path).path
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append(path)
        if path == "/api/validate-yaml":
            language = next(yaml.safe_load_all(json.loads(body)["content"].partition("\n---")[0])).get("language")
            if language and not re.fullmatch("[a-z]{2,3}|code|multilingual", language):
                return self.reply({"errors": [{"message": f'"language" with value "{language}" is not valid.'}]}, 400)
            return self.reply({})
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self.reply({"error": "This token may only read."}, 403)
        if path == "/api/repos/create":
            asked = json.loads(body)
            repo = f"{asked['organization'] or 'me'}/{asked['name']}"
            hub.files.setdefault(repo, {})
            hub.private.setdefault(repo, bool(asked.get("private")) or asked.get("visibility") == "private")
            return self.reply({"url": f"{hub.url}/{repo}"})
        repo, action, revision = re.fullmatch(r"/api/models/([^/]+/[^/]+)/(\w+)/(.+)", path).groups()
        if action == "preupload":
            modes = [{**file, "uploadMode": "regular", "shouldIgnore": False} for file in json.loads(body)["files"]]
            return self.reply({"files": modes})
        if action == "commit":
            if hub.failing:
                return self.reply({"error": "The disk is full."}, 400)
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    hub.files[repo][line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "deletedFile":
                    del hub.files[repo][line["value"]["path"]]
            hub.commits.append((repo, revision))
        return self.reply({"commitUrl": f"{hub.url}/{repo}/commit/{COMMIT}", "commitOid": COMMIT})

    def do_GET(self):
        hub, path = self.server, urlparse(self.path).path
        hub.requests.append(path)
        match = re.match(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(\w+)/[^/]+/?(.*))?", path)
        repo, action, name = match.groups() if match else (None, None, None)
        if repo not in hub.files:
            return self.reply({}, 404, X_Error_Code="RepoNotFound")
        files = hub.files[repo]
        if name and name not in files:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=COMMIT)
        if action == "resolve":
            return self.reply(files[name], ETag=hashlib.sha1(files[name]).hexdigest(), X_Repo_Commit=COMMIT)
        if action == "tree":
            oids = {name: hashlib.sha1(content).hexdigest() for name, content in files.items()}
            return self.reply(
                [{"type": "file", "path": one, "size": len(files[one]), "oid": oids[one]} for one in oids]
            )
        siblings = [{"rfilename": one} for one in files]
        return self.reply({"id": repo, "sha": COMMIT, "private": hub.private[repo], "siblings": siblings})

    do_HEAD = do_GET


HUB = Hub()
