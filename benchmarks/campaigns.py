"""Large campaigns to measure, and the measuring of a whole process."""

import subprocess
import sys
import sysconfig
from itertools import islice
from pathlib import Path
from random import Random
from time import perf_counter
from typing import NamedTuple

from gloam import Campaign

GLOAM = str(Path(sysconfig.get_path("scripts")) / "gloam")
DEEDS = ("lie", "coercion", "theft amount=3", "inaction", "force-roll dice=2", "assault", "resolve")


def story(characters):
    """An endless `ffg` script: the party, then game sessions of ten moves for each character."""
    rng, names = Random(1), [f"Hero{number}" for number in range(characters)]
    yield from (f"add {name}" for name in names)
    while True:
        yield "start"
        yield from (f"do {rng.choice(names)} {rng.choice(DEEDS)}" for _ in range(10 * characters))
        yield "end"


def script(entries, characters):
    return "\n".join(islice(story(characters), entries))


def build(path, entries, characters):
    with Campaign.create(path, "ffg") as campaign:
        campaign.run(script(entries, characters))
    return path


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


# A child starts with its parent's peak memory, so a small process stands between us and the one measured.
LAUNCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
sys.exit(os.waitstatus_to_exitcode(status))
"""


def whole_process(*command):
    """Wall time and peak memory."""
    launch = [sys.executable, "-c", LAUNCHER, *map(str, command)]
    return Cost(*map(float, subprocess.check_output(launch).split()))


def timed(work):
    began = perf_counter()
    work()
    return perf_counter() - began
