"""All that the table's page shows, for one actor or for many at one moment."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec import Struct

from gloam.campaign.access.tokens import bearer
from gloam.campaign.actor import AUDIENCE, Actor
from gloam.campaign.play.chances import count_dice
from gloam.campaign.play.commands import End, Start
from gloam.campaign.play.perform import rolls_at_end
from gloam.campaign.play.world import Member
from gloam.campaign.replies import Card, PartyChart, Proposal, Standing, Told, Waiting
from gloam.campaign.request import Query
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.declarations import awarding_moves
from gloam.campaign.view.header import LATEST, Header, header
from gloam.campaign.view.log import LogQuery, told_to
from gloam.campaign.view.price import risks_tonight
from gloam.campaign.view.proposals import proposals
from gloam.campaign.view.sessions import previously
from gloam.campaign.view.standing import card_of, standing
from gloam.campaign.view.timeline import heading_from
from gloam.campaign.view.waiting import waiting_for
from gloam.campaign.visibility import Visibility
from gloam.engine.clocks import TICKS
from gloam.engine.display import Pile, Stage
from gloam.ledger.records import Entry

MOST_CARDS = 12  # a larger party is a roster


class Seen(Struct, frozen=True):
    """A character's card, with all else that its drawing depends on."""

    card: Card
    stages: list[Stage]
    role: str
    tonight: list[str] = []
    can_address: bool = False  # a player has some move that is aimed at another character
    can_write: bool = False  # a player may write some of their own character's fields


class Status(Struct, frozen=True):
    """The game session, the clocks and the pool of tokens."""

    table: dict[str, Any]
    piles: list[Pile]
    role: str  # as far as the table's own moves go
    has_party: bool
    other_moves: bool  # the table has a move besides spending a token
    title: str | None  # of the game session under way
    clocks: list[str]
    charts: list[PartyChart]
    own_clocks: dict[str, str]  # the rule set's, each with its label
    by_post: bool
    has_awards: bool


class Table(Struct, frozen=True):
    role: str
    header: Header
    status: Status
    party: list[Seen]
    retired: list[str]
    proposals: list[Proposal]  # a player's last few that were answered, then those that wait
    latest: list[Told]
    waiting: list[Waiting]
    real_dice: bool  # the actor may give their own


class ReadTable(Query[Table], frozen=True):
    least = "viewer"

    def run(self, tx: Transaction) -> Table:
        return _table(tx, _Shared(tx))


class ReadCard(Query[Seen | None], frozen=True):
    """The whole card of one row of the roster. None if that character is no longer in play."""

    least = "viewer"
    name: str

    def run(self, tx: Transaction) -> Seen | None:
        member = tx.visibility.named(self.name)
        return _party(tx, {}, [member])[0] if member and not member.retired else None


class ReadTables(Query[dict[str, Table | None]], frozen=True):
    """The table of each token's holder, or None if it opens nothing. Equal parts are the same object."""

    tokens: tuple[str, ...]

    def run(self, tx: Transaction) -> dict[str, Table | None]:
        actors = {token: bearer(tx, token) for token in self.tokens}
        shared = _Shared(tx)
        tables: dict[Actor | None, Table] = {
            actor: _table(tx.seen_by(actor), shared) for actor in set(actors.values()) if actor
        }
        return {token: tables.get(actor) for token, actor in actors.items()}


class _Shared:
    """What is read or made once for all the actors of one moment. Most players see most things alike."""

    def __init__(self, tx: Transaction) -> None:
        story, clock = tx.ledger.story, tx.world.clock
        self.cards: dict[object, Seen] = {}
        self.statuses: dict[object, Status] = {}
        self.everyone: dict[str, list[Member]] = {}  # whom each role sees
        self.start = story.start_of(clock.session) if clock.in_session else None
        recent = islice(story.entries(backwards=True, first_page=2 * LATEST), 2 * LATEST)
        self.recent = [(one, _involved(one)) for one in recent]
        self.audience = tx.visibility.of_actor(AUDIENCE)
        self.public: dict[int, Told | None] = {}

    def told(self, visibility: Visibility) -> Iterator[Told | None]:
        """The recent entries. A player with no part in one shares the audience's reading of it."""
        is_ordinary = not visibility.is_gm and visibility.veiled() == self.audience.veiled()
        for entry, involved in self.recent:
            if is_ordinary and involved.isdisjoint(visibility.actor.characters):
                if entry.number not in self.public:
                    self.public[entry.number] = told_to(self.audience, entry)
                yield self.public[entry.number]
            else:
                yield told_to(visibility, entry)


