"""Runs the command line's `main` in the tests' own process, for the many cases that need no other."""

import io
import os
import sys
from contextlib import chdir
from functools import partial
from subprocess import CompletedProcess
from unittest.mock import patch

import pytest

from gloam.cli.main import main
from tests.effort import effort
from tests.support import run_gloam


def run_main(folder, *words, input="", env=None):
    """Takes and returns what `run_gloam` does."""
    argv = ["gloam", *map(str, words)]
    inherited = {key: value for key, value in os.environ.items() if key not in ("GLOAM_CAMPAIGN", "COLUMNS")}
    stdin = io.TextIOWrapper(io.BufferedReader(io.BytesIO(input.encode())))
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), write_through=True) for _ in range(2))
    with (
        chdir(folder),
        patch.dict(os.environ, inherited | (env or {}), clear=True),
        patch.multiple(sys, argv=argv, stdin=stdin, stdout=stdout, stderr=stderr),
    ):
        try:
            main()
        except SystemExit as ended:
            status = ended.code or 0
    printed = (one.buffer.getvalue().decode().replace("\r\n", "\n") for one in (stdout, stderr))
    return CompletedProcess(argv, status, *printed)


def run_often(folder, *words, **options):
    """For tests that give many commands. Only `--quick` goes without a process for each."""
    return effort(run_gloam, run_gloam, quick=run_main)(folder, *words, **options)


@pytest.fixture
def gloam(tmp_path):
    """Replaces the usual fixture in the folders that import it."""
    return partial(run_often, tmp_path)
