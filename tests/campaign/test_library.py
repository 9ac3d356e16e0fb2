"""What a program does with an answer never reaches a later one."""

import pytest
from msgspec import Struct, structs

from gloam import Campaign
from gloam.campaign.verbs.parsing import parse
from gloam.rules.house import find_rules, playable_rules
from tests.support import as_json

QUERIES = ("show", "moves", "rules", "log --last 3")


def empty(value):
    """Clears every list and dict in it."""
    inside = structs.astuple(value) if isinstance(value, Struct) else value
    if isinstance(inside, dict | list | tuple):
        for one in inside.values() if isinstance(inside, dict) else inside:
            empty(one)
    if isinstance(value, dict | list):
        value.clear()


def check_unshared(ask):
    before = as_json(first := ask())
    empty(first)
    assert as_json(first) != before == as_json(ask())


@pytest.mark.parametrize("rules_id", [one.name for one in playable_rules()])
def test_a_program_may_change_any_answer(new, rules_id):
    campaign = (game := new(rules_id)).campaign
    lines = map(str.strip, find_rules(rules_id).build().demo().splitlines())
    campaign.run("\n".join(line for line in lines if line.startswith("add ")))
    name = next(iter(campaign.show().characters))
    for query in (*QUERIES, f'moves "{name}"'):
        assert campaign.execute(query) == game.service.execute(parse(query))
        check_unshared(lambda query=query: campaign.execute(query))
    for ask in (campaign.show, campaign.moves, campaign.log, lambda: campaign.run("show")):
        check_unshared(ask)


def test_a_program_may_change_a_question_that_waits(tmp_path):
    with Campaign.create(tmp_path / "one.gloam", "ffg", trigger="off") as campaign:
        campaign.run("add Kira\nstart --roll LL")
        asked = campaign.change("do Kira force-roll --roll DD").waiting
        before = as_json(asked)
        empty(asked)
        assert before and as_json(campaign.show().waiting) == before
        check_unshared(campaign.show)


def test_a_program_may_change_the_results_of_a_reply(new):
    campaign = new("ffg").campaign
    campaign.change("add Kira")
    empty(campaign.change("set Kira strengths=Love obligation.debt=5"))
    (result,) = campaign.change("set Kira strengths=Joy obligation.debt=6").results
    assert result.changes == {"strengths": [["Love"], ["Joy"]], "obligation": [{"debt": 5}, {"debt": 6}]}
    assert campaign.execute("verify").ok
