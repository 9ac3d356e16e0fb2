"""A rule set as another package may write it, from the manual alone."""

from gloam import engine
from gloam.campaign.view.table import ReadTable
from gloam.rules.catalogue import BUILT_IN
from tests.plugin.karma import Karma


class Tithes(engine.Table, frozen=True, kw_only=True):
    paid: dict[str, int] = {}  # noqa: RUF012


class Tithing(Karma):
    id, Table = "tithing", Tithes


def test_a_table_may_hold_a_dict(new, monkeypatch):
    monkeypatch.setitem(BUILT_IN, "tithing", "tests.rules.test_other_packages:Tithing")
    game = new("tithing")
    game.play("add Ash\nstart\ndo Ash sin --roll 3")
    assert game("show")["characters"]["Ash"]["debt"] == 3
    assert game("do Ash sin --dry-run")["chances"] == {"Ash": {"free": 0.25, "doomed": 0.75}}
    assert game.service.ask(ReadTable()).party[0].card.stage == "free"
