"""Where the campaign and its characters stand."""

from functools import lru_cache
from typing import Any

from msgspec import Struct, structs

from gloam.campaign.actor import AUDIENCE, player_of
from gloam.campaign.names import find_member
from gloam.campaign.play.differences import clocks_in_use, in_words, table_sheet
from gloam.campaign.play.world import Member
from gloam.campaign.replies import Card, ChartRow, PartyChart, Pending, Prompt, Standing
from gloam.campaign.request import Query, T
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.proposals import proposed
from gloam.campaign.view.waiting import waiting_for
from gloam.campaign.visibility import CharacterView
from gloam.engine.clocks import Clock
from gloam.engine.kinds import spelled
from gloam.engine.questions import Question
from gloam.engine.ruleset import AnyRules
from gloam.engine.state import groups_of, player_name


def standing(tx: Transaction, members: list[Member] | None = None, *, waiting: bool = False) -> Standing:
    """The table with these characters, or by default everyone in play. `waiting` adds their questions."""
    visibility, world, rules, retired = tx.visibility, tx.world, tx.world.rules, []
    charts = [] if members else _charts(tx)
    proposals = proposed(tx) if waiting and members is None else []
    if members is None:
        everyone = visibility.everyone()
        members = [member for member in everyone if not member.retired]
        retired = [member.name for member in everyone if member.retired]
    table, characters, cards = table_sheet(world), {}, []
    for name in rules.unkept():
        table.pop(name, None)
    for member in members:
        fields, card = _in_full(visibility.character(member))
        characters[member.name] = {"id": member.id} | fields
        cards.append(card)
    return Standing(
        revision=tx.revision,
        rules=world.book.name,
        title=rules.title,
        stages=list(rules.stages),
        table=table,
        piles=rules.piles(world.table),
        characters=characters,
        cards=cards,
        retired=retired,
        charts=charts,
        waiting=waiting_for(tx, members) + proposals if waiting else [],
        clocks=clocks_in_use(world),
        by_post=rules.settings.play == "posts",
    )


class ReadStanding(Query[Standing], frozen=True):
    """The reply to `show`, but without the questions that wait."""

    least = "viewer"

    def run(self, tx: Transaction) -> Standing:
        return standing(tx)


@lru_cache(maxsize=1024)  # most changes leave most characters as they were
def _in_full(view: CharacterView) -> tuple[dict[str, Any], Card]:
    """A character's fields, and their card with its `particulars`."""
    rules, fields, card = view.rules, visible_fields(view), card_of(view)
    told = {"stage", "npc", "absent", "retired", *card.counters, *rules.in_effects}
    told |= {name for name, param in rules.fields.items() if param.default is True}
    held = (name for name, one in fields.items() if (any(one.values()) if isinstance(one, dict) else one))
    rest = (name for name in held if card.stage and name not in told and card.called(name))
    particulars = {rules.called(name): in_words(rules.fields, name, fields[name]) for name in rest}
    return fields, structs.replace(card, particulars=particulars)


def _charts(tx: Transaction) -> list[PartyChart]:
    world, visibility = tx.world, tx.visibility
    return [
        PartyChart(
            chart.title,
            chart.total,
            chart.remark,
            [ChartRow(one.low, one.high, visibility.name(one.character), one.kind) for one in chart.shares]
            if visibility.is_gm or world.rules.settings.players_see == "all"
            else [],
        )
        for chart in world.rules.charts(world.table, world.others())
    ]


def visible_fields(view: CharacterView) -> dict[str, Any]:
    rules, me = view.rules, view.state
    if view.sees_numbers:
        shown = {field: value for field, value in rules.sheet(me).items() if field not in view.veiled}
        return shown | {"retired": view.retired}
    return {"stage": rules.stage(me), "npc": me.npc, "absent": me.absent, "retired": view.retired} | {
        name: param.kind.plain(getattr(me, name))
        for name, param in rules.fields.items()
        if param.kind.public or (view.owned and param.kind.own)
    }


def _has_moves(rules: AnyRules, me: Any) -> bool:
    own = (move for move in rules.moves.values() if not move.on_table)
    return any(rules.is_offered(me, move) and not rules.why_not(me, move) for move in own)


def as_pending(question: Question | None) -> Pending | None:
    given = [
        (one.move, *pair) for one in (question.answers if question else ()) for pair in one.arguments.items()
    ]
    if not (question and given and len({(move, key) for move, key, _ in given}) == 1):
        return None
    return Pending(question.text, *given[0][:2], tuple(spelled(value) for _, _, value in given))


def card_of(view: CharacterView) -> Card:
    rules, me = view.rules, view.state
    stage = rules.stage(me)
    card = Card(
        view.name,
        stage,
        next((known.shade for known in rules.stages if known.name == stage), None),
        me.npc,
        me.absent,
        view.retired,
        mine=view.mine,
        id=view.id,
        groups=groups_of(me),
        player=player_name(me),
        pending=as_pending(rules.pending(me)) if view.owned and not view.retired else None,
        has_moves=bool(stage) or (view.owned and _has_moves(rules, me)),
    )
    if not view.sees_numbers:
        return structs.replace(card, effects=rules.own_effects(me)) if card.mine else card
    values = {name: getattr(me, name) for name in rules.counters(me) if stage}
    meter = rules.meter(me)
    card = structs.replace(
        card,
        meter=meter,
        labels={**rules.labels},
        counters={name: value for name, value in values.items() if value is not None},
        metered=rules.score_name if meter and values.get(rules.score_name) == meter.value else None,
    )
    if view.retired:
        return card
    prompts = rules.prompts(me) if view.owned else {}
    return structs.replace(
        card,
        effects=rules.effects(me),
        prompts=[Prompt(text, move, rules.moves[move].label) for move, text in prompts.items()],
        distances=rules.distances(me),
        reminders=rules.reminders(me) if view.is_gm else [],
    )


class AsPlayer(Query[T], frozen=True):
    """Another query's answer as a character's player gets it, or with no name as every player does."""

    name: str | None
    query: Query[T]

    def run(self, tx: Transaction) -> T:
        actor = player_of(find_member(tx.visibility, self.name).id) if self.name else AUDIENCE
        return self.query.run(tx.seen_by(actor))


class Overview(Struct, frozen=True):
    rules: AnyRules
    rules_name: str
    clock: Clock
    revision: int


class ReadOverview(Query[Overview], frozen=True):
    def run(self, tx: Transaction) -> Overview:
        return Overview(tx.world.rules, tx.world.book.name, tx.world.clock, tx.revision)
