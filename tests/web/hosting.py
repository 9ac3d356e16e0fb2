"""A real `gloam host` process, and Caddy in front of it, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager

from check import PATH
from tests.forking import GLOAM, popen
from tests.support import ROOT
from tests.web.proxy import answers
from tests.web.serving import Server, eventually


class Hosted(Server):
    """`folder` holds its data."""

    def __init__(self, folder, *options, env=None, is_open=True, constants=None):
        super().__init__(folder, None, *options, *(["--open"] if is_open else []), constants=constants)
        self.env = env or {}

    def start(self):
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        words = ["host", "--json", "--data", self.folder, "--port", self.port, *self.options]
        self.process = popen(
            [GLOAM, *words],
            constants=self.constants,
            env=os.environ | self.env,
            stdout=subprocess.PIPE,
            stderr=self._errors,
        )
        self.said = json.loads(self.process.stdout.readline())
        self.url = self.said["url"]
        self.port = int(self.url.rpartition(":")[2])

    def new(self, name="Tuesday", rules="ffg", headers=None, **more):
        return self.client().post(
            "/api/campaigns", json={"name": name, "rules": rules, **more}, headers=headers
        )


@contextmanager
def caddy_before(server, folder):
    """The shipped Caddyfile, with TLS from an authority of Caddy's own that nothing is told to trust."""
    program = shutil.which("caddy", path=PATH)
    assert program, "These tests need Caddy. Install it with your package manager."
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = "{\nadmin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\n}\n"
    site = (
        (ROOT / "deploy/Caddyfile")
        .read_text()
        .replace("\treverse_proxy", "\tbind 127.0.0.1\n\treverse_proxy")
    )
    (folder / "Caddyfile").write_text(options + site)
    env = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
    env |= {"GLOAM_DOMAIN": f"localhost:{port}", "GLOAM_UPSTREAM": f"127.0.0.1:{server.port}"}
    with subprocess.Popen([program, "run"], cwd=folder, env=env, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: answers(port) and any(folder.rglob("localhost.crt")))
            yield f"https://localhost:{port}", next(folder.rglob("root.crt"))
        finally:
            process.kill()
