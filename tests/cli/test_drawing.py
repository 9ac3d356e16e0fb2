"""What a GM reads in a terminal."""

import os
import pty

import pytest

from gloam.rules.house import playable_rules
from tests.forking import popen
from tests.in_process import run_often
from tests.support import GLOAM


def in_terminal(path, *words, **variables):
    ours, theirs = pty.openpty()
    env = {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | variables
    assert popen([GLOAM, "-c", path, *words], stdout=theirs, env=env).wait() == 0
    shown = os.read(ours, 4096).decode(errors="replace")
    os.close(ours)
    os.close(theirs)
    return shown


def test_colour_goes_only_to_a_terminal_that_wants_it(new, gloam):
    game = new()
    game("add Kira")
    assert "\x1b[" in in_terminal(game.path, "show")
    assert "\x1b" not in in_terminal(game.path, "show", NO_COLOR="1") + gloam("show").stdout


@pytest.mark.parametrize("rules", [house.name for house in playable_rules()])
def test_every_demo_plays_and_fits_80_columns(tmp_path, rules):
    demo = run_often(tmp_path, "demo", rules)
    assert (demo.returncode, demo.stderr) == (0, "")
    assert "Game session 2" in demo.stdout
    assert "▼" in demo.stdout
    more = run_often(tmp_path, "run", "-", input="moves\nrules\nverify")
    assert more.returncode == 0
    assert max(map(len, (demo.stdout + more.stdout).splitlines())) <= 80


def test_a_change_of_stage_stands_out(new, gloam):
    new().play("add Kira morality=30 conflict=2")
    assert "\n★ Kira: light → DARK." in gloam("do", "Kira", "resolve", "--roll", "1").stdout


def test_show_draws_thresholds_effects_and_distance(new, gloam):
    new()("add Kira morality=15")
    pointer, bar, legend, *rest = gloam("show").stdout.splitlines()[3:]
    assert pointer.index("▼") - 2 == int(14.5 * 0.6)
    assert bar.index("░") == legend.index("71 paragon") == 2 + 42
    assert {"  56 Morality from redemption", "  • Wound threshold +1"} <= {*rest}


def test_a_console_that_is_not_utf8_does_not_stop_it(new, gloam):
    new()("add Ahsōka")
    assert "Ahsōka" in gloam("show", env={"PYTHONIOENCODING": "cp1252"}).stdout


@pytest.mark.parametrize("text", ["\x1b[2J", "\x9b2J", "\x07", "\u202e"])
def test_control_characters_never_reach_the_terminal(new, tmp_path, text):
    new()("add Kira")
    for cause, words in (
        ("name holds a control character", ["add", f"A{text}"]),
        ("note holds a control character", ["do", "Kira", "lie", "--note", f"a{text}"]),
        ("strengths holds a control character", ["set", "Kira", f"strengths=a{text}"]),
        ("no name", ["do", f"A{text}", "lie"]),
        ("no verb", [f"a{text}"]),
        ("No such option", ["show", f"--a{text}"]),
        ("no campaign", ["show", "-c", f"a{text}"]),
    ):
        done = run_often(tmp_path, *words)
        assert done.returncode != 0 and cause in done.stderr
        assert text[0] not in done.stdout + done.stderr
