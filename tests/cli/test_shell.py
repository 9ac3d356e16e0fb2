"""The installed command: finding the campaign, replies, exit statuses, prompts and scripts."""

import json
import os
import subprocess

import pytest

from gloam.campaign.actor import HOST_VERBS
from gloam.campaign.request import VERBS
from tests.forking import popen
from tests.in_process import run_main
from tests.support import GLOAM


@pytest.fixture
def game(new):
    return new("ffg", "add Kira morality=33 \n add Dax")


def test_the_campaign_is_found_by_flag_then_environment_then_folder(gloam, game):
    assert "Kira" in gloam("show").stdout
    assert gloam("new", "d20", "-c", "other.gloam").returncode == 0
    assert "campaign.gloam and other.gloam" in gloam("show").stderr
    named = {"GLOAM_CAMPAIGN": "other.gloam"}
    assert "Light and Dark Side Points" in gloam("show", env=named).stdout
    assert "Kira" in gloam("-c", "campaign.gloam", "show", env=named).stdout
    assert "Kira" in gloam("show", "-c", "campaign.gloam", env=named).stdout


def test_new_never_overwrites_and_leaves_nothing_when_refused(gloam, game, tmp_path):
    before = game.path.read_bytes()
    assert "never overwrites" in gloam("new", "ffg").stderr
    assert "ffg" in gloam("new", "fgg", "-c", "x.gloam").stderr
    assert "1 to 1,000" in gloam("new", "ffg", "die=0", "-c", "x.gloam").stderr
    assert ([*tmp_path.iterdir()], game.path.read_bytes()) == ([game.path], before)


@pytest.mark.parametrize(
    ("words", "status", "code"),
    [
        ("do Kira fly", 1, "unknown-move"),
        ("start --roll L", 1, "needs-roll"),
        ("show -c gone.gloam", 1, "missing-campaign"),
        ("do Kira", 2, "usage"),
        ("show --roll 3", 2, "usage"),
        ("frobnicate", 2, "unknown-verb"),
        ("start --roll L --roll D", 2, "usage"),
        ("rules --template die=12", 2, "usage"),
    ],
)
def test_a_refusal_is_one_message_or_one_json_line(gloam, game, words, status, code):
    plain, machine = gloam(*words.split()), gloam(*words.split(), "--json")
    assert (plain.returncode, plain.stdout, machine.returncode, machine.stderr) == (status, "", status, "")
    error = json.loads(machine.stdout)["error"]
    assert error["code"] == code
    assert " ".join(plain.stderr.split()).startswith(error["message"])


def test_each_die_is_asked_for_by_name(gloam, game):
    game("rules dice=ask")
    done = gloam("start", input="ll\nbanana\n\n33\n")
    assert done.returncode == 0
    for asked in (
        "Kira, the Force die for the Destiny",
        "That die shows",
        "Dax, the Force",
        "The GM, the d100",
    ):
        assert asked in done.stderr
    dice = game("log --last 1")["entries"][0]["dice"]
    assert [die["by"] for die in dice] == ["hand", "gloam", "hand"]
    assert game["Kira"]["triggered"]


def test_json_takes_dice_that_are_waiting_and_never_hangs_for_them(gloam, game):
    game("rules dice=ask")
    command = [GLOAM, "start", "--json", "-c", game.path]
    with popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as silent:
        assert json.loads(silent.stdout.readline())["error"]["code"] == "needs-roll"
    assert gloam("start", "--json").stderr == ""
    dice = json.loads(gloam("start", "--json", input="1\n12\n33\n").stdout)["dice"]
    assert [die["face"] for die in dice] == [1, 12, 33]


@pytest.mark.parametrize("options", [(), ("--keep-going",)])
def test_a_script_in_a_file_asks_for_dice(gloam, game, tmp_path, options):
    (tmp_path / "evening.txt").write_text("do Kira lie\ndo Kira resolve\n")
    assert gloam("run", "evening.txt", "--ask", *options, input="9\n").returncode == 0
    assert game["Kira"]["morality"] == 41


def test_an_options_value_may_begin_with_a_dash(gloam, game):
    assert gloam("do", "Kira", "lie", "--note", "-5 credits").returncode == 0
    assert game("log")["entries"][-1]["note"] == "-5 credits"
    assert gloam("do", "Kira", "lie", "--note", "-c", "-c", game.path).returncode == 0
    assert gloam("note", "--", "Kira", "-c", "twice").returncode == 0
    noted, note = game("log")["entries"][-2:]
    assert (noted["note"], "-c twice" in note["command"]) == ("-c", True)
    done = gloam("start", "--roll")
    assert (done.returncode, "requires an argument" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("line", "code"), [("frobnicate", "unknown-verb"), ("do Kira", "usage"), ("do Kira fly", "unknown-move")]
)
def test_a_script_with_a_bad_line_is_a_refusal(gloam, game, line, code):
    done = gloam("run", "-", "--json", input=f"gloam do Kira lie\n{line}\n")
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, error["line"], error["code"]) == (1, 2, code)


