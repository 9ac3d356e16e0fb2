"""Moves, fields and settings, described so that any interface can build a form."""

from contextlib import nullcontext
from typing import Any

from msgspec import Struct, structs

from gloam.campaign.actor import Forbidden
from gloam.campaign.dispatch import NOT_AT_TABLE
from gloam.campaign.names import TABLE, find_member, is_table
from gloam.campaign.play import commands
from gloam.campaign.play.world import Member, World
from gloam.campaign.replies import Input, Option, Told
from gloam.campaign.request import Query
from gloam.campaign.secrecy import version_of
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.inputs import describe, describe_fields
from gloam.campaign.view.log import told_to
from gloam.campaign.view.price import price_of
from gloam.campaign.view.proposals import open_proposal, proposed_move
from gloam.campaign.view.standing import as_pending
from gloam.campaign.view.timeline import Timeline
from gloam.campaign.visibility import CharacterView, Visibility
from gloam.engine.kinds import MidMonth, Tag
from gloam.engine.moves import Move
from gloam.engine.refusal import Message
from gloam.engine.ruleset import AnyRules
from gloam.engine.state import player_name
from gloam.engine.words import fold


def moves(tx: Transaction, member: Member | None, *, on_table: bool | None) -> list[Option]:
    """One character's moves, the table's, or with `on_table` None all that the rules have."""
    visibility = tx.visibility
    listed = [move for move in tx.world.rules.moves.values() if on_table in (None, move.on_table)]
    if member and not visibility.owns(member.id):
        listed = [move for move in listed if move.actor]
    party = [member] if member else visibility.everyone()
    view = visibility.character(member) if member else None
    return [_option(visibility, view, move, party) for move in listed]


def _option(visibility: Visibility, view: CharacterView | None, move: Move, party: list[Member]) -> Option:
    rules, why_not, me = visibility.world.rules, None, view.state if view else None
    params = rules.params_for(me, move) if view and view.sees_numbers else move.params
    tags = rules.tags(me) if view and view.owned else ()
    arguments = [
        structs.replace(describe(param), type="choice", options=tags)
        if isinstance(param.kind, Tag) and tags
        else describe(param)
        for param in params.values()
        if (visibility.is_gm or not param.kind.gm_only)
        and (tags or param.required or not isinstance(param.kind, Tag))
    ]
    if move.on_table:
        why_not = rules.why_not(visibility.world.table, move) if visibility.is_at_table() else NOT_AT_TABLE
        why_not = why_not and visibility.reason(None, why_not)
    elif view:
        if reason := "retired." if view.retired else rules.why_not(me, move):
            why_not = visibility.reason(view.id, Message(reason).sentence())
        if (pending := as_pending(rules.pending(me))) and pending.move == move.name:
            arguments = [
                structs.replace(one, options=pending.options) if one.name == pending.argument else one
                for one in arguments
            ]
    offered = not party or move.on_table or any(rules.is_offered(one.state, move) for one in party)
    return Option(
        name=move.name,
        label=move.label,
        group=move.group,
        on_table=move.on_table,
        may="do" if visibility.is_gm or move.by == "player" else "propose",
        allowed=why_not is None,
        why_not=why_not,
        worth=move.worth,
        guide=move.guide,
        asks=move.asks,
        actor=move.actor,
        settings=move.settings,
        arguments=arguments,
        adds_up_to=move.adds_up_to,
        offered=offered and not (move.on_table and move.name in rules.unkept()),
        rare=move.rare,
        usual=move.usual,
        price=(view and not why_not and _own_price(view, move, {})) or "",
    )


class ReadFields(Query[tuple[list[Input], dict[str, Any]]], frozen=True):
    """The fields of a character that the actor may write, and their values."""

    least = "player"
    name: str

    def run(self, tx: Transaction) -> tuple[list[Input], dict[str, Any]]:
        rules, member = tx.world.rules, find_member(tx.visibility, self.name)
        if not tx.visibility.owns(member.id):
            raise Forbidden("You may edit only your own character.")
        values = rules.editable(member.state)
        if not tx.actor.is_gm:
            values = {name: value for name, value in values.items() if rules.fields[name].kind.own}
        return [one for one in describe_fields(rules, rules.fields) if one.name in values], values


