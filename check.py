"""Runs every check and test, in an environment of its own. Words after it go to pytest."""

import os
import shutil
import sys

from start import ROOT, environment, run

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def install_chromium(programs):
    if shutil.which("apt-get") and os.geteuid() == 0:
        run("apt-get", "update", "-qq")
        quietly = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        run("apt-get", "install", "-y", "-qq", "--no-install-recommends", "chromium", env=quietly)
    else:
        run(programs / "playwright", "install", "chromium")


if __name__ == "__main__":
    programs = environment(".venv-test", "[test]")
    os.chdir(ROOT)
    if not any(map(shutil.which, BROWSERS)):
        install_chromium(programs)
    run(programs / "ruff", "check", ".")
    run(programs / "ruff", "format", "--check", ".")
    run(programs / "mypy")
    run(programs / "lint-imports", "--no-cache")
    run(programs / "pytest", *(sys.argv[1:] or ["-q", "--numprocesses=auto"]))