def test_help_is_a_word_too(gloam):
    assert gloam("help").stdout == gloam("--help").stdout
    assert gloam("help", "do").stdout == gloam("do", "--help").stdout


def test_new_says_how_a_second_campaign_is_reached(gloam, tmp_path):
    (tmp_path / "folder.gloam").mkdir()
    assert "-c" not in gloam("new", "ffg").stdout
    assert "-c other.gloam" in gloam("new", "ffg", "-c", "other.gloam").stdout


@pytest.mark.parametrize("words", ["show", "run -", "run - --keep-going", "start --ask"])
def test_closed_streams_give_no_traceback(gloam, game, words):
    done = gloam(*words.split(), preexec_fn=lambda: os.closerange(0, 2))
    assert "Traceback" not in done.stderr
    assert done.returncode == ("--ask" in words) == ("Destiny pool is needed" in done.stderr)


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_output_that_cannot_be_written_is_one_message(game, options):
    with game.path.open("rb") as unwritable:
        command = [GLOAM, "show", "-c", game.path, *options]
        done = subprocess.run(command, stdout=unwritable, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr[:24]) == (1, "The output was cut short")


def test_leaving_a_prompt_changes_nothing(gloam, game):
    done = gloam("start", "--ask", input="L\n")
    assert (done.returncode, "Dax: the Force die for the Destiny pool is needed" in done.stderr) == (1, True)
    assert game("show")["revision"] == 2


def test_a_script_is_all_or_nothing(gloam, game, tmp_path):
    script = "\ufeff# tonight\r\n\r\n  DO kira LIE --note “To the guard”\r\ndo Dax fly\r\n"
    (tmp_path / "evening.txt").write_text(script, encoding="utf-8", newline="")
    assert "Line 4" in gloam("run", "evening.txt").stderr
    assert game("show")["revision"] == 2
    done = gloam("run", "evening.txt", "--keep-going", "--json")
    assert done.returncode == 1
    first, second = map(json.loads, done.stdout.splitlines())
    assert (first["ok"], second["error"]["code"]) == (True, "unknown-move")
    assert game("log")["entries"][-1]["note"] == "To the guard"


def test_a_script_can_be_rehearsed(gloam, game):
    script = "start --roll L,L,50\ndo Kira cruelty amount=7\nend\n"
    done = gloam("run", "-", "--dry-run", "--json", input=script)
    assert json.loads(done.stdout.splitlines()[-1])["chances"]["Kira"]["dark"] == pytest.approx(0.3)
    assert game("show")["revision"] == 2


def test_keep_going_answers_each_line_as_it_arrives(game):
    command = [GLOAM, "run", "-", "--keep-going", "--json", "-c", game.path]
    with popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for entry in (3, 4):
            print("do Kira lie", file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["entry"] == entry
    assert process.returncode == 0


@pytest.mark.parametrize("verb", [*VERBS, *HOST_VERBS])
def test_help_has_examples(tmp_path, verb):
    done = run_main(tmp_path, verb, "--help")
    assert done.returncode == 0
    assert f"gloam {verb}" in done.stdout.partition("Options:")[2]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ren", ["rename"]),
        ("do K", ["Kira"]),
        ("do Kira,D", ["Kira,Dax"]),
        ("do Kira re", ["resolve"]),
        ("do Kira theft ", ["amount="]),
        ("do table flip side=d", ["side=dark"]),
        ("amend 2 do Dax to", ["torture"]),
        ("do Nobody ", []),
        ("new batt", ["battlezone"]),
    ],
)
def test_the_shell_completes(gloam, game, typed, offered):
    line = f"gloam {typed}"
    asking = {"_GLOAM_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    assert [row.removeprefix("plain,") for row in gloam(env=asking).stdout.split()] == offered


def test_a_move_loads_nothing_heavy(gloam, game):
    report = gloam(
        "do", "Kira", "lie", "--json", "-c", game.path, env={"PYTHONPROFILEIMPORTTIME": "1"}
    ).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "gloam.ledger.file" in loaded
    assert not loaded & {
        "difflib",
        "rich",
        "numpy",
        "starlette",
        "tomlkit",
        "gloam.engine.formula",
        "importlib.metadata",
    }
