"""Forecasts beside the same workloads in icepool.

Each run of Gloam starts from a parsed file of habits, and builds its chain afresh. Its rules are checked only
once, as in any process. It gives all that `gloam odds` does for each game session, which is more than
icepool's workloads are asked for. Both libraries, and NumPy, are loaded before the clock starts, except in
the whole-process figures.
"""

import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from benchmarks import icepool_workloads as icepool
from benchmarks.campaigns import GLOAM, whole_process
from benchmarks.figures import Figure
from gloam.odds import stepping
from gloam.odds.chain import Chain
from gloam.odds.forecast import ForecastRequest
from gloam.odds.habits import read_habits
from gloam.odds.stepping import forecast
from gloam.odds.subject import Subject, subject_of
from gloam.odds.waits import wait_for
from gloam.rules.catalogue import preset_ids
from gloam.rules.house import named_rules

ROOT = Path(__file__).parent.parent
WORKLOADS = ROOT / "tests" / "odds" / "workloads"
MOST_MEGABYTES = 300

RACES = (
    ("ffg-mixed", 20, icepool.ffg_mixed, 2),
    ("ffg-mixed", 100, icepool.ffg_mixed, 80),
    ("ffg-mixed", 1000, icepool.ffg_mixed, 400),
    ("ffg-mixed", None, icepool.ffg_mixed_mean, 20),
    ("d20-sith", 200, icepool.d20_sith, 12),
    ("marks-drift", 30, icepool.marks_drift_both_sides, 10),
    ("marks-drift", 30, icepool.marks_drift, 1),
)


def gloam_dark(file, sessions):
    """The chance of being dark at the end, or with no game sessions the mean time until then."""
    subject = subject_of(file, WORKLOADS)
    chain = Chain(subject.plan())
    if sessions is None:
        return wait_for(chain, "dark").mean
    return forecast(chain, sessions)[-1].stage["dark"]


def icepool_dark(workload, sessions):
    return float(workload()) if sessions is None else workload(sessions)["p_dark"][-1]


def timed(clock, function, *arguments):
    start = clock()
    result = function(*arguments)
    return clock() - start, result


def race(name, sessions, workload, target):
    """The two take turns, so that a busy machine slows both alike."""
    file = read_habits(WORKLOADS / f"{name}.toml")
    ours, theirs = [], []
    while len(theirs) < 3 or (sum(theirs) < 2 and len(theirs) < 25):
        seconds, expected = timed(process_time, icepool_dark, workload, sessions)
        theirs.append(seconds)
        for _ in range(3):
            seconds, found = timed(process_time, gloam_dark, file, sessions)
            ours.append(seconds)
            if abs(found - expected) > 1e-9:
                raise AssertionError(f"{name}: Gloam gives {found}, and icepool {expected}")
    what = f"{name}, {f'{sessions} game sessions' if sessions else 'mean time to fall'}"
    return compared(f"{what}, against `{workload.__name__}`", median(ours), median(theirs), target)


def compared(what, ours, theirs, target):
    measured = f"{theirs / ours:.1f}× ({ours * 1000:,.1f} ms against {theirs * 1000:,.0f} ms)"
    return Figure(what, measured, f"{target}× as fast", theirs / ours >= target)


def command(name, sessions):
    return [GLOAM, "odds", "--habits", WORKLOADS / f"{name}.toml", "--sessions", str(sessions), "--json"]


def run(words, env=None):
    return subprocess.run(words, check=True, capture_output=True, cwd=ROOT, env=env).stdout


def race_of_processes():
    script = "import json, benchmarks.icepool_workloads as w; print(json.dumps(w.ffg_mixed(100)['p_dark']))"
    commands = command("ffg-mixed", 100), [sys.executable, "-c", script]
    with TemporaryDirectory() as cache:
        # Both run from cached bytecode, as installed programs do. The first round writes it.
        env = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        rounds = [[timed(perf_counter, run, words, env)[0] for words in commands] for _ in range(16)][1:]
    return compared(
        "ffg-mixed, 100 game sessions, as a whole process", *map(median, zip(*rounds, strict=True)), 2
    )


def memory(name, sessions):
    megabytes = whole_process(*command(name, sessions), "--until", "dark").megabytes
    what = f"{name}, {sessions} game sessions and the mean time to fall, peak memory"
    return Figure(what, f"{megabytes:.0f} MB", f"under {MOST_MEGABYTES} MB", megabytes < MOST_MEGABYTES)


def presets():
    """The whole of `gloam odds`, with the waits, under each of the ready-made habits."""
    for name in preset_ids():
        rules = named_rules(name).build()
        subject = Subject(rules=rules, rules_name=name, me=rules.create({}))
        times = {
            habits: timed(process_time, ForecastRequest([subject.following(habits)], sessions=40).run)[0]
            for habits in rules.habits()
        }
        measured = ", ".join(f"{habits} {seconds:.2f} s" for habits, seconds in times.items())
        yield Figure(f"`{name}`, 40 game sessions", measured, "1 s", max(times.values()) <= 1)


def measure():
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the `gloam` command does
    import_module("gloam.odds.arrays")
    stepping.NUMPY_PAYS = 0  # it is loaded already, so it pays for any job
    for entry in RACES:
        yield race(*entry)
    yield race_of_processes()
    yield from presets()
    for name, sessions in (("ffg-mixed", 1000), ("d20-sith", 200), ("marks-drift", 30)):
        yield memory(name, sessions)
