"""Playing a command live: rolling for it, recording it, or previewing it."""

from msgspec import structs

from gloam.campaign.language.request import Request
from gloam.campaign.play.commands import Played
from gloam.campaign.play.perform import perform, told
from gloam.campaign.play.steps import Play
from gloam.campaign.sitting import Sitting
from gloam.campaign.view.replies import Reply
from gloam.engine.dice import Faces, Hand, NeedsRoll
from gloam.engine.refusal import Refusal


def play_command(sitting: Sitting, request: Request, command: Played) -> Reply:
    world, hand = sitting.world, Hand(request.roll or ())
    play = Play(world, Faces(hand, *sitting.own_dice(request, request.roll)))
    try:
        perform(play, command, secret=request.secret)
        hand.check_used_up(play.dice.record)
    except Refusal as refusal:
        world.roll_back()
        if isinstance(refusal, NeedsRoll) and request.dry_run:
            return _preview(sitting, request, command)
        raise
    telling = told(play, command, note=request.note or "", secret=request.secret)
    if not request.dry_run:
        sitting.record(telling)
        return sitting.reply(request, telling)
    reply = sitting.reply(request, telling)
    world.load({change.key: bytes(change.before) for change in telling.changes})
    return structs.replace(reply, chances={one.name: {one.stage: 1.0} for one in reply.results if one.stage})


def _preview(sitting: Sitting, request: Request, command: Played) -> Reply:
    from gloam.campaign.play.chances import by_name, chance_lines, chances_of

    sight = sitting.sight
    chances = chances_of(sitting.world, command, request.roll or ())
    facts = sight.facts(chance_lines(sitting.world, chances))
    return Reply(
        revision=sitting.revision,
        lines=[str(fact) for fact in facts],
        facts=facts,
        dry_run=True,
        chances=by_name(chances, sight.name),
    )