class ReadPrices(Query[list[str | None]], frozen=True):
    """What each of these moves would cost. None where it is not a player's own move, which has no price."""

    least = "player"
    who: tuple[str, ...]
    moves: tuple[tuple[str, dict[str, Any]], ...]

    def run(self, tx: Transaction) -> list[str | None]:
        if len(self.who) != 1 or is_table(self.who):
            return [None] * len(self.moves)
        view = tx.visibility.character(find_member(tx.visibility, self.who[0]))
        return [_own_price(view, view.rules.moves.get(name), given) for name, given in self.moves]


def _own_price(view: CharacterView, move: Move | None, given: dict[str, Any]) -> str | None:
    if view.mine and move and move.by == "player" and not (move.on_table or move.actor):
        return price_of(view, move, given)
    return None


class ReadMoveLabels(Query[dict[str, str]], frozen=True):
    least = "viewer"

    def run(self, tx: Transaction) -> dict[str, str]:
        return {name: move.label for name, move in tx.world.rules.moves.items()}


class Choices(Struct, frozen=True):
    who: tuple[str, ...]
    moves: list[Option]  # each allowed only if it is for everyone chosen
    names: list[str]  # of everyone in play
    own: list[str]
    real_dice: bool  # the actor may give their own
    players: list[str]  # those who have a player to share a secret with
    by_post: bool


def _players(tx: Transaction) -> list[str]:
    return [one.name for one in tx.world.party() if not one.state.npc] if tx.actor.is_gm else []


def awarding_moves(rules: AnyRules) -> dict[str, str]:
    """The labels of the moves that need only an amount, with upkeep such as earning points first."""
    found = [
        move
        for move in rules.moves.values()
        if "amount" in move.params and not move.on_table
        if not any(param.required for name, param in move.params.items() if name != "amount")
    ]
    return {move.name: move.label for move in sorted(found, key=lambda move: move.group != "upkeep")}


class Awards(Struct, frozen=True):
    moves: dict[str, str]
    players: dict[str, str]  # under their characters' names
    npcs: list[str]


class ReadAwards(Query[Awards], frozen=True):
    def run(self, tx: Transaction) -> Awards:
        party = sorted(tx.world.party(), key=lambda one: fold(one.name))
        return Awards(
            awarding_moves(tx.world.rules),
            {one.name: player_name(one.state) for one in party if not one.state.npc},
            [one.name for one in party if one.state.npc],
        )


class ReadChoices(Query[Choices], frozen=True):
    least = "player"
    who: tuple[str, ...] | None  # None for every player's character who is present and has a stage
    before: int | None = None  # for a correction: as things stood before this entry
    in_person: bool = False  # leaves out the arguments that `Do` then asks for itself

    def run(self, tx: Transaction) -> Choices:
        visibility = tx.visibility
        if self.before is not None and not visibility.is_gm:
            raise Forbidden("Only the GM may correct the past.")
        world = tx.world if self.before is None else World(tx.before(tx.entry(self.before)))
        playing = [one for one in world.party() if visibility.sees(one.id)]
        present = (m for m in playing if not (m.state.npc or m.state.absent) and world.rules.stage(m.state))
        who = tuple(visibility.name(one.id) for one in present) if self.who is None else self.who
        ids = [] if is_table(who) else [find_member(visibility, name).id for name in who]
        names = {one.id: visibility.name(one.id) for one in playing}
        own = [name for character, name in names.items() if character in tx.actor.characters]
        with tx.supposing(world) if self.before is not None else nullcontext():
            members = list(filter(None, map(world.member, ids)))
            listed = self._moves(tx, members) if members else moves(tx, None, on_table=is_table(who))
        for at, option in enumerate(listed if self.in_person else ()):
            params = world.rules.moves[option.name].params
            kept = [one for one in option.arguments if not isinstance(params[one.name].kind, MidMonth)]
            listed[at] = structs.replace(option, arguments=kept)
        real_dice = world.rules.rolls_dice() and (visibility.is_gm or world.rules.settings.player_dice)
        return Choices(who, listed, list(names.values()), own, real_dice, _players(tx), Timeline(tx).by_month)

    def _moves(self, tx: Transaction, members: list[Member]) -> list[Option]:
        merged: dict[str, Option] = {}
        for member in members:
            for option in moves(tx, member, on_table=False):
                if option.why_not and members[1:]:
                    option = structs.replace(option, why_not=Message(f"{member.name}: ", option.why_not))
                if option.name not in merged or merged[option.name].allowed:
                    merged[option.name] = option
        # A player aims a move at another character, who may be their own second one.
        others = (one for one in map(tx.world.member, tx.actor.characters - {members[0].id}) if one)
        can_aim = tx.actor.is_gm or any(not one.retired and tx.visibility.owns(one.id) for one in others)
        return [option for option in merged.values() if can_aim or not option.actor]


