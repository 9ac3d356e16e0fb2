"""Runs every check and test, in an environment of its own. Words after it go to pytest.

CONTRIBUTING.md explains `--quick`, `--long`, `--lowest` and `--windows`.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from tempfile import TemporaryDirectory

from start import ROOT, environment, run
from tests import wine

PATH = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
# What the tests drive: Debian's package, and the names under which its program may already be here.
PROGRAMS = {
    "binutils": ("strip",),
    "caddy": ("caddy",),
    "chromium-headless-shell": ("chromium-headless-shell",),
    "firefox-esr": ("firefox-esr", "firefox"),
    "iproute2": ("ip",),
    "nginx": ("nginx",),
    "xdotool": ("xdotool",),
    "xvfb": ("Xvfb",),
}
NOT_FOR_QUICK = ("binutils", "chromium-headless-shell", "firefox-esr", "nginx")
WINE = {"wine": ("wine",), "wine64": ("wine64", "/usr/lib/wine/wine64")}
PLAYWRIGHT_BUILDS = {"chromium-headless-shell": "chromium", "firefox-esr": "firefox"}


def install_missing(wanted, programs):
    """Installs from Debian where it may. Elsewhere Playwright fetches browsers, and the rest is named."""
    missing = [
        package
        for package, names in wanted.items()
        if not any(shutil.which(name, path=PATH) for name in names)
    ]
    if missing and shutil.which("apt-get") and os.geteuid() == 0:
        run("apt-get", "update", "-qq")
        quietly = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        run("apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing, env=quietly)
        return
    for package in missing:
        if package in PLAYWRIGHT_BUILDS:
            run(programs / "playwright", "install", PLAYWRIGHT_BUILDS[package])
        else:
            print(f"Install {package}, or the tests that need it will fail.", file=sys.stderr)


def actionlint(programs):
    """Debian has none, so it comes from conda-forge unless it is here already."""
    folder = programs.parent / "actionlint"
    if found := shutil.which("actionlint", path=os.pathsep.join([PATH, str(folder / "bin")])):
        return found
    if not shutil.which("micromamba"):
        return None
    from_forge = ("--override-channels", "-c", "conda-forge", "actionlint")
    run("micromamba", "create", "--yes", "--quiet", "--prefix", folder, *from_forge)
    return folder / "bin/actionlint"


def lowest_pins():
    """`name==version` for all that Gloam needs to run. Each must be declared as `name>=version`."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needed = project["dependencies"] + project["optional-dependencies"]["discord"]
    return [requirement.partition(",")[0].replace(">=", "==") for requirement in needed]


def lint(programs, *, workflows):
    """Prints what each linter that fails has found, and returns whether all passed."""
    commands = [
        (programs / "ruff", "check", "."),
        (programs / "ruff", "format", "--check", "."),
        (programs / "lint-imports", "--no-cache"),
        (programs / "mypy",),
    ]
    if workflows and (linter := actionlint(programs)):
        commands.append((linter, *ROOT.glob(".github/workflows/*.yml")))
    elif workflows:
        print("The workflows were not checked. Install actionlint or micromamba.", file=sys.stderr)
    passed = True
    for command in commands:
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode:
            passed = False
            print(f"\n{done.stdout}", flush=True)
    return passed


def folder_in_memory():
    """Where the tests' thousands of commits wait for no disk, if there is such a place."""
    with suppress(OSError, AttributeError):
        found = os.statvfs("/dev/shm")
        if found.f_bavail * found.f_frsize > 2 * 10**9 and not found.f_flag & os.ST_NOEXEC:
            return "/dev/shm"
    return None


def test(programs, words):
    # Browser tests spend much of their time waiting, and a few others do.
    workers = (os.cpu_count() or 1) + (1 if "--quick" in words else 2)
    options = ("-q", f"--numprocesses={workers}", "--dist=worksteal")
    with TemporaryDirectory(dir=folder_in_memory(), ignore_cleanup_errors=True) as folder:
        run(programs / "pytest", *options, *words, env=os.environ | {"TMPDIR": folder})


if __name__ == "__main__":
    lowest, quick = "--lowest" in sys.argv, "--quick" in sys.argv
    words = [word for word in sys.argv[1:] if word != "--lowest"]
    if lowest:
        programs = environment(".venv-lowest", "[test]", lowest_pins())
    else:
        programs = environment(".venv-test", "[test]")
    os.chdir(ROOT)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every process would compile the tests again
    run(programs / "python", "-m", "compileall", "-q", "src")
    install_missing(
        {key: PROGRAMS[key] for key in PROGRAMS if not (quick and key in NOT_FOR_QUICK)}, programs
    )
    if "--windows" in words:
        install_missing(WINE, programs)
        wine.set_up()
        paths = [] if words[1:] else ["tests/built/test_program.py", "tests/windows"]
        run(programs / "pytest", "-q", *words, *paths)  # one at a time, as they share one Wine
    elif lowest:
        test(programs, words)
    else:
        with ThreadPoolExecutor() as beside:
            linted = beside.submit(lint, programs, workflows=not quick)
            test(programs, words)
        if not linted.result():
            sys.exit("The tests pass, but a linter found fault above.")
        print("Lint, types, layers and tests pass.")
