"""No acknowledged entry is ever lost. `--long` makes it 200 kills."""

import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random
from subprocess import PIPE

import httpx2

from gloam import Campaign
from tests.forking import GLOAM, popen


def work(kind, folder, tag):
    """The words of a command that keeps writing for a while."""
    if kind == "import":
        file = folder / "party.csv"
        file.write_text("name,morality\n" + "".join(f"{tag}x{row},40\n" for row in range(20)))
        return ["import", file, "--note", tag]
    line = "do Kira lie" if kind == "write" else "amend 2 do Kira conflict amount={}"
    file = folder / "script.txt"
    file.write_text("".join(f"{line.format(step)} --note {tag}\n" for step in range(1, 200)))
    return ["run", file, "--keep-going"]


def kill_while_writing(command, journal, rng):
    """Returns the replies that got out whole."""
    with popen(command, stdout=PIPE) as process:
        while not journal.exists() and process.poll() is None:
            os.sched_yield()
        time.sleep(rng.random() ** 3 / 20)
        process.kill()
        return [json.loads(line) for line in process.stdout.read().split(b"\n")[:-1]]


def test_a_kill_at_any_moment_loses_nothing(new, tmp_path, effort):
    game, rng = new(), Random(9)
    game.campaign.run("add Kira\n" + "do Kira lie\n" * 30)
    journal, acknowledged, interrupted = tmp_path / "campaign.gloam-journal", {}, 0
    for kill in range(effort(18, 200, quick=6)):
        tag = f"kill{kill}"
        words = work(("write", "correction", "import")[kill % 3], tmp_path, tag)
        replies = kill_while_writing([GLOAM, *words, "--json", "-c", game.path], journal, rng)
        acknowledged |= {reply["entry"]: tag for reply in replies}
        interrupted += journal.exists()
        with Campaign.open(game.path) as campaign:
            assert campaign.execute("verify").ok
            assert len(campaign.show().characters) % 20 == 1
            campaign.execute("do Kira lie")  # clears a journal that was cut off before it held anything
    notes = {entry["entry"]: entry["note"] for entry in game("log --all")["entries"]}
    assert acknowledged.items() <= notes.items()
    assert acknowledged
    assert interrupted


def test_eight_processes_and_the_server_write_at_once(new, gloam, tmp_path, effort):
    game, each = new(), effort(25, 500, quick=4)
    game("add Kira")

    def from_a_shell(writer):
        script = "".join(f"do Kira lie --note {writer}-{step}\n" for step in range(each))
        replies = gloam("run", "-", "--keep-going", "--json", input=script).stdout.splitlines()
        return [json.loads(reply) for reply in replies]

    def through_the_server(address):
        headers = {"Authorization": f"Bearer {address['gm_token']}"}
        with httpx2.Client(base_url=address["url"], headers=headers, timeout=90, trust_env=False) as client:
            bodies = ({"command": f"do Kira lie --note web-{step}"} for step in range(each))
            return [client.post("/api/commands", json=body).json() for body in bodies]

    serve = [GLOAM, "serve", "--port", "0", "--json", "-c", game.path]
    with popen(serve, stdout=PIPE, cwd=tmp_path) as server, ThreadPoolExecutor(9) as pool:
        try:
            web = pool.submit(through_the_server, json.loads(server.stdout.readline()))
            replies = [reply for some in (*pool.map(from_a_shell, range(8)), web.result()) for reply in some]
            shutil.copy(game.path, tmp_path / "copy.gloam")
        finally:
            server.terminate()
    assert [reply for reply in replies if not reply["ok"]] == []
    assert sorted(reply["entry"] for reply in replies) == list(range(2, 9 * each + 2))
    with Campaign.open(tmp_path / "copy.gloam") as copy:
        assert copy.show().characters["Kira"]["conflict"] == 9 * each
        assert len({entry.note for entry in copy.log().entries[1:]}) == 9 * each
        assert copy.execute("verify").ok
