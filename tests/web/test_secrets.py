"""Seeded evenings of secrets, shared, revealed and corrected. Each reaches only those who may know it."""

import re
from random import Random

import pytest

from gloam import Refusal
from tests.effort import effort
from tests.web.serving import act, every_answer, give, stream

PARTY = ("Kira", "Dax", "Oona")
WORD = re.compile(r"zq\d\dx")


def play_secrets(game, seed):
    """Gives each word that was written down, with the characters whose players may read it. None is all."""
    rng, told, readers = Random(seed), {}, {}
    for number in range(10, 10 + effort(24, 24, quick=10)):
        word, who, shown_to = f"zq{number}x", rng.choice(PARTY), rng.sample(PARTY, rng.randrange(3))
        secrecy = f"--show-to {','.join(shown_to)}" if shown_to else "--secret"
        line = rng.choice(
            [
                f"do {who} lie --note {word}",
                f"note {who} {word}",
                f"note table {word}",
                f"next scene --note {word}",
            ]
        )
        if not game["table"]["in_session"]:
            line = f"start title={word}"
        elif rng.random() < 0.15:
            line = f"end --note {word}"
        elif rng.random() < 0.15:
            line, shown_to = f"propose {who} murder --note {word}", []
        reply, readers[word] = game(f"{line} {secrecy}"), set(shown_to)
        if reply["entry"]:
            told[reply["entry"]] = word
        entry, chance = rng.choice([*told] or [1]), rng.random()
        try:
            if chance < 0.3:
                game(f"reveal {entry}")
                if chance < 0.1:
                    game("undo")
                else:
                    readers[told[entry]] = None
            elif chance < 0.45:
                game(f"insert {entry} note Kira plain")
        except Refusal as refusal:
            assert refusal.code == "not-allowed"
    return readers


def known_to(readers, name):
    return {word for word, names in readers.items() if names is None or name in names}


def everything_sent_to(server, token):
    seat, api = server.seat(token), server.api(token)
    queries = [{"name": name, "who": name, "entry": 9, "number": 1} for name in ("", *PARTY)]
    yield from every_answer(seat, queries)
    for line in (
        "log",
        "show",
        "proposals",
        "log --search zq",
        "log --move note",
        *map("story {}".format, PARTY),
    ):
        yield from (act(seat, line).text, give(api, line).text)
    yield from (seat.get("history?search=ZQ").text, api.get("/api/log?search=zq").text)
    with stream(seat) as next_change:
        yield next_change()


@pytest.mark.parametrize(("seed", "players_see"), [(1, "own"), (4, "all"), (3, "stages")])
def test_a_secret_reaches_only_those_who_may_know_it(new, serve, gloam, seed, players_see):
    game = new(f"ffg players_see={players_see}")
    game.campaign.run("\n".join(f"add {name}" for name in PARTY))
    readers, server = play_secrets(game, seed), serve(game)
    assert known_to(readers, None) and known_to(readers, None) < known_to(readers, "Kira") < set(readers)
    for name in ("Kira", "Dax", None):
        token = server.token(name, "player" if name else "viewer")
        assert set(WORD.findall("\n".join(everything_sent_to(server, token)))) == known_to(readers, name)
        api = server.api(token)
        found = {word for word in readers if api.get("/api/log", params={"search": word}).json()["entries"]}
        assert found == known_to(readers, name)
    for format in ("markdown", "bbcode", "csv"):
        exported = gloam("export", "--format", format, "--for-players").stdout
        assert set(WORD.findall(exported)) == known_to(readers, None)
    gloam("export", "-o", "all.json")
    assert gloam("restore", "all.json", "-c", "again.gloam").returncode == 0
    assert gloam("verify", "-c", "again.gloam").returncode == 0 and game("verify")["ok"]
