"""Playing a command live: rolling for it, warning of it, previewing it, and recording it."""

from collections.abc import Iterable
from typing import Any

from msgspec import UNSET, structs

from gloam.campaign.names import Resolver
from gloam.campaign.play.commands import ChangeRules, Import, Played
from gloam.campaign.play.perform import due_before, perform, told
from gloam.campaign.play.steps import Play
from gloam.campaign.play.world import Member
from gloam.campaign.replies import Reply, Said, Waiting
from gloam.campaign.request import Action, Request, Unconfirmed, Words
from gloam.campaign.secrecy import Secrecy, check_shown_to, secrecy_lines, secrecy_of
from gloam.campaign.transaction import Transaction
from gloam.engine.dice import Faces, Hand, Kept, NeedsRoll, Source, roller
from gloam.engine.refusal import Refusal
from gloam.engine.turn import Fact
from gloam.ledger.records import Line, Telling

ROLLS_FIRST = "the closing roll was still to be made, so it comes first"


class Playable(Action, frozen=True):
    """An action that happens in the story, and so can be replayed, or put in by a correction."""

    def resolve(self, resolver: Resolver) -> Played:
        """The command as an entry stores it, which no longer depends on names, prefixes or files."""
        raise NotImplementedError

    def run(self, tx: Transaction, request: Request) -> Reply:
        return play_command(tx, request, self.resolve(Resolver(tx.visibility, tx.world.rules)))


def other_dice(
    tx: Transaction, request: Request, given: Words | None, *, later: bool = False
) -> list[Source]:
    """The sources to use once the faces `given` run out: dice asked for one by one, then Gloam's own."""
    settings = tx.world.rules.settings
    asks = request.ask or (settings.dice == "ask" and (tx.actor.is_gm or settings.player_dice))
    rolls = tx.rolls and not request.dry_run and (request.roll_rest or (given is None and not asks))
    # Until a risk is accepted, Gloam rolls only the dice that can change nothing.
    own = [roller(only_idle=request.confirm is not None)] if rolls else []
    if not request.thrown:
        return own
    thrown = [face for one in request.thrown if one.later == later and (face := one.as_face())]
    return [Kept(thrown), *own] if thrown else own


def play_command(tx: Transaction, request: Request, command: Played, secrecy: Secrecy | None = None) -> Reply:
    secrecy = secrecy or secrecy_of(tx, request, command)
    if request.dry_run and not tx.actor.is_gm:
        tx.adopt(tx.visibility.known_world())
    # Only a game session's end leaves a closing roll, so most moves need not look for one.
    if not tx.world.clock.in_session and (due := due_before(tx.world, command)):
        return _after_closing(tx, request, command, secrecy, due)
    return _play(tx, request, command, secrecy)


def _play(tx: Transaction, request: Request, command: Played, secrecy: Secrecy) -> Reply:
    world, hand = tx.world, Hand(request.roll or ())
    play = Play(world, Faces(hand, *other_dice(tx, request, request.roll)), tx.revision + 1)
    warnings: list[Fact] = []
    play.turn.warnings = warnings
    try:
        perform(play, command, secret=secrecy.secret)
        hand.check_used_up()
    except Refusal as refusal:
        world.roll_back()
        if not isinstance(refusal, NeedsRoll):
            raise
        from gloam.campaign import previews
        from gloam.campaign.play.chances import dice_to_come

        if request.dry_run:
            return previews.unrolled(tx, command, hand.faces)
        if request.confirm and not refusal.die.idle:
            previews.warn_before_rolling(tx, request, command)
            return _play(tx, structs.replace(request, confirm=None), command, secrecy)
        refusal.remaining = dice_to_come(
            world, command, lambda: [Hand(hand.faces), *other_dice(tx, request, request.roll)]
        )
        raise
    telling = told(play, command, by_player=tuple(sorted(tx.actor.characters)), **structs.asdict(secrecy))
    if request.show_to:
        check_shown_to(tx, telling)
    if request.dry_run or request.confirm:
        from gloam.campaign import previews

        if request.dry_run:
            return previews.exact(tx, command, telling, reply_to(tx, request, telling))
        changed = (result for result in telling.results if result.stage and "stage" in result.changes)
        previews.warn(tx, request, [(result.id, result.stage, 1.0) for result in changed], warnings)
    tx.record(telling)
    return reply_to(tx, request, telling, waiting=_waiting(tx, telling) or UNSET)