class MoveMade(Struct, frozen=True):
    """A stored move, for filling in a form."""

    who: tuple[str, ...]
    move: str
    arguments: dict[str, object]
    note: str
    secret: bool = False
    shown_to: tuple[str, ...] = ()
    version: str = ""  # for the form to send back
    prepared: bool = False
    day: str = ""


class ReadProposal(Query[MoveMade], frozen=True):
    number: int

    def run(self, tx: Transaction) -> MoveMade:
        proposed = open_proposal(tx, self.number)
        command = proposed_move(proposed)
        return MoveMade(
            *_form_values(tx, command),
            note=command.text if isinstance(command, commands.Note) else proposed.note,
            secret=proposed.secret,
            shown_to=tuple(map(tx.visibility.name, proposed.shown_to)),
            version=version_of(proposed),
            prepared=proposed.prepared,
            day=proposed.date,
        )


def _form_values(
    tx: Transaction, command: commands.Command
) -> tuple[tuple[str, ...], str, dict[str, object]]:
    """The `who`, `move` and `arguments` of a `MoveMade`."""
    name = tx.visibility.name
    if isinstance(command, commands.Do):
        others = {key: name(other) for key, other in command.others.items()}
        return tuple(map(name, command.ids)) or (TABLE,), command.move, command.arguments | others
    return tuple(map(name, getattr(command, "absent", command.named()))), getattr(command, "clock", ""), {}


class EntryMade(MoveMade, frozen=True, kw_only=True):
    """An entry's command, for filling in a form. For a `next`, `move` is its clock."""

    told: Told
    names: list[str]  # of everyone who is in play now
    players: list[str]
    keys: dict[str, Any]  # all that the stored command holds, with a name for its `trigger`
    can_be_typed: bool  # its logged command names no file
    labels: dict[str, str]
    real_dice: bool
    by_post: bool


class ReadEntry(Query[EntryMade], frozen=True):
    number: int

    def run(self, tx: Transaction) -> EntryMade:
        entry = tx.entry(self.number)
        command, told = commands.loaded(entry.telling.command), told_to(tx.visibility, entry)
        keys = structs.asdict(command)
        if keys.get("trigger"):
            keys["trigger"] = tx.visibility.name(keys["trigger"])
        assert told  # the GM sees every entry
        return EntryMade(
            *_form_values(tx, command),
            note=entry.telling.note,
            version=version_of(entry.telling),
            told=told,
            names=[member.name for member in tx.world.party()],
            players=_players(tx),
            keys=keys,
            can_be_typed=not (isinstance(command, commands.Import) or command.options()),
            labels={**tx.world.rules.labels},
            real_dice=tx.world.rules.rolls_dice(),
            day=entry.telling.date,
            by_post=Timeline(tx).by_month,
        )