def _involved(entry: Entry) -> set[int | None]:
    one = entry.telling
    others = *(line.other for line in one.lines), *(face.who for face in one.dice)
    return {*one.characters(), *one.shown_to, *one.by_player, *others}


def _latest(tx: Transaction, shared: _Shared) -> list[Told]:
    """The latest entries, newest first. The log is read only if the actor sees too few recent ones."""
    told = list(islice(filter(None, shared.told(tx.visibility)), LATEST))
    return told if len(told) == LATEST else LogQuery(last=LATEST).run(tx).entries[::-1]


def _status(tx: Transaction, start: Entry | None, *, has_party: bool) -> Status:
    rules, now, shown = tx.world.rules, tx.world.clock, standing(tx, [])
    unlisted = {*(pile.move for pile in shown.piles), *rules.unkept()}
    others = (move for move in rules.moves.values() if move.on_table and move.name not in unlisted)
    return Status(
        shown.table,
        shown.piles,
        tx.actor.role if tx.visibility.is_at_table() else "viewer",
        has_party,
        any(tx.actor.is_gm or move.by == "player" for move in others),
        heading_from(tx, now.session, start, or_recorded=False).title,
        shown.clocks,
        shown.charts,
        {clock: rules.labels[clock] for clock in rules.clocks() if clock not in TICKS},
        shown.by_post,
        shown.by_post and bool(has_party and awarding_moves(rules)),
    )


def _party(tx: Transaction, cards: dict[object, Seen], members: list[Member]) -> list[Seen]:
    visibility, rules, role, own = tx.visibility, tx.world.rules, tx.actor.role, tx.actor.characters
    in_rows = tx.actor.is_gm and len(members) > MOST_CARDS
    can_address = role == "player" and any(move.actor for move in rules.moves.values())
    can_write = any(param.kind.own for param in rules.fields.values())
    party, stages, veiled = [], list(rules.stages), bool(visibility.veiled())
    for member in members:
        key = member.id, role, veiled, member.id in own
        if key not in cards:
            card = card_of(view := visibility.character(member))
            tonight = risks_tonight(view) if view.in_session and view.owned and not in_rows else []
            cards[key] = Seen(card, stages, role, tonight, can_address, can_write and bool(card.stage))
        party.append(cards[key])
    return sorted(party, key=lambda seen: (not seen.card.mine, seen.card.npc))


def _table(tx: Transaction, shared: _Shared) -> Table:
    visibility, actor, role = tx.visibility, tx.actor, tx.actor.role
    if role not in shared.everyone:
        shared.everyone[role] = visibility.everyone()
    everyone = shared.everyone[role]
    party = _party(tx, shared.cards, [one for one in everyone if not one.retired])
    key = role, visibility.is_at_table(), shared.start and visibility.knows_of(shared.start.telling)
    if key not in shared.statuses:
        shared.statuses[key] = _status(tx, shared.start, has_party=bool(party))
    listed, latest = proposals(tx, 0 if actor.is_gm else 3), _latest(tx, shared)
    own = everyone if actor.is_gm else [one for one in everyone if one.id in actor.characters]
    return Table(
        role,
        header(tx, latest),
        shared.statuses[key],
        party,
        [one.name for one in everyone if one.retired],
        [*listed.settled, *listed.proposals],
        latest,
        waiting_for(tx, own, counts=False),
        tx.world.rules.rolls_dice() and (actor.is_gm or tx.world.rules.settings.player_dice),
    )


class SessionChange(Struct, frozen=True):
    """What the GM is shown before a `start` or an `end`."""

    standing: Standing
    remarks: list[str]  # what an `end` puts at risk, or for a `start`, where things were left
    has_dice: bool
    can_be_triggered: list[str]
    closing_rolls: str  # empty where no player has a closing roll


class ReadSessionChange(Query[SessionChange], frozen=True):
    def run(self, tx: Transaction) -> SessionChange:
        world, clock = tx.world, tx.world.clock
        if clock.in_session:
            remarks = [risk for one in world.party() for risk in risks_tonight(tx.visibility.character(one))]
        else:
            remarks = previously(tx, clock.session)
        names = [member.name for member in world.party() if world.rules.can_be_triggered(member.state)]
        dice = count_dice(world, End() if clock.in_session else Start())
        theirs = clock.in_session and any(not m.state.npc and rolls_at_end(world, m) for m in world.party())
        who_rolls = world.rules.settings.closing_rolls if theirs else ""
        return SessionChange(standing(tx), remarks, dice > 0, names, who_rolls)
