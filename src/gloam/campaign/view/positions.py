"""Where everyone stood at the end of a stretch of the story, and how far they had moved in it."""

from msgspec import Struct

from gloam.campaign.play.differences import result_of
from gloam.campaign.play.world import Member, World
from gloam.campaign.transaction import Transaction
from gloam.engine.state import groups_of, player_name
from gloam.engine.words import fold, label, pick
from gloam.ledger.records import Result


class Position(Struct, frozen=True):
    """One character, under today's name. Numbers that the actor may not see are left out."""

    name: str
    npc: bool
    player: str
    groups: tuple[str, ...]
    stage: str | None
    first_stage: str | None
    numbers: dict[str, int]  # the score, and whatever is still to settle, by label
    moved: int | None


def group_called(tx: Transaction, typed: str, last: int) -> str:
    """Finds a group among today's, and those that there were at the place `last`."""
    then = [one for one in _world_before(tx, last + 1).everyone() if tx.actor.is_gm or not one.state.npc]
    members = [one for one in (*tx.world.everyone(), *then) if tx.visibility.sees(one.id)]
    groups = {fold(name): name for one in members[::-1] for name in groups_of(one.state)}
    return pick(typed.removeprefix("@"), {name: name for name in groups.values()}, "group")


def positions(tx: Transaction, first: int, last: int, group: str) -> list[Position]:
    """Where those in play stood after the place `last`, and how far they had moved since `first`."""
    visibility, then, found = tx.visibility, _world_before(tx, last + 1), []
    began = _beginnings(tx, first, last)
    for member in then.party():
        today, me = tx.world.member(member.id), member.state
        if not (today and visibility.sees(member.id)) or (me.npc and not visibility.is_gm):
            continue
        groups = groups_of(me) or groups_of(today.state)  # a table may have begun to keep them since
        if group and fold(group) not in map(fold, groups):
            continue
        start, end = began[member.id], result_of(then, member.id, {})
        numbers = _numbers(then, member) if visibility.sees_numbers(member.id) else {}
        moved = (
            end.score - start.score if numbers and end.score is not None and start.score is not None else None
        )
        about = player_name(me) or player_name(today.state), groups
        found.append(
            Position(today.name, me.npc or today.state.npc, *about, end.stage, start.stage, numbers, moved)
        )
    return found


def _world_before(tx: Transaction, place: int) -> World:
    entry = next(tx.ledger.story.entries(start=place, first_page=1), None)
    return World(tx.before(entry)) if entry else tx.world


def _beginnings(tx: Transaction, first: int, last: int) -> dict[int, Result]:
    """Each character's standing at the place `first`, or when they joined if that is later.

    For players, a former NPC joins when they stop being an NPC.
    """
    world = _world_before(tx, first)
    began = {member.id: result_of(world, member.id, {}) for member in world.everyone()}
    for entry in tx.ledger.story.entries(start=first, until=last, keep=_may_join):
        for result in entry.telling.results:
            if result.id not in began or ("npc" in result.changes and not tx.actor.is_gm):
                began[result.id] = result
    return began


def _may_join(body: bytes, who: str) -> bool:
    """Whether a stored telling may add a character, or change whether one is an NPC."""
    return b',null,{"id":' in body or b'"npc":[' in body


def _numbers(world: World, member: Member) -> dict[str, int]:
    rules, me = world.rules, member.state
    if not (meter := rules.meter(me)):
        return {}
    return {meter.label: rules.score(me)} | {label(name): getattr(me, name) for name in rules.unsettled(me)}
