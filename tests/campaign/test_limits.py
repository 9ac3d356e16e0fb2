"""Input past a stated limit is refused before any work is done on it."""

import pytest

from gloam import Refusal
from gloam.engine import limits
from gloam.rules.house import find_rules

PAST = [
    ("battlezone", "do {} offence count=999999999", "1 to 1,000"),
    ("d20", "do {} award dark=999999999", "to 1,000"),
    ("ffg", "do {} force-roll dice=999999999", "1 to 100"),
    ("ffg", "do {} conflict amount=1000001", "1,000,000"),
    ("ffg", "do {} resolve die=1001", "1 to 1,000"),
    ("ffg", "set {} conflict=" + "9" * 5000, "1,000,000"),
    ("ffg", "add " + "x" * 101, "Shorten it to 100"),
    ("ffg", "do {} lie --note " + "x" * 2001, "Shorten it to 2,000"),
    ("ffg", "set {} strengths=" + "x," * 201, "Keep it to 200"),
    ("ffg", "show " + "x" * 50_000, "over 50,000"),
    ("ffg", "rules deeds.lie=101d6", "100"),
    ("ffg", "rules closing=" + "(" * 150 + "1" + ")" * 150 + "+1" * 100, "400"),
]


@pytest.mark.parametrize(("rules", "line", "named"), PAST, ids=[line[:30] for _, line, _ in PAST])
def test_the_refusal_names_the_limit(new, rules, line, named):
    game = new(rules)
    game.campaign.run(find_rules(rules).build().demo())
    assert named in game.refused(line.format(*game("show")["characters"]))["message"]


def test_a_campaign_holds_its_stated_number_of_characters(new, monkeypatch, effort):
    monkeypatch.setattr(limits, "CHARACTERS", effort(limits.CHARACTERS, limits.CHARACTERS, quick=600))
    game = new()
    game.campaign.run("\n".join(f"add Hero{number}" for number in range(limits.CHARACTERS)))
    before = game.state()
    with pytest.raises(Refusal) as caught:
        game("add Another")
    assert (caught.value.code, caught.value.revision, game.state()) == ("limit", limits.CHARACTERS, before)
    assert len(game.campaign.change("start").dice) == limits.CHARACTERS + 2


def test_a_script_over_the_size_limit_is_not_read(new, gloam, tmp_path):
    new()
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert "larger than 20 MB" in gloam("run", "huge.txt").stderr
