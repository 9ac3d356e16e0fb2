"""The table as one viewer sees it now, drawn in parts so that only what changed is sent."""

from functools import lru_cache

from markupsafe import Markup
from msgspec import Struct, json

from gloam.campaign.dispatch import answer
from gloam.campaign.language.request import Request
from gloam.campaign.play import commands
from gloam.campaign.play.chances import in_words
from gloam.campaign.proposals import listed
from gloam.campaign.sitting import Sitting
from gloam.campaign.view.forms import moves
from gloam.campaign.view.log import log
from gloam.campaign.view.replies import Card, Reply, Told
from gloam.campaign.view.standing import standing
from gloam.engine.display import Stage
from gloam.engine.refusal import Refusal
from gloam.web.drawing import anchor, part

LATEST = 6  # entries beside the party


class Scene(Struct, frozen=True):
    """HTML under the id of its outermost element."""

    corner: Markup  # in the header of every page
    parts: dict[str, Markup]
    cards: dict[str, Markup]

    def party(self) -> Markup:
        return part("party", "party", self.cards.values())

    def since(self, old: "Scene | None") -> dict[str, Markup]:
        """The parts to send to a screen that shows `old`."""
        same_party = old is not None and list(old.cards) == list(self.cards)
        parts = self.parts | (self.cards if same_party else {"party": self.party()})
        shown = old.parts | old.cards if old else {}
        return {name: html for name, html in parts.items() if shown.get(name) != html}


class Seen(Struct, frozen=True):
    """All that a card's HTML depends on."""

    card: Card
    stages: list[Stage]
    role: str
    tonight: list[str]
    can_address: bool  # a player has some move that is aimed at another character


def draw_scene(sitting: Sitting, trouble: str = "") -> Scene:
    sight, role = sitting.sight, sitting.actor.role
    shown = standing(sight, sitting.revision)
    risks = tonight(sitting, shown.cards) if sight.is_gm and shown.table["in_session"] else {}
    can_address = role == "player" and any(move.actor for move in sitting.world.rules.moves.values())
    cards = {
        anchor(card.name): draw_card(Seen(card, shown.stages, role, risks.get(card.name, []), can_address))
        for card in sorted(shown.cards, key=lambda card: (not card.mine, card.npc))
    }
    table_moves = moves(sight, sitting.revision, None, on_table=True).moves
    spent_by_token = {pile.move for pile in shown.piles}
    other_moves = any(move.name not in spent_by_token for move in table_moves)
    entries = log(sitting, Request("log", last=LATEST)).entries
    parts = {
        "status": part("status", "status", shown, role, other_moves),
        "retired": part("party", "retired", shown.retired),
        "proposals": part("rail", "proposals", listed(sitting), role),
        "latest": part("rail", "latest", [_draw_entry(json.encode(e)) for e in entries[::-1]]),
        "offers": part("rail", "offers", _offers(entries, shown.cards, role)),
    }
    return Scene(draw_corner(sitting, trouble), parts, cards)


def draw_card(seen: Seen) -> Markup:
    return _draw_card(json.encode(seen))


# Most viewers see most cards and entries alike, and a move changes few of them.
@lru_cache(maxsize=1024)
def _draw_card(encoded: bytes) -> Markup:
    return part("party", "card", json.decode(encoded, type=Seen))


@lru_cache(maxsize=128)
def _draw_entry(encoded: bytes) -> Markup:
    return part("rail", "brief", json.decode(encoded, type=Told))


def _offers(entries: list[Told], cards: list[Card], role: str) -> list[tuple[str, int]]:
    """Who has a roll to use, and its entry. Their next entry closes the offer."""
    latest = {result.name: (result.offer, entry.entry) for entry in entries for result in entry.results}
    mine = {card.name for card in cards if card.mine or role == "gm"}
    return [(name, number) for name, (offer, number) in latest.items() if offer and name in mine]


def draw_corner(sitting: Sitting, trouble: str) -> Markup:
    if not sitting.actor.is_gm:
        return part("status", "corner")
    head = sitting.head
    undoes = head.done and commands.line_of(sitting.entry(head.done).telling, sitting.sight.name)
    return part("status", "corner", head, undoes, len(sitting.ledger.proposals.open()), trouble)


def tonight(sitting: Sitting, cards: list[Card]) -> dict[str, list[str]]:
    """What ending the game session now could do to each character's stage. For the GM."""
    try:
        reply = answer(sitting, Request("end", dry_run=True))
    except Refusal:
        return {}
    assert isinstance(reply, Reply)
    falls = {stage.name for stage in sitting.world.rules.stages if stage.shade == "dark"}
    chances = reply.chances or {}
    return {
        card.name: [
            f"{'Certain' if chance > 1 - 1e-12 else in_words(chance)} that {card.name} "
            f"{'falls' if stage in falls else f'becomes {stage}'} tonight"
            for stage, chance in chances.get(card.name, {}).items()
            if stage != card.stage
        ]
        for card in cards
    }
