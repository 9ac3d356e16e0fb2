"""The campaigns that the tests copy are as good as new ones."""

from msgspec import structs

from gloam.ledger.summary import summarize
from tests.support import new_game


def test_a_copy_differs_from_a_new_campaign_only_as_two_new_ones_do(new, tmp_path):
    def facts(game):
        file = summarize(game.path)
        rows = [row for row in game.service._ledger.db.iterdump() if 'INSERT INTO "identity"' not in row]
        identity = structs.replace(file.identity, lineage="", inode="", since=0)
        return rows, identity, file.is_claimed, game.path.stat().st_mode

    (tmp_path / "other").mkdir()
    first, second = new("d20"), new("d20")
    with (made := new_game(tmp_path / "other/campaign.gloam", "d20")).service:
        assert facts(first) == facts(made)
    assert summarize(first.path).identity.lineage != summarize(second.path).identity.lineage
