"""The rule sets that a campaign can start with, for the pages that offer them, and starting one."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from gloam.campaign.service import CampaignService
from gloam.engine.refusal import Refusal
from gloam.engine.words import sentence
from gloam.rules.catalogue import BUILT_IN, GAMES, installed_ids, preset_ids
from gloam.rules.house import HouseRules, named_rules


class Offered(NamedTuple):
    id: str
    title: str
    summary: str
    play: str  # whether its tables usually play in game sessions or by post


@cache
def rule_sets() -> tuple[dict[str, list[Offered]], list[str]]:
    """The rule sets under their headings, and why any others failed to load."""
    found: dict[str, Offered] = {}
    faults: list[str] = []
    for rules_id in (*BUILT_IN, *preset_ids(), *installed_ids()):
        try:
            rules = (house := named_rules(rules_id)).layered()
        except Refusal as refusal:
            faults.append(refusal.text)
            continue
        if rules.moves:
            # A summary begins with the game's name, and that is what a GM looks for.
            game, _, about = house.summary.partition(": ")
            title, summary = (game, sentence(about)) if about else (rules.title, game)
            found[rules_id] = Offered(rules_id, title, summary, rules.usual_play)
    games = {game: [found.pop(one) for one in ids] for game, ids in GAMES.items()}
    return games | ({"Others": list(found.values())} if found else {}), faults


def create_campaign(path: Path, house: HouseRules, *, demo: bool = False, play: str = "") -> CampaignService:
    if demo:
        return CampaignService.create_demo(path, house)
    return CampaignService.create(path, house, {"play": play} if play else {})
