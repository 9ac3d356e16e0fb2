"""Gloam installed as users install it, and a rule set installed beside it. Nothing is downloaded."""

import json
import re
import shutil
import subprocess
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from check import lowest_pins
from tests.support import ROOT

PIP = (sys.executable, "-m", "pip", "--quiet")
FRONT_PAGES = ("README.md", "CHANGELOG.md", "LICENSE")
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation")


def install(what, folder):
    subprocess.run([*PIP, "install", *OFFLINE, "--target", folder, what], check=True)
    return {"PYTHONPATH": str(folder)}


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "repository"
    for name in ("src", "docs"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", *FRONT_PAGES, ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ("git", "-C", folder, "-c", "user.name=Gloam", "-c", "user.email=gloam@example.org")
    for words in ("init -q", "add .", "commit -q --no-gpg-sign -m Release"):
        subprocess.run([*git, *words.split()], check=True)
    return folder


def shipped(package):
    files = (path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(package) for path in files}


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_is_whole_and_plays(gloam, repository, tmp_path, way):
    what = f"git+{repository.as_uri()}"
    if way == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, repository], check=True)
        (what,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    env = install(what, site)
    manual = {"manual/docs" / path for path in shipped(ROOT / "docs")}
    manual |= {Path("manual", name) for name in FRONT_PAGES}
    assert shipped(site / "gloam") == shipped(ROOT / "src/gloam") | manual
    demo = subprocess.run([site / "bin/gloam", "demo", "saga"], cwd=tmp_path, env=env, capture_output=True)
    assert b"Game session 2" in demo.stdout, demo.stderr


@pytest.fixture
def installed_plugin(tmp_path):
    """Builds and installs it, and gives the environment in which it is found."""
    return install(ROOT / "tests/plugin", tmp_path / "site")


def test_another_package_adds_a_rule_set(gloam, tmp_path, installed_plugin):
    env = installed_plugin
    assert "Every sin" in gloam("new", "--help", env=env).stdout
    assert gloam("new", "karma", "doom=6", env=env).returncode == 0
    script = "add Ash\ndo Ash sin --roll 3\ndo Ash sin --dry-run\namend 2 do Ash sin --roll 4\nshow\nverify"
    replies = [*map(json.loads, gloam("run", "-", "--json", input=script, env=env).stdout.splitlines())]
    assert replies[2]["chances"] == {"Ash": {"free": 0.5, "doomed": 0.5}}
    assert replies[4]["characters"]["Ash"]["debt"] == 4
    (tmp_path / "habits.toml").write_text('rules = "karma"\n[[step]]\none_of = [{ do = "sin" }]')
    forecast = json.loads(gloam("odds", "--habits", "habits.toml", "--sessions", 2, "--json", env=env).stdout)
    assert forecast["sessions"][1]["stage"]["doomed"] == pytest.approx(10 / 16)
    assert "karma" in gloam("show").stderr


def imported_modules():
    statement = re.compile(
        r"^ *(?:from ([\w.]+) import |import ([\w.]+)(?: as \w+)?(?: +#.*)?$)", re.MULTILINE
    )
    for file in (ROOT / "src").rglob("*.py"):  # ruff keeps each import on a line of its own
        yield from map("".join, statement.findall(file.read_text(encoding="utf-8")))


def normalised(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def test_what_is_imported_is_declared_and_nothing_else():
    libraries = {name.partition(".")[0] for name in imported_modules()} - sys.stdlib_module_names - {"gloam"}
    owners = packages_distributions()
    imported = {normalised(owners[library][0]) for library in libraries}
    declared = {normalised(pin.partition("==")[0]) for pin in lowest_pins()}
    assert declared == imported | {"python-multipart"}  # Starlette reads forms with it


def test_every_dependency_has_a_lowest_version():
    assert [pin for pin in lowest_pins() if not re.fullmatch(r"[\w.-]+==[\d.]+", pin)] == []
