"""Starts `gloam` quickly, as a fork of a process that has loaded its modules already.

Loading is most of what a command or a server costs. A fork is still a process of its own, with its own
arguments, folder, environment, streams and exit status. The installed command runs instead where a test
changes what a fork cannot, such as PYTHONPATH or its umask, and for every test under `--long`.
"""

import atexit
import ctypes
import gc
import json
import os
import pkgutil
import socket
import subprocess
import sys
import sysconfig
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

GLOAM = str(Path(sysconfig.get_path("scripts")) / "gloam")
READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "LD_", "TMP")
FORKABLE = {"cwd", "env", "stdin", "stdout", "stderr", "text", "encoding"}
# Tk may be missing, NumPy starts threads, and discord.py is large and seldom used.
NOT_LOADED = ("gloam.app.window", "gloam.odds.arrays", "gloam.bot.")
PR_SET_CHILD_SUBREAPER = 36
CONSTANTS, COMPILED = "GLOAM_TEST_CONSTANTS", "GLOAM_TEST_COMPILED"

_template = None


def popen(command, *, constants=None, **options):
    """As `subprocess.Popen`. `constants` replaces some of Gloam's, as in `{"web.live.HOSTED": 0.2}`."""
    command, env = [*map(str, command)], options.get("env") or os.environ
    fits = _template and command[0] == GLOAM and options.keys() <= FORKABLE and _template.fits(env)
    if constants:
        options["env"] = {**env, CONSTANTS: json.dumps(constants)}
        command = command if fits else [sys.executable, "-P", __file__, *command]
    return (_Forked if fits else subprocess.Popen)(command, **options)


@contextmanager
def forking(folder):
    """Lets `popen` fork meanwhile. The workers of one run share their compiled pages in `folder`."""
    global _template
    _template = _Template(folder)
    try:
        yield
    finally:
        _template.close()
        _template = None


def _inherited(env):
    status = Path("/proc/self/status").read_text().splitlines()
    return (
        {name: value for name, value in env.items() if name.startswith(READ_AT_START)},
        [line for line in status if line.startswith(("Umask", "SigIgn", "Uid"))],
        [line for line in Path("/proc/self/limits").read_text().splitlines() if "open files" not in line],
    )


class _Template:
    """The process that is forked. It starts when it is first needed."""

    def __init__(self, folder):
        self._env, self._surroundings = os.environ | {COMPILED: str(folder)}, _inherited(os.environ)
        self._line, self._theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._process, self._lock = None, Lock()

    def fits(self, env):
        return _inherited(env) == self._surroundings

    def fork(self, command, cwd, env, streams):
        import resource  # which Windows lacks

        with self._lock:
            if not self._process:
                ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)  # which makes each fork our own child
                with self._theirs:
                    self._process = subprocess.Popen(
                        [sys.executable, "-P", __file__], stdin=self._theirs, env=self._env
                    )
            asked = [command, str(cwd), dict(env), resource.getrlimit(resource.RLIMIT_NOFILE)]
            socket.send_fds(self._line, [json.dumps(asked).encode()], streams)
            return int(self._line.recv(32))

    def close(self):
        self._line.close()
        self._theirs.close()
        if self._process:
            self._process.wait()


class _Forked(subprocess.Popen):
    def _execute_child(self, command, _executable, _preexec, _close, _passed, cwd, env, *more):
        """The step of `Popen` that makes the process. It has no public way to replace that."""
        pipes = more[3:9]
        streams = [own if given < 0 else given for own, given in enumerate((pipes[0], pipes[3], pipes[5]))]
        self.pid = _template.fork(command, Path(cwd or "").absolute(), env or os.environ, streams)
        self._child_created = True
        self._close_pipe_fds(*pipes)


def _load():
    gc.disable()
    from jinja2 import FileSystemBytecodeCache

    import gloam

    for module in pkgutil.walk_packages(gloam.__path__, "gloam."):
        if not module.name.startswith(NOT_LOADED):
            import_module(module.name)
    for name in ("anyio._backends._asyncio", "uvicorn.lifespan.off", "rich.console", "rich.progress"):
        import_module(name)
    templates = import_module("gloam.web.rendering").TEMPLATES
    templates.bytecode_cache = FileSystemBytecodeCache(os.environ[COMPILED])
    for name in templates.list_templates(["html"]):
        templates.get_template(name)
    _warm_up()
    gc.freeze()
    gc.enable()


def _warm_up():
    """Fills the caches that each server's first requests would, none of which depends on a campaign."""
    from gloam.campaign.service import CampaignService
    from gloam.campaign.verbs.parsing import parse
    from gloam.campaign.view.table import ReadTable
    from gloam.rules.catalogue import installed_ids
    from gloam.rules.house import examples, named_rules
    from gloam.web.rule_sets import rule_sets
    from gloam.web.table.view import table_parts

    with (
        TemporaryDirectory() as folder,
        CampaignService.create_demo(Path(folder, "demo.gloam"), named_rules("ffg")) as service,
    ):
        for line in ("add Warm", "do Warm lie", "show", "log", "moves", "rules", "story Warm", "undo"):
            service.execute(parse(line))
        table_parts(service.ask(ReadTable()))
    examples()
    if not installed_ids():  # a club's server offers no plugin
        rule_sets()


def _serve_forks():
    """Returns only in a fork, with what that is to run."""
    line = socket.socket(fileno=os.dup(0))
    while True:
        asked, streams, *_ = socket.recv_fds(line, 2**20, 3)
        if not asked:
            os._exit(0)
        reading, writing = os.pipe()
        # The fork's parent ends at once, which hands the fork over to the tests' process.
        if not (parent := os.fork()):
            if pid := os.fork():
                os.write(writing, str(pid).encode())
                os._exit(0)
            line.close()
            for own, given in enumerate(streams):
                os.dup2(given, own)
            for handle in (reading, writing, *streams):
                os.close(handle)
            return json.loads(asked)
        os.waitpid(parent, 0)
        line.send(os.read(reading, 32))
        for handle in (reading, writing, *streams):
            os.close(handle)


def _become(command, cwd, env, most_files):
    import resource

    resource.setrlimit(resource.RLIMIT_NOFILE, most_files)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = command
    for handle, name in enumerate(("stdin", "stdout", "stderr")):
        errors, buffering = getattr(sys, name).errors, 1 if name == "stderr" else -1
        stream = open(handle, "w" if handle else "r", buffering, errors=errors, closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)


def _leave():
    """The last thing at exit. Taking the modules apart would cost more than most commands do."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    status = 1
    atexit.register(_leave)
    if sys.argv[1:]:
        del sys.argv[0]
    else:
        _load()
        _become(*_serve_forks())
    for constant, value in json.loads(os.environ.get(CONSTANTS, "{}")).items():
        module, _, name = f"gloam.{constant}".rpartition(".")
        assert hasattr(import_module(module), name)
        setattr(import_module(module), name, value)
    try:
        import_module("gloam.__main__").main()
    except SystemExit as ended:
        status = ended.code or 0
