"""The real GoReleaser, publishing to a stand-in for a Gitea forge on loopback."""

import json
import re
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.release.projects import ask, checked

pytestmark = pytest.mark.usefixtures("toolchains")

SETTINGS = """version: 2
project_name: tool
dist: out
builds:
  - targets: [TARGET]
    # As in the other tests, whose compiled runtime it then shares.
    flags: [-trimpath]
archives:
  - name_template: "tool-{{ .Version }}"
checksum:
  name_template: sums.txt
release:
  gitea: {owner: shop, name: tool}
gitea_urls:
  api: ORIGIN/api/v1
  download: ORIGIN
"""


class Forge(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer({"version": "1.22.0"} if self.path.endswith("/version") else [])

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if name := re.search(b'filename="(.*?)"', body):
            self.server.uploads.append(name[1].decode())
        else:
            self.server.releases.append({**json.loads(body), "pushed": ask(self.server.remote, "tag")})
        self.answer({"id": 1})

    def answer(self, value):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def forge(home):
    with HTTPServer(("127.0.0.1", 0), Forge) as server:
        server.releases, server.uploads, server.remote = [], [], home / "remote.git"
        thread = threading.Thread(target=server.serve_forever, args=[0.02])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def files(forge):
    target = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split()
    settings = SETTINGS.replace("TARGET", "_".join(target))
    return {
        ".goreleaser.yaml": settings.replace("ORIGIN", f"http://127.0.0.1:{forge.server_port}"),
        "version.yaml": "version: 1.0.0\n",
        "go.mod": "module example.invalid/tool\n\ngo 1.22\n",
        "main.go": 'package main\n\nvar version = "dev"\n\nfunc main() { println(version) }\n',
        "Makefile": "pack:\n\texit 1\n",
    }


def test_it_builds_before_the_commit_and_publishes_after_the_push(new_shop, files, forge, home, monkeypatch):
    shop = new_shop(files)
    shop.git("tag", "v1.0.0")
    shop.commit("Round the total", {"work": ""})
    assert shop.release("--push", code=1)["failure"]["step"] == "publish"
    assert forge.releases == []

    monkeypatch.setenv("GITEA_TOKEN", "dummy")
    assert shop.release("--continue")["published"]
    shop.assert_pushed("v1.0.1", "version.yaml")
    (release,) = forge.releases
    assert (release["tag_name"], release["pushed"]) == ("v1.0.1", "v1.0.1")
    assert release["body"].strip() == f"- Round the total ({shop.git('rev-parse', '--short', 'HEAD^')})"
    assert sorted(forge.uploads) == ["sums.txt", "tool-1.0.1.tar.gz"]
    assert "tool-1.0.1.tar.gz" in checked(shop.root / "out")
    with tarfile.open(shop.root / "out/tool-1.0.1.tar.gz") as archive:
        (home / "tool").write_bytes(archive.extractfile("tool").read())
    (home / "tool").chmod(0o755)
    assert subprocess.run([home / "tool"], capture_output=True).stderr == b"1.0.1\n"


def test_a_subproject_is_published_under_its_own_tag(new_shop, files, forge, monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", "dummy")
    shop = new_shop({f"tool/{name}": text for name, text in files.items()})
    shop.write({"elsewhere": "not committed"})
    result = shop.release("--push", "--tag-prefix", "tool-v", at="tool")
    assert [release["tag_name"] for release in forge.releases] == ["tool-v1.0.1"]
    assert "whole tag" in result["warnings"][0]


def test_it_builds_with_no_remote_and_publishes_nothing_without_push(new_shop, files, forge):
    shop = new_shop(files)
    shop.git("remote", "remove", "origin")
    assert shop.release()["builder"] == "goreleaser"
    assert "tool-1.0.1.tar.gz" in checked(shop.root / "out")
    assert (forge.releases, shop.git("remote"), shop.git("status", "--porcelain")) == ([], "", "")
