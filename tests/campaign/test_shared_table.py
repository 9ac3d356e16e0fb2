"""The screens of one moment share their work, and each still shows what its holder would be told alone."""

from contextlib import suppress
from random import Random

import pytest
from msgspec.structs import replace

from gloam import Refusal
from gloam.campaign.access.tokens import Authenticate, FindGuest, Guest, make_links
from gloam.campaign.verbs.look import ReadLog
from gloam.campaign.view.header import LATEST
from gloam.campaign.view.table import ReadTable, ReadTables

NAMES = ("Kira", "Dax", "Mira")
LINES = (
    "do {a} lie",
    "do {a},{b} theft amount=3 --note Docks",
    "do {a} lie --secret",
    "do {a} coercion --show-to {b}",
    "do {a} force-roll dice=2",
    "do {a} resolve",
    "do Vader murder amount=10",
    "set {a} obligation.debt=30",
    "start title=Hoth",
    "start title=Endor --secret",
    "start title=Bespin --show-to {a}",
    "end",
    "undo",
)


@pytest.mark.parametrize("players_see", ["own", "all", "stages"])
def test_each_screen_shows_what_its_holder_may_read(new, players_see, effort):
    game, rng = new("ffg"), Random(players_see)
    game.campaign.run("\n".join([*(f"add {name}" for name in NAMES), "add Vader npc=true"]))
    game(f"rules players_see={players_see}")
    service, played = game.service, set()
    guests = (Guest("gm"), Guest("viewer"), *(service.ask(FindGuest(name)) for name in NAMES))
    tokens = tuple(service.update(make_links, guests))
    lines = LINES * effort(3, 3, quick=1)
    for line in rng.sample(lines, len(lines)):
        a, b = rng.sample(NAMES, 2)
        for typed in (*["end"] * line.startswith("start"), line):
            with suppress(Refusal):
                game(typed.format(a=a, b=b))
                played.add(typed)
        for token, table in service.ask(ReadTables(tokens)).items():
            actor = service.ask(Authenticate(token))
            assert table == service.ask(ReadTable(), actor)
            logged = service.ask(ReadLog(None, last=LATEST), actor).entries[::-1]
            assert [replace(one, month=1) for one in table.latest] == logged
    assert played == {*LINES}