def play_closing(tx: Transaction, request: Request, member: Member) -> Reply:
    """A player's own closing roll. Their dry run only counts its chances, since its working may be secret."""
    from gloam.campaign import previews
    from gloam.campaign.closing import roll_closing

    if request.dry_run and not (tx.actor.is_gm and request.roll):
        return previews.closing(tx, member)
    hand, request = Hand(request.roll or ()), structs.replace(request, confirm=None)
    telling, after = roll_closing(
        tx, [member], [hand, *other_dice(tx, request, request.roll)], record=not request.dry_run
    )
    hand.check_used_up()
    with tx.supposing(after):
        return reply_to(tx, request, telling, waiting=_waiting(tx, telling) or UNSET)


def _after_closing(
    tx: Transaction, request: Request, command: Played, secrecy: Secrecy, due: list[Member]
) -> Reply:
    """Makes the closing rolls that are due, and then plays the command.

    Nothing that could stop the command may depend on a roll, or a player could see it and roll again.
    """
    from gloam.campaign import previews
    from gloam.campaign.closing import roll_closing
    from gloam.campaign.play.chances import states_after_closing

    first = [Said(one.name, "note", ROLLS_FIRST) for one in due if tx.visibility.owns(one.id)]
    if request.dry_run and not (tx.actor.is_gm and request.roll):
        if isinstance(command, ChangeRules | Import):  # whose previews are about what they bring
            return _preceded(_play(tx, request, command, secrecy), first)
        return _preceded(previews.after_closing(tx, command, due), first)
    if not tx.actor.is_gm:
        states_after_closing(tx.world, command, due, tx.visibility.veiled())
    if request.confirm:
        raise Unconfirmed([], tuple(map(str, first)))
    hand = Hand(request.roll or ())
    dice: list[Source] = [hand, *other_dice(tx, request, request.roll)]
    telling, after = roll_closing(tx, due, dice, record=not request.dry_run, why=ROLLS_FIRST)
    rolled = reply_to(tx, request, telling)
    rest = structs.replace(request, roll=request.roll and request.roll[hand.used :])
    with tx.supposing(after):
        reply = _play(tx, rest, command, secrecy)
    reply = structs.replace(reply, dice=rolled.dice + reply.dice, results=rolled.results + reply.results)
    return _preceded(reply, rolled.facts)


def _preceded(reply: Reply, facts: list[Said]) -> Reply:
    return structs.replace(reply, facts=facts + reply.facts, lines=[*map(str, facts), *reply.lines])


def _waiting(tx: Transaction, telling: Telling) -> list[Waiting]:
    """The questions of the characters whom this entry asked something. Older ones alone are not repeated."""

    def is_asked(one: Member) -> bool:
        return any(asked.entry == tx.revision for asked in one.asked) or bool(
            tx.world.rules.pending(one.state)
        )

    touched = () if tx.more_follows else map(tx.world.get, telling.characters())
    if not (members := [one for one in touched if one and is_asked(one)]):
        return []
    from gloam.campaign.view.waiting import waiting_for

    return waiting_for(tx, members)


def reply_to(
    tx: Transaction, request: Request, telling: Telling, more: Iterable[Line] = (), **details: Any
) -> Reply:
    """The reply to a command just recorded, or in a dry run to one that would be."""
    facts = tx.visibility.facts([*telling.lines, *more, *secrecy_lines(tx, telling)])
    results = tx.visibility.outcomes(telling.results)
    if request.dry_run:
        details = {"entry": tx.revision + 1, "dry_run": True, **details}
    return Reply(
        revision=tx.revision,
        amount=results[-1].amount if results else None,
        dice=tx.visibility.dice(telling.dice),
        lines=[*map(str, facts)],
        facts=facts,
        results=results,
        **{"entry": tx.revision, **details},
    )
